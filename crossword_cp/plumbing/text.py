"""From bytes to clean text: NFC, `\\n` line ends and no byte-order mark."""

import re
import unicodedata
from collections.abc import Callable

from crossword_cp.model.errors import InputError

Note = Callable[[str], None]
# Left to choose among all encodings, chardet often misreads a short list.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030", "big5", "shift_jis"]
_ENCODINGS += ["euc-kr", "cp1250", "cp1251", "cp1252", "cp1253"]
_CONTROLS = "".join(map(chr, [*range(9), *range(14, 32)]))
_END_OF_FILE = "\x1a"
_BINARY = (
    "this is binary data, not text (for UTF-16 with no byte-order mark, give --encoding; "
    "save a spreadsheet as CSV)"
)


def decode(data: bytes, encoding: str | None, note: Note, *, normalise: bool = True) -> str:
    import chardet

    sample = data.rstrip(_END_OF_FILE.encode())  # chardet takes that mark for binary data
    found = chardet.detect(sample, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)[
        "encoding"
    ]
    # One --encoding covers all the files of a command, of which some may well be Unicode.
    is_unicode = (found or "").lower().startswith(("ascii", "utf"))
    chosen = found if is_unicode or not encoding else encoding
    try:
        b" ".decode(encoding or "ascii", "ignore")
        text = data.decode(chosen or "latin-1")
    except LookupError:
        raise InputError(f"--encoding: there is no text encoding named {encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cause = f"this is not valid {chosen}; the file is damaged, or needs another --encoding"
        raise InputError(cause, line=line) from None
    text = text.rstrip(_END_OF_FILE)
    controls = [at for at in map(text.find, _CONTROLS) if at >= 0]
    if controls or not chosen:
        raise InputError(_BINARY, line=text.count("\n", 0, min(controls, default=0)) + 1)
    if not (is_unicode or encoding):
        samples = re.finditer(r"\w{0,20}[^\0-\x7f]\w{0,20}", text)
        shown = ", ".join(sample[0] for sample, _ in zip(samples, range(4), strict=False))
        note(f"read as {chosen}, which gives {shown}; if that is wrong, give --encoding")
    if "\r" in text:
        text = re.sub("\r+\n", "\n", text) if "\r\r\n" in text else text.replace("\r\n", "\n")
        text = text.replace("\r", "\n")
    if text.isascii():
        return text
    text = text.replace("\ufeff", "")
    return unicodedata.normalize("NFC", text) if normalise else text


def content_lines(text: str) -> list[str]:
    """The lines, without the blank ones at the end."""
    stripped = text.rstrip()
    rest_of_line = text[len(stripped) :].partition("\n")[0]
    return (stripped + rest_of_line).split("\n") if stripped else []
