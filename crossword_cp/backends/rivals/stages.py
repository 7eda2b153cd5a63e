"""Smaller problems for a rival to try first. Loading a whole dictionary is most of its time.

A fill of a stage is a fill of the problem. Only the problem itself can show that there is none.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crossword_cp.backends.rivals.rival import Attempt
from crossword_cp.backends.spelled import Spelled
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Run
from crossword_cp.model.slot import Slot
from crossword_cp.model.words import WordTable

WORDS_PER_SITE = (250, 800, 2_500)
WORTH_STAGING = 3  # times fewer candidates than the whole has
ROUNDS = 3
STAGE_CONFLICTS, STAGE_SECONDS = 1_000, 4.0


def stages(problem: Problem, run: Run) -> Iterator[Attempt]:
    """Each site keeps the words whose letters its crossing sites like best."""
    whole, ranked = sum(len(site.table) for site in problem.sites), None
    for size in WORDS_PER_SITE:
        if WORTH_STAGING * sum(min(size, len(site.table)) for site in problem.sites) > whole:
            return
        ranked = ranked or _ranked(problem, run)
        needed = [pair for need in problem.needs.values() for pair in need.providers]
        sites = []
        for site in problem.sites:
            liked = map(site.candidates.__getitem__, ranked[site][:size].tolist())
            words = dict.fromkeys([*liked, *(word for at, word in needed if at is site)])
            table = WordTable(site.table.length, "".join(words), [0] * len(words))
            sites.append(replace(site, table=table))
        yield Attempt(problem.restricted(sites), "first", STAGE_CONFLICTS, STAGE_SECONDS)


def _ranked(problem: Problem, run: Run) -> dict[Slot, NDArray[np.intp]]:
    spelled, chance = Spelled(problem), np.random.default_rng(run.seed)
    liking = {
        (site, at): spelled.allowed(cell).astype(np.float32)
        for site in problem.sites
        for at, cell in enumerate(site.cells)
    }
    merit: dict[Slot, Any] = {}
    for _ in range(ROUNDS):
        for site in problem.sites:
            run.tick()
            columns = spelled.columns[site.table]
            merit[site] = math.prod(
                liking[site, at].take(column) for at, column in enumerate(columns)
            )
            for here, other, there in problem.crossings(site):
                weights = np.bincount(columns[here], merit[site], len(spelled.alphabet))
                weights = np.sqrt(weights / np.maximum(liking[site, here], 1e-9))
                liking[other, there] = (weights / max(weights.max(initial=0), 1e-30)).astype(
                    np.float32
                )
    return {s: np.argsort(-m * chance.uniform(1, 1.3, len(m))) for s, m in merit.items()}
