"""Running the propagators until none has more to say."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.jit.kernels import inline, kernel
from crossword_cp.engine.outcomes import DONE, FAILED, OUT_OF_ROOM, PAUSED
from crossword_cp.engine.propagators.needs import enforce_needs
from crossword_cp.engine.propagators.queue import clear_queue, take_smallest
from crossword_cp.engine.propagators.resources import enforce_limits, has_new_words
from crossword_cp.engine.propagators.supply import enforce_supply
from crossword_cp.engine.propagators.tables import revise
from crossword_cp.engine.propagators.values import enforce_values
from crossword_cp.engine.propagators.weights import weigh_failure

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


@inline
def run_global_propagators(s: State) -> bool:
    """Where a new propagator plugs in. It returns False at a dead end, and queues what it narrows.

    They are in order of cost, and each runs only once those before it have nothing to add.
    """
    return (
        (not s.values.is_on or enforce_values(s))
        and (s.queue.size > 0 or not s.needs.is_on or enforce_needs(s))
        and (s.queue.size > 0 or not s.resources.is_on or has_new_words(s) or enforce_limits(s))
        and (s.queue.size > 0 or not s.supply.is_on or enforce_supply(s))
    )


@kernel
def propagate(s: State) -> int:
    """DONE at the fixpoint, FAILED at a dead end, or else PAUSED or OUT_OF_ROOM, to be resumed."""
    while True:
        while s.queue.size:
            if s.work > s.budget:
                return PAUSED
            site = take_smallest(s)
            if not revise(s, site):
                weigh_failure(s, site)
                clear_queue(s)
                return FAILED
        if not run_global_propagators(s):
            clear_queue(s)
            return FAILED
        if s.resources.new_top:
            return OUT_OF_ROOM
        if not s.queue.size:
            return DONE
