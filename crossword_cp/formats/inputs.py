"""The input flags. A suite's key and a keyword of `load` have their flag's name."""

from dataclasses import Field, dataclass, field, fields
from typing import Any

from crossword_cp.model.arguments import settle_whole_numbers
from crossword_cp.model.errors import InputError
from crossword_cp.model.styles import STYLES

SCRABBLE = "scrabble"  # in place of a file of letter values
LANGUAGE = "[a-z]{2,3}"  # in place of a file of families


def _flag(default: Any, metavar: str, description: str, built_in: str = "") -> Any:
    """Declare a flag. `built_in` is a regular expression for values of a FILE that are none."""
    about = {"metavar": metavar, "help": description, "built_in": built_in}
    return field(default=default, metadata=about)


def value_type(flag: Field[Any]) -> type:
    """Return the type of one value of a flag: int, str, or bool for a switch."""
    if flag.type is bool:
        return bool
    return int if flag.type == int | None else str


def is_repeatable(flag: Field[Any]) -> bool:
    """Tell whether a flag may be given several times."""
    return isinstance(flag.default, tuple)


@dataclass(frozen=True)
class Inputs:
    """The flags' values. Names in stored results depend on their order, so new ones go last."""

    words: tuple[str, ...] = _flag((), "FILE", "A dictionary. Repeatable.")
    min_score: int | None = _flag(None, "N", "Leave out words that score less.")
    format: str | None = _flag(None, "NAME", "The puzzle's format: {formats}.")
    encoding: str | None = _flag(None, "NAME", "The encoding of text that is not UTF-8.")
    clear: bool = _flag(False, "", "Forget the puzzle's letters, and keep its shape.")
    own_words: bool = _flag(False, "", "Clear a finished grid, and use its entries as the list.")
    exclude: tuple[str, ...] = _flag((), "FILE", "Banned words. Repeatable.")
    fold_accents: bool = _flag(False, "", "Read accented letters as plain ones.")
    keep_repeats: bool = _flag(False, "", "Place a word of --words as often as it is listed.")
    allow_reuse: bool = _flag(False, "", "Let any word be placed any number of times.")
    override: tuple[str, ...] = _flag((), "FILE", "Scores that replace others.")
    language: str | None = _flag(None, "CODE", "Upper-case and fold as tr, es or de does.")
    letter_values: str | None = _flag(None, "FILE", "Score by letters. Or scrabble.", SCRABBLE)
    max_shared_substring: int | None = _flag(None, "N", "Letters that words may share.")
    sample: int | None = _flag(None, "N", "Use only N words, drawn at random.")
    sample_seed: int | None = _flag(None, "N", "0 by default.")
    families: str | None = _flag(
        None, "FILE", "Words of which only one may be placed. Or a language, such as en.", LANGUAGE
    )
    differ: int | None = _flag(None, "K", "Listed fills differ on at least K sites.")
    require: tuple[str, ...] = _flag((), "FILE", "Words that must be placed. Repeatable.")
    design: str | None = _flag(None, "STYLE", f"Place blocks too: {', '.join(STYLES)}.")
    max_blocks: int | None = _flag(None, "N", "The most blocks of a design.")
    max_words: int | None = _flag(None, "N", "The most words of a design.")
    phrases: bool = _flag(False, "", "Take entries as they stand, such as Catch 22 or Hi, Mum.")
    clues: str | None = _flag(None, "FILE", "A word and its clue on each line.")
    title: str | None = _flag(None, "TEXT", "For the formats that have one.")

    def __post_init__(self) -> None:
        numbers = (name for name, flag in INPUT_FLAGS.items() if value_type(flag) is int)
        settle_whole_numbers(self, numbers)
        for name in ("format", "encoding", "language", "design", "title"):
            if not isinstance(getattr(self, name), str | None):
                raise InputError(f"{name} is a string, not {getattr(self, name)!r:.40}")

    @property
    def files(self) -> list[str]:
        """Return all the files that the flags name."""
        return [name for key in FILE_FLAGS for name in self.named(key)]

    def named(self, key: str) -> tuple[str, ...]:
        """Return the files of a flag, whether it takes one or several."""
        value = getattr(self, key)
        if value is None:
            return ()
        return value if isinstance(value, tuple) else (value,)


INPUT_FLAGS = {each.name: each for each in fields(Inputs)}
# Each flag that takes files, with a regular expression for the values that need be no file.
FILE_FLAGS: dict[str, str] = {
    name: flag.metadata["built_in"]
    for name, flag in INPUT_FLAGS.items()
    if flag.metadata["metavar"] == "FILE"
}


def as_flag(key: str, files: tuple[str, ...]) -> Any:
    """Return the value that gives a flag these files: a tuple, or else one file or None."""
    if is_repeatable(INPUT_FLAGS[key]):
        return files
    if len(files) > 1:
        raise InputError(f"{key} takes one file, not {len(files)}")
    return files[0] if files else None
