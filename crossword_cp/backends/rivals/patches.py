"""Large-neighbourhood search: a rival refills one patch at a time, in turns with the whole grid."""

from collections.abc import Iterator
from contextlib import closing
from random import Random

from crossword_cp.backends.rivals.rival import Attempt, Rival
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.slot import Slot

PATCH_CONFLICTS, PATCH_SECONDS = 300, 3.0
PATCH_CELLS = (25, 40)


def improving_fills(rival: Rival) -> Iterator[Fill]:
    """Patches around poor sites improve a fill. Only the whole model can prove it the best."""
    problem, run = rival.problem, rival.run
    if len(problem.cells) <= PATCH_CELLS[1]:
        yield from rival.to_the_end(Attempt(problem, "best"))
        return
    if (fill := rival.first_fill()) is None:
        return
    yield fill
    points = {s: dict(zip(s.candidates, problem.scores(s), strict=True)) for s in problem.sites}
    most = {site: max(scores.values()) for site, scores in points.items()}
    run.bound = problem.base_score + sum(most.values())
    chance, idle = Random(run.seed), 0

    def score(fill: Fill) -> int:
        return problem.base_score + sum(points[site][site.read(fill)] for site in problem.sites)

    while (reached := score(fill)) < run.bound:
        if idle < len(problem.sites):
            regrets = [1 + most[site] - points[site][site.read(fill)] for site in problem.sites]
            part = _around(chance.choices(problem.sites, regrets)[0], problem, fill, chance)
            attempt, idle = Attempt(part, "best", PATCH_CONFLICTS, PATCH_SECONDS), idle + 1
        else:
            attempt, idle = Attempt(problem, "best", None, 2 * run.elapsed() + 1), 0
        with closing(rival.search(attempt._replace(at_least=reached))) as turn:
            try:
                while True:
                    found = next(turn)
                    fill = max(found, fill, key=score)  # an equal one is a step sideways
                    if score(fill) > reached:
                        reached, idle = score(fill), 0
                        yield fill
            except StopIteration as end:
                if end.value and attempt.problem is problem:
                    return


def _around(site: Slot, problem: Problem, fill: Fill, chance: Random) -> Problem:
    (row, col), stretch = chance.choice(site.cells), 2 ** chance.uniform(-1, 1)
    near = sorted(
        problem.cells, key=lambda c: (c[0] - row) ** 2 * stretch + (c[1] - col) ** 2 / stretch
    )
    kept = set(near[chance.randint(*PATCH_CELLS) :]) - set(site.cells)
    return problem.restricted(letters={(r, c): fill[r][c] for r, c in kept})
