"""Which models CP-SAT is given, and in what order."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from random import Random

from crossword_cp.backends.cpsat.booleans import BooleanModel
from crossword_cp.backends.cpsat.search import Model, search
from crossword_cp.backends.cpsat.textbook import TextbookModel
from crossword_cp.backends.stages import stages
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem, Slot
from crossword_cp.model.run import OutOfTimeError, Run

STAGE = "max_number_of_conflicts: 1000"
PATCH = "max_number_of_conflicts: 300"
PATCH_CELLS = (25, 40)
IDLE_PATCHES_PER_SITE = 1  # then the whole model has a turn


def fills(problem: Problem, run: Run) -> Iterator[Fill]:
    is_tuned = run.options["setup"] == "tuned" and run.options["encoding"] == "booleans"
    if is_tuned and run.task == "best" and len(problem.cells) > PATCH_CELLS[1]:
        yield from _improving_fills(problem, run)
        return
    for stage in stages(problem, run) if is_tuned and run.task == "first" else ():
        yield from search(_model(stage, run), run, STAGE)
    if not (yield from search(_model(problem, run, is_scored=run.task == "best"), run)):
        raise OutOfTimeError  # it gave up, at a limit among the user's parameters


def _model(problem: Problem, run: Run, *, is_scored: bool = False) -> Model:
    with run.building():
        if run.options["encoding"] == "table":
            return TextbookModel(problem, run, is_scored=is_scored)
        return BooleanModel(problem, run, is_scored=is_scored)


def _improving_fills(problem: Problem, run: Run) -> Iterator[Fill]:
    """Patches around poor sites improve a fill. Only the whole model can prove it the best."""
    first = Run(replace(run.request, task="first", time_limit=run.time_left()), run.options)
    with closing(fills(problem, first)) as found:  # type: ignore[type-var]
        fill = next(found, None)
    if fill is None:
        return
    yield fill
    points = {s: dict(zip(s.candidates, problem.scores(s), strict=True)) for s in problem.sites}
    most = {site: max(scores.values()) for site, scores in points.items()}
    run.bound = problem.base_score + sum(most.values())
    chance, idle = Random(run.seed), 0

    def score(fill: Fill) -> int:
        return problem.base_score + sum(points[site][site.read(fill)] for site in problem.sites)

    while score(fill) < run.bound:
        before = score(fill)
        if idle < IDLE_PATCHES_PER_SITE * len(problem.sites):
            regrets = [1 + most[site] - points[site][site.read(fill)] for site in problem.sites]
            part = _around(chance.choices(problem.sites, regrets)[0], problem, fill, chance)
            limits, idle = PATCH, idle + 1
        else:
            part, limits, idle = problem, f"max_time_in_seconds: {2 * run.elapsed() + 1}", 0
        with run.building():
            model = BooleanModel(part, run, is_scored=True, at_least=before)
        turn = search(model, run, limits, is_whole=part is problem)
        with closing(turn):
            try:
                while True:
                    fill = next(turn)
                    if score(fill) > before:
                        idle = 0
                        yield fill
            except StopIteration as end:
                if end.value and part is problem:
                    return


def _around(site: Slot, problem: Problem, fill: Fill, chance: Random) -> Problem:
    (row, col), stretch = chance.choice(site.cells), 2 ** chance.uniform(-1, 1)
    near = sorted(
        problem.cells, key=lambda c: (c[0] - row) ** 2 * stretch + (c[1] - col) ** 2 / stretch
    )
    kept = set(near[chance.randint(*PATCH_CELLS) :]) - set(site.cells)
    return problem.restricted(letters={(r, c): fill[r][c] for r, c in kept})
