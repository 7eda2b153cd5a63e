"""Reading the `[program.NAME]` tables that declare external solvers."""

import re
from pathlib import Path

from crossword_cp.backends.program import Definition
from crossword_cp.backends.program_io import GRID_WRITERS, OUTPUT_READERS
from crossword_cp.backends.registry import BUILT_IN
from crossword_cp.formats.builtin import benchmarks_folder
from crossword_cp.formats.toml_table import Table, read_toml

PEERS = benchmarks_folder() / "peers" / "programs.toml"


def peer_programs() -> dict[str, Definition]:
    return declared_programs(read_toml(PEERS))


def declared_programs(document: Table) -> dict[str, Definition]:
    programs = {}
    for name, table in document.named_tables("program").items():
        if name in BUILT_IN or "," in name:
            raise table.error(f"a program cannot be named {name!r}")
        programs[name] = _definition(table)
    return programs


def _definition(table: Table) -> Definition:
    definition = Definition(
        command=_arguments(table, "command"),
        count_command=_arguments(table, "count_command"),
        search_path=tuple(table.strings("search_path")),
        grid_format=table.choice("grid_format", list(GRID_WRITERS), "plain"),
        words_format=table.choice("words_format", ["plain", "scored"], "plain"),
        output=table.choice("output", list(OUTPUT_READERS), "grid"),
        no_fill_exit=table.get("no_fill_exit", int, None),
        no_fill_pattern=_pattern(table, "no_fill_pattern", groups=0),
        count_pattern=_pattern(table, "count_pattern", groups=1),
        seconds_pattern=_pattern(table, "seconds_pattern", groups=1),
        letters=table.get("letters", str, None),
        shortest_site=table.get("shortest_site", int, 2),
        repeats=table.get("repeats", bool, True),
        file=str(Path(table.file).absolute()),
    )
    table.refuse_unknown_keys()
    if not definition.command:
        raise table.error("a program needs a command")
    return definition


def _arguments(table: Table, key: str) -> tuple[str, ...]:
    if isinstance(table.data.get(key), str):
        raise table.error(f"{key} is a list of arguments, since no shell splits it", key)
    return tuple(table.strings(key))


def _pattern(table: Table, key: str, groups: int) -> str | None:
    pattern = table.get(key, str, None)
    try:
        if pattern is not None and re.compile(pattern).groups < groups:
            raise table.error(f"{key} needs a group in parentheses around the number", key)
    except re.error as error:
        raise table.error(f"{key} is not a regular expression: {error}", key) from None
    return pattern
