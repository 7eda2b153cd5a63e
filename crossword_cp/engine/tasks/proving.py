"""From a search's log to the steps of a proof."""

import numpy as np

from crossword_cp.engine.alphabet import RADIX
from crossword_cp.engine.search.log import BOUND, DEAD_END, FILL, SHORTAGE
from crossword_cp.engine.search.searcher import Searcher
from crossword_cp.model.run import Run


def write_proof(searcher: Searcher, run: Run) -> None:
    """Of a search that is exhausted, or dead at its root."""
    if (proof := run.proof) is None:
        return
    network, log = searcher.network, searcher.state.log
    known: dict[int, bytes] = {}
    leaves = {DEAD_END: "dead", SHORTAGE: "shortage", BOUND: "bound", FILL: "fill"}
    if not log.top + log.flushed:
        proof.shortage()  # a checker looks for that only after any other dead end
    for batch in log.batches():
        run.tick()
        for step in set(np.unique(batch).tolist()) - known.keys():
            if step in leaves:
                known[step] = f"{leaves[step]}\n".encode()
                continue
            row, col, letters = network.letters_at(step // RADIX, 1 << step % RADIX)
            known[step] = proof.split_line((row, col), letters)
        proof.write(b"".join(map(known.__getitem__, batch.tolist())))
