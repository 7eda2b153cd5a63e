"""Word-list text, reduced to words and scores."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

from crossword_cp.formats.letters import is_letter, is_punctuation, upper
from crossword_cp.model.errors import InputError
from crossword_cp.model.limits import MAX_ENTRIES, MAX_SCORE
from crossword_cp.model.words import DEFAULT_SCORE

_NUMBER = re.compile(r"[+\-\u2212]?\d{1,30}(?:[.,]\d{0,30})?(?:[eE]\+\d\d)?", re.ASCII)
_SCORE_INSIDE = re.compile(r"[;,\t|:] *-?\d+(\.\d+)?$")
_WORD_HEADINGS = {"word", "words", "entry", "entries", "answer", "answers", "term", "wordlist"}
_SCORE_HEADINGS = ["score", "scores", "points", "rating", "quality", "weight", "value"]
_PLAIN_BYTES = bytes([*range(48, 58), *range(65, 91), *range(97, 123)])
_LINES_TO_SNIFF = 200
_HEADER = "header line skipped"


@dataclass
class Entries:
    words: list[str] = field(default_factory=list)  # in file order, with repeats
    scores: list[int] = field(default_factory=list)
    changes: Counter[str] = field(default_factory=Counter)  # what was done, and to how many


def read_entries(text: str, *, fold_accents: bool = False, first_line: int = 1) -> Entries:
    _require_few_entries(text)
    if clean := _read_clean(text):
        return clean
    entries = Entries()
    written, lines = _split_fields(text.split("\n"), first_line, entries)
    if not written:
        return entries
    # All at once, as one string: a call for each of a million words would take seconds.
    shouted = upper("\n".join(written), fold_accents=fold_accents)
    others = {mark for mark in set(shouted) if mark != "\n" and not is_letter(mark)}
    if "\ufffd" in others:
        line = lines[shouted.count("\n", 0, shouted.index("\ufffd"))]
        raise InputError("a letter was lost (U+FFFD) when this file was saved", line=line)
    symbols = {mark for mark in others if not is_punctuation(mark)}
    bare = shouted.translate(dict.fromkeys(map(ord, others - symbols)))
    entries.words = upper(bare).split("\n")
    if shortened := sum(map(str.__ne__, entries.words, shouted.split("\n"))):
        entries.changes["had spaces or punctuation dropped"] = shortened
    if symbols or not all(entries.words):
        _skip_unusable(entries, symbols, lines)
    return entries


def drop_lone_heading(entries: Entries) -> None:
    """For a spreadsheet of one column. Anywhere else, a first line that says `word` is a word."""
    is_unscored = set(entries.scores) == {DEFAULT_SCORE} and _HEADER not in entries.changes
    if is_unscored and entries.words[0].lower() in _WORD_HEADINGS:
        del entries.words[0], entries.scores[0]
        entries.changes[_HEADER] = 1


def _require_few_entries(text: str) -> None:
    if text.count("\n") < MAX_ENTRIES:
        return
    starts = re.finditer(r"^[^#\n]", text, re.MULTILINE)
    if any(number == MAX_ENTRIES for number, _ in enumerate(starts)):
        raise InputError(f"the list has more than the limit of {MAX_ENTRIES:,} entries")


def _read_clean(text: str) -> Entries | None:
    """The quick way, for ASCII lines that are all `WORD;SCORE` or all `WORD`."""
    if not text.isascii():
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
    words, written = fields[::2], fields[1::2]
    values = {score: int(score) for score in set(written) if score.isdigit() and len(score) < 10}
    try:
        return Entries(words, list(map(values.__getitem__, written))) if all(words) else None
    except KeyError:
        return None


def _split_fields(
    lines: list[str], first_line: int, entries: Entries
) -> tuple[list[str], list[int]]:
    """The words as written, and their line numbers. Their scores go to `entries`."""
    kept = [
        (number, line)
        for number, line in enumerate(lines, first_line)
        if (bare := line.lstrip()) and bare[0] != "#"
    ]
    if kept and re.fullmatch("sep=.", kept[0][1]):  # Excel's hint
        del kept[0]
    delimiter = _delimiter([line for _, line in kept[:_LINES_TO_SNIFF]], [s for _, s in kept])
    word_column, score_column, start = _header(kept[:5], delimiter)
    if start:
        entries.changes[_HEADER] = start
    words, numbers = [], []
    known: dict[str, int] = {"": DEFAULT_SCORE}
    for number, line in kept[start:]:
        fields = _fields(line, delimiter, number)
        word = fields[word_column].strip() if word_column < len(fields) else ""
        if not word and not "".join(fields).strip():
            continue
        score = fields[score_column] if 0 <= score_column < len(fields) else ""
        if score not in known:
            known[score] = _score(score.strip(), number)
        if (
            not score
            and word[-1:].isdigit()
            and _SCORE_INSIDE.search(word)
            and not word[0].isdigit()
        ):
            cause = f"{word!r:.60} mixes separators; write WORD{delimiter or ';'}SCORE"
            raise InputError(cause, line=number)
        words.append(word)
        numbers.append(number)
        entries.scores.append(known[score])
    spaced = [at for at, word in enumerate(words[:_LINES_TO_SNIFF]) if re.search(r"\D \d+$", word)]
    if not delimiter and 2 * len(spaced) > len(words[:_LINES_TO_SNIFF]):
        cause = "a space does not set off a score; write WORD;SCORE, or use a comma or a tab"
        raise InputError(cause, line=numbers[spaced[0]])
    return words, numbers


def _delimiter(sample: list[str], lines: list[str]) -> str:
    """The separator that most often comes before a score. A lone comma may be punctuation."""
    votes = {
        mark: sum(bool(re.search(f'{mark} *"?[-+]?\\d', line)) for line in sample)
        for mark in ";\t,"
    }
    best = max(votes, key=votes.__getitem__)
    if votes[best] and (best != "," or 2 * votes[best] >= len(sample)):
        return best
    for mark in ";\t":
        if any(mark in line.strip() for line in lines):
            return mark
    has_scores = any(re.search(r"\D,\d+$", line) for line in lines)
    return "," if has_scores or (sample and all("," in line for line in sample)) else ""


def _fields(line: str, delimiter: str, number: int) -> list[str]:
    if not delimiter:
        return [line]
    if '"' not in line:
        return line.split(delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        if delimiter == ",":
            raise InputError(f"the quotes do not pair up ({error})", line=number) from None
        return line.split(delimiter)  # a quotation mark as mere punctuation


def _header(top: list[tuple[int, str]], delimiter: str) -> tuple[int, int, int]:
    """The columns of the word and the score (-1 for none), and how many lines precede the data."""
    rows = [[cell.strip().lower() for cell in _fields(line, delimiter, n)] for n, line in top]
    for position, row in enumerate(rows if delimiter else []):
        if any(_NUMBER.fullmatch(cell) for cell in row):
            break
        word = next((at for at, cell in enumerate(row) if cell in _WORD_HEADINGS), None)
        score = next((row.index(name) for name in _SCORE_HEADINGS if name in row), None)
        if score is not None and len(row) > 1:
            return (int(score == 0) if word is None else word), score, position + 1
        below = rows[position + 1 : position + 2]
        has_scores = bool(below and len(below[0]) > 1 and _NUMBER.fullmatch(below[0][1]))
        if has_scores and sum(bool(_NUMBER.fullmatch(cell)) for cell in below[0]) > 1:
            cause = "several columns hold numbers; head the one with the scores `score`"
            raise InputError(cause, line=top[position][0])
        if len(row) > 1 and row[1] and (has_scores or word is not None):
            return word or 0, 1 if has_scores and not word else -1, position + 1
    return 0, 1, 0


def _score(written: str, line: int) -> int:
    if not written:
        return DEFAULT_SCORE
    if not _NUMBER.fullmatch(written):
        raise InputError(f"the score {written!r:.40} is not a number; write WORD;SCORE", line=line)
    value = Decimal(written.replace(",", ".").replace("\u2212", "-"))
    if value != value.to_integral() or re.search(r"^[1-9]\d{0,2}[.,]000$", written):
        raise InputError(f"the score {written} is not a plain whole number", line=line)
    if abs(value) > MAX_SCORE:
        raise InputError(f"the score {written} is beyond the limit of {MAX_SCORE:,}", line=line)
    return int(value)


def _skip_unusable(entries: Entries, symbols: set[str], lines: list[int]) -> None:
    """Dropping the `+` of `C++` would make another word of it, so the entry goes as a whole."""
    usable = [bool(word) and symbols.isdisjoint(word) for word in entries.words]
    first = lines[usable.index(False)]
    entries.changes[f"skipped for symbols or no letters (first at line {first})"] = usable.count(
        False
    )
    entries.words = [word for word, keep in zip(entries.words, usable, strict=True) if keep]
    entries.scores = [score for score, keep in zip(entries.scores, usable, strict=True) if keep]
