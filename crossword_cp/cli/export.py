"""`export`."""

import sys
from pathlib import Path

import click

from crossword_cp.check import Checker
from crossword_cp.cli import console, exit_codes, options
from crossword_cp.export import dimacs, minizinc
from crossword_cp.formats.files import naming, read_bytes, replacing
from crossword_cp.formats.loader import Inputs
from crossword_cp.formats.text import decode
from crossword_cp.model.errors import InputError
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import WrongAnswerError


@click.command("export")
@options.puzzle
@click.option("--to", "target", required=True, type=click.Choice(["minizinc", "dimacs"]))
@options.output("Write to a file.")
@click.option("--decode", "answer", metavar="FILE", help="Print the fill in a SAT solver's output.")
@options.inputs
def command(
    source: str, target: str, output: Path | None, answer: str | None, inputs: Inputs
) -> int:
    """Write the problem for another solver, as MiniZinc or DIMACS CNF."""
    if answer and (target != "dimacs" or output):
        raise InputError("--decode goes with --to dimacs, and prints its fill")
    puzzle = options.load_puzzle(source, inputs)
    if answer:
        return _decode(puzzle, answer)
    lines = minizinc.model_lines(puzzle) if target == "minizinc" else dimacs.Formula(puzzle).lines()
    encoded = (f"{line}\n".encode() for line in lines)
    if output:
        with replacing(output) as file:
            file.writelines(encoded)
    else:
        sys.stdout.buffer.writelines(encoded)
    return exit_codes.OK


def _decode(puzzle: Puzzle, answer: str) -> int:
    with naming(answer):
        true_variables = dimacs.read_answer(decode(read_bytes(answer), None, console.note))
    if true_variables is None:
        console.note("the solver says that there is no fill")
        return exit_codes.NO_FILL
    fill = dimacs.decode(puzzle, true_variables)
    try:
        Checker(puzzle).score(fill)
    except WrongAnswerError as error:
        console.note(f"wrong: {error}")
        return exit_codes.WRONG
    print("\n".join(fill))
    return exit_codes.OK
