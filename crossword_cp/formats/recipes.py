"""Puzzles that are generated. A recipe has a name, which stands wherever a puzzle's file does."""

import re
from collections.abc import Sequence
from random import Random
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from crossword_cp.formats.inputs import Inputs
from crossword_cp.formats.letters import Spelling, spelled
from crossword_cp.formats.words.dictionary import read_lists, to_words
from crossword_cp.generate import fill_ins, patterns
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import require_size
from crossword_cp.model.limits import MAX_SEED, MAX_SIDE
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.plumbing import builtin
from crossword_cp.plumbing.text import Note

COMMON_WORDS = 65  # the built-in dictionary's score for words that everyone knows
USUAL_BLOCKS = 0.2  # as a share of the cells
MOST_BLOCKS = 0.4
MOST_LETTERS = 26
MOST_DECOYS = 100_000
_KEYS = {"american": {"blocks"}, "british": set(), "fill-in": {"length", "letters", "decoys"}}


class Recipe(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """How to generate one puzzle. Its keys are the flags of `generate`."""

    kind: Literal["american", "british", "fill-in"]
    size: int | str = 15
    blocks: Annotated[float, Meta(ge=0, le=MOST_BLOCKS)] = USUAL_BLOCKS
    length: Annotated[int, Meta(ge=2, le=MAX_SIDE)] | None = None
    letters: Annotated[int, Meta(ge=2, le=MOST_LETTERS)] | None = None
    decoys: Annotated[int, Meta(ge=0, le=MOST_DECOYS)] = 0
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] = 0

    @staticmethod
    def named(name: str) -> "Recipe":
        """Return the recipe of a name such as `generate:american,size=9,seed=2`."""
        kind, *settings = name.removeprefix(builtin.RECIPE).split(",")
        try:
            parts = (setting.partition("=") for setting in settings)
            keys = {key: value for key, _sign, value in parts}
            recipe = msgspec.convert({"kind": kind, **keys}, Recipe, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"cannot generate that: {error}") from None
        for key in keys:
            if key not in ("size", "seed", *_KEYS[recipe.kind]):
                raise InputError(f"{key} is no setting of the kind {kind}")
        recipe.shape()
        return recipe

    def shape(self) -> tuple[int, int]:
        """Return the height and the width. Raise InputError if they will not do."""
        size = re.fullmatch(r"(\d{1,9})(?:[xX×](\d{1,9}))?", str(self.size))
        height = int(size[1]) if size else 0
        width = int(size[2] or size[1]) if size else 0
        if min(height, width) < 3:
            raise InputError(f"--size is N or ROWSxCOLUMNS, each at least 3, not {self.size!r}")
        require_size(height, width)
        if self.length and self.length > min(height, width):
            raise InputError(f"words of {self.length} letters do not fit this grid both ways")
        return height, width

    def puzzle(self) -> Puzzle:
        """Generate the puzzle. A pattern has no words."""
        if self.kind == "american":
            return Puzzle.of(patterns.american(*self.shape(), self.blocks, Random(self.seed)), [])
        if self.kind == "british":
            return Puzzle.of(patterns.british(*self.shape(), Random(self.seed)), [])
        return self.fill_in().puzzle

    def fill_in(self, listed: Sequence[str] | None = None) -> fill_ins.FillIn:
        """Generate a fill-in, whose words are made up or drawn from `listed`."""
        size = self.shape()
        random = Random(self.seed)
        if self.letters:
            return fill_ins.made_up(*size, self.length or 5, self.letters, self.decoys, random)
        listed = words_to_draw(Inputs(), lambda _note: None) if listed is None else listed
        return fill_ins.criss_cross(*size, listed, self.length, self.decoys, random)


def words_to_draw(inputs: Inputs, note: Note) -> Sequence[str]:
    """Return the words of `--words`, or else the built-in dictionary's common ones."""
    files = [builtin.locate_words(name) for name in inputs.words or [builtin.DICTIONARY_NAME]]
    with spelled(Spelling(inputs.language, inputs.fold_accents, inputs.phrases)):
        entries = read_lists(files, inputs.encoding, note)
    lowest = COMMON_WORDS if inputs.min_score is None and not inputs.words else inputs.min_score
    words, _left_out = to_words(entries, "", Inputs(min_score=lowest), lambda _note: None)
    return words.listed
