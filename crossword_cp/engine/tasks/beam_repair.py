"""The beam as a method for the best fill: it sweeps the whole grid, and then large patches.

A word weighs e to the power of beta times its score. A high beta chases scores, at the risk that
the beam dies, which means that no partial fill can be completed.
"""

import math
from collections.abc import Generator, Iterator

import numpy as np

from crossword_cp.engine.beam.beliefs import Beliefs
from crossword_cp.engine.beam.sweep import MOST_ROWS, Sweeper
from crossword_cp.engine.lexicon import Lexicon
from crossword_cp.engine.network import Network, masks_of
from crossword_cp.engine.outcomes import DONE, PAUSED
from crossword_cp.engine.propagators.values import Values
from crossword_cp.engine.search.portfolio import LEAST_SHARE, Incumbent
from crossword_cp.engine.search.searcher import NO_SCORE
from crossword_cp.engine.tasks.patching import Patching
from crossword_cp.jit.parts import I64, U8, U32

ROUNDS = 4  # of belief propagation; after only one, the beam dies
FIRST_WIDTH = 1_500  # its sweeps take a few hundredths of a second; each round doubles it
SWEEPS = 8  # of the whole grid in a round, since their scores differ widely with the direction
MOST_DEATHS = 2  # while no such sweep has ever got through, so many end a round's
FEWEST_CELLS = 70  # a smaller patch leaves the beam no choice
MOST_CELLS = 170  # in a larger one its errors add up
LARGEST_SHARE = 0.75  # of the grid, for a patch
LARGE_GRID = 1.25  # times `MOST_CELLS`; a larger grid gets only one sweep in a round
# So many patches in a row with no record end a round: more where the sweeps give little.
PATIENCE = 10
PATIENCE_WITH_ONE_SWEEP = 40
# Patches will not make up a gap of this share of the score, or so many deviations of a word's.
FAR_BEHIND_SHARE = 0.06
FAR_BEHIND_DEVIATIONS = 5
GOOD_ANGLES = 4  # most sweeps come from near one of the best few directions so far
GOOD_ANGLE_SHARE = 0.6
ANGLE_NOISE = 0.25  # in radians
DEATH_RATE = 0.35  # beta is tuned so that this share of beams dies; with fewer, it is too low
FIRST_SHARPNESS = 1.3  # beta, over the usual one
SHARPNESS_RANGE = (0.4, 2.5)
SHARPNESS_STEP = 0.2
BETA_NOISE = 0.25  # as a power of two
RARE = 0.003  # the usual beta makes the best words of this share weigh as much as all the others
SET_UP_WORK = 250_000  # for the Python around a beam


class _Sharpness:
    """Beta over the usual one. It falls after a beam dies, and rises after one survives."""

    def __init__(self) -> None:
        self.value = FIRST_SHARPNESS

    def learn(self, *, has_died: bool) -> None:
        """Take one sweep's outcome into account."""
        deaths = 1 if has_died else 0
        least, most = SHARPNESS_RANGE
        value = self.value * math.exp(SHARPNESS_STEP * (DEATH_RATE - deaths))
        self.value = min(max(value, least), most)


