"""The `generate` command, with a subcommand for each kind of puzzle."""

from dataclasses import replace
from pathlib import Path

import click

from crossword_cp.cli import console, exit_codes, options
from crossword_cp.formats import recipes
from crossword_cp.formats.inputs import Inputs
from crossword_cp.formats.puzzles.p99 import write_p99
from crossword_cp.formats.puzzles.prose import with_plain_texts
from crossword_cp.formats.puzzles.writers import WRITERS, extension_of, render, write_text
from crossword_cp.formats.recipes import Recipe, words_to_draw
from crossword_cp.model.errors import InputError, OutOfTimeError
from crossword_cp.model.grid import Fill
from crossword_cp.model.limits import MAX_DESIGN_SIDE, MAX_SIDE
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.plumbing.files import write_atomically
from crossword_cp.plumbing.numbers import counted, first_few

NAMED_WORDS = 50
USUAL_SIZE = "15"

_common = options.together(
    click.option("--size", metavar="N", help=f"Or ROWSxCOLUMNS. {USUAL_SIZE} by default."),
    options.seed,
    options.output("Write to a file, in the format of its extension."),
)


@click.group("generate")
def command() -> None:
    """Make a puzzle. The same flags and seed give the same one."""


@command.command()
@click.option(
    "--blocks",
    type=click.FloatRange(0, recipes.MOST_BLOCKS),
    default=recipes.USUAL_BLOCKS,
    show_default=True,
    help="The share of the cells to block.",
)
@_common
@options.some_inputs("title")
def american(
    size: str | None, blocks: float, seed: int, output: Path | None, inputs: Inputs
) -> int:
    """Make a symmetric pattern in which every cell is in two words."""
    return _emit_pattern(Recipe("american", size or USUAL_SIZE, blocks, seed=seed), inputs, output)


@command.command()
@_common
@options.some_inputs("title")
def british(size: str | None, seed: int, output: Path | None, inputs: Inputs) -> int:
    """Make a symmetric lattice in which every other letter is crossed."""
    return _emit_pattern(Recipe("british", size or USUAL_SIZE, seed=seed), inputs, output)


def _titled(puzzle: Puzzle, inputs: Inputs) -> Puzzle:
    return replace(puzzle, presentation=with_plain_texts(puzzle.presentation, inputs.title))


def _emit_pattern(recipe: Recipe, inputs: Inputs, output: Path | None) -> int:
    """Generate a pattern, and print it or write it to a file."""
    puzzle = _titled(recipe.puzzle(), inputs)
    if output is None:
        print(write_text(puzzle, puzzle.grid.rows), end="")
    elif extension_of(output) == ".dat":
        raise InputError("a pattern has no words for a .dat file; use .txt", str(output))
    else:
        write_atomically(output, render(output, puzzle, puzzle.grid.rows))
    return exit_codes.OK


@command.command("fill-in")
@click.option("--length", type=click.IntRange(2, MAX_SIDE), help="Give most words this length.")
@click.option(
    "--letters",
    type=click.IntRange(2, recipes.MOST_LETTERS),
    help="Make up words over this many letters, on a dense grid. Fewer is harder.",
)
@click.option(
    "--decoys", type=click.IntRange(0, recipes.MOST_DECOYS), default=0, help="Words to leave over."
)
@options.some_inputs(
    "words", "min_score", "require", "encoding", "fold_accents", "language", "phrases", "title"
)
@_common
def fill_in(
    length: int | None,
    letters: int | None,
    decoys: int,
    inputs: Inputs,
    size: str | None,
    seed: int,
    output: Path | None,
) -> int:
    """Make a grid with its own word list.

    With --require it has exactly those words and one solution, in a grid of the size that they
    need. Otherwise its words are drawn from a dictionary.
    """
    extension = extension_of(output) if output else ".dat"
    if extension not in (".dat", ".txt") and not WRITERS[extension].is_page:
        raise InputError("only a .dat, .pdf or .html file holds a grid and its words", str(output))
    options.refuse_overwriting(output, inputs.files)
    if inputs.require and (length or letters or decoys or inputs.words or inputs.min_score):
        raise InputError("--require gives all the words; leave out the flags that choose others")
    if inputs.require:
        return _own_fill_in(inputs, size, seed, output)
    recipe = Recipe(
        "fill-in", size or USUAL_SIZE, length=length, letters=letters, decoys=decoys, seed=seed
    )
    listed = [] if letters else words_to_draw(inputs, console.note)
    puzzle, solution = recipe.fill_in(listed)
    left_out = [word for word in listed if not puzzle.words.copies(word)]
    if inputs.words and left_out:
        named = first_few(left_out, NAMED_WORDS)
        console.note(f"{counted(len(left_out), 'word')} found no place: {named}")
        console.note("to place every word of a list, give it as --require")
    return _emit_fill_in(_titled(puzzle, inputs), solution, output)


def _own_fill_in(inputs: Inputs, size: str | None, seed: int, output: Path | None) -> int:
    """Make a fill-in of the required words, or say why there is none."""
    from crossword_cp.design.fill_ins import fill_in_of
    from crossword_cp.design.obstacles import why_no_design

    height, width = Recipe("fill-in", size or MAX_DESIGN_SIDE).shape()
    room = options.load_puzzle(f"open-{height}x{width}", replace(inputs, design="freeform"))
    try:
        found = fill_in_of(room, seed, console.note)
    except OutOfTimeError as error:
        console.note(f"{str(error) or 'gave up at the node limit'}; there may be a fill-in")
        return exit_codes.GAVE_UP
    if found is None:
        console.note(f"no fill: {why_no_design(room)}")
        return exit_codes.NO_FILL
    puzzle, solution = found
    console.note(f"it has one solution, with {counted(len(puzzle.grid.givens), 'given letter')}")
    glossary = puzzle.presentation.glossary.without_clues()
    presentation = replace(puzzle.presentation, glossary=glossary, is_free_form=True)
    return _emit_fill_in(replace(puzzle, presentation=presentation), solution, output)


def _emit_fill_in(puzzle: Puzzle, solution: Fill, output: Path | None) -> int:
    """Print a fill-in, or write it to a file. Only a page has its solution."""
    if output is None:
        print(write_p99(puzzle), end="")
    elif WRITERS[extension_of(output)].is_page:
        write_atomically(output, render(output, puzzle, solution))
    else:
        write_atomically(output, write_p99(puzzle))
    return exit_codes.OK
