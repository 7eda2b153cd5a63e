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
from crossword_cp.plumbing.files import STANDARD_INPUT
from crossword_cp.plumbing.versions import digest
from crossword_cp.version import __version__

SMALLEST_CACHED_BYTES = 200_000
Dictionary = tuple[Words, LeftOut, list[str]]  # with the notes on reading it


def cached(files: list[str], flags: object, read: Callable[[], Dictionary]) -> Dictionary:
    """Return the dictionary that `read` makes of these files, from the cache if it is there."""
    key = _key(files, flags)
    if key is None:
        return read()
    if (stored := Cache().read(key)) is not None:
        return _unpacked(stored)
    words, left_out, notes = read()
    is_unchanged = key == _key(files, flags)
    if is_unchanged and not words.repeats:
        Cache().write(key, _packed(words, left_out, notes))
    return words, left_out, notes


def _packed(words: Words, left_out: LeftOut, notes: list[str]) -> bytes:
    """Return a dictionary as bytes: each table's text and scores, and the words' order."""
    tables = {
        length: (table.text, array("i", table.scores).tobytes())
        for length, table in words.tables.items()
    }
    lengths = array("i", map(len, words.listed)).tobytes()
    return marshal.dumps((tables, lengths, tuple(left_out), notes))


def _unpacked(stored: bytes) -> Dictionary:
    """Return the dictionary that `_packed` has made these bytes of."""
    packed, lengths, left_out, notes = marshal.loads(stored)
    tables = {
        length: WordTable(length, text, array("i", scores))
        for length, (text, scores) in packed.items()
    }
    return PackedWords(tables, array("i", lengths)), LeftOut(*left_out), notes


def _key(files: list[str], flags: object) -> str | None:
    """Return a digest of the files, the flags and our readers, or None if they are not cached."""
    if STANDARD_INPUT in files or not all(map(os.path.isfile, files)):
        return None
    if not SMALLEST_CACHED_BYTES <= sum(map(os.path.getsize, files)) <= MAX_BYTES // 4:
        return None
    import chardet

    formats = Path(__file__).parents[1]
    plumbing = Path(__file__).parents[2] / "plumbing"
    code = [*sorted(formats.glob("words/*.py")), formats / "letters.py", plumbing / "text.py"]
    code.append(formats.parent / "model" / "glossary.py")
    settings = repr((flags, __version__, sys.version, chardet.__version__)).encode()
    try:
        contents = [file.read_bytes() for file in [*map(Path, files), *code]]
    except OSError:
        return None  # reading it will say what is wrong
    return f"words-{digest([settings, *contents])[:32]}"
