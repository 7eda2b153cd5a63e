"""The engine as a whole: from a problem and a task to fills."""

from collections.abc import Iterator, Sequence

from crossword_cp.engine.jit import machine_code
from crossword_cp.engine.jit.parts import U32
from crossword_cp.engine.lexicon import Lexicon
from crossword_cp.engine.network import Network
from crossword_cp.engine.search.tracer import Tracer
from crossword_cp.engine.tasks.all_fills import all_fills
from crossword_cp.engine.tasks.best_fill import improving_fills
from crossword_cp.engine.tasks.first_fill import first_fills
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Run

prepare = machine_code.prepare


def network_of(problem: Problem, run: Run, live: Sequence[U32] = ()) -> Network:
    # A cache that outlives the run holds the index of a problem of which this one is a part.
    lexicon = run.cache.get(Lexicon)
    if lexicon is None or not lexicon.group_of.keys() >= problem.tables.keys():
        lexicon = run.cache[Lexicon] = Lexicon(problem, run.tick)
    network = Network(problem, lexicon, run, live)
    network.tracer = Tracer(network, run.observer) if run.observer else None
    return network


def fills(network: Network, run: Run) -> Iterator[Fill]:
    """Where a new search plugs in. Each yields batches of fills, as digits."""
    searches = {"first": first_fills, "all": all_fills, "count": all_fills, "best": improving_fills}
    if network.starved and run.proof:
        run.proof.shortage()
    elif not network.starved:
        for batch in searches[run.task](network, run):
            yield from network.decode(batch)
