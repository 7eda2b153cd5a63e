"""Suite files."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from crossword_cp.backends.registry import SOLVERS
from crossword_cp.formats import builtin
from crossword_cp.formats.loader import Inputs
from crossword_cp.formats.quantities import parse_size
from crossword_cp.formats.readers import FORMATS
from crossword_cp.formats.toml_table import Table, read_toml
from crossword_cp.model.errors import InputError
from crossword_cp.model.limits import MAX_SEED
from crossword_cp.model.run import Request
from crossword_cp.running.programs import declared_programs
from crossword_cp.running.single import check_request
from crossword_cp.running.spec import BackendSpec, MissingBackendError, resolve
from crossword_cp.running.verdicts import Expectation, expectation_problem

DEFAULT_TIME_LIMIT = 10.0
MAX_REPEATS = 1_000_000
_SWITCHES = ("clear", "own_words", "fold_accents", "keep_repeats", "allow_reuse")
_LIMITS = ("time_limit", "memory_limit", "threads")


@dataclass(frozen=True)
class Instance:
    name: str
    source: str
    inputs: Inputs
    request: Request  # each repeat sets the seed
    expect: Expectation


@dataclass(frozen=True)
class Suite:
    name: str
    backends: list[BackendSpec]
    instances: list[Instance]
    repeats: int
    seed: int  # of the first repeat
    notes: list[str]


def read_suite(name: str, backends: Sequence[str] = (), overrides: Mapping[str, Any] = {}) -> Suite:
    """`backends` and `overrides`, which holds limits, `repeats` and `seed`, beat the file's own."""
    path = Path(builtin.locate(name, builtin.suites()))
    if Path(name).stem == name and not path.exists():
        raise InputError(
            f"no such file; the built-in suites are {', '.join(builtin.suites())}", name
        )
    top = read_toml(path)
    top.get("description", str, "")
    repeats = overrides.get("repeats", top.get("repeats", int, 1))
    seed = overrides.get("seed", top.get("seed", int, 0))
    if not 1 <= repeats <= MAX_REPEATS:
        raise top.error(f"repeats must be from 1 to {MAX_REPEATS:,}", "repeats")
    if not 0 <= seed <= MAX_SEED + 1 - repeats:
        raise top.error(f"the seeds must be from 0 to {MAX_SEED}", "seed")
    defaults = _settings(top, Inputs(), Request(time_limit=DEFAULT_TIME_LIMIT))
    tables = top.tables("instance")
    notes: list[str] = []
    specs = _backends(top, backends, notes)
    top.refuse_unknown_keys()
    if not tables:
        raise top.error("the suite has no [[instance]]")
    limits = {key: overrides[key] for key in _LIMITS if key in overrides}
    check_request(Request(**limits))
    instances: dict[str, Instance] = {}
    for table in tables:
        for found in _instances(table, *defaults):
            instance = replace(found, request=replace(found.request, **limits))
            if instances.setdefault(instance.name, instance).expect != instance.expect:
                raise table.error(f"{instance.name} is listed again, with another expect", "puzzle")
    return Suite(path.stem, specs, list(instances.values()), repeats, seed, notes)


def _backends(top: Table, chosen: Sequence[str], notes: list[str]) -> list[BackendSpec]:
    programs, folder = declared_programs(top), Path(top.file).parent
    listed = {key: top.strings(key) for key in ("backends", "optional_backends")}
    if chosen:
        # A name that the suite lists means what it means there.
        own = {name for names in listed.values() for name in names}
        names = dict.fromkeys(chosen)
        return [resolve(name, folder if name in own else Path(), programs) for name in names]
    if "backends" not in top.data:
        listed["backends"] = SOLVERS
    specs = {}
    for key, spelled in listed.items():
        for name in spelled:
            try:
                specs[name] = resolve(name, folder, programs)
            except InputError as error:
                if key == "backends" or not isinstance(error, MissingBackendError):
                    raise top.error(str(error), key) from None
                notes.append(f"{name} is not installed, and is left out")
    if not specs:
        raise top.error("the suite has no backend", "backends")
    return list(specs.values())


