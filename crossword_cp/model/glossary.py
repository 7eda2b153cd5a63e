"""What word lists say of their words beside the letters: a phrase's spaces, and a clue."""

import re
from dataclasses import dataclass

_FIELDS = re.compile(r"(?P<phrase>.*)\t(?P<clue>.*)")  # that follow a word on its line
_CLUE = re.compile(r"\t[^\t\n]++$", re.MULTILINE)  # the last tab of a line, and the clue after it


@dataclass(frozen=True)
class Glossary:
    """One text with a line for each word, which is quick to store and to search.

    A line is a word, a tab, its phrase, a tab and its clue. Where a word has several lines, the
    first that says something counts.
    """

    text: str = ""

    @staticmethod
    def line(word: str, phrase: str, clue: str) -> str:
        """Return a word's line. `phrase` is the word as it was written, or empty if the same."""
        return f"\n{word}\t{' '.join(phrase.split())}\t{' '.join(clue.split())}"

    def __add__(self, other: "Glossary") -> "Glossary":
        return Glossary(self.text + other.text)

    @property
    def has_clues(self) -> bool:
        """Return whether any word has a clue."""
        return _CLUE.search(self.text) is not None

    def without_clues(self) -> "Glossary":
        """Return a glossary of the phrases alone."""
        return Glossary(_CLUE.sub("\t", self.text))

    def phrase(self, word: str) -> str:
        """Return a word with its spaces and punctuation."""
        return self._first(word, "phrase") or word

    def clue(self, word: str) -> str:
        """Return a word's clue, or nothing."""
        return self._first(word, "clue")

    def _first(self, word: str, column: str) -> str:
        start = f"\n{word}\t"
        at = self.text.find(start)
        while at >= 0:
            fields = _FIELDS.match(self.text, at + len(start))
            if fields and fields[column]:
                return fields[column]
            at = self.text.find(start, at + 1)
        return ""
