"""What Python may do to a search between its slices. `Searcher` has a method for each."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.alphabet import RADIX
from crossword_cp.engine.domains.store import spelling
from crossword_cp.engine.domains.trail import undo
from crossword_cp.engine.jit.kernels import entry
from crossword_cp.engine.propagators.fixpoint import propagate
from crossword_cp.engine.propagators.queue import clear_queue, enqueue, restrict
from crossword_cp.engine.propagators.tables import remove_word
from crossword_cp.engine.search.tree import BRANCHING, PROPAGATING, lacks_room

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


@entry
def assume(s: State) -> None:
    for cell in range(s.network.cells):
        restrict(s, s.network.cell_lane[cell], s.tree.assumed[cell])
    s.tree.step = PROPAGATING


@entry
def open_root(s: State) -> None:
    """Each cell gets the letters that the words of its sites have there."""
    lexicon, network, allowed = s.lexicon, s.network, s.domains.allowed
    for site in range(network.sites):
        group = network.group[site]
        for position in range(lexicon.width[group]):
            letters = 1  # padding lanes hold letter 0 in every word
            if position < lexicon.lanes[group]:
                letters, shares = 0, lexicon.shares_at[group] + position * RADIX
                for letter in range(RADIX):
                    letters |= (lexicon.share[shares + letter] > 0) << letter
            lane = network.lane[site] + position
            allowed[lane] = s.domains.seen[lane] = letters
        enqueue(s, site)
    for cell in range(network.cells):
        lane = network.cell_lane[cell]
        if network.twin[lane] >= 0:
            restrict(s, lane, allowed[lane] & allowed[network.twin[lane]])
    assume(s)


@entry
def push(s: State) -> int:
    """The tops of both stacks in one number, or -1 if they need more room first."""
    s.trail.epoch += 1
    return -1 if lacks_room(s) else s.trail.top << 32 | s.domains.top


@entry
def pop(s: State, tops: int) -> None:
    clear_queue(s)
    undo(s, tops >> 32, tops & 0xFFFFFFFF)
    s.tree.depth = s.tree.floor = 0


@entry
def place_word(s: State, site: int, word: int) -> None:
    s.tree.nodes += 1
    for position in range(s.lexicon.lanes[s.network.group[site]]):
        letter = s.lexicon.letters[spelling(s, site, word) + position]
        restrict(s, s.network.lane[site] + position, 1 << letter)


@entry
def ban_word(s: State, site: int, word: int) -> None:
    s.tree.nodes += 1
    remove_word(s, site, word)


@entry
def restrict_cell(s: State, cell: int, letters: int) -> None:
    s.tree.nodes += 1
    restrict(s, s.network.cell_lane[cell], letters)


@entry
def propagate_for(s: State, work: int) -> int:
    s.budget, s.weights.last_failed = s.work + work, -1
    return propagate(s)


@entry
def reopen(s: State) -> None:
    """Back to the node in the frame at the floor, to search another of its regions."""
    tree = s.tree
    undo(s, tree.trail_top[tree.floor - 1], tree.domains_top[tree.floor - 1])
    tree.step = BRANCHING
