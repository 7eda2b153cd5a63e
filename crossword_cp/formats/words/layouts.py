"""Which columns a word list has: by its heading, or else by what its lines hold."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from crossword_cp.formats.words.lines import NUMBER, SEPARATORS, Lines, field_at, lenient_fields
from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.text import Note

HEADINGS = {"word", "words", "entry", "entries", "answer", "answers", "term", "wordlist"}
HEADINGS |= {"vocab", "vocabulary"}
_SCORE_HEADINGS = ["score", "scores", "points", "rating", "quality", "weight", "value"]
_CLUE_HEADING = re.compile(
    r"(crossword )?(clue|hint|definition|question|meaning|description|translation)s?"
    r"( text| \d| \(.*\))?"
)
_NO_SCORE_HEADING = re.compile(
    r"(.*[ _-])?(len|length|letters|size|enumeration|id|index|key|no|nr|n|num|number|#|rank|row|"
    r"line|position|year|date|page|)\.?"
)
_HEADING_LINES = 6  # a heading is among this many lines, after any titles
_HEADING_WORDS = 3  # a name of more words is a clue, for an entry such as TERM
_SCORED_NUMBERS = re.compile(r"(\d+,(100|[1-9]?\d)(\n|$)){2,}")  # a number puzzle's list
_FIRST_SEPARATOR = re.compile(r'\s*+(?:"(?:[^"]|"")*+"|[^;\t,]*+) *+([;\t,])')
_MEANT_AS_SCORE = re.compile(r"[-+]?\d+[a-zA-Z%]\d*")  # also with a slip, as in 5o
HEAD_THE_COLUMNS = "head the columns `word` and `clue`"
_SAMPLE = 1_000  # so many lines show whether a column holds clues


class Clues(NamedTuple):
    """Where a list with no heading may have clues."""

    separators: str = ""  # that may stand between a word and its clue
    are_likely: bool = False  # so a further column of text holds them, under any heading
    are_expected: bool = False  # so even a number is a clue


class Layout(NamedTuple):
    """Which columns a list has, and what sets them apart."""

    separator: str  # empty if each line is only a word
    word_column: int = 0
    score_column: int | None = 1
    clue_column: int | None = None
    has_heading: bool = False
    columns: int = 0  # that the heading has


def take_layout(lines: Lines, clues: Clues, note: Note) -> Layout:
    """Return a list's layout. Its heading and any titles are removed from the lines."""
    if layout := _take_heading(lines, clues, note):
        return layout
    if separator := _separator_before_clues(lines, clues):
        layout = Layout(separator, score_column=None, clue_column=1)
    else:
        layout = Layout(_separator(lines))
        if layout.separator and _has_clues_after_scores(lines, layout.separator, clues):
            layout = layout._replace(clue_column=2)
    first = f"{next(iter(lines.values()), '').strip()!r:.60}"
    if layout.clue_column and not clues.are_expected:
        note(f"column {layout.clue_column + 1} is read as the clues, from {first} on")
    elif clues.are_likely and layout.separator == "\t" and not layout.clue_column:
        note(f"the numbers, as in {first}, are read as scores; for clues, {HEAD_THE_COLUMNS}")
    return layout


def are_most(conditions: Iterable[object]) -> bool:
    """Tell whether more than half of the conditions hold."""
    counts = Counter(map(bool, conditions))
    return counts[True] > counts[False]


def _separator_before_clues(lines: Lines, clues: Clues) -> str:
    """Return the mark after the word, if it is mostly text that follows and no score."""
    text = "\n".join(lines.values())
    if not any(mark in text for mark in clues.separators):
        return ""
    matches = list(islice(filter(None, map(_FIRST_SEPARATOR.match, lines.values())), _SAMPLE))
    marks = Counter(match[1] for match in matches)
    mark = max(SEPARATORS, key=marks.__getitem__)
    # A comma may be punctuation, but a spreadsheet writes one on every line.
    is_separator = mark == "\t" or 2 * marks[mark] > min(len(lines), _SAMPLE)
    if mark not in clues.separators or not is_separator:
        return ""
    rests = (list(filter(str.strip, lenient_fields(match.string, mark)[1:])) for match in matches)
    with_more = [rest for rest in rests if rest]
    if clues.are_expected:
        is_clue = (len(rest) == 1 or not _is_score(rest[0]) for rest in with_more)
    else:
        is_clue = (not _is_score(rest[0]) for rest in with_more)
    return mark if are_most(is_clue) else ""


def _is_score(text: str) -> bool:
    return bool(NUMBER.fullmatch(text.strip()) or _MEANT_AS_SCORE.fullmatch(text.strip()))


def _has_clues_after_scores(lines: Lines, separator: str, clues: Clues) -> bool:
    """Tell whether a third column holds clues. On only a few lines, it holds comments."""
    sample = islice(lines.values(), _SAMPLE)
    thirds = (field_at(lenient_fields(line, separator), 2) for line in sample)
    return clues.are_expected or are_most(third and not _is_score(third) for third in thirds)


