"""`export`."""

import sys
from pathlib import Path

import click

from crossword_cp.cli import console, exit_codes, options
from crossword_cp.encodings import cnf as dimacs
from crossword_cp.encodings import minizinc
from crossword_cp.encodings.table_model import TableModel
from crossword_cp.encodings.xcsp3 import xcsp3_lines
from crossword_cp.formats.inputs import Inputs
from crossword_cp.judging.check import Checker
from crossword_cp.model.errors import InputError, WrongAnswerError
from crossword_cp.model.problem import Problem
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import OutOfTimeError
from crossword_cp.plumbing.files import naming, read_bytes, replacing
from crossword_cp.plumbing.text import decode


@click.command("export")
@options.puzzle
@click.option("--to", "target", required=True, type=click.Choice(["minizinc", "dimacs", "xcsp3"]))
@options.switch("--best", "Add the objective, to be maximised.")
@options.output("Write to a file.")
@click.option("--decode", "answer", metavar="FILE", help="Print the fill in a SAT solver's output.")
@options.inputs
def command(
    source: str, target: str, output: Path | None, answer: str | None, best: bool, inputs: Inputs
) -> int:
    """Write the problem for another solver, as MiniZinc, DIMACS CNF or XCSP3."""
    if best and target == "dimacs":
        raise InputError("DIMACS has no objective; --best goes with minizinc or xcsp3")
    if answer and (target != "dimacs" or output):
        raise InputError("--decode goes with --to dimacs, and prints its fill")
    puzzle = options.load_puzzle(source, inputs)
    if answer:
        return _decode(puzzle, answer)
    problem = Problem.of(puzzle)
    if target == "xcsp3":
        lines = xcsp3_lines(problem, is_scored=best)
    elif target == "minizinc":
        lines = minizinc.model_lines(TableModel(problem, best))
    else:
        lines = dimacs.Formula(problem).lines()
    encoded = (f"{line}\n".encode() for line in lines)
    if output:
        with replacing(output) as file:
            file.writelines(encoded)
    else:
        sys.stdout.buffer.writelines(encoded)
    return exit_codes.OK


def _decode(puzzle: Puzzle, answer: str) -> int:
    try:
        with naming(answer):
            true_variables = dimacs.read_answer(decode(read_bytes(answer), None, console.note))
    except OutOfTimeError:
        console.note("the solver gave up; there may be a fill")
        return exit_codes.GAVE_UP
    if true_variables is None:
        console.note("the solver says that there is no fill")
        return exit_codes.NO_FILL
    fill = dimacs.decode(Problem.of(puzzle), true_variables)
    try:
        Checker(puzzle).score(fill)
    except WrongAnswerError as error:
        console.note(f"wrong: {error}")
        return exit_codes.WRONG
    print("\n".join(fill))
    return exit_codes.OK
