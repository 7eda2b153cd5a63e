"""Word-list text, reduced to words and scores. A line that is not understood is an error."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import compress
from typing import Literal

from crossword_cp.formats.letters import SPELLING, is_letter, is_punctuation, upper
from crossword_cp.formats.words.fields import Row, read_rows
from crossword_cp.formats.words.layouts import HEADINGS, Clues
from crossword_cp.formats.words.lines import SEPARATORS
from crossword_cp.formats.words.phrases import refuse_glued_text, refuse_words_in_a_row
from crossword_cp.model.errors import InputError
from crossword_cp.model.glossary import Glossary
from crossword_cp.model.limits import MAX_ENTRIES
from crossword_cp.model.words import DEFAULT_SCORE

_PLAIN_BYTES = bytes([*range(48, 58), *range(65, 91), *range(97, 123)])

# What a list is for. A filter is that of `--exclude` or `--override`.
Purpose = Literal["dictionary", "filter", "required", "clues"]


@dataclass
class Entries:
    """The words of one or more lists, as they were read."""

    words: list[str] = field(default_factory=list)  # in file order, with repeats
    scores: list[int] = field(default_factory=list)
    changes: Counter[str] = field(default_factory=Counter)  # what was done, and to how many
    notes: list[str] = field(default_factory=list)
    unfolded: list[str] = field(default_factory=list)  # the words before `--fold-accents`
    glossary: Glossary = field(default_factory=Glossary)


def read_entries(
    text: str, purpose: Purpose = "dictionary", *, first_line: int = 1, is_spreadsheet: bool = False
) -> Entries:
    """Return the words of a list, in capitals, and their scores."""
    _require_few_entries(text)
    spelling = SPELLING.get()
    if is_spreadsheet:  # there, a heading such as #,Word,Clue is no comment
        text = re.sub(r"\A#(?=([,;\t])\w.*\1\w)", "No", text)
    heading = text.partition("\n")[0]
    # Anywhere else, a first line that says `word` is a word.
    has_heading = is_spreadsheet and heading.strip('" ,;\t').lower() in HEADINGS
    if has_heading:
        text = text.removeprefix(heading)
    entries = None if spelling.language == "tr" else _read_clean(text)
    if entries is None:
        has_columns = is_spreadsheet or purpose == "clues"
        clues = Clues(
            separators=SEPARATORS if has_columns else "\t",
            are_likely=purpose in ("required", "clues"),
            are_expected=purpose == "clues",
        )
        entries = _read_untidy(text, first_line, purpose, clues)
    if spelling.fold_accents:
        entries.unfolded = entries.words
        entries.words = spelling.folded("\n".join(entries.words)).split("\n")[: len(entries.words)]
    if has_heading:
        entries.notes.append(f"line {first_line} is read as a heading")
    scores = entries.scores
    if len(scores) > 2 and scores[-1] > 0 and scores[-1] == sum(scores[:-1]):
        last = f"{entries.words[-1]!r:.60}"
        entries.notes.append(f"the last entry, {last}, is read as a word, but may be a total")
    return entries


def _read_untidy(text: str, first_line: int, purpose: Purpose, clues: Clues) -> Entries:
    """Read a list by its whole grammar, line by line."""
    entries = Entries()
    spelling = SPELLING.get()
    rows, layout = read_rows(text, first_line, entries.notes.append, clues)
    refuse_glued_text(rows, are_phrases=spelling.phrases)
    if purpose == "dictionary" and not (spelling.phrases or layout.has_heading):
        refuse_words_in_a_row(rows)
    if not rows:
        return entries
    _note_possible_title(rows, entries.notes)
    written = [row.word for row in rows]
    entries.scores = [DEFAULT_SCORE if row.score is None else row.score for row in rows]
    # All at once, as one string: a call for each of a million words would take seconds.
    joined = "\n".join(written)
    if spelling.language != "tr" and "ı" in joined:
        entries.notes.append("both ı and i are read as I; for Turkish, give --language tr")
    capitals = upper(spelling.cased(joined))
    others = {mark for mark in set(capitals) if mark != "\n" and not is_letter(mark)}
    if "\ufffd" in others:
        line = rows[capitals.count("\n", 0, capitals.index("\ufffd"))].line
        raise InputError("a letter was lost (U+FFFD) when this file was saved", line=line)
    symbols = {mark for mark in others if not is_punctuation(mark)}
    bare = capitals.translate(dict.fromkeys(map(ord, others - symbols)))
    entries.words = upper(bare).split("\n")
    phrases = capitals.split("\n")
    is_shortened = map(str.__ne__, entries.words, phrases)
    if shortened := list(compress(written, is_shortened)):
        example = f"the longest is {max(shortened, key=len)!r:.60}"
        entries.changes[f"had spaces or punctuation dropped ({example})"] = len(shortened)
    if shortened or layout.clue_column is not None:
        entries.glossary = _glossary(rows, entries.words, phrases)
    if symbols or not all(entries.words):
        _skip_unusable(entries, symbols, rows, purpose)
    return entries


def _glossary(rows: list[Row], words: list[str], phrases: list[str]) -> Glossary:
    """Return the glossary of the rows that have a clue, or whose word was written as a phrase."""
    folded = SPELLING.get().folded
    return Glossary(
        "".join(
            Glossary.line(folded(word), "" if phrase == word else folded(phrase), row.clue)
            for row, word, phrase in zip(rows, words, phrases, strict=True)
            if row.clue or phrase != word
        )
    )


def _note_possible_title(rows: list[Row], notes: list[str]) -> None:
    if len(rows) > 1 and rows[0].score is None and rows[1].score is not None:
        first = f"line {rows[0].line}, {rows[0].word!r:.60},"
        notes.append(f"{first} has no score, and is read as a word; start a title with #")


def _require_few_entries(text: str) -> None:
    """Refuse a list that is past the limit, before it is split."""
    if text.count("\n") < MAX_ENTRIES:
        return
    starts = re.finditer(r"^[^#\n]", text, re.MULTILINE)
    if any(number == MAX_ENTRIES for number, _ in enumerate(starts)):
        raise InputError(f"the list has more than the limit of {MAX_ENTRIES:,} entries")


def _read_clean(text: str) -> Entries | None:
    """Read ASCII lines that are all `WORD;SCORE` or all `WORD`, quickly. Else return None."""
    # A number in first place may be Hunspell's count, or the start of a row of numbers.
    if not text.isascii() or re.match(r"\s*\d+(\n|;|$)", text):
        return None
    text = text.rstrip("\n").upper()
    skeleton = text.encode().translate(None, _PLAIN_BYTES)
    line_count = text.count("\n") + 1
    if len(skeleton) == line_count - 1:
        words = text.split()
        return Entries(words, [DEFAULT_SCORE] * len(words))
    if skeleton + b"\n" != b";\n" * line_count:
        return None
    fields = text.replace(";", "\n").split("\n")
    words = fields[::2]
    written = fields[1::2]
    values = {score: int(score) for score in set(written) if score.isdigit() and len(score) < 10}
    try:
        return Entries(words, list(map(values.__getitem__, written))) if all(words) else None
    except KeyError:
        return None


def _skip_unusable(entries: Entries, symbols: set[str], rows: list[Row], purpose: Purpose) -> None:
    """Drop each entry with a symbol or no letter. Without its `+`, `C++` would be another word."""
    usable = [bool(word) and symbols.isdisjoint(word) for word in entries.words]
    first = rows[usable.index(False)]
    if purpose == "required":
        cause = f"{first.word!r:.60} has a symbol or no letter, so no grid can hold it"
        raise InputError(cause if first.word else "this line has no word", line=first.line)
    why = f"skipped for symbols or no letters (first at line {first.line})"
    entries.changes[why] = usable.count(False)
    entries.words = list(compress(entries.words, usable))
    entries.scores = list(compress(entries.scores, usable))
