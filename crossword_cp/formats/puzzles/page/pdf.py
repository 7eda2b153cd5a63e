"""Sets the sheets as a PDF, with Typst. The texts reach it as data, and never as markup."""

import re
import unicodedata
from pathlib import Path
from typing import Final

import msgspec

from crossword_cp.formats.puzzles.page.content import sheets_of
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import Fill
from crossword_cp.model.puzzle import Puzzle

TEMPLATE = Path(__file__).with_name("page.typ")
STANDARD: Final = (
    "a-2b"  # PDF/A, under which a letter that no font has is an error and no empty box
)
# Its message quotes the text, with an escape for a letter that is not printable.
_NO_FONT = re.compile(r'the text `"(?:\\u\{(\w+)\}|(.)).*"` could not be displayed')


def write_pdf(puzzle: Puzzle, rows: Fill) -> bytes:
    """Return the puzzle and its key. Raise InputError for a letter that no font has."""
    import typst

    sheets = msgspec.json.encode(sheets_of(puzzle, rows)).decode()
    try:
        return typst.compile(str(TEMPLATE), sys_inputs={"sheets": sheets}, pdf_standards=[STANDARD])
    except typst.TypstError as error:
        if missing := _NO_FONT.search(error.message):
            letter = missing[2] or chr(int(missing[1], 16))
            name = unicodedata.name(letter, f"U+{ord(letter):04X}")
            cause = (
                f"no installed font has {letter} ({name}); install one, such as Noto, or use .html"
            )
            raise InputError(cause) from None
        raise InputError(f"the page cannot be set: {error.message}") from None
