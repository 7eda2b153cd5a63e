import importlib.util
import json
import re
import subprocess
from pathlib import Path

import pytest

from crossword_cp import load, solve
from crossword_cp.encodings.base import Answer
from crossword_cp.encodings.cnf import Formula
from crossword_cp.encodings.minizinc import MiniZincModel
from crossword_cp.encodings.xcsp3 import Xcsp3
from crossword_cp.model.problem import Problem
from tests.support import EXAMPLE_FILL, cli, program, solved_cases, write


def small_cases():
    rules = ["letter-sets", "wild-cells", "shared-substrings", "repeated-words"]
    cases = [(p, fills) for rule in rules for p, fills in solved_cases(rule, 9) if len(fills) < 12]
    assert len(cases) > 25
    return [(Problem.of(puzzle), sorted(fills)) for puzzle, fills in cases]


def output_of(*command):
    return subprocess.run(command, capture_output=True, encoding="utf-8").stdout


def test_minizinc_has_exactly_the_fills():
    solver = program("minizinc")
    for puzzle, fills in small_cases():
        write("model.mzn", "\n".join(MiniZincModel(puzzle).write()))
        *found, end = output_of(solver, "--solver", "gecode", "-a", "model.mzn").split(
            "----------\n"
        )
        assert sorted(tuple(text.split()) for text in found) == fills
        assert end.strip() == ("==========" if fills else "=====UNSATISFIABLE=====")


def test_dimacs_has_exactly_one_model_for_each_fill():
    solver = program("cadical")
    for puzzle, fills in small_cases():
        formula = Formula(puzzle)
        lines, found = [line for line in formula.write() if line[0] not in "cp"], []
        while len(found) <= len(fills):
            write("f.cnf", "\n".join([f"p cnf {formula.variables} {len(lines)}", *lines, ""]))
            said = output_of(solver, "-q", "f.cnf").splitlines()
            if not (solutions := list(formula.solutions(said, Answer()))) and "UNSAT" in said[0]:
                break
            found.append(formula.decode(solutions[0]))
            model = {int(value) for line in said[1:] for value in line.split()[1:]}
            others = (-v if v in model else v for v in range(1, formula.variables + 1))
            lines.append(" ".join(map(str, [*others, 0])))
        assert sorted(found) == fills


def test_from_export_to_a_checked_fill():
    assert cli("export", "p99-example", "--to", "dimacs", "-o", "f.cnf").returncode == 0
    answer = output_of(program("cadical"), "f.cnf")
    decoded = cli("export", "p99-example", "--to", "dimacs", "--decode", "-", stdin=answer)
    assert decoded.stdout.split() == EXAMPLE_FILL
    assert json.loads(cli("check", "p99-example", "-", "--json", stdin=decoded.stdout).stdout)[
        "valid"
    ]


def test_an_answer_with_no_model_is_bad_input():
    done = cli("export", "p99-example", "--to", "dimacs", "--decode", "-", stdin="s SATISFIABLE\n")
    assert (done.returncode, "no values" in done.stderr) == (2, True)


def ace(*flags):
    [jar] = Path(importlib.util.find_spec("pycsp3").origin).parent.glob("solvers/ace/*.jar")
    coloured = output_of(program("java"), "-jar", jar, "model.xml", *flags)
    return re.sub(r"\x1b\[\d+m", "", coloured)


def test_xcsp3_has_exactly_the_fills_on_a_real_solver():
    for problem, fills in [case for case in small_cases() if case[0].cells][::6]:
        write("model.xml", "\n".join(Xcsp3(problem).write()))
        said = ace("-s=all")
        assert (
            "UNSATISFIABLE" in said
            if not fills
            else re.search(rf"FOUND SOLUTIONS +{len(fills)}\b", said)
        )


@pytest.mark.parametrize("values", [[], ["--letter-values", "scrabble"]])
def test_the_objective_is_our_score(values):
    puzzle = ["british-05", "--min-score", 80, "--sample", 1500, *values]
    score = json.loads(cli("solve", *puzzle, "--best", "--json").stdout)["score"]
    assert cli("export", *puzzle, "--to", "xcsp3", "--best", "-o", "model.xml").returncode == 0
    assert re.search(rf"BOUND +{score}\b", ace())
    cli("export", *puzzle, "--to", "minizinc", "--best", "-o", "model.mzn")
    said = output_of(program("minizinc"), "--solver", "gecode", "model.mzn")
    assert cli("check", *puzzle, "-", stdin=said).stdout == f"valid, score {score}\n"


def test_our_xcsp3_is_read_back():
    cli("export", "american-05", "--min-score", 80, "--to", "xcsp3", "-o", "model.xml")
    counts = [
        solve(p, task="count").count for p in (load("model.xml"), load("american-05", min_score=80))
    ]
    assert counts[0] == counts[1] > 0


def test_a_model_before_unsatisfiable_is_a_fill_and_unknown_is_giving_up():
    cli("export", "p99-example", "--to", "dimacs", "-o", "f.cnf")
    decode = ["export", "p99-example", "--to", "dimacs", "--decode", "-"]
    answer = output_of(program("cadical"), "f.cnf") + "s UNSATISFIABLE\n"
    assert cli(*decode, stdin=answer).stdout.split() == EXAMPLE_FILL
    assert cli(*decode, stdin="s UNKNOWN\n").returncode == 3
