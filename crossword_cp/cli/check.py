"""The `check` command, which judges a fill or a proof that was made elsewhere."""

from collections.abc import Sequence
from pathlib import Path

import click

from crossword_cp.cli import console, exit_codes, options
from crossword_cp.formats.inputs import Inputs
from crossword_cp.formats.loader import Loaded
from crossword_cp.formats.puzzles.filled import read_filled
from crossword_cp.formats.puzzles.margins import with_margins
from crossword_cp.judging.check import Checker
from crossword_cp.model.errors import InputError, WrongAnswerError
from crossword_cp.model.grid import Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.plumbing.files import STANDARD_INPUT


@options.command("check")
@options.puzzle
@click.argument("filled", required=False)
@click.option("--proof", type=options.FILE, metavar="FILE", help="Check a proof in its place.")
@options.as_json
@options.inputs
def command(
    source: str, filled: str | None, proof: Path | None, as_json: bool, inputs: Inputs
) -> int:
    """Check that FILLED is a valid fill of PUZZLE.

    FILLED is a grid in any format, or the output of `solve`, with any number of fills.
    """
    if proof and filled is None:
        return _check_proof(options.load_puzzle(source, inputs), proof, as_json)
    if proof or filled is None:
        raise InputError("give either FILLED or --proof FILE")
    if filled == STANDARD_INPUT and STANDARD_INPUT in (source, *inputs.files):
        raise InputError("only one file can come from standard input")
    loaded = options.load(source, inputs)
    fills = read_filled(filled, loaded.puzzle.grid, inputs, loaded.format)
    if loaded.puzzle.rules.is_free_form:  # its file may lack the margins
        fills = [with_margins(fill, loaded.puzzle.grid) for fill in fills]
    return _check_fills(loaded, fills, as_json)


def _check_fills(loaded: Loaded, fills: Sequence[Fill], as_json: bool) -> int:
    """Print the verdict on the fills, up to the first wrong one, and return the exit code."""
    checker = Checker(loaded.puzzle)
    scores = []
    problem = None
    try:
        for fill in fills:
            points = checker.score(fill)
            checker.check_differs(fill)
            scores.append(points)
    except WrongAnswerError as error:
        problem = f"fill {len(scores) + 1}: {error}" if len(fills) > 1 else str(error)
    if as_json:
        score = None if problem else scores[0]
        verdict = {"valid": not problem, "score": score, "message": problem}
        print(console.to_json(verdict | {"unlisted": loaded.unlisted}))
    elif problem:
        print(console.safe_lines(f"wrong: {problem}"))
    else:
        line = f"valid, score {scores[0]}" if len(fills) == 1 else f"valid, all {len(fills)} fills"
        if loaded.unlisted:
            line += f"; given by the puzzle, but not in the list: {', '.join(loaded.unlisted)}"
        print(console.safe_lines(line))
    return exit_codes.WRONG if problem else exit_codes.OK


def _check_proof(puzzle: Puzzle, path: Path, as_json: bool) -> int:
    """Print what a proof proves, or why it fails, and return the exit code."""
    from crossword_cp.judging.proofs.checker import check_proof

    try:
        count, score = check_proof(puzzle, path)
    except WrongAnswerError as error:
        if as_json:
            nothing = dict.fromkeys(("status", "count", "score"))
            print(console.to_json({"valid": False, **nothing, "message": str(error)}))
        else:
            print(console.safe_lines(f"not proved: {error}"))
        return exit_codes.WRONG
    if as_json:
        status = "unsolvable" if count == 0 else "solved"
        proved = {"status": status, "count": count, "score": score}
        print(console.to_json({"valid": True, **proved, "message": None}))
    elif count is None:
        print(f"proved: the best score is {score}")
    elif count == 0:
        print("proved: there is no fill")
    else:
        print(f"proved: the count is {count}")
    return exit_codes.OK
