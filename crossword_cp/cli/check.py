"""`check`."""

import click

from crossword_cp.cli import console, exit_codes, options
from crossword_cp.formats.inputs import Inputs
from crossword_cp.formats.puzzles.filled import read_filled
from crossword_cp.judging.check import Checker
from crossword_cp.model.errors import InputError, WrongAnswerError
from crossword_cp.plumbing.files import STANDARD_INPUT


@click.command("check")
@options.puzzle
@click.argument("filled")
@options.as_json
@options.inputs
def command(source: str, filled: str, as_json: bool, inputs: Inputs) -> int:
    """Check that FILLED is a valid fill of PUZZLE.

    FILLED is a grid in any format, or the output of `solve`, with any number of fills.
    """
    if filled == STANDARD_INPUT and STANDARD_INPUT in (source, *inputs.files):
        raise InputError("only one file can come from standard input")
    loaded = options.load(source, inputs)
    checker = Checker(loaded.puzzle)
    fills = read_filled(filled, loaded.puzzle.grid, inputs, loaded.format)
    scores, problem = [], None
    try:
        for fill in fills:
            scores.append(checker.score(fill))
    except WrongAnswerError as error:
        problem = f"fill {len(scores) + 1}: {error}" if len(fills) > 1 else str(error)
    if as_json:
        score = None if problem else scores[0]
        print(console.to_json({"valid": not problem, "score": score, "message": problem}))
    elif problem:
        print(console.safe_lines(f"wrong: {problem}"))
    else:
        print(f"valid, score {scores[0]}" if len(fills) == 1 else f"valid, all {len(fills)} fills")
    return exit_codes.WRONG if problem else exit_codes.OK
