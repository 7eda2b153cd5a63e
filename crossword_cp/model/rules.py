"""A puzzle's rules, beyond those of every crossword. docs/development.md shows how to add one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

from crossword_cp.model.arguments import items, settle_whole_numbers, strings
from crossword_cp.model.errors import InputError
from crossword_cp.model.limits import MAX_RULE_NUMBER
from crossword_cp.model.styles import STYLES, Style


def _rule(default: Any, feature: str = "", least: int | None = None) -> Any:
    """Declare a rule. A backend has to support its `feature`, and a number has a `least` value."""
    return field(default=default, metadata={"feature": feature, "least": least})


@dataclass(frozen=True)
class Rules:
    """The rules, each named as its flag is.

    Stored digests depend on the order of the fields, so a new one goes last.
    """

    allow_reuse: bool = _rule(False, "reuse")
    letter_values: Mapping[str, int] | None = _rule(None)  # these score in place of the words
    base_score: int = _rule(0)  # added to every fill's score
    max_shared_substring: int | None = _rule(None, "shared-substrings", least=1)
    families: tuple[tuple[str, ...], ...] = _rule((), "families")
    # Any two fills that are listed differ on at least this many sites.
    differ: int | None = _rule(None, "differ", least=1)
    require: tuple[str, ...] = _rule((), "required-words")
    design: str | None = _rule(None, "design")  # the style in which open cells may become blocks
    max_blocks: int | None = _rule(None, least=0)
    max_words: int | None = _rule(None, least=0)

    def __post_init__(self) -> None:
        settle_whole_numbers(self, _LEAST_VALUES)
        for name, least in _LEAST_VALUES.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= MAX_RULE_NUMBER:
                flag = name.replace("_", "-")
                raise InputError(f"{flag} is at least {least}, and at most {MAX_RULE_NUMBER:,}")
        if self.design not in (None, *STYLES):
            raise InputError(f"design is one of {', '.join(STYLES)}, and not {self.design!r:.40}")
        if not self.design and (self.max_blocks, self.max_words) != (None, None):
            raise InputError("max-blocks and max-words are limits on a design; add --design STYLE")
        if self.design and self.differ:
            raise InputError("--differ compares sites, and with --design each fill has its own")
        if self.is_free_form and not self.require:
            raise InputError("a free-form design is made of your own words; add --require FILE")
        if self.is_free_form and (self.allow_reuse or self.letter_values is not None):
            raise InputError(
                "a free-form design has each word once, and scores its crossings; "
                "it takes neither --allow-reuse nor --letter-values"
            )

    @property
    def style(self) -> Style:
        """Return the style of a design."""
        return STYLES[str(self.design)]

    @property
    def is_free_form(self) -> bool:
        """Return whether this is a design whose entries are exactly the required words."""
        return self.design is not None and self.style.is_free_form

    def most_blocks(self, cells: int) -> int:
        """Return how many blocks a design of that many cells may have."""
        return self.style.usual_most_blocks(cells) if self.max_blocks is None else self.max_blocks

    def most_words(self, cells: int) -> int | None:
        """Return how many words a design of that many cells may have, if that is limited."""
        return self.style.usual_most_words(cells) if self.max_words is None else self.max_words

    @cached_property
    def without_design(self) -> "Rules":
        """Return the rules that are left once a design's blocks are placed."""
        return replace(self, design=None, max_blocks=None, max_words=None)

    def without(self, rule: str) -> "Rules":
        """Return the rules with this one at its default."""
        return replace(self, **{rule: getattr(Rules, rule)})

    def stated(self) -> dict[str, Any]:
        """Return the rules that are not at their default, by name."""
        values = ((each.name, getattr(self, each.name), each.default) for each in fields(self))
        return {name: value for name, value, default in values if value != default}

    @cached_property
    def family_numbers(self) -> Mapping[str, tuple[int, ...]]:
        """Return the families that each word is in."""
        numbers: dict[str, tuple[int, ...]] = {}
        for at, family in enumerate(self.families):
            for word in set(family):
                numbers[word] = (*numbers.get(word, ()), at)
        return numbers

    @property
    def features(self) -> set[str]:
        """Return the features that a backend has to support for these rules."""
        return {RULE_FEATURES[name] for name in self.stated() if name in RULE_FEATURES}


RULE_FEATURES: dict[str, str] = {
    each.name: each.metadata["feature"] for each in fields(Rules) if each.metadata["feature"]
}
_LEAST_VALUES = {
    each.name: each.metadata["least"]
    for each in fields(Rules)
    if each.metadata["least"] is not None
}


def plain_rules(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return a caller's keywords as `Rules` holds them, with tuples for any iterables."""
    rules = dict(given)
    if "require" in rules:
        rules["require"] = _required(rules["require"])
    if "families" in rules:
        rules["families"] = _families(rules["families"])
    return rules


def _required(words: Any) -> tuple[str, ...]:
    """Return a caller's required words as a tuple. A lone string is one word."""
    if words is None:
        return ()
    required = strings([words] if isinstance(words, str) else words, "required words")
    if "" in required:
        raise InputError("a required word cannot be empty")
    return tuple(required)


def _families(families: Any) -> tuple[tuple[str, ...], ...]:
    """Return a caller's families as tuples of words."""
    if families is None:
        return ()
    listed = [families] if isinstance(families, str) else items(families, "families")
    if any(isinstance(family, str) for family in listed):
        raise InputError(
            'the families are lists of words, such as [["CAT", "CATS"]]; '
            'for a file or a language, use load(..., families="en")'
        )
    return tuple(tuple(strings(family, "words of a family")) for family in listed)


class WithRules:
    """What a puzzle and a problem share: short names for some rules, and a check on designs."""

    rules: Rules

    def require_fixed_blocks(self, user: str, error: type[Exception] = InputError) -> None:
        """Raise an error if this is a design. `user` names what cannot take one."""
        if self.rules.design:
            raise error(f"{user} needs fixed blocks, and cannot take --design")

    @property
    def allow_reuse(self) -> bool:
        """Return whether a word may be placed any number of times."""
        return self.rules.allow_reuse

    @property
    def letter_values(self) -> Mapping[str, int] | None:
        """Return each letter's points, if letters score in place of words."""
        return self.rules.letter_values

    @property
    def max_shared_substring(self) -> int | None:
        """Return the longest run of letters that two words may share, if that is limited."""
        return self.rules.max_shared_substring
