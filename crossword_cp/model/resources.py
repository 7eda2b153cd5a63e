"""The rules on words, as resources: items that a word on a site uses, with a least and a most.

Solvers read only these. An item is a string: a word for a copy of itself, and for anything else a
name that starts with a dot, which is no letter.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import ClassVar, NamedTuple

from crossword_cp.model.grid import Cell, Fill
from crossword_cp.model.rules import Rules
from crossword_cp.model.slot import Slot
from crossword_cp.model.words import Words

Stretches = Iterator[tuple[tuple[Cell, ...], tuple[Cell, ...]]]


class Need(NamedTuple):
    least: int
    providers: Sequence[
        tuple[Slot, str]
    ]  # each site and word that would use the item, and no other needed one


class Resource(ABC):
    is_one_each: ClassVar[bool] = False  # every word uses exactly one item
    prefix: ClassVar[str] = "."  # of its items
    sites: Sequence[Slot]  # those whose words may use any
    needs: Mapping[str, Need] = {}  # the items that have to be used
    demand: str  # what it asks, as in "3 sites cannot ..."

    @abstractmethod
    def uses(self, site: Slot, word: str) -> Sequence[str]:
        """Each item once."""

    def most(self, item: str) -> int:
        return 1

    def kind(self, site: Slot) -> Hashable:
        """On sites of one kind, a word uses the same items."""
        return None

    def stretches(self) -> Stretches | None:
        """The same limits as pairs of stretches of cells that differ, if they can be put so."""
        return None


class Copies(Resource):
    """Of the words of one length. Each is placed at most as often as it is listed."""

    is_one_each, prefix, demand = True, "", "do without using a word twice"

    def __init__(self, sites: Sequence[Slot], words: Words) -> None:
        self.sites, self.repeats = sites, words.repeats

    def uses(self, site: Slot, word: str) -> Sequence[str]:
        return (word,)

    def most(self, item: str) -> int:
        return self.repeats.get(item, 1)

    def stretches(self) -> Stretches | None:
        if any(len(word) == len(self.sites[0].cells) for word in self.repeats):
            return None
        return ((one.cells, other.cells) for one, other in combinations(self.sites, 2))


class _Exclusive(Resource):
    """No two words share an item, unless the puzzle gives both. The first then takes it for all."""

    def __init__(self, sites: Sequence[Slot]) -> None:
        self.sites = sites
        given = [(site, site.given) for site in reversed(sites) if site.given]
        self._takers = {item: site for site, word in given for item in self.items(word)}

    @abstractmethod
    def items(self, word: str) -> Sequence[str]: ...

    def uses(self, site: Slot, word: str) -> Sequence[str]:
        if site.given is None:
            return self.items(word)
        return [item for item in self.items(word) if self._takers.get(item, site) is site]

    def kind(self, site: Slot) -> Hashable:
        return site.given and site


class Substrings(_Exclusive):
    def __init__(self, sites: Sequence[Slot], longest: int) -> None:
        self.size = longest + 1
        self.demand = f"avoid sharing over {longest} letter{'s' if longest > 1 else ''}"
        super().__init__(sites)

    def _windows(self, length: int) -> list[slice]:
        return [slice(at, at + self.size) for at in range(length - self.size + 1)]

    def items(self, word: str) -> Sequence[str]:
        return list(dict.fromkeys(f".{word[window]}" for window in self._windows(len(word))))

    def stretches(self) -> Stretches:
        windows = [(s, s.cells[at]) for s in self.sites for at in self._windows(len(s.cells))]
        for (site, cells), (other, other_cells) in combinations(windows, 2):
            if other is not site and not (site.given and other.given):
                yield cells, other_cells


class Families(_Exclusive):
    prefix, demand = ".family.", "avoid two words of one family"

    def __init__(self, sites: Sequence[Slot], numbers: Mapping[str, Sequence[int]]) -> None:
        self._numbers = numbers
        super().__init__(sites)

    def items(self, word: str) -> Sequence[str]:
        return [f"{self.prefix}{number}" for number in self._numbers.get(word, ())]


class Required(Resource):
    prefix, demand = ".required.", "hold all the required words"

    def __init__(self, sites: Sequence[Slot], words: Sequence[str]) -> None:
        self.sites = sites
        self.needs = {
            self.prefix + word: Need(1, [(s, word) for s in sites if len(s.cells) == len(word)])
            for word in words
        }

    def uses(self, site: Slot, word: str) -> Sequence[str]:
        return (item,) if (item := self.prefix + word) in self.needs else ()

    def most(self, item: str) -> int:
        return len(self.sites)


class Agreement(Resource):
    """With the fills so far. Each is an item, which a site uses by having that fill's word."""

    prefix = ".fill."

    def __init__(self, sites: Sequence[Slot], fills: Sequence[Fill], differ: int) -> None:
        self.sites, self._most = sites, len(sites) - differ
        self._items: dict[tuple[Slot, str], list[str]] = {}
        for (number, fill), site in product(enumerate(fills), sites):
            self._items.setdefault((site, site.read(fill)), []).append(f"{self.prefix}{number}")

    def uses(self, site: Slot, word: str) -> Sequence[str]:
        return self._items.get((site, word), ())

    def most(self, item: str) -> int:
        return self._most

    def kind(self, site: Slot) -> Hashable:
        return site


def resources_of(rules: Rules, sites: Sequence[Slot], words: Words) -> Iterator[Resource]:
    whole = [site for site in sites if site.is_whole]
    for length in sorted({len(site.cells) for site in whole}) if not rules.allow_reuse else ():
        yield Copies([site for site in whole if len(site.cells) == length], words)
    if rules.max_shared_substring:
        yield Substrings(whole, rules.max_shared_substring)
    if rules.families:
        yield Families(whole, rules.family_numbers)
    if rules.require:
        yield Required(whole, rules.require)
