"""The best fill of a narrow grid, by Lagrangian relaxation of the rule against repeats.

Each word has a price, which is taken off its score. The best path, plus the price of all the words
in stock, is a bound. Raising the price of words that the path repeats, and lowering that of words
which it leaves, takes the bound down to that of the linear program. Branching closes the rest.
"""

import math
from collections.abc import Generator, Iterator

import numpy as np

from crossword_cp.engine.chains.layers import Layer, TooWideError, layers
from crossword_cp.engine.jit.parts import F64, I64
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.values import Values
from crossword_cp.engine.search.searcher import SLICE, Searcher
from crossword_cp.engine.tasks.portfolio import LEAST_SHARE, Incumbent, Method

MOST_ARCS = 300_000  # of all layers, since a bound needs hundreds of passes over them
LAYER_WORK = 25_000  # for the Python of one layer in one pass
MOMENTUM = 0.7  # the path swings between a few choices, and averaging its gradients damps that
PATIENCE = 12  # passes without a lower bound, after which the step is halved
LEAST_STEP = 0.05  # the bound has then stopped falling, and it is time to branch


class Pricing(Method):
    share, delay = 3.0, SLICE // 2

    def __init__(self, network: Network, values: Values) -> None:
        self.network, self.values = network, values

    def steps(self, best: Incumbent) -> Iterator[int]:
        searcher = self.searcher = Searcher(self.network).optimise(self.values)
        searcher.keep_no_log()
        self.layers, arcs = list[Layer](), 0
        try:
            for layer in layers(searcher, MOST_ARCS):
                self.layers.append(layer)
                if (arcs := arcs + len(layer.source)) > MOST_ARCS:
                    return
                yield 10 * LAYER_WORK + 100 * (len(layer.source) + len(layer.words))
        except TooWideError:
            return
        self.prices, placed = np.zeros(len(self.network.uses)), list[tuple[int, int]]()
        while True:
            searcher.aim(best.score + 1)
            choice = (
                (yield from self._bound(best, is_root=not placed)) if searcher.settle() else None
            )
            if choice:
                searcher.push()
                searcher.place(*choice)
                placed.append(choice)
            elif placed:
                searcher.pop()
                searcher.ban(*placed.pop())
            else:
                best.ceiling = best.score
                return
            self.share = max(LEAST_SHARE, 0.995 * self.share)  # a long tree is a poor bet
            yield searcher.take_work() + LAYER_WORK

    def _bound(
        self, best: Incumbent, *, is_root: bool
    ) -> Generator[int, None, tuple[int, int] | None]:
        """None if this node has no better fill, or else a site and a word to branch on."""
        network, step, idle, least = self.network, 1.0, 0, math.inf
        first = network.lexicon.first[network.group]
        worths, direction = list(map(self._worths, self.layers)), np.zeros_like(self.prices)
        work = sum(LAYER_WORK + 5 * (len(each.source) + len(each.words)) for each in self.layers)
        while step > LEAST_STEP:
            total, words = self._best_path(worths, first)
            bound = total + float(self.prices @ network.uses)
            excess = np.bincount(first + words, minlength=len(self.prices)) - network.uses
            if excess.max(initial=0) <= 0 and total > -math.inf:
                self._offer(words, best)
            if bound + 1e-6 * (1 + self.prices.sum()) < best.score + 1:  # allows for rounding
                return None
            if is_root:
                ceiling = math.floor(bound + 1e-6 * (1 + self.prices.sum()))
                best.ceiling = min(best.ceiling, ceiling)
            idle, least = 0 if bound < least else idle + 1, min(least, bound)
            step, idle = (step / 2, 0) if idle == PATIENCE else (step, idle)
            direction = MOMENTUM * direction + excess
            direction[(self.prices == 0) & (direction < 0)] = 0
            if not direction.any():
                break
            change = step * (bound - best.score) / (direction @ direction)  # Polyak's step
            self.prices = np.maximum(0, self.prices + change * direction)
            yield work
        is_open = self.searcher.state.domains.size > 1
        if not is_open.any():
            self._offer(words, best)
            return None
        site = int(np.argmax(np.where(is_open, 1 + self.prices[first + words], 0)))
        return site, words.item(site)

    def _worths(self, layer: Layer) -> F64:
        """Of the layer's words; minus infinity for those that are no longer live."""
        values, site = self.values, layer.site
        is_live = np.isin(layer.words, self.searcher.words(site))
        return np.where(
            is_live, values.value[values.first[site] + layer.words] / values.scale, -math.inf
        )

    def _best_path(self, worths: list[F64], first: I64) -> tuple[float, I64]:
        """Its total at the present prices, and each site's word."""
        totals, seen = np.zeros(1), []
        for layer, worth in zip(self.layers, worths, strict=True):
            net = worth - self.prices[first[layer.site] :][layer.words]
            arcs = totals[layer.source] + np.maximum.reduceat(net, layer.kinds_at[:-1])[layer.kind]
            totals = np.maximum.reduceat(arcs, layer.arcs_at[:-1])
            seen.append((layer, net, arcs))
        words, state = np.zeros(len(first), np.int64), 0
        for layer, net, arcs in reversed(seen):
            arc = _best_of(arcs, layer.arcs_at, state)
            words[layer.site] = layer.words[_best_of(net, layer.kinds_at, layer.kind.item(arc))]
            state = layer.source.item(arc)
        return totals.item(0), words

    def _offer(self, words: I64, best: Incumbent) -> None:
        """The search has the last word, since a path knows no rule."""
        searcher = self.searcher
        searcher.push()
        for site, word in enumerate(words.tolist()):
            searcher.place(site, word)
        if searcher.settle():
            best.offer(np.bitwise_count(searcher.letters() - 1), searcher.ceiling)
        searcher.pop()


def _best_of(values: F64, starts: I64, group: int) -> int:
    start = starts.item(group)
    return int(start + values[start : starts.item(group + 1)].argmax())
