"""How often each word may still be placed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crossword_cp.engine.domains.store import first_word
from crossword_cp.engine.jit.kernels import inline
from crossword_cp.engine.jit.parts import I32, Part
from crossword_cp.engine.network import Network

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


class Stock(Part):
    uses_left: I32  # [group][word]
    placed: I32  # [group]: sites that hold their word

    def __init__(self, network: Network) -> None:
        self.uses_left = network.uses.copy()
        self.allocate(network.lexicon.groups, "placed")


@inline
def take(s: State, site: int) -> int:
    """Use up the site's one word. Returns how often it may still be placed."""
    group = s.network.group[site]
    word = s.lexicon.first[group] + first_word(s, site)
    s.stock.placed[group] += 1
    s.stock.uses_left[word] -= 1
    return int(s.stock.uses_left[word])


@inline
def give_back(s: State, site: int) -> None:
    group = s.network.group[site]
    s.stock.uses_left[s.lexicon.first[group] + first_word(s, site)] += 1
    s.stock.placed[group] -= 1
