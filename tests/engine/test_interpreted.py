"""Every kernel does the same as plain Python as it does compiled."""

import sys
from dataclasses import replace
from itertools import islice

from crossword_cp import Engine, Problem, Puzzle, load, solve
from crossword_cp.design import annealing, regrowing
from crossword_cp.design.freeform import designer
from crossword_cp.design.problem import DesignProblem
from crossword_cp.engine.propagators.values import site_values
from crossword_cp.engine.search import restarts
from crossword_cp.engine.search.portfolio import Incumbent
from crossword_cp.engine.solver import network_of
from crossword_cp.engine.tasks import beam_repair, sweeping
from crossword_cp.engine.tasks.bounding import Clustering
from crossword_cp.engine.tasks.placing import Placing
from crossword_cp.jit import kernels
from crossword_cp.jit.sources import KERNELS
from crossword_cp.model.grid import Grid
from crossword_cp.model.run import Request, Run


def searches():
    pairs = ["AB", "BA", "AA", "BB", "AC", "CA", "CC", "CB"]
    rooms = Puzzle.of(["..#..#..", "..#..###"], pairs)
    squares = Puzzle.of(["..#..", "..#.."], [a + b for a in "ABC" for b in "ABC"], allow_reuse=True)
    runs = [
        (load("open-3x3", min_score=65), {}),
        (load("open-4x4", min_score=90), {"node_limit": 25}),
        (load("open-4x4", min_score=50), {"task": "count", "node_limit": 3}),
        (Puzzle.of(["..", ".."], pairs), {"task": "count"}),
        (load("open-3x3", min_score=90, max_shared_substring=1), {"task": "all", "node_limit": 15}),
        (Puzzle.of(["..", ".."], pairs, require=["CB"]), {}),
        (squares, {"task": "count"}),
        (replace(rooms, grid=Grid.of(["..#..#C."])), {"task": "count"}),
        (load("fill-in-09"), {}),
        (replace(rooms, grid=Grid.of(["..#.."])).with_rules(require=["CB"]), {}),
        (
            load("open-3x3", min_score=90, letter_values="scrabble"),
            {"task": "best", "node_limit": 20},
        ),
    ]
    for puzzle, keywords in runs:
        result = solve(puzzle, "native", **keywords)
        assert result.status != "error", result.message
        yield result.status, result.fills, result.count, result.bound, result.stats["nodes"]
    engine = Engine(load("open-3x3", min_score=90))
    site = engine.problem.sites[0]
    engine.ban(site, engine.words(site)[0])
    engine.restrict(site.cells[0], "AST")
    engine.place(site, engine.words(site)[0])
    yield engine.rows(), list(engine.sizes().values())


def methods():
    """These wait for their turn in a run, so a few of their steps are taken directly."""
    puzzle = load("open-3x3", min_score=90, letter_values="scrabble")
    network = network_of(Problem.of(puzzle), Run(Request()))
    needy = network_of(Problem.of(puzzle.with_rules(require=["ARE"])), Run(Request()))
    design = load("open-4x4", min_score=90, sample=600, design="romanian")
    design = replace(design, grid=design.grid.with_rows(["A...", *design.grid.rows[1:]]))
    romanian, american, british = (
        DesignProblem(Problem.of(design.with_rules(design=style)), Run(Request("best")))
        for style in ("romanian", "american", "british")
    )
    free = Puzzle.of(
        ["A...", *["...."] * 3], [], design="freeform", require=["AT", "TEA", "EAT", "TEE", "ATE"]
    )
    for method, steps in [
        (beam_repair.BeamRepair(network, site_values(network), 0, 10**8), 60),
        (sweeping.Sweeping(network, 0, 10**8, lambda: network.givens), 60),
        (Clustering(network, site_values(network)), 2),
        (Placing(needy, 0), 14),
        (annealing.Annealing(american, 0, annealing.ConventionLimits(american)), 11),
        (annealing.Annealing(british, 0, annealing.ConventionLimits(british)), 11),
        (designer.Annealing(free, Run(Request("best")), 0), 4),
        (regrowing.Regrowing(romanian, 0, 10**7), 80),
    ]:
        best = Incumbent()
        yield list(islice(method.steps(best), steps)), best.score, best.fill.tolist()


def test_every_kernel_runs_as_plain_python(monkeypatch):
    monkeypatch.setattr(restarts, "FILLING_GAP", 3)
    monkeypatch.setattr(beam_repair, "FIRST_WIDTH", 5)
    monkeypatch.setattr(sweeping, "FIRST_WIDTH", 5)
    monkeypatch.setattr(sweeping, "FIRST_ORDERS", 2)
    monkeypatch.setattr(regrowing, "WIDTH", 5)
    monkeypatch.setattr(designer, "MOVES", 5)
    compiled = [*searches(), *methods()]

    entered = set()
    monkeypatch.setenv("CROSSWORD_CP_INTERPRET", "1")
    monkeypatch.setattr(kernels, "COMPILED", {})
    sys.settrace(lambda frame, *_: entered.add(frame.f_code))
    try:
        plain = [*searches(), *methods()]
    finally:
        sys.settrace(None)
    assert plain == compiled
    missed = [each.function for each in KERNELS.values() if each.function.__code__ not in entered]
    assert [function.__name__ for function in missed] == []
