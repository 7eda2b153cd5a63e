"""A bound for grids that are too large to prove.

No fill beats the sum of what each cluster of sites could score on its own. Neighbouring clusters
are merged for as long as a short search can tell the merger's best.
"""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np

from crossword_cp.engine.beam.search import Beam
from crossword_cp.engine.network import Network
from crossword_cp.engine.outcomes import EXHAUSTED, FOUND, PAUSED
from crossword_cp.engine.propagators.values import Values, rank, site_values
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.tasks.incumbent import NO_SCORE, Incumbent, optimiser
from crossword_cp.model.run import Run

MOST_SITES = 600
DUAL_GAIN = 0.2  # standard deviations of a word's score, for each site
PASSES = 12  # of the dual
MOST_VALUES = 6_000_000  # sites times words; beyond that, no site gets values of its own
FIRST_EFFORT = 4_000_000


@dataclass(eq=False)
class _Cluster:
    sites: list[int]
    ceiling: int


Pair = frozenset[_Cluster]


class Bounder:
    def __init__(self, root: Searcher, run: Run) -> None:
        """`root` is an optimiser that stays at its root."""
        self.root, self.network, self.run = root, root.network, run
        self.values = root.state.values if root.state.values.is_on else None
        self.work, self.ceiling = 0, root.state.bound.ceiling
        self.clusters: list[_Cluster] = []

    @property
    def scale(self) -> int:
        return self.values.scale if self.values else self.network.lexicon.scale

    def _use_dual(self) -> Iterator[None]:
        """Searches are slower with its values, so the clusters use them only for a clear gain."""
        network = self.network
        beam, values = Beam(self.root.state), site_values(network, are_shared=False)
        beam.state.values = values
        for _ in beam.even_out(PASSES):
            self.work, beam.work = self.work + beam.work // 4, 0
            yield
        rank(values)
        ceiling = optimiser(network, 0, lambda: None, values).state.bound.ceiling
        if self.ceiling - ceiling > DUAL_GAIN * network.sites * network.lexicon.spread:
            self.values = values
        self.ceiling = min(self.ceiling, ceiling)

    def improve(self, best: Incumbent) -> Iterator[None]:
        """For ever, with pauses."""
        network = self.network
        if network.lexicon.words[network.group].sum() <= MOST_VALUES:
            yield from self._use_dual()
        masks = self.root.open_letters().reshape(-1, network.lexicon.digits)
        letters = zip(network.places, map(network.lexicon.alphabet.within, masks), strict=True)
        self.problem = network.problem.restricted(letters=dict(letters))
        for site in range(network.sites if network.sites <= MOST_SITES else 0):
            self.clusters.append(_Cluster([site], self._searcher([site]).state.bound.ceiling))
            yield
        crossed = np.flatnonzero(network.twin > np.arange(len(network.twin)))
        crossings = np.stack([network.site[crossed], network.site[network.twin[crossed]]], axis=1)
        effort, failed = FIRST_EFFORT, set[Pair]()
        gains: dict[Pair, int] = defaultdict(int)  # of mergers whose best is not yet known
        while self.clusters:
            self._add_up(gains)
            home = {site: cluster for cluster in self.clusters for site in cluster.sites}
            shared = Counter(frozenset(map(home.__getitem__, pair)) for pair in crossings.tolist())
            pairs = [pair for pair in shared if len(pair) == 2 and pair not in failed]
            if not pairs and not failed:
                break
            if not pairs:
                effort, failed = 3 * effort, set()
                continue
            # Small and tightly woven, since that is where good words get in each other's way.
            pair = max(
                pairs, key=lambda pair: shared[pair] / sum(len(c.sites) for c in pair) ** 1.5
            )
            merger = _Cluster(
                sorted(s for c in pair for s in c.sites), sum(c.ceiling for c in pair)
            )
            apart = merger.ceiling
            merger.ceiling -= gains[pair]
            if (yield from self._solve(merger, effort)):
                self.clusters = [each for each in self.clusters if each not in pair] + [merger]
            else:
                gains[pair] = apart - merger.ceiling
                failed.add(pair)
        self.work = 2**62  # there is no more to do
        while True:
            yield

    def _add_up(self, gains: dict[Pair, int]) -> None:
        total, free = sum(cluster.ceiling for cluster in self.clusters), set(self.clusters)
        for pair in sorted(gains, key=gains.__getitem__, reverse=True):
            if pair <= free:
                total, free = total - gains[pair], free - pair
        self.ceiling = min(self.ceiling, total // self.scale)

    def _searcher(self, sites: list[int]) -> Searcher:
        part = self.problem.restricted(self.problem.sites[site] for site in sites)
        values = None
        if self.values:
            values = Values()
            values.is_on, values.scale, values.first = True, 1, self.values.first[sites]
            values.value, values.ranked = self.values.value, self.values.ranked
        self.work += 700_000  # for the Python here
        network = Network(part, self.network.lexicon, Run(self.run.request, self.run.options))
        return optimiser(network, 0, lambda: None, values, scale=1)

    def _solve(self, cluster: _Cluster, effort: int) -> Generator[None, None, bool]:
        """Lowers the ceiling by ever longer steps. True once it is the cluster's best."""
        searcher = self._searcher(cluster.sites)
        s, reached, step = searcher.state, NO_SCORE, 1
        while reached < cluster.ceiling and s.work < effort:
            s.bound.target = max(reached + 1, cluster.ceiling + 1 - step)
            searcher.rewind(searcher.network.givens)
            outcome = PAUSED
            while outcome != EXHAUSTED and reached < cluster.ceiling and s.work < effort:
                started = s.work
                if (outcome := searcher.run(min(SLICE, effort))) == FOUND:
                    searcher.take_fills()
                    reached, s.bound.target = s.bound.ceiling, s.bound.ceiling + 1
                self.work += s.work - started + 20_000
                yield
            if outcome == EXHAUSTED:
                cluster.ceiling = s.bound.target - 1
                step = max(2 * step, int(self.scale * self.network.lexicon.spread / 4))
        return reached >= cluster.ceiling
