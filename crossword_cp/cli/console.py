"""Results go to stdout and all else to stderr, whatever those two can encode."""

import contextlib
import io
import json
import os
import sys
from typing import Any

from crossword_cp.plumbing.tables import printable


def configure() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")


def note(message: str) -> None:
    with contextlib.suppress(OSError):
        print(safe_lines(message), file=sys.stderr, flush=True)


def safe_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def is_unicode() -> bool:
    return "utf" in (sys.stdout.encoding or "").lower()


def to_json(data: Any) -> str:
    return json.dumps(data, ensure_ascii=not is_unicode())


def uses_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.getenv("TERM") != "dumb"


def drop_output() -> None:
    """Or Python would fail again when it flushes stdout on the way out."""
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
