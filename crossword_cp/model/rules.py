"""A puzzle's rules, beside those of every crossword. docs/development.md shows how to add one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from numbers import Integral
from typing import Any

from crossword_cp.model.errors import InputError


def _rule(default: Any, feature: str = "") -> Any:
    """A backend takes a puzzle with this rule only if it `supports` the feature."""
    return field(default=default, metadata={"feature": feature})


@dataclass(frozen=True)
class Rules:
    """Each has the name of its flag. Stored digests depend on the order, so new ones go last."""

    allow_reuse: bool = _rule(False, "reuse")
    letter_values: Mapping[str, int] | None = _rule(None)  # these score in place of the words
    base_score: int = _rule(0)  # added to every fill's
    max_shared_substring: int | None = _rule(None, "shared-substrings")
    families: tuple[tuple[str, ...], ...] = _rule((), "families")
    differ: int | None = _rule(None, "differ")  # sites, between any two fills of a list
    require: tuple[str, ...] = _rule((), "required-words")

    def __post_init__(self) -> None:
        for name, value in self.stated().items():
            is_limit = name in RULE_FEATURES and not isinstance(value, bool | tuple)
            if is_limit and not (isinstance(value, Integral) and int(value) >= 1):
                raise InputError(f"{name.replace('_', '-')} is a whole number, and at least 1")

    def stated(self) -> dict[str, Any]:
        """Those that are not at their default."""
        values = ((each.name, getattr(self, each.name), each.default) for each in fields(self))
        return {name: value for name, value, default in values if value != default}

    @cached_property
    def family_numbers(self) -> Mapping[str, tuple[int, ...]]:
        """The families that each word is in."""
        numbers: dict[str, tuple[int, ...]] = {}
        for at, family in enumerate(self.families):
            for word in set(family):
                numbers[word] = (*numbers.get(word, ()), at)
        return numbers

    @property
    def features(self) -> set[str]:
        return {RULE_FEATURES[name] for name in self.stated() if name in RULE_FEATURES}


RULE_FEATURES: dict[str, str] = {
    each.name: each.metadata["feature"] for each in fields(Rules) if each.metadata["feature"]
}


class WithRules:
    """Short names for the rules that programs read from a puzzle or a problem."""

    rules: Rules

    @property
    def allow_reuse(self) -> bool:
        return self.rules.allow_reuse

    @property
    def letter_values(self) -> Mapping[str, int] | None:
        return self.rules.letter_values

    @property
    def max_shared_substring(self) -> int | None:
        return self.rules.max_shared_substring
