"""`info`."""

from collections import Counter

import click

from crossword_cp.cli import console, exit_codes, options
from crossword_cp.cli.drawing import draw
from crossword_cp.formats.loader import Inputs, Loader
from crossword_cp.formats.prose import as_plain
from crossword_cp.formats.tables import Table, printable, render_table


@click.command("info")
@options.puzzle
@options.as_json
@options.table
@options.inputs
def command(source: str, inputs: Inputs, as_json: bool, style: str) -> int:
    """Show how a puzzle and its words were read."""
    loaded = Loader().load(source, inputs)
    puzzle, grid = loaded.puzzle, loaded.puzzle.grid
    sites = Counter(site.length for site in puzzle.sites)
    words = Counter(map(len, puzzle.words.listed))
    shown = as_plain(puzzle.presentation)
    facts = {
        "format": loaded.format,
        "title": shown.title,
        "author": shown.author,
        "rows": grid.height,
        "columns": grid.width,
        "sites": len(puzzle.sites),
        "given_letters": len(grid.givens),
        "bars": len(grid.bars_right) + len(grid.bars_below),
        "words": len(puzzle.words.listed),
        "words_from": loaded.word_source,
        "alphabet": len(set("".join(puzzle.words.scores))),
    }
    lone = [{"row": row + 1, "col": col + 1} for row, col in grid.lone_cells]
    lengths = [{"length": n, "sites": sites[n], "words": words[n]} for n in puzzle.lengths]
    if as_json:
        details = {"grid": grid.rows, "lengths": lengths, "lone_cells": lone, "notes": puzzle.notes}
        print(console.to_json(facts | details))
        return exit_codes.OK
    places = [f"row {cell['row']}, column {cell['col']}" for cell in lone[:10]]
    facts["lone_cells"] = (
        f"{len(lone)} ({'; '.join(places)}{'; ...' * (len(lone) > 10)})" if lone else 0
    )
    for key, value in facts.items():
        if value != "":
            print(f"{key.replace('_', ' ') + ':':15}{printable(str(value))}")
    print(f"\n{draw(puzzle, grid.rows, colour=console.uses_colour())}")
    needed = {n: 1 if puzzle.allow_reuse else sites[n] for n in sites}
    rows = [
        [n, sites[n], words[n], "too few words" * (words[n] < needed[n])] for n in puzzle.lengths
    ]
    print(render_table(Table(["length", "sites", "words", ""], rows, text_columns=0), style))  # type: ignore[arg-type]
    if unplaceable := sum(count for length, count in words.items() if length not in sites):
        print(f"\n{unplaceable:,} of the words have a length that no site has")
    for note in puzzle.notes:
        print(printable(note))
    return exit_codes.OK
