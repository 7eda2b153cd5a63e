"""Improving a fill with the beam: sweeps of the whole grid, and then large patches of the best."""

import math
from collections.abc import Generator, Iterator
from itertools import chain
from random import Random

import numpy as np

from crossword_cp.engine.beam.frontier import Frontier
from crossword_cp.engine.beam.search import Beam
from crossword_cp.engine.domains.store import PLACED
from crossword_cp.engine.jit.parts import U32
from crossword_cp.engine.lexicon import Lexicon
from crossword_cp.engine.outcomes import FAILED, PAUSED
from crossword_cp.engine.search.searcher import Searcher
from crossword_cp.engine.tasks.incumbent import Incumbent, patch_around

FIRST_WIDTH = 1_500
WIDENING = 2
SWEEPS = 8  # in each round
IDLE_PATCHES = (10, 40)  # these end a round; the more of them, the less the sweeps have given
PATCH_CELLS = (70, 170)
PATCH_STRETCH = 2.5  # long enough to free a long site, whose word would otherwise never change
HOLDING_RATE = 0.25  # of patches that come back no worse, which their size is steered towards
FIRST_GREED = 1.3
DEATH_RATE = 0.35  # of beams, which greed is steered towards. One that never dies is too timid
STEERING = 0.2
HOPELESS = 5  # standard deviations of a word's score, by which a sweep trails the best fill
MOST_LETTERS = 20_000_000  # in all the live words, or their tries would take too much memory
RARE = 0.003  # beta makes the best words of this share weigh as much as all the others


class Beamer:
    def __init__(self, searcher: Searcher, seed: int, memory: int) -> None:
        self.searcher, self.network, self.memory = searcher, searcher.network, memory
        self.chance, self.width = Random(seed), float(FIRST_WIDTH)
        self.places = np.repeat(self.network.positions, self.network.lexicon.digits, 0)
        self.beta, self.beam_work = usual_beta(self.network.lexicon), 0
        self.patch = float(PATCH_CELLS[0] * self.network.lexicon.digits)
        self.greed = dict.fromkeys(["sweep", "patch"], FIRST_GREED)  # beta, over the usual
        self.angles: list[tuple[int, float]] = []  # from which sweeps came, with what each scored

    @property
    def work(self) -> int:
        return self.searcher.state.work + self.beam_work

    def improve(self, best: Incumbent) -> Iterator[None]:
        """For ever, with pauses. Each round is wider than the one before."""
        is_large = len(self.places) > 1.25 * self.network.lexicon.digits * PATCH_CELLS[1]
        sweeps = 1 if is_large else SWEEPS
        while True:
            found, patience = Incumbent(), IDLE_PATCHES[sweeps == 1]
            for _ in range(sweeps):
                angle = self._angle()
                masks = self.network.holding_needs(best.fill)
                score = yield from self._try("sweep", masks, angle, found)
                if score is not None:
                    self.angles.append((score, angle))
                    best.offer(found.fill, found.score)
            # A new fill that is nearly as good has more room to grow than the old one.
            if best.score - found.score <= max(
                0.06 * abs(best.score), HOPELESS * self.network.lexicon.spread
            ):
                yield from self._polish(found, best, patience)
            else:
                sweeps = max(1, sweeps // 3)
            if found.score < best.score:
                yield from self._polish(Incumbent(best.fill, best.score), best, patience)
            self.width *= WIDENING

    def _angle(self) -> float:
        if self.angles[SWEEPS // 3 :] and self.chance.random() < 0.6:
            return self.chance.choice(sorted(self.angles)[-4:])[1] + self.chance.gauss(0, 0.25)
        return self.chance.uniform(0, 2 * math.pi)

    def _try(
        self, kind: str, masks: U32, angle: float, best: Incumbent
    ) -> Generator[None, None, int | None]:
        beta = self.beta * self.greed[kind] * 2 ** self.chance.gauss(0, 0.25)
        score = yield from self.refill(masks, angle, beta, best)
        greed = self.greed[kind] * math.exp(STEERING * (DEATH_RATE - (score is None)))
        self.greed[kind] = min(max(greed, 0.4), 2.5)
        return score

    def _polish(self, current: Incumbent, best: Incumbent, patience: int) -> Iterator[None]:
        chance, idle, digits = self.chance, 0, self.network.lexicon.digits
        most = min(digits * PATCH_CELLS[1], 0.75 * len(self.places))
        least, record = min(digits * PATCH_CELLS[0], most / 2), current.score
        while idle < patience:
            self.patch = min(max(self.patch, least), most)
            size = int(self.patch * 2 ** chance.uniform(-0.35, 0.35)) + 1
            centre = chance.randrange(len(self.places))
            patch = patch_around(self.places, centre, size, chance, PATCH_STRETCH)
            masks, found = np.uint32(1) << current.fill, Incumbent()
            masks[patch] = self.network.holding_needs(current.fill)[patch]
            yield from self._try("patch", masks, chance.uniform(0, 2 * math.pi), found)
            self.patch *= math.exp(0.06 * ((found.score >= current.score) - HOLDING_RATE))
            if found.score >= current.score - self.network.lexicon.spread * chance.expovariate(1):
                current = found  # even if it is a little worse, as in annealing
            best.offer(current.fill, current.score)
            idle, record = 0 if current.score > record else idle + 1, max(record, current.score)

    def refill(
        self, masks: U32, angle: float, beta: float, best: Incumbent
    ) -> Generator[None, None, int | None]:
        """Offers `best` what the beam finds within the masks, and returns its score."""
        s = self.searcher.state
        s.work += 500_000  # for the Python here
        self.searcher.rewind(masks)
        while (outcome := self.searcher.propagate()) == PAUSED:
            yield
        is_open = s.domains.form != PLACED
        letters = int(s.domains.size[is_open] @ s.lexicon.lanes[s.network.group[is_open]])
        if outcome == FAILED or not 0 < letters <= min(MOST_LETTERS, self.memory // 40):
            return None
        beam, before = Beam(s), self.beam_work
        widest = (self.memory - 20 * letters) // Frontier.bytes_per_row(int(is_open.sum()))
        rank = self.places @ np.array([math.sin(angle), math.cos(angle)])
        for _ in chain(beam.believe(beta), beam.sweep(rank, int(min(self.width, widest)))):
            self.beam_work = before + beam.work // 3
            yield
        if (fill := beam.best_fill) is None:
            return None
        # The search has the last word, since the beam knows no resource but the words themselves.
        self.searcher.rewind(np.uint32(1) << fill)
        while (outcome := self.searcher.propagate()) == PAUSED:
            yield
        if outcome == FAILED:
            return None
        best.offer(fill, s.bound.ceiling)
        return int(s.bound.ceiling)


def usual_beta(lexicon: Lexicon) -> float:
    """It follows the scale of the scores."""
    odds = gaps = 0.0
    for group in range(lexicon.groups):
        merits = lexicon.merit[lexicon.words_of(group)]
        if len(merits) and merits[0] > merits[-1]:
            top = merits[: max(1 + int(RARE * len(merits)), np.count_nonzero(merits == merits[0]))]
            odds += math.log(len(merits) / len(top))
            gaps += top.mean() - merits.mean()
    return lexicon.scale**0.5 * odds / gaps if gaps else 0.0
