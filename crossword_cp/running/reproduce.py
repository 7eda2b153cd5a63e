"""Command lines that repeat a run, quoted so that a shell takes every name as text."""

import shlex
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from crossword_cp.formats.loader import Inputs
from crossword_cp.model.run import Request
from crossword_cp.running.programs import PEERS
from crossword_cp.running.spec import BackendSpec


def command_line(arguments: Iterable[str]) -> str:
    return shlex.join(["crossword-cp", *arguments])


def flag(name: str, value: object) -> list[str]:
    spelled = f"--{name.replace('_', '-')}"
    if value is None or value is False:
        return []
    if isinstance(value, tuple):
        return [argument for item in value for argument in flag(name, item)]
    return [spelled] if value is True else [spelled, str(value)]


def absolute(name: str) -> str:
    """A file's name that works from any folder. Built-in names stay as they are."""
    return str(Path(name).absolute()) if Path(name).is_file() else name


def puzzle_arguments(source: str, inputs: Inputs) -> list[str]:
    settings = asdict(inputs)
    settings.update(
        words=tuple(map(absolute, inputs.words)), exclude=tuple(map(absolute, inputs.exclude))
    )
    return [absolute(source), *(part for item in settings.items() for part in flag(*item))]


def request_arguments(request: Request) -> list[str]:
    """Without the seed, which differs between the repeats of a run."""
    return [
        *flag(request.task, request.task != "first"),
        *flag("time_limit", request.time_limit and f"{request.time_limit:g}"),
        *flag("memory_limit", request.memory_limit),
        *flag("threads", request.threads if request.threads > 1 else None),
    ]


def backend_arguments(spec: BackendSpec, name: str = "backend") -> list[str]:
    is_declared = spec.kind == "program" and spec.path != str(PEERS)
    return [*flag(name, spec.portable_name), *flag("programs", is_declared and spec.path)]
