"""`generate`."""

import random
import re
from pathlib import Path

import click

from crossword_cp.cli import console, exit_codes, options
from crossword_cp.formats.inputs import Inputs
from crossword_cp.formats.puzzles.p99 import write_p99
from crossword_cp.formats.puzzles.writers import extension_of, render, write_text
from crossword_cp.formats.words.dictionary import read_lists, to_words
from crossword_cp.generate import fill_ins, patterns
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import require_size
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.plumbing import builtin
from crossword_cp.plumbing.files import write_atomically
from crossword_cp.plumbing.wording import counted

NAMED_WORDS = 50
COMMON_WORDS = 65  # the built-in dictionary's score for words that everyone knows


def _shape(_context: object, _parameter: object, written: str) -> tuple[int, int]:
    size = re.fullmatch(r"(\d{1,9})(?:[xX×](\d{1,9}))?", written)
    if not size or min(int(size[1]), int(size[2] or size[1])) < 3:
        raise InputError(f"--size is N or ROWSxCOLUMNS, each at least 3, not {written!r}")
    require_size(int(size[1]), int(size[2] or size[1]))
    return int(size[1]), int(size[2] or size[1])


_common = options.together(
    click.option("--size", default="15", callback=_shape, metavar="N", help="Or ROWSxCOLUMNS."),
    options.seed,
    options.output("Write to a file, in the format of its extension."),
)


@click.group("generate")
def command() -> None:
    """Make a puzzle. The same flags and seed give the same one."""


@command.command()
@click.option(
    "--blocks",
    type=click.FloatRange(0, 0.4),
    default=0.2,
    show_default=True,
    help="The share of the cells to block.",
)
@_common
def american(size: tuple[int, int], blocks: float, seed: int, output: Path | None) -> int:
    """A symmetric pattern in which every cell is in two words."""
    return _emit_pattern(patterns.american(*size, blocks, random.Random(seed)), output)


@command.command()
@_common
def british(size: tuple[int, int], seed: int, output: Path | None) -> int:
    """A symmetric lattice in which every other letter is crossed."""
    return _emit_pattern(patterns.british(*size, random.Random(seed)), output)


def _emit_pattern(rows: list[str], output: Path | None) -> int:
    puzzle = Puzzle.of(rows, [])
    if output is None:
        print(write_text(puzzle, puzzle.grid.rows), end="")
    elif extension_of(output) == ".dat":
        raise InputError("a pattern has no words for a .dat file; use .txt", str(output))
    else:
        write_atomically(output, render(output, puzzle, puzzle.grid.rows))
    return exit_codes.OK


@command.command("fill-in")
@click.option("--length", type=click.IntRange(2, 250), help="Give most words this length.")
@click.option(
    "--letters",
    type=click.IntRange(2, 26),
    help="Make up words over this many letters, on a dense grid. Fewer is harder.",
)
@click.option("--decoys", type=click.IntRange(0, 100_000), default=0, help="Words to leave over.")
@click.option("--words", multiple=True, metavar="FILE", help="The dictionary to draw from.")
@click.option("--min-score", type=int, metavar="N", help="Leave out words that score less.")
@_common
def fill_in(
    length: int | None,
    letters: int | None,
    decoys: int,
    words: options.Names,
    min_score: int | None,
    size: tuple[int, int],
    seed: int,
    output: Path | None,
) -> int:
    """A grid with its own word list, made from a planted fill."""
    if output and output.suffix.lower() not in (".dat", ".txt", ""):
        raise InputError("only a .dat file holds a grid and its words", str(output))
    chance = random.Random(seed)
    if length and length > min(size):
        raise InputError(f"words of {length} letters do not fit this grid both ways")
    if letters:
        puzzle = fill_ins.made_up(*size, length or 5, letters, decoys, chance)
    else:
        sources = [builtin.locate_words(name) for name in words or ["english"]]
        entries = read_lists(sources, None, console.note)
        lowest = COMMON_WORDS if min_score is None and not words else min_score
        listed = to_words(entries, "", Inputs(min_score=lowest), lambda _note: None)[0].listed
        puzzle = fill_ins.criss_cross(*size, listed, length, decoys, chance)
        left_out = [word for word in listed if not puzzle.words.copies(word)]
        if words and left_out:
            named = ", ".join(left_out[:NAMED_WORDS])
            named += ", ..." if len(left_out) > NAMED_WORDS else ""
            console.note(f"{counted(len(left_out), 'word')} found no place: {named}")
    if output:
        write_atomically(output, write_p99(puzzle))
    else:
        print(write_p99(puzzle), end="")
    return exit_codes.OK
