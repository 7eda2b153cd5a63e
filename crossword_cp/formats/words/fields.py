"""Which part of each line of a word list is the word, and which its score."""

import csv
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from crossword_cp.model.errors import InputError
from crossword_cp.model.limits import MAX_SCORE
from crossword_cp.model.words import DEFAULT_SCORE
from crossword_cp.plumbing.text import Note

HEADINGS = {"word", "words", "entry", "entries", "answer", "answers", "term", "wordlist"}
_SCORE_HEADINGS = ["score", "scores", "points", "rating", "quality", "weight", "value"]
_NO_SCORE = re.compile(
    r"(.*[ _-])?(len|length|letters|size|enumeration|id|index|key|no|nr|n|num|number|#|rank|row|"
    r"line|position|year|date|page|)\.?"
)
# A quoted field of a spreadsheet may have line ends in it.
_QUOTED = re.compile(r'(?m)(?:^|(?<=[,;\t]))"(?:[^"]|"")*+"(?=[,;\t]|$)')
_NUMBER = re.compile(r"[+\-\u2212]?\d{1,30}(?:[.,]\d{0,30})?(?:[eE]\+\d\d)?", re.ASCII)
_LINES_TO_SNIFF = 200
_TOP_LINES = 6  # among which a heading is looked for
# What would be glued on to a word if its punctuation were dropped. Each looks within one line.
_GLUED = {
    r"[^\W\d][;,\t|:=] *[-+]?\d+(\.\d+)?$": "mixes separators; write WORD;SCORE on every line",
    r"\S +([-+\u2212]\d[\d.]*|\d+\.\d+|\(\d[\d,-]*\))$": "ends in a number, as in Qxw's lists or "
    "an enumeration; write WORD;SCORE, with a whole number",
    r"\S *: +\S|\S +[-\u2013\u2014=] +\S|\t|\|": "has a clue or a remark; write WORD;SCORE;CLUE",
    r"\S +(#|//)": "has a comment; put that on a line of its own",
    r"[^\WA-Z\d]/[A-Z\d]+$": "has Hunspell's flags, but the file lacks Hunspell's first line",
    "^```": "is Markdown's fence; leave it out",
    r"^\d+[.)] *[^\W\d]|^\d+[.)] +\S": "is numbered; leave the numbers out",
    r"^[a-z]\S* +[A-Z]\S* .*[.?!]$": "has a clue; write WORD;SCORE;CLUE",
}
_REMARK = re.compile(r"\S +[(\[{<]|\w[(\[{].*[)\]}]$|^[(\[{].*[)\]}] +\S")
# An entry may look like this, but not most of a list's entries.
_SELDOM = {
    r"\S[,:/].*\S": "have a comma, a colon or a slash, which may set off a clue",
    r"\S +\S.*[a-z][.?]$|^[A-Z]{2,} +.*[a-z]|^[a-z]+ +[A-Z]|\S  +\S": "seem to have a clue",
    r"^\d+ +\S": "start with a number, which may count the lines",
}


def split_fields(text: str, first_line: int, note: Note) -> tuple[list[str], list[int], list[int]]:
    """The words as written, their scores and their line numbers."""
    lines = {
        number: line
        for number, line in _records(text, first_line, note)
        if (bare := line.strip()) and bare[0] != "#" and not re.fullmatch("sep=.", bare)
    }
    if _is_hunspell(list(lines.values())):
        note("read as a Hunspell dictionary: these are its stems, without their inflections")
        del lines[min(lines)]
        entries = {number: line for number, line in lines.items() if line[0] not in "/\t "}
        stems = [re.split(r"(?<!\\)/|\t| \w\w:", line)[0] for line in entries.values()]
        return stems, [DEFAULT_SCORE] * len(stems), list(entries)
    delimiter = _delimiter(list(lines.values()))
    word_column, score_column = _read_heading(lines, delimiter, note)
    words, scores, numbers, unscored = [], [], [], []
    known: dict[str, int] = {"": DEFAULT_SCORE}
    for number, line in lines.items():
        fields = _fields(line, delimiter, number)
        word = fields[word_column].strip() if word_column < len(fields) else ""
        if word or "".join(fields).strip():
            score = fields[score_column] if 0 <= score_column < len(fields) else ""
            if score not in known:
                known[score] = _score(score.strip(), number)
            words.append(word)
            scores.append(known[score])
            numbers.append(number)
            if not score.strip():
                unscored.append(number)
    _refuse_glued(words, numbers, lines, delimiter)
    if 0 < 2 * len(unscored) < len(words):  # it may be a title
        line = f"line {unscored[0]}, {lines[unscored[0]].strip()!r:.60}"
        note(f"most lines have a score; {line}, has none and is read as a word of {DEFAULT_SCORE}")
    return words, scores, numbers


def _records(text: str, number: int, note: Note) -> Iterator[tuple[int, str]]:
    """Numbered lines. One that a quoted field runs on from has `\\r` for its inner line ends."""
    joined = _QUOTED.sub(lambda field: field[0].replace("\n", "\r"), text) if '"' in text else text
    if "\r" not in joined:
        yield from enumerate(joined.split("\n"), number)
        return
    first = number + joined.count("\n", 0, joined.index("\r"))
    note(f"line {first}: a field in quotes goes on in the next line")
    for line in joined.split("\n"):
        yield number, line
        number += 1 + line.count("\r")


