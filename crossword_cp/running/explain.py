"""Why a grid has no fill: a minimal set of sites that cannot be filled together."""

import math
import time
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from crossword_cp.backends.registry import backend_class
from crossword_cp.model.grid import OPEN, Site, crossings
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import OutOfTimeError, Request, Run
from crossword_cp.model.words import by_length, fitting
from crossword_cp.running.execute import Listener

FIRST_ATTEMPT_SECONDS = 0.25  # for one set of sites; quadrupled in each later round


@dataclass
class Conflict:
    sites: list[Site]
    minimal: bool
    reason: str


class FillExistsError(Exception):
    """The puzzle that was said to have no fill has one."""


def explain(puzzle: Puzzle, seconds: float | None, seed: int, listener: Listener) -> Conflict:
    """At the time limit, the smallest set so far."""
    words = by_length(puzzle.words.listed, puzzle.lengths)
    sites = _starved_sites(puzzle, words) or list(puzzle.sites)
    if len(sites) == 1 or _all_alike_and_apart(puzzle, sites, words):
        return Conflict(sites, True, _reason(puzzle, sites, words))
    oracle = _Oracle(puzzle, math.inf if seconds is None else seconds, seed, listener)
    needed: set[Site] = set()
    while len(needed) < len(sites) and oracle.time_left() > 0:
        sites = _delete(sites, needed, oracle)
        oracle.attempt_seconds *= 4
    if len(sites) == len(puzzle.sites) and oracle.can_fill(sites):
        raise FillExistsError
    return Conflict(sites, len(needed) == len(sites), _reason(puzzle, sites, words))


class _Oracle:
    def __init__(self, puzzle: Puzzle, seconds: float, seed: int, listener: Listener) -> None:
        self.native = backend_class("native")
        self.native.prepare(listener.on_note)
        self.puzzle, self.seed = puzzle, seed
        self.deadline = time.perf_counter() + seconds
        self.attempt_seconds = FIRST_ATTEMPT_SECONDS
        self.cache: dict[Any, Any] = {}

    def time_left(self) -> float:
        return self.deadline - time.perf_counter()

    def can_fill(self, sites: list[Site]) -> bool | None:
        """None if it could not be decided in time."""
        seconds = min(self.attempt_seconds, self.time_left())
        run = Run(Request(time_limit=seconds, seed=self.seed), cache=self.cache)
        try:
            run.tick()
            part = replace(self.puzzle, only_sites=tuple(sites))
            return next(self.native(part, run, {}).fills(), None) is not None
        except OutOfTimeError:
            return None


def _delete(sites: list[Site], needed: set[Site], oracle: _Oracle) -> list[Site]:
    """Drop sites in ever smaller batches. One that cannot go alone is added to `needed`."""
    batches = [sorted(set(sites) - needed, key=lambda site: (site.cells[0], site.direction))]
    while batches and oracle.time_left() > 0:
        batch = batches.pop()
        dropped = set(batch)
        rest = [site for site in sites if site not in dropped]
        fillable = oracle.can_fill(rest)
        if fillable is False:
            sites = rest
        elif len(batch) > 1:
            batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
        elif fillable:
            needed.update(batch)
    return sites


def _starved_sites(puzzle: Puzzle, words: dict[int, list[str]]) -> list[Site] | None:
    """A site that no word fits, or one more site of a kind than there are words for."""
    kinds: dict[str, list[Site]] = {}
    for site in puzzle.sites:
        kinds.setdefault(site.read(puzzle.grid.rows), []).append(site)
    for length in puzzle.lengths:
        kinds[OPEN * length] = [site for site in puzzle.sites if site.length == length]
    starved = []
    for pattern, sites in kinds.items():
        supply = len(fitting(words[len(pattern)], pattern))
        if supply < (1 if puzzle.allow_reuse else len(sites)):
            starved.append(sites[: supply + 1])
    return min(starved, key=len, default=None)


def _all_alike_and_apart(puzzle: Puzzle, sites: list[Site], words: dict[int, list[str]]) -> bool:
    """Then they lack exactly one word, and leaving out any of them is enough."""
    patterns = {site.read(puzzle.grid.rows) for site in sites}
    if len(patterns) != 1 or crossings(sites):
        return False
    return len(fitting(words[sites[0].length], patterns.pop())) == len(sites) - 1


_SPELLED = dict(
    enumerate(
        [
            "two",
            "three",
            "four",
            "five",
            "six",
            "seven",
            "eight",
            "nine",
            "ten",
            "eleven",
            "twelve",
        ],
        2,
    )
)


def _reason(puzzle: Puzzle, sites: list[Site], words: dict[int, list[str]]) -> str:
    patterns = Counter(site.read(puzzle.grid.rows) for site in sites)
    shown = [pattern.replace(OPEN, "?") for pattern in patterns]
    if len({site.length for site in sites}) == 1:
        length = sites[0].length
        letters = f"{_SPELLED.get(length, length)} letters"
        fit = {word for pattern in patterns for word in fitting(words[length], pattern)}
        supply = sum(map(puzzle.uses, fit))
        if not words[length]:
            return f"no word has {letters}"
        if not supply:
            return f"no word fits {shown[0]}"
        if supply < len(sites):
            kind = f"of {letters}"
            if len(fit) < len(set(words[length])):
                kind = f"need a word that fits {' or '.join(shown)}"
            return f"{len(sites)} sites {kind}, but {supply} such word{'s' * (supply != 1)}"
    if len(sites) == 2 and (crossing := crossings(sites)):
        row, col = sites[0].cells[crossing[0].first_position]
        return (
            f"no two words for {shown[0]} and {shown[-1]} agree where they cross, "
            f"at row {row + 1}, column {col + 1}"
        )
    return f"these {len(sites)} sites cannot be filled together"
