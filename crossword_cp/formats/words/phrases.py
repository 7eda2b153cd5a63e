"""What the word on a line of a list may hold.

Spaces and punctuation are dropped from an entry. So anything else that stands beside a word, such
as a score or a clue, would be glued on to it. These checks refuse that, line by line.
"""

import re

from crossword_cp.formats.words.fields import Row
from crossword_cp.formats.words.layouts import are_most
from crossword_cp.model.errors import InputError

_ADVICE = "if it is one entry, give --phrases"
_CLUE = "seems to have a clue; set it off with a tab"
_SEVERAL = "may be several entries; write each on its own line, or set a clue off with a tab"
_NUMBERED = r"^\d+[.)] *[^\W\d]|^\d+[.)]? +[^\W\d]"

# Each pattern has the cause that is given for it.
_IN_ANY_WORD = {
    r"[^\W\d][;,\t|:=/] *[-+]?\d+(\.\d+)?($|[;,\t])": "mixes separators; write WORD;SCORE",
    r"\S +[(\[{<]|\w[(\[{].*[)\]}]$|^[(\[{].*[)\]}] +\S": "has a remark in brackets; leave it out",
}
# A score, or a further column, shows where the word ends. These are for lines with neither.
_IN_A_BARE_WORD = {
    "^```": "is Markdown's fence; leave it out",
    r"\S +([-+\u2212]\d[\d.]*|\d+\.\d+)$": "ends in a number, as in Qxw's lists; write WORD;SCORE",
    _NUMBERED: "seems to be numbered; leave the numbers out",
    r"\S +(#|//)": "has a comment; put that on a line of its own",
    r"[^\WA-Z\d]/[A-Z\d]+$": "has Hunspell's flags, but the file lacks Hunspell's first line",
    r"[,;\uff0c\uff1b\u3001\u060c]\W*\w": _SEVERAL,
    r"(^|\s)\d+\s|\s\d+%?$": "has a number, and a space does not set off a score; write WORD;SCORE",
    r"\w\W*([:|=\t\uff1a]|\s[-\u2013\u2014]+\s|\s\s)\W*\w": _CLUE,
    r"^(?!([A-Z]{1,2}/[A-Z]{1,2}|\d\d?/\d\d?)$).*\w\W*/\W*\w": "has a slash; write one entry",
    r"^[A-Z]{3,} +\S*[a-z]\S* +\S*[a-z]": _CLUE,  # CAT a pet
    r"^[a-z]\S* +([A-Z]\S* .*[.?!]|[A-Z]\S* +[a-z]{3}.*|\S+ +.*[a-z]{4}\.)$": _CLUE,  # cat A pet.
}
# One entry may look like this, as DNA test and van Gogh do. A whole list of them has clues.
_WORD_AND_MORE = re.compile(r"[A-Z]{2,} +.*[a-z].*|[a-z]+ +[A-Z].*|\S+ +\S.*[a-z][.?]")


def refuse_glued_text(rows: list[Row], *, are_phrases: bool) -> None:
    """Raise InputError for the first word that has more than a word or a phrase in it."""
    in_any_word = re.compile("|".join(_IN_ANY_WORD))
    in_a_bare_word = re.compile("|".join(_IN_A_BARE_WORD))
    for row in rows:
        if row.word.isalnum():
            continue
        if "\r" in row.word:
            raise InputError("the word's quotes close only in a later line", line=row.line)
        if are_phrases:
            continue
        word = row.word.strip('"')
        if row.is_bare and in_a_bare_word.search(word) and not in_any_word.search(word):
            raise _refusal(row, _IN_A_BARE_WORD)
        if in_any_word.search(word):
            raise _refusal(row, _IN_ANY_WORD)
    if len(rows) > 1 and all(row.is_bare for row in rows) and not are_phrases:
        _refuse_list_of_clues(rows)
    clued = [row for row in rows if row.clue]
    if not are_phrases and are_most(re.search(_NUMBERED, row.word) for row in clued):
        raise _refusal(
            next(row for row in clued if re.search(_NUMBERED, row.word)), _IN_A_BARE_WORD
        )


def _refusal(row: Row, causes: dict[str, str]) -> InputError:
    word = row.word.strip('"')
    cause = next(cause for pattern, cause in causes.items() if re.search(pattern, word))
    return InputError(f"{row.word!r:.60} {cause} ({_ADVICE})", line=row.line)


def _refuse_list_of_clues(rows: list[Row]) -> None:
    if all(_WORD_AND_MORE.fullmatch(row.word) for row in rows):
        raise InputError(f"every line {_CLUE} ({_ADVICE})", line=rows[0].line)


def refuse_words_in_a_row(rows: list[Row]) -> None:
    """Refuse a dictionary whose every line is like `cat dog emu`, since it fills no grid."""
    if rows and all(row.is_bare and len(row.word.split()) > 2 for row in rows):
        raise InputError(f"{rows[0].word!r:.60} {_SEVERAL} ({_ADVICE})", line=rows[0].line)
