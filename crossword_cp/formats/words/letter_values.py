"""What each letter is worth."""

import re

from crossword_cp.formats.inputs import SCRABBLE
from crossword_cp.formats.letters import SPELLING, is_letter
from crossword_cp.formats.words.fields import split_fields
from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.files import naming, read_bytes
from crossword_cp.plumbing.text import Note, decode

# The tiles of the English edition.
_TILES = {"AEILNORSTU": 1, "DG": 2, "BCMP": 3, "FHVWY": 4, "K": 5, "JX": 8, "QZ": 10}
SCRABBLE_VALUES = {letter: value for letters, value in _TILES.items() for letter in letters}


def read_letter_values(source: str, encoding: str | None, note: Note) -> dict[str, int]:
    if source == SCRABBLE:
        return SCRABBLE_VALUES
    values: dict[str, int] = {}
    with naming(source):
        text = decode(read_bytes(source), encoding, lambda said: note(f"{source}: {said}"))
        lines = text.split("\n")

        def refusal(line: int | None) -> InputError:
            cause = f"write LETTER;VALUE, with a whole number, not {lines[(line or 1) - 1]!r:.40}"
            return InputError(cause, line=line)

        try:
            written, scores, numbers = split_fields(text, 1, lambda said: note(f"{source}: {said}"))
        except InputError as error:  # its advice is for a word list
            raise refusal(error.line) from None
        for mark, value, line in zip(written, scores, numbers, strict=True):
            letter = SPELLING.get()(mark)
            if (
                len(letter) != 1
                or not is_letter(letter)
                or not re.search(r".\W.*\d", lines[line - 1])
            ):
                raise refusal(line)
            if values.setdefault(letter, value) != value:
                raise InputError(f"{letter} already has the value {values[letter]}", line=line)
        if not values:
            raise InputError("there are no letters in it")
    return values
