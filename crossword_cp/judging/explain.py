"""Why a grid has no fill: a minimal set of sites that cannot be filled together."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from crossword_cp.backends.base import built
from crossword_cp.backends.native import Native
from crossword_cp.model.problem import Problem
from crossword_cp.model.rules import RULE_FEATURES, Rules
from crossword_cp.model.run import OutOfTimeError, Request, Run
from crossword_cp.model.slot import Slot
from crossword_cp.plumbing.text import Note
from crossword_cp.plumbing.wording import counted

FIRST_ATTEMPT_SECONDS = 0.25  # for one set of sites; quadrupled in each later round
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_SPELLED = dict(enumerate(_NUMBERS.split()))


@dataclass
class Conflict:
    sites: Sequence[Slot]
    minimal: bool
    reason: str


class FillExistsError(Exception):
    """The puzzle that was said to have no fill has one."""


def explain(problem: Problem, seconds: float | None, seed: int, note: Note) -> Conflict:
    """At the time limit, the smallest set so far."""
    return _Explainer(problem, Run(Request(time_limit=seconds, seed=seed)), note).conflict()


class _Explainer:
    def __init__(self, problem: Problem, clock: Run, note: Note) -> None:
        self.problem, self.clock, self.note = problem, clock, note
        self.attempt_seconds = FIRST_ATTEMPT_SECONDS
        self.sites: Sequence[Slot] = problem.sites
        self.is_refuted = False  # so far only a backend says that these sites have no fill
        self.needed: set[Slot] = set()
        self._in_grid = {(site.direction, site.cells[0]): site for site in problem.grid.sites}
        self._fitting: dict[str, Sequence[str]] = {}

    def conflict(self) -> Conflict:
        reason = None
        with contextlib.suppress(OutOfTimeError):
            self._find_shortage()
            while not self.is_refuted or len(self.needed) < len(self.sites):
                self._drop_sites()
                self.attempt_seconds *= 4
        with contextlib.suppress(OutOfTimeError):
            reason = self._reason()
        minimal = self.is_refuted and len(self.needed) == len(self.sites)
        reason = reason or f"{counted(len(self.sites), 'site')} cannot be filled together"
        return Conflict(self.sites, minimal, reason)

    def _limits(self) -> list[str]:
        """The rules that rule fills out."""
        stated = self.problem.rules.stated()
        return [r for r in stated if r in RULE_FEATURES and r not in ("allow_reuse", "differ")]

    def pattern(self, site: Slot) -> str:
        return self.problem.grid.pattern(self._in_grid[site.direction, site.start])

    def fitting(self, site: Slot) -> Sequence[str]:
        if (pattern := self.pattern(site)) not in self._fitting:
            self.clock.tick()
            self._fitting[pattern] = self.problem.fitting(site)
        return self._fitting[pattern]

    def supply(self, sites: Sequence[Slot], words: Sequence[str]) -> int:
        """How many of these sites, which share a table, the words can serve."""
        if not self.problem.uses_up_words(sites[0]):
            return len(sites) if words else 0
        repeats = self.problem.words.repeats
        return sum(repeats.get(word, 1) for word in words) if repeats else len(words)

    def _find_shortage(self) -> None:
        """A site that no word fits, or one more site of a kind than there are words for."""
        kinds: dict[str, list[Slot]] = {}
        for site in self.sites:
            kinds.setdefault(self.pattern(site), []).append(site)
        groups = [(sites, table.words) for table, sites in self.problem.tables.items()]
        for sites, words in [*groups, *((sites, None) for sites in kinds.values())]:
            supply = self.supply(sites, self.fitting(sites[0]) if words is None else words)
            if supply < len(sites) and supply < len(self.sites):
                self.sites, self.is_refuted = sites[: supply + 1], True
                if not supply:
                    break
        part = self.problem.restricted(self.sites)
        are_apart = all(len(through) == 1 for through in part.through.values())
        are_alike = len(set(map(self.pattern, self.sites))) == 1 and not self._limits()
        if self.is_refuted and (len(self.sites) == 1 or (are_apart and are_alike)):
            enough = self.supply(self.sites, self.fitting(self.sites[0])) == len(self.sites) - 1
            self.needed = set(self.sites) if enough else set()

    def _can_fill(self, sites: Sequence[Slot]) -> bool | None:
        """None if it could not be decided in the time for one attempt."""
        options = Native.settle_options({})
        with self.clock.off_the_clock():
            Native.prepare(options, self.note)
        self.clock.tick()
        seconds = min(self.attempt_seconds, self.clock.time_left())
        run = Run(replace(self.clock.request, time_limit=seconds), options, cache=self.clock.cache)
        with contextlib.suppress(OutOfTimeError):
            return any(True for _ in built(Native, self.problem.restricted(sites), run).fills())
        return None

    def _drop_sites(self) -> None:
        """In ever smaller batches. A site that cannot go alone is needed."""
        if not self.is_refuted:
            if fillable := self._can_fill(self.sites):
                raise FillExistsError
            self.is_refuted = fillable is False
        batches = [sorted(set(self.sites) - self.needed, key=lambda s: (s.start, s.direction))]
        while batches and (batch := batches.pop()):
            dropped = set(batch)
            rest = [site for site in self.sites if site not in dropped]
            fillable = self._can_fill(rest)
            if fillable is False:
                self.sites, self.is_refuted = rest, True
            elif len(batch) > 1:
                batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
            elif fillable:
                self.needed.update(batch)

    def _reason(self) -> str | None:
        sites, shown = self.sites, list(dict.fromkeys(map(self.pattern, self.sites)))
        if len({site.table for site in sites}) == 1:
            table = sites[0].table
            letters = f"{_SPELLED.get(table.length, table.length)} letters"
            kinds = {self.pattern(site): site for site in sites}.values()
            fit = {word for site in kinds for word in self.fitting(site)}
            supply = self.supply(sites, list(fit))
            if not table and sites[0].is_whole:
                return f"no word has {letters}"
            if not supply:
                return f"no word fits {shown[0]}"
            if supply < len(sites) and sites[0].given and len(shown) == 1:
                return f"{shown[0]} is given {len(sites)} times, but the list has {supply}"
            if supply < len(sites):
                kind = f"need a word that fits {' or '.join(shown)}"
                kind = kind if len(fit) < len(table) else f"of {letters}"
                return f"{len(sites)} sites {kind}, but {counted(supply, 'such word')}"
        whole = self.problem
        for rule in self._limits():
            self.problem = replace(
                whole, rules=replace(whole.rules, **{rule: getattr(Rules, rule)})
            )
            if self._can_fill(sites):
                kept = set(map(type, self.problem.resources))
                [demand] = {each.demand for each in whole.resources if type(each) not in kept}
                return f"{counted(len(sites), 'site')} cannot {demand}"
        self.problem = whole
        if len(sites) == 2 and (crossed := set(sites[0].cells) & set(sites[1].cells)):
            row, col = crossed.pop()
            return (
                f"no two words for {shown[0]} and {shown[-1]} agree where they cross, "
                f"at row {row + 1}, column {col + 1}"
            )
        return None