def _settings(table: Table, inputs: Inputs, request: Request) -> tuple[Inputs, Request]:
    """The keys that may stand at the top of the file or in an instance. Files stay as spelled."""
    files = {key: tuple(table.strings(key)) for key in ("words", "exclude")}
    changes: dict[str, Any] = {
        "min_score": table.get("min_score", int, inputs.min_score),
        "format": table.choice("format", FORMATS, inputs.format),
        "encoding": table.get("encoding", str, inputs.encoding),
        **{key: table.get(key, bool, getattr(inputs, key)) for key in _SWITCHES},
        **{key: names for key, names in files.items() if key in table.data},
    }
    memory = table.raw("memory_limit")
    try:
        memory = request.memory_limit if memory is None else parse_size(str(memory))
    except InputError as error:
        raise table.error(f"memory_limit: {error}", "memory_limit") from None
    limits: dict[str, Any] = {
        "task": table.choice("task", ["first", "count", "best"], request.task),
        "time_limit": table.get("time_limit", float, request.time_limit),
        "threads": table.get("threads", int, request.threads),
        "memory_limit": memory,
    }
    for key, value in limits.items():
        try:
            check_request(Request(**{key: value}))
        except InputError as error:
            raise table.error(error.cause, key) from None
    return replace(inputs, **changes), Request(**limits)


def _instances(table: Table, usual_inputs: Inputs, usual: Request) -> list[Instance]:
    spelled, request = _settings(table, usual_inputs, usual)
    patterns, expect = table.strings("puzzle"), table.raw("expect")
    table.refuse_unknown_keys()
    if not patterns:
        raise table.error("an instance needs a puzzle")
    if problem := expectation_problem(expect, request.task):
        raise table.error(problem, "expect")
    dictionaries = {builtin.DICTIONARY_NAME: builtin.DICTIONARY}
    inputs = replace(
        spelled,
        words=tuple(
            p for n in spelled.words for p in _expand(table, "words", n, dictionaries).values()
        ),
        exclude=tuple(
            p for n in spelled.exclude for p in _expand(table, "exclude", n, {}).values()
        ),
    )
    own_limits = {
        key: getattr(request, key)
        for key in _LIMITS
        if getattr(request, key) != getattr(usual, key)
    }
    qualifiers = _qualifiers(asdict(spelled) | own_limits, request)
    return [
        Instance(" ".join([name, *qualifiers]), path, inputs, request, expect)
        for pattern in patterns
        for name, path in _expand(table, "puzzle", pattern, builtin.puzzles()).items()
    ]


def _qualifiers(settings: dict[str, Any], request: Request) -> list[str]:
    """What tells this instance from others of the same puzzle."""
    words: list[str] = [] if request.task == "first" else [request.task]
    for key, value in settings.items():
        if value is True:
            words.append(key)
        elif isinstance(value, tuple):
            words += [f"{key}={name}" for name in value]
        elif value is not None and value is not False:
            words.append(f"{key}={value}")
    return [f"({', '.join(words)})"] if words else []


def _expand(table: Table, key: str, pattern: str, built_in: Mapping[str, Path]) -> dict[str, str]:
    """The paths that a name or a glob stands for, by the names that they get in records."""
    folder = Path(table.file).absolute().parent
    is_file = os.path.isfile  # unlike Path's, it does not raise on a name that is too long
    if is_file(folder / pattern):
        return {pattern: str(folder / pattern)}
    matches = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    found = {
        Path(name).as_posix(): str(folder / name) for name in matches if is_file(folder / name)
    }
    if not found and not pattern.startswith(("*", "?")):
        found = {
            name: str(path) for name, path in built_in.items() if Path(name).match(pattern or "/")
        }
    if not found:
        raise table.error(f"{key}: no file matches {pattern!r:.200}", key)
    return dict(sorted(found.items(), key=lambda item: _natural_order(item[0])))


def _natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name)
