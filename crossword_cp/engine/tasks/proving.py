"""From a search's log to the steps of a proof."""

import numpy as np

from crossword_cp.engine.alphabet import ANY_LETTER, RADIX
from crossword_cp.engine.search.log import BOUND, DEAD_END, FILL, SHORTAGE
from crossword_cp.engine.search.searcher import Searcher
from crossword_cp.model.run import Run


def write_proof(searcher: Searcher, run: Run) -> None:
    """Of a search that is exhausted, or dead at its root."""
    if (proof := run.proof) is None:
        return
    network, log = searcher.network, searcher.state.log
    alphabet, known = network.lexicon.alphabet, dict[int, bytes]()
    leaves = {DEAD_END: "dead", SHORTAGE: "shortage", BOUND: "bound", FILL: "fill"}
    if not log.top + log.flushed:
        proof.shortage()  # a checker looks for that only after any other dead end
    for batch in log.batches():
        run.tick()
        for step in set(np.unique(batch).tolist()) - known.keys():
            if step in leaves:
                known[step] = f"{leaves[step]}\n".encode()
                continue
            place, digit = divmod(int(network.cell_of[step // RADIX]), alphabet.digits)
            masks = np.full(alphabet.digits, ANY_LETTER, np.uint32)
            masks[digit] = 1 << step % RADIX
            known[step] = proof.split_line(network.places[place], alphabet.within(masks))
        proof.write(b"".join(map(known.__getitem__, batch.tolist())))
