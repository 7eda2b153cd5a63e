"""Flags that several commands share, as decorators, and the helpers that act on their values."""

import functools
import os
from collections.abc import Callable, Iterable
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

import click

from crossword_cp.backends.names import resolve
from crossword_cp.backends.spec import BackendSpec
from crossword_cp.cli import console
from crossword_cp.formats.inputs import INPUT_FLAGS, Inputs, is_repeatable, value_type
from crossword_cp.formats.loader import Loaded, Loader
from crossword_cp.formats.puzzles.readers import FORMATS
from crossword_cp.model.errors import InputError
from crossword_cp.model.limits import MAX_SEED
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.rules import Rules
from crossword_cp.model.run import Task
from crossword_cp.plumbing.numbers import parse_size
from crossword_cp.plumbing.tables import require_style

FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
Command = Callable[..., int]
Decorator = Callable[[Command], Command]
Limits = dict[str, Any]  # keywords of a `Request`
Names = tuple[str, ...]

# The headings of `--help`, with the names of their flags' parameters.
_SECTIONS = {
    "Limits": {"time_limit", "memory_limit", "node_limit", "clock", "threads", "seed"},
    "Output": {
        *("output", "out", "as_json", "style", "entries", "proof", "figures", "pack", "only"),
        *("clues", "title"),
    },
    "Reading files": {"format", "encoding", "clear", "language", "fold_accents", "phrases"},
    "Rules": {each.name for each in fields(Rules)},
    "Words": {each.name for each in fields(Inputs)},
}


def together(*decorators: Decorator) -> Decorator:
    """Return one decorator that does what these would, written one above the other."""

    def decorate(function: Command) -> Command:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def switch(name: str, description: str, key: str | None = None) -> Decorator:
    """Declare a flag without a value. `key` names its parameter, if the flag's name will not do."""
    return click.option(name, *([key] if key else []), is_flag=True, help=description)


