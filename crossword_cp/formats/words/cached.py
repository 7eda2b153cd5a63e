"""Large dictionaries are read once, and afterwards loaded as tables from the cache."""

import marshal
import os
import sys
from array import array
from collections.abc import Callable
from pathlib import Path

from crossword_cp.formats.words.dictionary import LeftOut
from crossword_cp.model.words import PackedWords, Words, WordTable
from crossword_cp.plumbing.cache import MAX_BYTES, Cache
from crossword_cp.plumbing.digest import digest
from crossword_cp.plumbing.files import STANDARD_INPUT
from crossword_cp.version import __version__

SMALLEST_CACHED_BYTES = 200_000
Dictionary = tuple[Words, LeftOut, list[str]]  # with the notes on reading it


def cached(files: list[str], flags: object, read: Callable[[], Dictionary]) -> Dictionary:
    if not (key := _key(files, flags)):
        return read()
    if (stored := Cache().read(key)) is not None:
        packed, lengths, left_out, notes = marshal.loads(stored)
        tables = {n: WordTable(n, text, array("i", scores)) for n, (text, scores) in packed.items()}
        return PackedWords(tables, array("i", lengths)), LeftOut(*left_out), notes
    words, left_out, notes = read()
    if not words.repeats and key == _key(files, flags):  # no file has changed meanwhile
        packed = {n: (t.text, array("i", t.scores).tobytes()) for n, t in words.tables.items()}
        lengths = array("i", map(len, words.listed)).tobytes()
        Cache().write(key, marshal.dumps((packed, lengths, tuple(left_out), notes)))
    return words, left_out, notes


def _key(files: list[str], flags: object) -> str | None:
    """Of the files' content, the flags and the code that reads them."""
    if STANDARD_INPUT in files or not all(map(os.path.isfile, files)):
        return None
    if not SMALLEST_CACHED_BYTES <= sum(map(os.path.getsize, files)) <= MAX_BYTES // 4:
        return None
    import chardet

    formats, plumbing = Path(__file__).parents[1], Path(__file__).parents[2] / "plumbing"
    code = [*sorted(formats.glob("words/*.py")), formats / "letters.py", plumbing / "text.py"]
    settings = repr((flags, __version__, sys.version, chardet.__version__)).encode()
    try:
        contents = [file.read_bytes() for file in [*map(Path, files), *code]]
    except OSError:
        return None  # reading it will say what is wrong
    return f"words-{digest([settings, *contents])[:32]}"
