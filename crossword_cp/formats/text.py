"""From bytes to clean text: NFC, `\\n` line ends and no byte-order mark."""

import codecs
import re
import unicodedata
from collections.abc import Callable

from crossword_cp.model.errors import InputError

Note = Callable[[str], None]

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_CONTROLS = "".join(map(chr, [*range(9), *range(14, 32)]))
_END_OF_FILE = "\x1a"
_WESTERN_PUNCTUATION = "\u2018\u2019\u201c\u201d\u2013\u2014\u2026\u00a0\u00b4\u00a9\u00b7"
_WESTERN_LETTERS = "àáâãäåæçèéêëíîïñóôõöøùúûüÿœß"
_NO_MAJORITY = 0.4  # Western text has fewer accented letters than this, by far


def decode(data: bytes, encoding: str | None, note: Note, *, normalise: bool = True) -> str:
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    try:
        chosen = marked or (encoding and _unless_utf8(data, encoding, note))
        text = data.decode(chosen or "utf-8")
    except LookupError:
        raise InputError(f"--encoding: there is no text encoding named {encoding!r}") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        if chosen:
            cause = f"this is not valid {chosen}; the file is damaged, or needs another --encoding"
            raise InputError(cause, line=line) from None
        _require_text(data.decode("latin-1"))
        text = _guess(data, line, note)
    text = text.rstrip(_END_OF_FILE)
    _require_text(text)
    if "\r" in text:
        text = re.sub("\r+\n", "\n", text) if "\r\r\n" in text else text.replace("\r\n", "\n")
        text = text.replace("\r", "\n")
    if text.isascii():
        return text
    text = text.replace("\ufeff", "")
    return unicodedata.normalize("NFC", text) if normalise else text


def _unless_utf8(data: bytes, encoding: str, note: Note) -> str:
    """One --encoding covers all files, of which some may well be ASCII or UTF-8."""
    name = codecs.lookup(encoding).name
    try:
        _require_text(data.decode())
    except (UnicodeError, InputError):
        return encoding
    if data.isascii() or name.startswith("utf-8"):
        return "utf-8"
    if name.startswith(("cp125", "iso8859", "mac-", "utf-")):  # in these it is no coincidence
        note(f"read as UTF-8, which it is, and not as {encoding}")
        return "utf-8"
    note(f"read as {encoding}, though it is also valid UTF-8")
    return encoding


def _require_text(text: str) -> None:
    found = [at for at in map(text.find, _CONTROLS) if at >= 0]
    if found:
        raise InputError(
            "this is binary data, not text (for UTF-16 with no byte-order mark, give --encoding; "
            "save a spreadsheet as CSV)",
            line=text.count("\n", 0, min(found)) + 1,
        )


def _guess(data: bytes, line: int, note: Note) -> str:
    """Legacy encodings accept almost any bytes, so the text itself has to look right."""
    is_partly_utf8 = len(re.findall("[^\0-\x7f]", data[:1_000_000].decode(errors="ignore")))
    readings = {"Windows-1252": _as_western(data), "GB18030": _as_chinese(data)}
    safe = {name: text for name, text in readings.items() if text is not None}
    if len(safe) != 1 or (is_partly_utf8 and "Windows-1252" in safe):
        raise InputError(
            "this is not UTF-8, and its encoding cannot be guessed safely; "
            "name it with --encoding, such as --encoding cp1252 or --encoding gb18030",
            line=line,
        )
    name, text = safe.popitem()
    note(f"read as {name}; if that is wrong, give --encoding")
    return text


def _as_western(data: bytes) -> str | None:
    try:
        text = data.decode("cp1252")
    except UnicodeError:
        return None
    unusual = re.sub("[\0-\x7f]+", "", text)
    if not set(unusual.lower()) <= set(_WESTERN_LETTERS + _WESTERN_PUNCTUATION):
        return None
    is_sparse = len(unusual) <= _NO_MAJORITY * sum(map(str.isalpha, text))
    return text if is_sparse and not re.search("[^\0-\x7f]{4}", text) else None


def _as_chinese(data: bytes) -> str | None:
    try:
        text = data.decode("gb18030")
    except UnicodeError:
        return None
    ideographs = "".join(re.findall("[\u4e00-\u9fff]+", text))
    # In GB2312 the commonest 3,755 characters have first bytes B0 to D7.
    first_bytes = ideographs.encode("gb2312", errors="ignore")[::2]
    common = sum(0xB0 <= byte <= 0xD7 for byte in first_bytes)
    beside_latin = len(re.findall("[A-Za-z][\u4e00-\u9fff]|[\u4e00-\u9fff][A-Za-z]", text))
    if not ideographs or common < 0.7 * len(ideographs) or beside_latin > 0.1 * len(ideographs):
        return None
    # Korean in EUC-KR uses the same bytes, but none of its first bytes passes C8.
    return text if len(ideographs) < 30 or max(first_bytes) > 0xC8 else None


def content_lines(text: str) -> list[str]:
    """The lines, without the blank ones at the end."""
    stripped = text.rstrip()
    rest_of_line = text[len(stripped) :].partition("\n")[0]
    return (stripped + rest_of_line).split("\n") if stripped else []