class BeamRepair(Patching):
    """Each round first sweeps the whole grid for a new fill, and then improves fills by patches."""

    def __init__(self, network: Network, values: Values, seed: int, memory: int) -> None:
        super().__init__(network, values, seed)
        digits = network.lexicon.digits
        self.memory = memory
        self.most_cells = min(digits * MOST_CELLS, LARGEST_SHARE * len(self.places))
        self.fewest_cells = min(digits * FEWEST_CELLS, self.most_cells / 2)
        self.width = FIRST_WIDTH
        self.for_grid = _Sharpness()
        self.for_patches = _Sharpness()
        self.angles: list[tuple[int, float]] = []  # the score and the direction of each sweep

    def steps(self, best: Incumbent) -> Iterator[int]:
        """Make round after round, each with a beam twice as wide."""
        lexicon = self.network.lexicon
        self.beta = usual_beta(lexicon)
        sweeps = 1 if len(self.places) > LARGE_GRID * lexicon.digits * MOST_CELLS else SWEEPS
        while True:
            patience = PATIENCE_WITH_ONE_SWEEP if sweeps == 1 else PATIENCE
            found = Incumbent()
            for done in range(sweeps):
                if done == MOST_DEATHS and not self.angles:
                    break
                yield from self._sweep_grid(found, best)
            # A new fill that is nearly as good has more room to grow than the old one.
            margin = max(FAR_BEHIND_SHARE * abs(best.score), FAR_BEHIND_DEVIATIONS * lexicon.spread)
            if found.score >= best.score - margin:
                yield from self.improve(found, best, patience)
            else:
                sweeps = max(1, sweeps // 3)
            if found.score < best.score:
                yield from self.improve(best, best, patience)
            self.width = min(2 * self.width, MOST_ROWS)

    def _sweep_grid(self, found: Incumbent, best: Incumbent) -> Iterator[int]:
        """Sweep the whole grid, mostly from near a direction that has done well."""
        has_choice = len(self.angles) > SWEEPS // 3
        if has_choice and self.random.random() < GOOD_ANGLE_SHARE:
            _score, angle = self.random.choice(sorted(self.angles)[-GOOD_ANGLES:])
            angle += self.random.gauss(0, ANGLE_NOISE)
        else:
            angle = self.random.uniform(0, 2 * math.pi)
        masks = self.network.masks_keeping_needs(best.fill)
        score = yield from self._sweep(self.for_grid, masks, angle, found)
        if score > NO_SCORE:
            self.angles.append((score, angle))
            best.offer(found.fill, found.score)

    def repair(
        self, old: Incumbent, masks: U32, patch: I64, new: Incumbent
    ) -> Generator[int, None, bool]:
        """Sweep the patch from any direction. It is a success to reach the old score."""
        masks &= self.network.masks_keeping_needs(old.fill)
        angle = self.random.uniform(0, 2 * math.pi)
        score = yield from self._sweep(self.for_patches, masks, angle, new)
        return score >= old.score

    def _sweep(
        self, sharpness: _Sharpness, masks: U32, angle: float, best: Incumbent
    ) -> Generator[int, None, int]:
        """Offer `best` the fill that the beam finds within the masks, and return its score."""
        beta = self.beta * sharpness.value * 2 ** self.random.gauss(0, BETA_NOISE)
        score = NO_SCORE
        if (yield from self._is_alive(masks)):
            fill = yield from self._beam(beta, angle)
            if fill is not None and (yield from self._is_alive(masks_of(fill))):
                score = self.searcher.bound
                best.offer(fill, score)
        sharpness.learn(has_died=score == NO_SCORE)
        return score

    def _beam(self, beta: float, angle: float) -> Generator[int, None, U8 | None]:
        """Sweep the cells that the search has left open, with a straight front."""
        beliefs = Beliefs(self.searcher)
        can_sweep = Sweeper.can_sweep(beliefs, self.memory)
        self.share = 1.0 if can_sweep else LEAST_SHARE
        if not can_sweep:
            return None
        yield from beliefs.gather(self.searcher, beta)
        yield from beliefs.pass_messages(ROUNDS)
        along = self.places[beliefs.cells] @ np.array([math.sin(angle), math.cos(angle)])
        cells = beliefs.cells[np.argsort(along, kind="stable")]
        return (yield from Sweeper(beliefs, self.memory).sweep(cells, self.width))

    def _is_alive(self, masks: U32) -> Generator[int, None, bool]:
        """Propagate the masks, and return whether every site has a word left."""
        self.searcher.restart_within(masks)
        while (outcome := self.searcher.propagate_slice()) == PAUSED:
            yield self.searcher.take_work()
        yield self.searcher.take_work() + SET_UP_WORK
        return outcome == DONE


def usual_beta(lexicon: Lexicon) -> float:
    """Return the beta that suits the scale of the scores."""
    log_odds = 0.0
    gaps = 0.0
    for group in range(lexicon.groups):
        merits = lexicon.merit[lexicon.words_of(group)]
        if len(merits) and merits[0] > merits[-1]:
            count = max(1 + int(RARE * len(merits)), int(np.sum(merits == merits[0])))
            log_odds += math.log(len(merits) / count)
            gaps += merits[:count].mean() - merits.mean()
    return lexicon.scale**0.5 * log_odds / gaps if gaps else 0.0
