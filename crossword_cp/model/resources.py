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
    """An item that a fill has to use."""

    least: int
    providers: Sequence[tuple[Slot, str]]  # each site and word that uses it, and no other need


class Resource(ABC):
    """One rule on words, as the items that it is about."""

    is_one_each: ClassVar[bool] = False  # every word uses exactly one item
    prefix: ClassVar[str] = "."  # of its items
    sites: Sequence[Slot]  # those whose words may use any
    needs: Mapping[str, Need] = {}  # the items that have to be used
    demand: str  # what it asks, as in "3 sites cannot ..."

    @abstractmethod
    def uses(self, site: Slot, word: str) -> Sequence[str]:
        """Return the items that a word on a site uses, each once."""

    def most(self, item: str) -> int:
        """Return how often a fill may use an item."""
        return 1

    def kind(self, site: Slot) -> Hashable:
        """Return a key that is the same for sites on which each word uses the same items."""
        return None

    def stretches(self) -> Stretches | None:
        """Return the same rule as pairs of stretches of cells that differ, if it can be put so."""
        return None


class Copies(Resource):
    """The words of one length. Each is placed at most as often as it is listed."""

    is_one_each = True
    prefix = ""
    demand = "do without using a word twice"

    def __init__(self, sites: Sequence[Slot], words: Words) -> None:
        self.sites = sites
        self.repeats = words.repeats

    def uses(self, site: Slot, word: str) -> Sequence[str]:
        """Return the word itself."""
        return (word,)

    def most(self, item: str) -> int:
        """Return how often the word is listed."""
        return self.repeats.get(item, 1)

    def stretches(self) -> Stretches | None:
        """Return every two sites, unless some word may stand on both."""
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
    def items(self, word: str) -> Sequence[str]:
        """Return a word's items, wherever it stands."""

    @abstractmethod
    def sharing(self, item: str) -> str:
        """Return what two words with this item do, as in "they ..."."""

    def uses(self, site: Slot, word: str) -> Sequence[str]:
        """Return the word's items, but for those that an earlier given word has taken."""
        if site.given is None:
            return self.items(word)
        return [item for item in self.items(word) if self._takers.get(item, site) is site]

    def kind(self, site: Slot) -> Hashable:
        """Return None for all open sites alike. A given site is a kind of its own."""
        return site if site.given else None


class Substrings(_Exclusive):
    """No two words share a run of more than so many letters."""

    def __init__(self, sites: Sequence[Slot], longest: int) -> None:
        self.size = longest + 1
        self.demand = f"avoid sharing over {longest} letter{'s' if longest > 1 else ''}"
        super().__init__(sites)

    def _windows(self, length: int) -> list[slice]:
        return [slice(at, at + self.size) for at in range(length - self.size + 1)]

    def items(self, word: str) -> Sequence[str]:
        """Return each run of letters in the word that is too long to share."""
        return list(dict.fromkeys(f".{word[window]}" for window in self._windows(len(word))))

    def sharing(self, item: str) -> str:
        """Name the run of letters."""
        return f"share {item.removeprefix(self.prefix)}; --max-shared-substring allows less"

    def stretches(self) -> Stretches:
        """Yield every two windows on different sites, unless the puzzle gives both."""
        windows = [
            (site, site.cells[window])
            for site in self.sites
            for window in self._windows(len(site.cells))
        ]
        for (site, cells), (other, other_cells) in combinations(windows, 2):
            if other is not site and not (site.given and other.given):
                yield cells, other_cells


class Families(_Exclusive):
    """No two words are of one family."""

    prefix = ".family."
    demand = "avoid two words of one family"

    def __init__(self, sites: Sequence[Slot], numbers: Mapping[str, Sequence[int]]) -> None:
        self._numbers = numbers
        super().__init__(sites)

    def items(self, word: str) -> Sequence[str]:
        """Return the families that the word is in."""
        return [f"{self.prefix}{number}" for number in self._numbers.get(word, ())]

    def sharing(self, item: str) -> str:
        """Say that they are related. A family has no name."""
        return "are of one family"


class Required(Resource):
    """Each of these words has to be placed."""

    prefix = ".required."
    demand = "hold all the required words"

    def __init__(self, sites: Sequence[Slot], words: Sequence[str]) -> None:
        self.sites = sites
        needs = {}
        for word in words:
            providers = [(site, word) for site in sites if len(site.cells) == len(word)]
            needs[self.prefix + word] = Need(1, providers)
        self.needs = needs

    def uses(self, site: Slot, word: str) -> Sequence[str]:
        """Return the word's own item, if it is required."""
        item = self.prefix + word
        return (item,) if item in self.needs else ()

    def most(self, item: str) -> int:
        """Return a limit that no fill can pass."""
        return len(self.sites)


class Agreement(Resource):
    """A fill differs enough from those so far.

    Each is an item, used by having its word on a site.
    """

    prefix = ".fill."

    def __init__(self, sites: Sequence[Slot], fills: Sequence[Fill], differ: int) -> None:
        self.sites = sites
        self._most = len(sites) - differ
        self._items: dict[tuple[Slot, str], list[str]] = {}
        for (number, fill), site in product(enumerate(fills), sites):
            self._items.setdefault((site, site.read(fill)), []).append(f"{self.prefix}{number}")

    def uses(self, site: Slot, word: str) -> Sequence[str]:
        """Return the earlier fills that have this word on this site."""
        return self._items.get((site, word), ())

    def most(self, item: str) -> int:
        """Return on how many sites a fill may agree with an earlier one."""
        return self._most

    def kind(self, site: Slot) -> Hashable:
        """Return the site, since no two are alike."""
        return site


def resources_of(rules: Rules, sites: Sequence[Slot], words: Words) -> Iterator[Resource]:
    """Yield a resource for each rule that is in force. A new rule gets a line here."""
    whole = [site for site in sites if site.is_whole]
    if not rules.allow_reuse:
        for length in sorted({len(site.cells) for site in whole}):
            yield Copies([site for site in whole if len(site.cells) == length], words)
    yield from _exclusive_resources(rules, whole)
    if rules.require:
        yield Required(whole, rules.require)


def _exclusive_resources(rules: Rules, sites: Sequence[Slot]) -> Iterator[_Exclusive]:
    """Yield a resource for each rule that keeps two different words apart."""
    if rules.max_shared_substring:
        yield Substrings(sites, rules.max_shared_substring)
    if rules.families:
        yield Families(sites, rules.family_numbers)


def clashes(rules: Rules) -> Iterator[tuple[str, str, str]]:
    """Yield two required words that a rule keeps apart, and why, for each word that has one.

    Two such words can be placed only if the grid gives both.
    """
    for resource in _exclusive_resources(rules, ()):
        holders: dict[str, str] = {}
        for word in rules.require:
            for item in resource.items(word):
                holder = holders.setdefault(item, word)
                if holder != word:
                    yield holder, word, resource.sharing(item)


def clashing_words(rules: Rules) -> set[str]:
    """Return the required words that can be placed only where the grid gives them."""
    return {word for one, other, _cause in clashes(rules) for word in (one, other)}
