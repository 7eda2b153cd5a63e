"""What counts as a letter, and how an entry is reduced to its letters."""

import unicodedata
from functools import cache

from crossword_cp.model.errors import InputError

_STROKES = str.maketrans({"Ø": "O", "Ł": "L", "Đ": "D", "Ħ": "H"})  # no decomposition exists
_ACCENTS = dict.fromkeys(range(0x300, 0x370))  # other marks, as in Hindi or kana, are spelling
_APOSTROPHES = "`\u00b4\u02bc"  # Unicode files these under symbols and letters


@cache
def is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" and character not in _APOSTROPHES


def is_punctuation(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] in "PZ" or category == "Cf" or character in _APOSTROPHES + "\t\v\f"


def upper(text: str, *, fold_accents: bool = False) -> str:
    text = text.upper()
    if text.isascii():
        return text
    if fold_accents:
        text = unicodedata.normalize("NFD", text).translate(_ACCENTS).translate(_STROKES)
    return unicodedata.normalize("NFC", text)


def cell_letter(mark: str, row: int, col: int, line: int | None = None) -> str:
    """The given letter that a cell holds, upper-cased."""
    letter = upper(mark)
    place = f"row {row + 1}, column {col + 1}"
    if not all(map(is_letter, mark)):
        raise InputError(f"{mark!r:.40} at {place} is no letter, block or open cell", line=line)
    if len(letter) != 1:
        raise InputError(
            f"{mark!r:.40} at {place} makes {len(letter)} letters, but a cell holds one", line=line
        )
    return letter