class SectionedCommand(click.Command):
    """A command whose `--help` lists its flags under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {
            heading: [] for heading in ("Options", *_SECTIONS)
        }
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                headings = (
                    heading for heading in _SECTIONS if parameter.name in _SECTIONS[heading]
                )
                sections[next(headings, "Options")].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def command(name: str, epilog: str | None = None) -> Callable[[Command], click.Command]:
    """Declare a command whose `--help` has headings."""
    return click.command(name, cls=SectionedCommand, epilog=epilog)


def _input_flag(flag: Field[Any]) -> Decorator:
    """Declare the flag of one field of `Inputs`."""
    name = f"--{flag.name.replace('_', '-')}"
    description = flag.metadata["help"].format(formats=", ".join(FORMATS))
    if value_type(flag) is bool:
        return switch(name, description)
    return click.option(
        name,
        type=value_type(flag),
        multiple=is_repeatable(flag),
        metavar=flag.metadata["metavar"],
        help=description,
    )


def some_inputs(*names: str) -> Decorator:
    """Declare these input flags. They reach the command as one argument, `inputs`."""

    def decorate(function: Command) -> Command:
        @functools.wraps(function)
        def gather(**flags: Any) -> int:
            gathered = Inputs(**{name: flags.pop(name) for name in names})
            return function(inputs=gathered, **flags)

        return together(*(_input_flag(INPUT_FLAGS[name]) for name in names))(gather)

    return decorate


inputs = some_inputs(*INPUT_FLAGS)


def _size(_context: object, _parameter: object, written: str | None) -> int | None:
    """Read the value of `--memory-limit`."""
    try:
        return None if written is None else parse_size(written)
    except InputError as error:
        raise InputError(f"--memory-limit: {error}") from None


_SEED = click.IntRange(0, MAX_SEED)
seed = click.option("--seed", type=_SEED, default=0, metavar="N", help="0 by default.")
_LIMITS: dict[str, dict[str, Any]] = {
    "memory_limit": {"callback": _size, "metavar": "SIZE", "help": "Such as 2GB."},
    "node_limit": {"type": int, "metavar": "N", "help": "Give up after N nodes."},
    "clock": {"type": click.Choice(["wall", "cpu"]), "help": "Of the limit and the times."},
    "threads": {"type": int, "metavar": "N", "help": "1 by default."},
    "seed": {"type": _SEED, "metavar": "N", "help": "0 by default."},
}


def limits(time_limit: float | None = None) -> Decorator:
    """Declare the limits and the seed. Those that are given reach the command as `limits`."""
    seconds = {
        "type": float,
        "default": time_limit,
        "show_default": True,
        "metavar": "SECONDS",
        "help": "For each run, build and search together.",
    }
    table = {"time_limit": seconds} | _LIMITS

    def decorate(function: Command) -> Command:
        @functools.wraps(function)
        def gather(**flags: Any) -> int:
            values = {key: flags.pop(key) for key in table}
            given = {key: value for key, value in values.items() if value is not None}
            return function(limits=given, **flags)

        made = (click.option(f"--{key.replace('_', '-')}", **how) for key, how in table.items())
        return together(*made)(gather)

    return decorate


puzzle = click.argument("source", metavar="PUZZLE")
prove = switch("--prove", "Ask for proofs, and check them off the clock.")
as_json = switch("--json", "Print one JSON object.", "as_json")
table = click.option(
    "--table",
    "style",
    default="simple",
    metavar="STYLE",
    callback=lambda _context, _parameter, style: require_style(style),
    help="simple, markdown, latex, csv and others.",
)
backends = click.option(
    "--backend",
    "names",
    multiple=True,
    metavar="NAME",
    help="A backend, FILE.py or PACKAGE.MODULE:NAME. Repeatable.",
)
add = click.option(
    "--add",
    "added",
    multiple=True,
    metavar="SOLVER",
    help="Run it beside the other backends, and the textbook models too. Repeatable.",
)
jobs = click.option(
    "--jobs", type=click.IntRange(1, 1024), default=1, metavar="N", help="Runs at once."
)
repeats = click.option(
    "--repeats", type=click.IntRange(1), metavar="N", help="Runs of each instance."
)
programs = click.option(
    "--programs", multiple=True, metavar="FILE", help="A suite whose programs are backends here."
)


def _unless_stdout(_context: object, _parameter: object, path: Path | None) -> Path | None:
    """Take `-o -` as no file, which means stdout."""
    return None if str(path) == "-" else path


def output(description: str) -> Decorator:
    """Declare `-o FILE`."""
    return click.option(
        "-o", "--output", type=FILE, callback=_unless_stdout, metavar="FILE", help=description
    )


def out_folder(description: str) -> Decorator:
    """Declare `--out DIR`."""
    return click.option("--out", type=FOLDER, metavar="DIR", help=description)


def refuse_overwriting(written: Path | None, read: Iterable[str]) -> None:
    """Refuse to write a file that the same command reads."""
    if written and written.is_file():
        for name in read:
            if os.path.isfile(name) and written.samefile(name):  # noqa: PTH113
                raise InputError("this command reads it; write to another file", str(written))


def load(source: str, flags: Inputs) -> Loaded:
    """Load a puzzle, and print the reader's notes."""
    loaded = Loader().load(source, flags)
    for note in loaded.puzzle.notes:
        console.note(note)
    return loaded


def load_puzzle(source: str, flags: Inputs) -> Puzzle:
    """Load a puzzle as `load` does, and return it without the facts about its files."""
    return load(source, flags).puzzle


def resolve_backends(names: Iterable[str], program_files: Iterable[str]) -> list[BackendSpec]:
    """Return the backends with these names. The files may declare programs."""
    declared = {}
    for file in program_files:
        from crossword_cp.backends.programs.definitions import declared_programs
        from crossword_cp.plumbing.toml_table import read_toml

        declared.update(declared_programs(read_toml(Path(file))))
    return [resolve(name, programs=declared) for name in dict.fromkeys(names)]


def chosen_task(given: dict[str, tuple[bool, Task]]) -> Task:
    """Return the task that the flags ask for.

    `given` maps each flag to whether it is there, and to the task that it stands for.
    """
    present = [name for name, (is_given, _) in given.items() if is_given]
    if len(present) > 1:
        raise InputError(f"{' and '.join(present)} exclude each other")
    return given[present[0]][1] if present else "first"
