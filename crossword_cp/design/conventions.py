"""What an editor expects of an American or a mirrored design, beyond the rules of its style.

The required words are the theme. docs/design.md lists the conventions.
"""

from collections import Counter, deque
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from crossword_cp.model.grid import Fill, Site
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.styles import DAILY_CELLS, Symmetry
from crossword_cp.plumbing.numbers import first_few

LONG_ENTRY = 9  # a solver takes an across entry of so many letters for a part of the theme
MOST_THREES = 20  # entries of three letters, in a grid of `DAILY_CELLS` or fewer


class Ring(NamedTuple):
    """What lies on two places that are each other's twin: two entries, or one and a filler."""

    upper: str | None
    lower: str | None


class Breach(NamedTuple):
    """A convention that is broken."""

    sentence: str
    entries: int = 1  # how many break it


class Theme:
    """The required words, and how the grid's symmetry lets them lie."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.words = list(dict.fromkeys(puzzle.rules.require))
        self.is_mirrored = puzzle.rules.style.symmetry is Symmetry.MIRROR
        self.partner: dict[str, str] = {}  # of each word whose twin place holds another
        for length in set(map(len, self.words)):
            self._pair_up([word for word in self.words if len(word) == length])
        self.centre = self._centre()
        self.rings = self._rings_in_order()

    def can_be_centred(self, word: str) -> bool:
        """Tell whether a word can lie in the middle of a row."""
        return len(word) % 2 == self.puzzle.grid.width % 2

    def _pair_up(self, alike: list[str]) -> None:
        """Give partners to words of one length, so that their order can be kept."""
        if not self.is_mirrored:
            pairs = list(zip(alike[: len(alike) // 2], reversed(alike), strict=False))
        elif self.can_be_centred(alike[0]):
            pairs = []  # each is its own mirror image
        else:
            pairs = list(zip(alike[::2], alike[1::2], strict=False))
        for one, other in pairs:
            self.partner[one] = other
            self.partner[other] = one

    def _centre(self) -> str | None:
        """Return the word for the middle of the centre row, if there is one."""
        words = self.words
        if self.puzzle.grid.height % 2 == 0:
            return None
        middle = (len(words) - 1) / 2
        singles = [word for word in words if word not in self.partner and self.can_be_centred(word)]
        nearest = min(singles, key=lambda word: abs(words.index(word) - middle), default=None)
        if nearest is None or not self.is_mirrored:
            return nearest
        # Here any row will do. So it is only for the middle word, of a length that no other has,
        # and not where it would bar the way of an entry that has to run down.
        is_alone = sum(len(word) == len(nearest) for word in words) == 1
        is_in_the_middle = words.index(nearest) == middle
        return nearest if is_alone and is_in_the_middle and singles == words else None

    def _rings_in_order(self) -> list[Ring] | None:
        """Return the rings from the edge inwards, or None if a half turn rules the order out."""
        left = deque(self.words)
        rings: list[Ring] = []
        while left and list(left) != [self.centre]:
            is_first_single = left[0] not in self.partner and left[0] != self.centre
            is_last_single = left[-1] not in self.partner and left[-1] != self.centre
            # Where both ends are single they take turns, so that both halves of the grid get some.
            is_lower_turn = is_last_single and len(rings) % 2 == 1
            if self.partner.get(left[0]) == left[-1]:
                rings.append(Ring(left.popleft(), left.pop()))
            elif is_first_single and not is_lower_turn:
                rings.append(Ring(left.popleft(), None))
            elif is_last_single:
                rings.append(Ring(None, left.pop()))
            else:
                return None
        return rings

    @property
    def longest_filler(self) -> int | None:
        """Return the most letters of any other across entry, if a convention limits them."""
        shortest = min(map(len, self.words), default=0)
        return shortest - 1 if shortest >= LONG_ENTRY else None

    def breaches(self, places: Mapping[str, Site]) -> Iterator[Breach]:
        """Yield each convention that these places of theme entries break."""
        if down := [word for word, site in places.items() if site.direction == "down"]:
            yield Breach(f"theme entries run across, but not {first_few(down)}", len(down))
        if unmatched := self._unmatched(places):
            sentence = (
                f"theme entries of one length mirror each other, but not {first_few(unmatched)}"
            )
            yield Breach(sentence, len(unmatched))
        if self.centre and not any(map(self._is_in_the_centre, places.values())):
            yield Breach(f"a single theme entry lies in the very centre, but not {self.centre}")
        for upper, lower in combinations(self.words, 2):
            if self._is_out_of_order(upper, lower, places):
                yield Breach(f"theme entries keep their order, but {lower} lies above {upper}")
                break

    def _unmatched(self, places: Mapping[str, Site]) -> list[str]:
        """Return the words whose twin is no theme entry, where two of a length are like that."""
        taken = set(places.values())
        alone = [word for word, site in places.items() if self.puzzle.twin_site(site) not in taken]
        lengths = Counter(map(len, alone))
        in_theme = Counter(map(len, places))
        spare = {length: count % 2 for length, count in in_theme.items()}  # one of an odd number
        return [word for word in alone if lengths[len(word)] > spare[len(word)]]

    def _is_in_the_centre(self, site: Site) -> bool:
        is_in_the_centre_row = 2 * site.cells[0][0] + 1 == self.puzzle.grid.height
        is_its_own_twin = self.puzzle.twin_site(site) == site
        return site.direction == "across" and is_in_the_centre_row and is_its_own_twin

    def _is_out_of_order(self, upper: str, lower: str, places: Mapping[str, Site]) -> bool:
        """Tell whether two across entries lie the wrong way round, though symmetry allows both."""
        sites = [places[word] for word in (upper, lower) if word in places]
        if [site.direction for site in sites] != ["across", "across"]:
            return False
        is_possible = self.is_mirrored or self.rings is not None or len(upper) == len(lower)
        return is_possible and sites[0].cells[0][0] > sites[1].cells[0][0]


def most_threes(puzzle: Puzzle) -> int:
    """Return how many entries of three letters an editor would let pass."""
    cells = puzzle.grid.height * puzzle.grid.width
    return MOST_THREES * max(cells, DAILY_CELLS) // DAILY_CELLS


def breaches(puzzle: Puzzle, design: Fill) -> Iterator[Breach]:
    """Yield each convention that a design breaks."""
    if not puzzle.rules.style.is_fully_crossed:
        return
    theme = Theme(puzzle)
    entries = puzzle.grid.with_rows(design).entries(design)
    places: dict[str, Site] = {}
    for site, word in entries.items():
        if word in theme.words:
            places.setdefault(word, site)  # of a word that is placed twice, the across entry
    yield from theme.breaches(places)
    if longest := theme.longest_filler:
        across = (word for site, word in entries.items() if site.direction == "across")
        if long := [word for word in across if len(word) > longest and word not in places]:
            sentence = f"no other across entry is as long as a theme entry, but {first_few(long)}"
            yield Breach(sentence, len(long))
    threes = sum(site.length == 3 for site in entries)
    if threes > (most := most_threes(puzzle)):
        yield Breach(f"at most {most} entries have three letters, but here {threes} do")


def broken_conventions(puzzle: Puzzle, design: Fill) -> list[str]:
    """Return a sentence for each convention that a design breaks."""
    return [breach.sentence for breach in breaches(puzzle, design)]
