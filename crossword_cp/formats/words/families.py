"""Families of words, as the lines of a file. `lemmas.py` finds them for a language."""

import re
from pathlib import Path

from crossword_cp.formats.inputs import LANGUAGE
from crossword_cp.formats.letters import SPELLING, is_letter, is_punctuation
from crossword_cp.formats.words.lemmas import Families
from crossword_cp.formats.words.lines import meaningful_lines
from crossword_cp.model.errors import InputError
from crossword_cp.model.words import Words
from crossword_cp.plumbing.files import naming, read_bytes
from crossword_cp.plumbing.text import Note, decode

_SEPARATOR = re.compile("[,;\t\r\uff0c\uff1b\u3001\u060c]")
_ADVICE = "write a family on each line, with commas between its words"


def is_language(source: str) -> bool:
    """Return whether the value of `--families` names a language, and no file."""
    return bool(re.fullmatch(LANGUAGE, source)) and not Path(source).is_file()


def read_families(source: str, words: Words, encoding: str | None, note: Note) -> Families:
    """Read a file that has a family on each line."""

    def note_on_file(message: str) -> None:
        note(f"{source}: {message}")

    with naming(source):
        text = decode(read_bytes(source), encoding, note_on_file)
        lines = dict(meaningful_lines(text, 1, note_on_file))
        has_separators = any(len(_fields(line)) > 1 for line in lines.values())
        families = []
        for number, line in lines.items():
            members = _fields(line)
            if "\t" in line.strip() and any(_is_several_words(each, words) for each in members):
                raise InputError(f"it has both tabs and spaces; {_ADVICE}", line=number)
            if len(members) == 1:
                if has_separators:
                    _refuse_lone_phrase(members[0], words, number)
                members = members[0].split()
            for phrase in members:
                if _is_several_words(phrase, words):
                    note_on_file(f"warning: line {number}: {phrase!r:.40} is read as one phrase")
            families.append(_family(members, words, number))
        if not any(len(family) > 1 for family in families):
            raise InputError(f"no line has two words, so there is no family in it; {_ADVICE}")
    return tuple(filter(None, families))


def _fields(line: str) -> list[str]:
    fields = (field.strip().strip('"').strip() for field in _SEPARATOR.split(line))
    return list(filter(None, fields))


def _letters(written: str) -> str:
    return "".join(filter(is_letter, SPELLING.get()(written)))


def _is_several_words(phrase: str, words: Words) -> bool:
    """Return whether the list has each word of a phrase, but not the phrase."""
    parts = map(_letters, phrase.split())
    return " " in phrase and not words.copies(_letters(phrase)) and all(map(words.copies, parts))


def _refuse_lone_phrase(written: str, words: Words, line: int) -> None:
    if " " in written and words.copies(_letters(written)):
        cause = f"{written!r:.40} may be one phrase or a family; leave the line out, or add commas"
        raise InputError(cause, line=line)


def _family(members: list[str], words: Words, line: int) -> tuple[str, ...]:
    """Return one line's words as their letters. Refuse anything that is no word."""
    for written in members:
        is_text = all(is_letter(mark) or is_punctuation(mark) for mark in written)
        has_other_separator = re.search(r"[:#/|=]|\s[-\u2013\u2014]+\s", written)
        is_score = re.fullmatch(r"[-+]?[\d.]+", written) and not words.copies(written)
        if is_score and not "".join(members).isdecimal():
            raise InputError(f"{written!r:.40} is a number, not a word; {_ADVICE}", line=line)
        if not is_text or has_other_separator:
            raise InputError(f"{written!r:.40} is no word; {_ADVICE}", line=line)
    return tuple(dict.fromkeys(filter(None, map(_letters, members))))
