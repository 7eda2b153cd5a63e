"""Instances of the Romanian Crosswords Competition, in Adi Botea's format."""

import os
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from string import ascii_uppercase

from crossword_cp.formats.puzzles.document import Document
from crossword_cp.formats.puzzles.grids import Line, grid_of
from crossword_cp.formats.words.dictionary import read_lists
from crossword_cp.formats.words.entries import Entries
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import require_size

_HEADER_LINES = 5
_MOST_DICTIONARIES = 50


def read_pzl(text: str, folder: Path, encoding: str | None) -> Document:
    numbered = list(enumerate(text.rstrip().split("\n"), 1))
    header = iter(numbered[:_HEADER_LINES])
    height, width, *_ = (
        _number(header, what) for what in ["the rows", "the columns", *["an unused number"] * 3]
    )
    require_size(height, width)
    rows = numbered[_HEADER_LINES : _HEADER_LINES + height]
    for number, row in rows:
        if row[1::2].strip() or len(row.rstrip()) > 2 * width:
            raise InputError(f"a row is {width} cells, with a space after each", line=number)
    grid = grid_of([(number, row[::2][:width].ljust(width)) for number, row in rows], " ", "@")
    rest = ((number, line) for number, line in numbered[_HEADER_LINES + height :] if line.strip())
    # Any two letters make a word.
    scores, notes = dict.fromkeys(map("".join, product(ascii_uppercase, repeat=2)), 0), list[str]()
    companions = []
    for _ in range(_number(rest, "the number of dictionaries", range(1, _MOST_DICTIONARIES))):
        is_thematic = _number(rest, "the thematic flag, 0 or 1", range(2))
        number, name = _next(rest, "a dictionary's file")
        for direction in ("across", "down"):
            _number(rest, f"1 for {direction}, since every list must serve both ways", range(1, 2))
        if not os.path.isfile(path := folder / name.strip()):  # noqa: PTH113
            raise InputError(f"its dictionary {name.strip()!r:.80} is not beside it", line=number)
        companions.append(name.strip())
        for word in read_lists([str(path)], encoding, notes.append).words:
            scores[word] = len(word) if is_thematic else scores.get(word, 0)
    for number, _ in rest:
        raise InputError("there is more after the last dictionary", line=number)
    return Document(
        grid, Entries(list(scores), list(scores.values())), notes=notes, companions=companions
    )


def _next(lines: Iterator[Line], what: str) -> Line:
    for line in lines:
        return line
    raise InputError(f"the file is cut short: it lacks {what}")


def _number(lines: Iterator[Line], what: str, allowed: range | None = None) -> int:
    number, line = _next(lines, what)
    if not re.fullmatch("-?[0-9]{1,9}", line.strip()) or (allowed and int(line) not in allowed):
        raise InputError(f"{line.strip()!r:.40} stands where the format has {what}", line=number)
    return int(line)
