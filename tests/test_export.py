import json
import subprocess

from crossword_cp.encodings import cnf as dimacs
from crossword_cp.encodings import minizinc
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
        write("model.mzn", "\n".join(minizinc.model_lines(puzzle)))
        *found, end = output_of(solver, "--solver", "gecode", "-a", "model.mzn").split(
            "----------\n"
        )
        assert sorted(tuple(text.split()) for text in found) == fills
        assert end.strip() == ("==========" if fills else "=====UNSATISFIABLE=====")


def test_dimacs_has_exactly_one_model_for_each_fill():
    solver = program("cadical")
    for puzzle, fills in small_cases():
        formula = dimacs.Formula(puzzle)
        lines, found = [line for line in formula.lines() if line[0] not in "cp"], []
        while len(found) <= len(fills):
            write("f.cnf", "\n".join([f"p cnf {formula.variables} {len(lines)}", *lines, ""]))
            if (model := dimacs.read_answer(output_of(solver, "-q", "f.cnf"))) is None:
                break
            found.append(dimacs.decode(puzzle, model))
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