def _is_hunspell(lines: list[str]) -> bool:
    """A count, and then words with flags, or else about that many words."""
    count = re.fullmatch(r"(\d{1,9})(\s+#.*)?", lines[0].strip()) if lines[1:] else None
    if not count or all(line.strip().isdecimal() for line in lines[:_LINES_TO_SNIFF]):
        return False
    return any("/" in line for line in lines) or int(count[1]) == len(lines) - 1


def _refuse_glued(
    words: list[str], numbers: list[int], lines: dict[int, str], delimiter: str
) -> None:
    """A line that has its own score is taken at its word, but for a remark after the word."""
    odd = {n: word for n, word in zip(numbers, words, strict=True) if not word.isalpha()}
    unscored = {n: word for n, word in odd.items() if not delimiter or delimiter not in lines[n]}
    for number, word in odd.items():
        if "\r" in word:
            raise InputError("the word's quotes close only in a later line", line=number)
        if _REMARK.search(word):
            raise InputError(f"{word!r:.60} has a remark in brackets; leave it out", line=number)
    for number, word in unscored.items():
        for pattern, cause in _GLUED.items():
            if re.search(pattern, word):
                raise InputError(f"{word!r:.60} {cause}", line=number)
    # CATCH 22 is an entry, but not if its neighbours have scores, or all end in numbers too.
    spaced = [number for number, word in unscored.items() if re.search(r"\D \d+$", word)]
    if spaced and (delimiter or 10 * len(spaced) > len(words)):
        cause = "a space does not set off a score; write WORD;SCORE, or use a comma or a tab"
        raise InputError(cause, line=spaced[0])
    for pattern, cause in _SELDOM.items():
        marked = [number for number, word in unscored.items() if re.search(pattern, word)]
        if 2 * len(marked) > len(words):
            advice = "write only the word on each, or WORD;SCORE;CLUE"
            raise InputError(f"most lines {cause}; {advice}", line=marked[0])


def _delimiter(lines: list[str]) -> str:
    """The first separator that comes before a score. A lone comma may be punctuation."""
    sample = "\n".join(lines[:_LINES_TO_SNIFF])
    scored = {mark: len(re.findall(f'{mark} *"?[-+]?\\d', sample)) for mark in ";\t,"}
    best, shown = max(scored, key=scored.__getitem__), sample.count("\n") + 1
    if scored[best] and (best != "," or 2 * scored[best] >= shown):
        return best
    text = "\n".join(map(str.strip, lines))
    if found := next((mark for mark in ";\t" if mark in text), None):
        return found
    headings = (line.lower().replace('"', "").split(",") for line in lines[:_TOP_LINES])
    is_headed = any(row[1:] and HEADINGS & {*map(str.strip, row)} for row in headings)
    has_commas = re.search(r"(?m)\D,\d+$", text) or all("," in line for line in lines)
    return "," if is_headed or has_commas else ""


def _fields(line: str, delimiter: str, number: int) -> list[str]:
    if not delimiter or '"' not in line:
        return line.split(delimiter) if delimiter else [line]
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        if delimiter == ",":
            raise InputError(f"the quotes do not pair up ({error})", line=number) from None
        return line.split(delimiter)  # a quotation mark as mere punctuation


def _read_heading(lines: dict[int, str], delimiter: str, note: Note) -> tuple[int, int]:
    """The columns of the word and the score (-1 for none). Only known names make a heading."""
    top = {
        n: [f.strip().lower() for f in _fields(lines[n], delimiter, n)]
        for n in islice(lines, _TOP_LINES)
    }
    for number, row in top.items():
        if any(_NUMBER.fullmatch(cell) for cell in row):
            break
        word = next((at for at, cell in enumerate(row) if cell in HEADINGS), None)
        score = next((row.index(name) for name in _SCORE_HEADINGS if name in row), None)
        if sum(map(bool, row)) < 2 or (word is None and score is None):
            continue
        below = next((cells for n, cells in top.items() if n > number), [])
        numeric = [
            at
            for at, (name, cell) in enumerate(zip(row, below, strict=False))
            if at != word and _NUMBER.fullmatch(cell) and not _NO_SCORE.fullmatch(name)
        ]
        if score is None and numeric[1:]:
            cause = "several columns hold numbers; head the one with the scores `score`"
            raise InputError(cause, line=number)
        if score is None and numeric == [1] and any(map(str.isdigit, row[1])):
            break  # the word WORD, with a slip in its score
        for above in (n for n in top if n < number):
            note(f"line {above}, {lines.pop(above).strip()!r:.60}, is read as a title")
        note(f"line {number}, {lines.pop(number).strip()!r:.60}, is read as a heading")
        if score is None:
            for at in numeric:
                note(f"the column {row[at]!r:.60} is read as the score")
            return word or 0, numeric[0] if numeric else -1
        return int(score == 0) if word is None else word, score
    return 0, 1


def _score(written: str, line: int) -> int:
    if not written:
        return DEFAULT_SCORE
    if not _NUMBER.fullmatch(written):
        advice = "write WORD;SCORE, and head the columns `word` and `score` if at all"
        raise InputError(f"the score {written!r:.40} is not a number; {advice}", line=line)
    value = Decimal(written.replace(",", ".").replace("\u2212", "-"))
    if value != value.to_integral() or re.search(r"^[1-9]\d{0,2}[.,]000$", written):
        raise InputError(f"the score {written} is not a plain whole number", line=line)
    if abs(value) > MAX_SCORE:
        raise InputError(f"the score {written} is beyond the limit of {MAX_SCORE:,}", line=line)
    return int(value)
