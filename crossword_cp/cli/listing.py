"""`list`."""

import click

from crossword_cp.cli import console, exit_codes, options
from crossword_cp.formats.loader import read_puzzle_file
from crossword_cp.plumbing import builtin
from crossword_cp.plumbing.tables import Table, render_table
from crossword_cp.plumbing.toml_table import read_toml


@click.command("list")
@options.as_json
@options.table
def command(as_json: bool, style: str) -> int:
    """List the built-in puzzles and suites, which any command takes by name."""
    about: dict[str, dict[str, str]] = {"puzzles": {}, "suites": {}}
    for name, path in builtin.puzzles().items():
        _, document = read_puzzle_file(str(path), None, None)
        grid, own = document.grid, document.entries
        words = f", {len(own.words)} words of its own" if own else ""
        about["puzzles"][name] = f"{grid.height} x {grid.width}, {len(grid.sites)} sites{words}"
    for name, path in builtin.suites().items():
        about["suites"][name] = read_toml(path).data["description"]
    if as_json:
        print(console.to_json(about))
    else:
        rows = [[kind[:-1], *item] for kind, items in about.items() for item in items.items()]
        print(render_table(Table(["kind", "name", "what it is"], rows, text_columns=3), style))
    return exit_codes.OK
