"""Titles and clues, which are HTML in `.ipuz` and often Windows-1252 in an old `.puz`."""

import html
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from crossword_cp.model.grid import Cell, Direction
from crossword_cp.model.puzzle import Clue, Presentation, TextForm

_FORMATTING = re.compile(r"</?(b|i|u|s|em|strong|big|small|sub|sup|span)(\s[^<>]*)?>", re.I)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.I)
_ENTITY = re.compile(r"&#?\w{1,32};")
_WINDOWS_PUNCTUATION = {
    code: bytes([code]).decode("cp1252", errors="ignore") or chr(code) for code in range(0x80, 0xA0)
}


def as_plain(presentation: Presentation) -> Presentation:
    """Return the presentation with all its texts as plain text."""
    if presentation.text_form == "html":
        return _converted(presentation, "plain", _without_markup)
    if presentation.text_form == "windows-1252":
        return _converted(presentation, "plain", lambda text: text.translate(_WINDOWS_PUNCTUATION))
    return presentation


def as_html(presentation: Presentation) -> Presentation:
    """Return the presentation with all its texts as HTML."""
    return (
        presentation
        if presentation.text_form == "html"
        else _converted(as_plain(presentation), "html", _escaped)
    )


def with_plain_texts(
    presentation: Presentation,
    title: str | None = None,
    clues: Mapping[tuple[Direction, Cell], Clue] = {},
) -> Presentation:
    """Return the presentation with another title, or further clues, which are plain text."""
    if title is None and not clues:
        return presentation
    new = Presentation(title=title or "", clues=clues)
    if presentation.text_form == "html":
        new = as_html(new)
    else:
        presentation = as_plain(presentation)
    title = presentation.title if title is None else new.title
    return replace(presentation, title=title, clues={**presentation.clues, **new.clues})


def _without_markup(text: str) -> str:
    text = _FORMATTING.sub("", _LINE_BREAK.sub("\n", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _escaped(text: str) -> str:
    """Escape a text only if it could pass for markup, since many programs show it as it stands."""
    return html.escape(text, quote=False) if re.search(r"<[^\s\d]|&#?\w+;", text) else text


def _converted(
    presentation: Presentation, form: TextForm, convert: Callable[[str], str]
) -> Presentation:
    """Return the presentation with each of its texts converted to another form."""
    return replace(
        presentation,
        title=convert(presentation.title),
        author=convert(presentation.author),
        copyright=convert(presentation.copyright),
        notes=convert(presentation.notes),
        clues={
            key: clue._replace(text=convert(clue.text)) for key, clue in presentation.clues.items()
        },
        text_form=form,
    )
