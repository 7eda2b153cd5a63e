"""The least of each item. A provider is a word on a site that would use it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from crossword_cp.engine.alphabet import RADIX
from crossword_cp.engine.domains.store import PLACED
from crossword_cp.engine.jit.kernels import inline, kernel, length, lowest
from crossword_cp.engine.jit.parts import I32, I64, U32, Part, offsets
from crossword_cp.engine.network import Network
from crossword_cp.engine.propagators.queue import restrict
from crossword_cp.engine.search.branching import uniform

if TYPE_CHECKING:
    from crossword_cp.engine.state import State


class Needs(Part):
    is_on: int
    least: I32  # [need]
    providers_at: I64  # [need]
    site: I32  # [provider]
    letters_at: I64  # [provider]
    letters: U32  # [word][lane]: a mask of one letter
    scarcest: int  # the unmet need with the fewest providers left, or -1

    def __init__(self, network: Network) -> None:
        masks, self.scarcest = network.lexicon.alphabet.masks, -1
        if not (needs := network.needs):
            return
        self.is_on = True
        number = {site: at for at, site in enumerate(network.problem.sites)}
        providers = [pair for need in needs for pair in need.providers]
        spelled = {word: [m for letter in word for m in masks(letter)] for _, word in providers}
        starts = dict(zip(spelled, offsets(list(map(len, spelled.values()))), strict=False))
        self.least = np.array([need.least for need in needs])
        self.providers_at = offsets([len(need.providers) for need in needs])
        self.site = np.array([number[site] for site, _ in providers])
        self.letters_at = np.array([starts[word] for _, word in providers])
        self.letters = np.array([mask for word in spelled.values() for mask in word])


@inline
def lanes_of(s: State, provider: int) -> int:
    return int(s.lexicon.lanes[s.network.group[s.needs.site[provider]]])


@inline
def still_fits(s: State, provider: int) -> bool:
    lane, letters = s.network.lane[s.needs.site[provider]], s.needs.letters_at[provider]
    for position in range(lanes_of(s, provider)):
        if not s.domains.allowed[lane + position] & s.needs.letters[letters + position]:
            return False
    return True


@kernel
def enforce_needs(s: State) -> bool:
    needs, fewest = s.needs, 1 << 60
    needs.scarcest = -1
    for need in range(length(needs.least)):
        live, placed, last = 0, 0, 0
        for provider in range(needs.providers_at[need], needs.providers_at[need + 1]):
            if still_fits(s, provider):
                live += 1
                placed += s.domains.form[needs.site[provider]] == PLACED
                last = last if s.domains.form[needs.site[provider]] == PLACED else provider
            s.work += 4
        if live < needs.least[need]:
            return False
        if placed < needs.least[need] == live:
            lane = s.network.lane[needs.site[last]]
            for position in range(lanes_of(s, last)):
                restrict(s, lane + position, needs.letters[needs.letters_at[last] + position])
        if placed < needs.least[need] and live < fewest:
            needs.scarcest, fewest = need, live
    return True


@kernel
def provider_cell(s: State) -> int:
    """A cell of the scarcest need's likeliest provider, whose letter is then tried first."""
    needs, network, best, letter, most = s.needs, s.network, -1, 0, -1.0
    for provider in range(
        needs.providers_at[needs.scarcest], needs.providers_at[needs.scarcest + 1]
    ):
        if not still_fits(s, provider):
            continue
        site, cell, own = needs.site[provider], -1, 0
        promise = (1.0 + 3.0 * uniform(s)) / s.weights.of_site[site]
        for position in range(lanes_of(s, provider)):
            lane, mask = (
                network.lane[site] + position,
                needs.letters[needs.letters_at[provider] + position],
            )
            if s.domains.allowed[lane] == mask:
                continue
            twin = network.twin[lane]
            cell, own = (lane if twin < 0 else min(lane, twin)), mask
            if twin >= 0:  # the share of the crossing site's words that would be left
                other = network.site[twin]
                shares = (
                    s.lexicon.shares_at[network.group[other]] + (twin - network.lane[other]) * RADIX
                )
                promise *= (
                    s.lexicon.share[shares + lowest(mask)] ** 0.5 / s.weights.of_site[other] ** 0.25
                )
        if cell >= 0 and promise > most:
            best, letter, most = cell, own, promise
    if best >= 0:
        s.branching.saved_phase[best] = letter
    return best
