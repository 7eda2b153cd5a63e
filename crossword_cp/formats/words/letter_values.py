"""Reads what each letter is worth, for `--letter-values`."""

from crossword_cp.formats.inputs import SCRABBLE
from crossword_cp.formats.letters import SPELLING, is_letter
from crossword_cp.formats.words.fields import read_rows
from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.files import naming, read_bytes
from crossword_cp.plumbing.text import Note, decode

# The tiles of the English edition.
_TILES = {"AEILNORSTU": 1, "DG": 2, "BCMP": 3, "FHVWY": 4, "K": 5, "JX": 8, "QZ": 10}
SCRABBLE_VALUES = {letter: value for letters, value in _TILES.items() for letter in letters}


def read_letter_values(source: str, encoding: str | None, note: Note) -> dict[str, int]:
    """Read a file that has `LETTER;VALUE` on each line, or give Scrabble's values."""
    if source == SCRABBLE:
        return SCRABBLE_VALUES

    def note_on_file(message: str) -> None:
        note(f"{source}: {message}")

    values: dict[str, int] = {}
    with naming(source):
        text = decode(read_bytes(source), encoding, note_on_file)
        try:
            rows, _ = read_rows(text, 1, note_on_file)
        except InputError as error:  # its advice is for a word list
            raise _refusal(text, error.line or 1) from None
        for row in rows:
            letter = SPELLING.get()(row.word)
            if len(letter) != 1 or not is_letter(letter) or row.score is None:
                raise _refusal(text, row.line)
            if values.setdefault(letter, row.score) != row.score:
                raise InputError(f"{letter} already has the value {values[letter]}", line=row.line)
        if not values:
            raise InputError("there are no letters in it")
    return values


def _refusal(text: str, line: int) -> InputError:
    written = text.split("\n")[line - 1]
    return InputError(f"write LETTER;VALUE, with a whole number, not {written!r:.40}", line=line)
