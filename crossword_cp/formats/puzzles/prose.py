"""Titles and clues, which are HTML in `.ipuz` and often Windows-1252 in an old `.puz`."""

import html
import re
from collections.abc import Callable
from dataclasses import replace

from crossword_cp.model.puzzle import Presentation, TextForm

_FORMATTING = re.compile(r"</?(b|i|u|s|em|strong|big|small|sub|sup|span)(\s[^<>]*)?>", re.I)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.I)
_ENTITY = re.compile(r"&#?\w{1,32};")
_WINDOWS_PUNCTUATION = {
    code: bytes([code]).decode("cp1252", errors="ignore") or chr(code) for code in range(0x80, 0xA0)
}


def as_plain(shown: Presentation) -> Presentation:
    if shown.text_form == "html":
        return _converted(shown, "plain", _without_markup)
    if shown.text_form == "windows-1252":
        return _converted(shown, "plain", lambda text: text.translate(_WINDOWS_PUNCTUATION))
    return shown


def as_html(shown: Presentation) -> Presentation:
    return shown if shown.text_form == "html" else _converted(as_plain(shown), "html", _escaped)


def _without_markup(text: str) -> str:
    text = _FORMATTING.sub("", _LINE_BREAK.sub("\n", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _escaped(text: str) -> str:
    """Only what could pass for markup, since many programs show the text as it stands."""
    return html.escape(text, quote=False) if re.search(r"<[^\s\d]|&#?\w+;", text) else text


def _converted(shown: Presentation, form: TextForm, convert: Callable[[str], str]) -> Presentation:
    return replace(
        shown,
        title=convert(shown.title),
        author=convert(shown.author),
        copyright=convert(shown.copyright),
        notes=convert(shown.notes),
        clues={key: clue._replace(text=convert(clue.text)) for key, clue in shown.clues.items()},
        text_form=form,
    )