def _separator(lines: Lines) -> str:
    """Return the mark after the word, in the first line that goes on with a score."""
    text = "\n".join(map(str.strip, lines.values()))
    if _SCORED_NUMBERS.fullmatch(text):
        return ","
    if not any(mark in text for mark in SEPARATORS):
        return ""
    for line in text.split("\n"):
        for mark in sorted(SEPARATORS, key=line.find):
            if mark in line and _sets_off_score(line, mark):
                return mark
    # With no score anywhere, a comma is punctuation. The other two never are.
    return next((mark for mark in ";\t" if mark in text), "")


def _sets_off_score(line: str, mark: str) -> bool:
    """Return whether a score, or an empty column and a comment, follows this mark."""
    word, score, *comment = [*lenient_fields(line, mark), ""]
    if mark == "," and not any(map(str.isalpha, word)):
        return False  # as in 012, 034 or 1,000
    if not score.strip():
        return bool("".join(comment).strip())
    return bool(NUMBER.fullmatch(score.strip()))


def _take_heading(lines: Lines, clues: Clues, note: Note) -> Layout | None:
    """Remove a heading and the titles above it, and return its layout. Only known names count."""
    top = list(islice(lines, _HEADING_LINES))
    rows_above = 0  # that have columns, as a title seldom has
    for at, number in enumerate(top):
        rows = {mark: _names(lines[number], mark) for mark in SEPARATORS}
        if any(NUMBER.fullmatch(name) for row in rows.values() for name in row):
            return None  # the entries have begun
        with_columns = {mark: row for mark, row in rows.items() if len(list(filter(None, row))) > 1}
        for mark, names in with_columns.items():
            if not _is_heading(lenient_fields(lines[number], mark), rows_above, clues):
                continue
            for title in top[:at]:
                note(f"line {title}, {lines.pop(title).strip()!r:.60}, is read as a title")
            note(f"line {number}, {lines.pop(number).strip()!r:.60}, is read as a heading")
            first_row = _names(next(iter(lines.values()), ""), mark)
            return _layout_of_heading(mark, names, first_row, number, clues, note)
        if any(mark in with_columns for mark in clues.separators):
            rows_above += 1
    return None


def _is_heading(fields: list[str], rows_above: int, clues: Clues) -> bool:
    """Tell whether these are names of columns, and no entry such as TERM with its clue."""
    written = [field.strip() for field in fields if field.strip()]
    names = [name.lower() for name in written]
    known = [
        name
        for name in names
        if name in HEADINGS or name in _SCORE_HEADINGS or _CLUE_HEADING.fullmatch(name)
    ]
    # Names are written alike, where a word and its clue often are not.
    are_alike = len({(name[0].isupper(), name.isupper()) for name in written}) == 1
    may_be_an_entry = clues.are_likely and len(names) == 2 and not are_alike
    if len(known) > 1:
        is_among_entries = rows_above > 1 or (rows_above == 1 and may_be_an_entry)
        return not (clues.are_likely and is_among_entries)
    if not known or rows_above or may_be_an_entry:
        return False
    if names[0] in HEADINGS and re.match(r"\d", names[1]):
        return False  # the word WORD, with a slip in its score
    if _CLUE_HEADING.fullmatch(names[0]):
        return False  # the word CLUE
    return all(len(name.split()) <= _HEADING_WORDS for name in names)


def _names(line: str, separator: str) -> list[str]:
    return [field.strip().lower() for field in lenient_fields(line, separator)]


def _layout_of_heading(
    separator: str, names: list[str], first_row: list[str], line: int, clues: Clues, note: Note
) -> Layout:
    """Choose the columns of the word, the score and the clue, by their names and the first row."""
    word = next((at for at, name in enumerate(names) if name in HEADINGS), None)
    score = next((names.index(name) for name in _SCORE_HEADINGS if name in names), None)
    clue = next((at for at, name in enumerate(names) if _CLUE_HEADING.fullmatch(name)), None)
    others = [
        at
        for at, name in enumerate(names)
        if at not in (word, score, clue) and not _NO_SCORE_HEADING.fullmatch(name)
    ]
    if word is None:
        word = others.pop(0) if others else min({0, 1, 2} - {score, clue})
    numeric = [at for at in others if NUMBER.fullmatch(field_at(first_row, at))]
    if score is None and numeric and not clues.are_expected:
        if len(numeric) > 1:
            cause = "several columns hold numbers; head the one with the scores `score`"
            raise InputError(cause, line=line)
        [score] = numeric
        note(f"the column {names[score]!r:.60} is read as the score")
    texts = [at for at in others if at != score]
    if clue is None and clues.are_likely and len(texts) == 1:
        [clue] = texts
        note(f"the column {names[clue]!r:.60} is read as the clues")
    elif clue is None and clues.are_expected:
        raise InputError("head the column with the clues `clue`", line=line)
    elif clue is None and clues.are_likely and texts:
        note("no column is headed `clue`, so the words have no clues")
    return Layout(separator, word, score, clue, has_heading=True, columns=len(names))
