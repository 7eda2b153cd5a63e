"""Command lines that repeat a run, quoted so that a shell takes every name as text."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from crossword_cp.formats.inputs import FILE_FLAGS, Inputs
from crossword_cp.model.run import Request
from crossword_cp.plumbing import builtin


def command_line(arguments: Iterable[str]) -> str:
    return " ".join(map(_quoted, ["crossword-cp", *arguments]))


def _quoted(argument: str) -> str:
    """On one printable line. Every POSIX shell has printf, but not all have `$'...'`."""
    if argument.isprintable():
        return shlex.quote(argument)
    head = argument.rstrip("\n")  # a substitution would drop these
    codes = "".join(
        chr(byte) if chr(byte).isalnum() and byte < 128 else f"\\{byte:03o}"
        for byte in os.fsencode(head)
    )
    return f"\"$(printf '{codes}')\"" + "$'\\n'" * (len(argument) - len(head))


def flag(name: str, value: object) -> list[str]:
    spelled = f"--{name.replace('_', '-')}"
    if value is None or value is False:
        return []
    if isinstance(value, tuple):
        return [argument for item in value for argument in flag(name, item)]
    return [spelled] if value is True else [spelled, str(value)]


def absolute(name: str) -> str:
    """A file's name that works from any folder, and a built-in one's from any installation."""
    for short, path in {**builtin.puzzles(), builtin.DICTIONARY_NAME: builtin.DICTIONARY}.items():
        if name == str(path) and not Path(short).exists():
            return short
    return str(Path(name).absolute()) if Path(name).is_file() else name


def puzzle_arguments(source: str, inputs: Inputs) -> list[str]:
    settings = asdict(inputs)
    settings |= {key: tuple(map(absolute, inputs.named(key))) for key in FILE_FLAGS}
    return [absolute(source), *(part for item in settings.items() for part in flag(*item))]


def request_arguments(request: Request) -> list[str]:
    """Without the seed, which differs between the repeats of a run."""
    return [
        *flag(request.task, request.task != "first"),
        *flag("time_limit", request.time_limit and f"{request.time_limit:g}"),
        *flag("memory_limit", request.memory_limit),
        *flag("node_limit", request.node_limit),
        *flag("clock", request.clock if request.clock != "wall" else None),
        *flag("threads", request.threads if request.threads > 1 else None),
    ]
