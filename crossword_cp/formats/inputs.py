"""The input flags. A suite's key and a keyword of `load` have their flag's name."""

from dataclasses import dataclass

FILE_FLAGS = ("words", "exclude", "override")
SCRABBLE = "scrabble"


@dataclass(frozen=True)
class Inputs:
    words: tuple[str, ...] = ()
    min_score: int | None = None
    format: str | None = None
    encoding: str | None = None
    clear: bool = False
    own_words: bool = False
    exclude: tuple[str, ...] = ()
    fold_accents: bool = False
    keep_repeats: bool = False
    allow_reuse: bool = False
    override: tuple[str, ...] = ()
    language: str | None = None
    letter_values: str | None = None
    max_shared_substring: int | None = None
    sample: int | None = None
    sample_seed: int | None = None

    @property
    def files(self) -> list[str | None]:
        return [*self.words, *self.exclude, *self.override, self.letter_values]
