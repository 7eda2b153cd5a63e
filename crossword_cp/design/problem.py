"""What a design must meet, and the way from a draft of one to the engine.

A draft is rows like a fill's, in which some cells are still open.
"""

from collections.abc import Iterator
from dataclasses import replace

from crossword_cp.engine.lexicon import Lexicon
from crossword_cp.engine.network import Network
from crossword_cp.engine.search.searcher import Searcher
from crossword_cp.model.grid import OPEN, Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.resources import Required, resources_of
from crossword_cp.model.run import Run
from crossword_cp.model.slot import Slot
from crossword_cp.model.words import WordTable

SET_UP_WORK = 20_000  # for each cell: the Python that hands a draft to the engine


class DesignProblem:
    """A design's grid, rules and words, as all the methods share them."""

    def __init__(self, problem: Problem, run: Run) -> None:
        grid = problem.grid
        rules = problem.rules
        self.grid = grid
        self.rules = rules
        self.run = run
        self.puzzle = problem.puzzle
        self.style = rules.style
        self.cells = grid.height * grid.width
        self.most_blocks = rules.most_blocks(self.cells)
        most_words = rules.most_words(self.cells)
        self.most_words = self.cells if most_words is None else most_words
        self.set_up_work = SET_UP_WORK * self.cells
        self.fixed = {cell: grid[cell] for cell in grid.cells() if grid[cell] != OPEN}
        self.lettered = {*grid.givens, *grid.letter_sets}  # these cannot become blocks
        self.kept_words = {*rules.require, *(site.given for site in problem.sites if site.given)}
        self.tables = {
            length: problem.words.tables[length]
            for length in self.puzzle.lengths
            if length >= self.style.shortest_entry and problem.words.tables.get(length)
        }
        # One index serves every pattern: that of a problem with a site of each length.
        self._site_of_length = {length: _lone_site(table) for length, table in self.tables.items()}
        sites = tuple(self._site_of_length.values())
        cells = dict.fromkeys(cell for site in sites for cell in site.cells)
        self.lexicon = Lexicon(replace(problem, sites=sites, cells=cells), run.tick)
        resources = resources_of(rules, sites, problem.words)
        limits = [resource for resource in resources if not isinstance(resource, Required)]
        self._limits_on = {site: [each for each in limits if site in each.sites] for site in sites}

    def limited_items(self, word: str) -> Iterator[tuple[str, int]]:
        """Yield each item that a word uses under the rules, with how often a design may use it."""
        if site := self._site_of_length.get(len(word)):
            for resource in self._limits_on[site]:
                for item in resource.uses(site, word):
                    yield item, resource.most(item)

    def network(self, draft: Fill) -> Network | None:
        """Return a draft as the engine takes it, or None if counting shows that it has no fill."""
        problem = Problem.of(self.puzzle.with_blocks_of(draft))
        if len(problem.sites) > self.most_words or not all(problem.tables):
            return None
        marks = {(row, col): draft[row][col] for row, col in problem.cells}
        letters = {cell: mark for cell, mark in marks.items() if mark != OPEN}
        network = Network(problem.restricted(letters=letters), self.lexicon, self.run)
        return None if network.lacks_words else network

    def is_fill(self, rows: Fill) -> bool:
        """Tell whether a finished grid, whose shape is sound, keeps the rules on words."""
        network = self.network(rows)
        return bool(
            network and not network.problem.grid.lone_cells and Searcher(network).propagate()
        )


def _lone_site(table: WordTable) -> Slot:
    """Return a site for these words, in a row of its own."""
    row = table.length
    cells = tuple((row, col) for col in range(table.length))
    return Slot("across", cells[0], cells, table, True, None)
