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
from crossword_cp.engine.outcomes import EXHAUSTED, FOUND
from crossword_cp.engine.propagators.values import Values, rank, site_values
from crossword_cp.engine.search.searcher import NO_SCORE, SLICE, Searcher
from crossword_cp.engine.tasks.portfolio import Incumbent, Method
from crossword_cp.model.run import Request, Run

MOST_SITES = 600  # beyond that, choosing each merger takes longer than searching it
DUAL_GAIN = 0.2  # standard deviations of a word's score, for each site
PASSES = 12  # of the dual, after which it has all but stopped falling
MOST_VALUES = 6_000_000  # sites times words; beyond that, no site gets values of its own
FIRST_EFFORT = 4_000_000  # for one merger; it is tripled whenever all have been tried
CLUSTER_WORK = 700_000  # for the Python that sets up a cluster's search


@dataclass(eq=False)
class _Cluster:
    sites: list[int]
    ceiling: int


Pair = frozenset[_Cluster]


class Clustering(Method):
    share, delay = 0.12, 20 * SLICE  # a better fill is worth more to a user than a better bound

    def __init__(self, network: Network, values: Values) -> None:
        self.network, self.values = network, values

    def _use_dual(self, root: Searcher, best: Incumbent) -> Iterator[int]:
        """Searches are slower with its values, so the clusters use them only for a clear gain."""
        network = self.network
        beam, values = Beam(root.state), site_values(network, are_shared=False)
        for _ in beam.even_out(values, PASSES):
            work, beam.work = beam.work, 0
            yield work // 4
        rank(values)
        ceiling = Searcher(network).optimise(values).ceiling
        if root.ceiling - ceiling > DUAL_GAIN * network.sites * network.lexicon.spread:
            self.values = values
        best.ceiling = min(best.ceiling, ceiling)

    def steps(self, best: Incumbent) -> Iterator[int]:
        network, self.clusters = self.network, list[_Cluster]()
        root = Searcher(network).optimise(self.values)
        if network.lexicon.words[network.group].sum() <= MOST_VALUES and network.is_on("dual"):
            yield from self._use_dual(root, best)
        masks = root.letters().reshape(-1, network.lexicon.digits)
        letters = zip(network.places, map(network.lexicon.alphabet.within, masks), strict=True)
        self.problem = network.problem.restricted(letters=dict(letters))
        for site in range(network.sites if network.sites <= MOST_SITES else 0):
            self.clusters.append(_Cluster([site], self._searcher([site]).ceiling))
            yield CLUSTER_WORK
        crossed = np.flatnonzero(network.twin > np.arange(len(network.twin)))
        crossings = np.stack([network.site[crossed], network.site[network.twin[crossed]]], axis=1)
        effort, failed = FIRST_EFFORT, set[Pair]()
        gains: dict[Pair, int] = defaultdict(int)  # of mergers whose best is not yet known
        while self.clusters:
            best.ceiling = min(best.ceiling, self._total(gains))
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

    def _total(self, gains: dict[Pair, int]) -> int:
        total, free = sum(cluster.ceiling for cluster in self.clusters), set(self.clusters)
        for pair in sorted(gains, key=gains.__getitem__, reverse=True):
            if pair <= free:
                total, free = total - gains[pair], free - pair
        return total // self.values.scale

    def _searcher(self, sites: list[int]) -> Searcher:
        part = self.problem.restricted(self.problem.sites[site] for site in sites)
        values = Values()
        values.is_on, values.scale, values.first = True, 1, self.values.first[sites]
        values.value, values.ranked = self.values.value, self.values.ranked
        network = Network(part, self.network.lexicon, Run(Request(), self.network.run.options))
        return Searcher(network).optimise(values)

    def _solve(self, cluster: _Cluster, effort: int) -> Generator[int, None, bool]:
        """Lowers the ceiling by ever longer steps. True once it is the cluster's best."""
        searcher, reached, step, outcome = self._searcher(cluster.sites), NO_SCORE, 1, EXHAUSTED
        yield CLUSTER_WORK
        while reached < cluster.ceiling and searcher.state.work < effort:
            if outcome == EXHAUSTED:
                target = max(reached + 1, cluster.ceiling + 1 - step)
                searcher.rewind(searcher.network.givens)
            searcher.aim(target)
            if (outcome := searcher.run(min(SLICE, effort))) == FOUND:
                searcher.take_fills()
                reached, target = searcher.ceiling, searcher.ceiling + 1
            elif outcome == EXHAUSTED:
                cluster.ceiling = target - 1
                step = max(2 * step, int(self.values.scale * self.network.lexicon.spread / 4))
            yield searcher.take_work()
        return reached >= cluster.ceiling
