"""Finds designs by annealing one pattern after another, and giving the engine a while on each."""

import itertools
import os
from collections.abc import Generator, Iterator
from random import Random

import numpy as np

from crossword_cp.design.brief import Brief
from crossword_cp.design.patterns import Pattern, anneal
from crossword_cp.design.regrowing import Regrowing
from crossword_cp.design.themes import theme_layout
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.values import site_values
from crossword_cp.engine.search.searcher import NO_SCORE, SLICE
from crossword_cp.engine.tasks.first_fill import Restarting
from crossword_cp.engine.tasks.portfolio import Incumbent, Method
from crossword_cp.engine.tasks.repairs import ExactRepair
from crossword_cp.model.grid import Fill


def E(name: str, default: float) -> float:
    return float(os.environ.get(name, default))


TEMPERATURES = (
    np.geomspace(E("HOT", 2500), E("COLD", 200), 20).astype(int).tolist()
)  # in thousandths
MOVES = E("MOVES", 5)  # at each, for each cell
CAUTION = E("CAUTION", 1.0)
FILL_WORK = E("FILL", 10) * SLICE
PATIENCE = E("PATIENCE", 20)  # attempts, after which looks count for half as much


class Annealing(Method):
    def __init__(self, brief: Brief, seed: int, rival: Regrowing | None) -> None:
        """It makes way for a rival that scores better, once it has found a first design."""
        self.brief, self.chance, self.rival = brief, Random(seed), rival

    def steps(self, best: Incumbent) -> Iterator[int]:
        brief, failures = self.brief, 0
        for attempt in itertools.count(1):
            is_alone = not self.rival or self.rival.is_failing
            self.share = 1.0 if is_alone or best.score == NO_SCORE else 0.01
            hardship = 1 + failures / PATIENCE
            draft = yield from self._draft(hardship)
            yield brief.set_up_work
            found = Incumbent()
            if network := draft and brief.network(draft):
                search = Restarting(network, self.chance.getrandbits(31))
                yield from _for_a_while(search, found, FILL_WORK * hardship)
                if os.environ.get("SAY"):
                    print(
                        attempt,
                        round(brief.run.elapsed(), 2),
                        len(network.problem.sites),
                        round(self.cost, 1),
                        found.score == 0,
                        bool(found.exhausted),
                        round(search.least_open, 2),
                    )
                if found.score == 0:
                    brief.offer(fill := network.decode(found.fill[None])[0], best)
                    yield 0
                    if is_alone:
                        yield from self._polish(network, fill, found, best, attempt)
            failures = 0 if found.score > NO_SCORE else failures + 1

    def _draft(self, hardship: float) -> Generator[int, None, Fill | None]:
        brief = self.brief
        layout = theme_layout(brief, self.chance, hardship**-1.5)
        pattern = Pattern(brief, *layout, self.chance.getrandbits(62))
        pattern.caution[:] = CAUTION * hardship**0.5
        moves = min(int(MOVES * brief.cells * hardship**0.5), SLICE // brief.cells)
        yield brief.set_up_work
        for temperature in TEMPERATURES:
            anneal(pattern, moves, temperature)
            yield 5 * moves * brief.cells
        self.cost = pattern.best_cost
        return pattern.best_draft()

    def _polish(
        self, network: Network, fill: Fill, own: Incumbent, best: Incumbent, attempt: int
    ) -> Iterator[int]:
        """Better words for the same blocks."""
        own.score = shown = self.brief.puzzle.score(fill) - network.problem.base_score
        values = None if network.lexicon.has_scores else site_values(network)
        repair = ExactRepair(network, values, self.chance.getrandbits(31), memory=0)
        for work in _for_a_while(repair, own, FILL_WORK * attempt):
            if own.score > shown:
                shown = own.score
                self.brief.offer(network.decode(own.fill[None])[0], best)
            yield work


def _for_a_while(method: Method, best: Incumbent, budget: float) -> Iterator[int]:
    for work in method.steps(best):
        yield work
        if (budget := budget - work) < 0:
            return
