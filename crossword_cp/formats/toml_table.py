"""TOML tables with typed keys, whose errors name the file and the line."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from crossword_cp.formats.files import naming, read_bytes
from crossword_cp.formats.text import decode
from crossword_cp.model.errors import InputError

T = TypeVar("T")
D = TypeVar("D")

_KINDS = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}


@dataclass
class Table:
    data: dict[str, Any]
    file: str
    lines: list[str]
    start: int = 0  # the line of its heading, or 0 for the top of the file
    asked: set[str] = field(default_factory=set)

    def error(self, cause: str, key: str | None = None) -> InputError:
        line = key and self._find(rf"""\s*\[*["']?{re.escape(key)}["']?\s*[=\].]""", self.start)
        return InputError(cause, self.file, line or self.start or None)

    def _find(self, pattern: str, after: int) -> int:
        following = enumerate(self.lines[after:], after + 1)
        return next((number for number, line in following if re.match(pattern, line)), 0)

    def raw(self, key: str) -> Any:
        self.asked.add(key)
        return self.data.get(key)

    def get(self, key: str, kind: type[T], default: D) -> T | D:
        value = self.raw(key)
        if value is None:
            return default
        if kind is float and type(value) is int and abs(value) < 2**63:
            value = float(value)
        if type(value) is not kind:
            raise self.error(f"{key} must be {_KINDS[kind]}, not {value!r:.60}", key)
        return value

    def strings(self, key: str) -> list[str]:
        """A list of texts; one text alone is a list of one."""
        value = self.raw(key)
        values = [] if value is None else [value] if isinstance(value, str) else value
        if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
            raise self.error(f"{key} must be a list of texts in quotes", key)
        if any("\0" in item for item in values):
            raise self.error(f"{key} has a NUL character in it", key)
        return values

    def choice(self, key: str, options: Sequence[str], default: D) -> str | D:
        value = self.get(key, str, None)
        if value is not None and value not in options:
            raise self.error(f"{key} must be one of {', '.join(options)}, not {value!r:.60}", key)
        return default if value is None else value

    def tables(self, key: str) -> list["Table"]:
        """Those headed `[[key]]`."""
        values = self.raw(key) or []
        if not isinstance(values, list) or not all(isinstance(item, dict) for item in values):
            raise self.error(f"each {key} is a table headed [[{key}]]", key)
        found, start = [], 0
        for value in values:
            start = self._find(rf"\s*\[\[\s*{key}\s*\]\]", start)
            found.append(Table(value, self.file, self.lines, start))
        return found

    def named_tables(self, key: str) -> dict[str, "Table"]:
        """Those headed `[key.NAME]`."""
        values = self.raw(key) or {}
        if not isinstance(values, dict) or not all(isinstance(v, dict) for v in values.values()):
            raise self.error(f"each {key} is a table headed [{key}.NAME]", key)
        heading = rf"""\s*\[\s*{key}\.["']?%s["']?\s*\]"""
        return {
            name: Table(value, self.file, self.lines, self._find(heading % re.escape(name), 0))
            for name, value in values.items()
        }

    def refuse_unknown_keys(self) -> None:
        for key in self.data:
            if key not in self.asked:
                close = difflib.get_close_matches(key, self.asked, 1)
                offer = (
                    f"did you mean {close[0]}?" if close else f"use {', '.join(sorted(self.asked))}"
                )
                raise self.error(f"unknown key {key!r}; {offer}", key)


def read_toml(path: Path) -> Table:
    with naming(str(path)):
        return parse_toml(read_bytes(str(path)), str(path))


def parse_toml(data: bytes, name: str) -> Table:
    # Not normalised, since a path has to match the file's name byte for byte.
    text = decode(data, None, lambda _note: None, normalise=False)
    try:
        return Table(tomllib.loads(text), name, text.split("\n"))
    except RecursionError:
        raise InputError("the TOML is nested too deeply") from None
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", place)
        number = int(line[1]) if line else text.count("\n") + 1
        raise InputError(f"this is not valid TOML: {cause}", line=number) from None
