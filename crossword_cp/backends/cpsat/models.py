"""Two CP-SAT models of a problem. Every variable in them follows from the cells' letters."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from ortools.sat.python import cp_model

from crossword_cp.model.grid import Cell
from crossword_cp.model.problem import Problem, Slot

Tick = Callable[[], None]
SCARCE_WORDS_PER_SITE = 2


class CellModel:
    """An integer per cell, which indexes that cell's possible letters, commonest first."""

    def __init__(self, problem: Problem, tick: Tick) -> None:
        self.problem, self.tick = problem, tick
        self.model = cp_model.CpModel()
        self.cells: dict[Cell, cp_model.IntVar] = {}
        self.score: Any = problem.base_score
        self.letters = self._possible_letters()
        self.candidates = {site: self._candidates(site) for site in problem.sites}
        # An empty domain would make the model invalid, not infeasible.
        self.hopeless = not all(self.candidates.values())
        if not self.hopeless:
            # A fixed search breaks ties in this order, and long sites are the hardest to fill late.
            reach = Counter(cell for site in problem.sites for cell in site.cells * len(site.cells))
            for cell, _ in reach.most_common():
                self.cells[cell] = self.model.new_int_var(0, len(self.letters[cell]) - 1, "")

    def _possible_letters(self) -> dict[Cell, list[str]]:
        promise: dict[Cell, Counter[str]] = {}
        columns: dict[object, list[Counter[str]]] = {}
        for site in self.problem.sites:
            self.tick()
            pattern, size = (site.table, *map(self.problem.cells.get, site.cells)), len(site.cells)
            if pattern not in columns:
                text = "".join(self.problem.fitting(site))
                columns[pattern] = [Counter(text[at::size]) for at in range(size)]
            for cell, column in zip(site.cells, columns[pattern], strict=True):
                if cell in promise:
                    other = promise[cell]
                    column = +Counter({key: n * other[key] for key, n in column.items()})
                promise[cell] = column
        return {cell: [key for key, _ in counts.most_common()] for cell, counts in promise.items()}

    def _candidates(self, site: Slot) -> list[str]:
        self.tick()
        possible = [set(self.letters[cell]) for cell in site.cells]
        return [w for w in site.candidates if all(map(set.__contains__, possible, w))]

    def _scores(self, site: Slot) -> list[int]:
        known = dict(zip(site.candidates, self.problem.scores(site), strict=True))
        return [known[word] for word in self.candidates[site]]


class BooleanModel(CellModel):
    """A Boolean per cell and letter, and per site and word, linked by exactly-one constraints."""

    def __init__(self, problem: Problem, tick: Tick, *, scored: bool) -> None:
        super().__init__(problem, tick)
        if self.hopeless:
            return
        model = self.model
        holds: dict[Cell, dict[str, cp_model.IntVar]] = {}
        for cell, letters in self.letters.items():
            holds[cell] = {letter: model.new_bool_var("") for letter in letters}
            model.add_map_domain(self.cells[cell], list(holds[cell].values()))
        places: dict[str, list[cp_model.IntVar]] = defaultdict(list)
        holders: dict[str, list[cp_model.IntVar]] = defaultdict(list)
        for site, words in self.candidates.items():
            chosen = [model.new_bool_var("") for _ in words]
            for word, literal in zip(words, chosen, strict=True):
                if problem.uses_up_words(site):
                    places[word].append(literal)
                for run in problem.substrings(site, word) if problem.max_shared_substring else ():
                    holders[run].append(literal)
            for position, cell in enumerate(site.cells):
                tick()
                supports = {letter: [~literal] for letter, literal in holds[cell].items()}
                for word, literal in zip(words, chosen, strict=True):
                    supports[word[position]].append(literal)
                for literals in supports.values():
                    model.add_exactly_one(literals)
            if scored:
                self.score += self._site_score(self._scores(site), chosen)
        for rivals in holders.values():
            model.add_at_most_one(rivals)
        for table, sites in problem.tables.items():
            if problem.uses_up_words(sites[0]):
                self._limit_uses(len(sites), {w: places[w] for w in table.words if w in places})
        model.add_decision_strategy(
            list(self.cells.values()), cp_model.CHOOSE_MIN_DOMAIN_SIZE, cp_model.SELECT_MIN_VALUE
        )

    def _limit_uses(self, sites: int, places: dict[str, list[cp_model.IntVar]]) -> None:
        """Where words are few, their uses are also added up, which refutes a shortage at once."""
        model, uses = self.model, self.problem.stock
        is_scarce, used = len(places) <= SCARCE_WORDS_PER_SITE * sites, []
        for word, literals in places.items():
            if is_scarce and uses(word) == 1:
                used.append(model.new_bool_var(""))
                model.add_exactly_one([~used[-1], *literals])
            elif is_scarce:
                used.append(model.new_int_var(0, uses(word), ""))
                model.add(sum(literals) == used[-1])
            elif len(literals) > uses(word) == 1:
                model.add_at_most_one(literals)
            elif len(literals) > uses(word):
                model.add(sum(literals) <= uses(word))
        if is_scarce:
            model.add(sum(used) == sites)

    def _site_score(self, scores: list[int], chosen: list[cp_model.IntVar]) -> cp_model.IntVar:
        """An integer per site bounds the total far better than a sum over all words would."""
        by_score: dict[int, list[Any]] = defaultdict(list)
        for points, literal in zip(scores, chosen, strict=True):
            by_score[points].append(literal)
        score = self.model.new_int_var_from_domain(cp_model.Domain.from_values(list(by_score)), "")
        for value, literals in by_score.items():
            has_value = self.model.new_bool_var("")
            self.model.add(score == value).only_enforce_if(has_value)
            self.model.add(score != value).only_enforce_if(~has_value)
            self.model.add_exactly_one([~has_value, *literals])
        return score


class TableModel(CellModel):
    """The textbook model: a table per site, with a word index, and all-different on the indices."""

    def __init__(self, problem: Problem, tick: Tick, *, scored: bool) -> None:
        super().__init__(problem, tick)
        if self.hopeless:
            return
        numbers = {t: {word: n for n, word in enumerate(t.words)} for t in problem.tables}
        indices: dict[Slot, cp_model.IntVar] = {}
        for site, words in self.candidates.items():
            tick()
            codes = [{letter: n for n, letter in enumerate(self.letters[c])} for c in site.cells]
            rows = [
                [*map(dict.__getitem__, codes, word), numbers[site.table][word]] for word in words
            ]
            indices[site] = self.model.new_int_var(0, len(site.table), "")
            columns = [*(self.cells[cell] for cell in site.cells), indices[site]]
            if scored:
                scores = self._scores(site)
                columns.append(self.model.new_int_var(min(scores), max(scores), ""))
                self.score += columns[-1]
                rows = [[*row, score] for row, score in zip(rows, scores, strict=True)]
            self.model.add_allowed_assignments(columns, rows)
        for table, sites in problem.tables.items():
            if problem.uses_up_words(sites[0]):
                self._limit_uses(table.words, [indices[site] for site in sites])
        for pair in problem.stretches_that_differ():
            tick()
            self.model.add_bool_or(map(self._differ, *pair))

    def _differ(self, one: Cell, other: Cell) -> cp_model.IntVar:
        differ, theirs = self.model.new_bool_var(""), list(enumerate(self.letters[other]))
        rows = [(m, n, a != b) for m, a in enumerate(self.letters[one]) for n, b in theirs]
        self.model.add_allowed_assignments([self.cells[one], self.cells[other], differ], rows)
        return differ

    def _limit_uses(self, words: list[str], indices: list[cp_model.IntVar]) -> None:
        if all(self.problem.stock(word) == 1 for word in words):
            self.model.add_all_different(indices)
            return
        for number, word in enumerate(words):
            self.tick()
            placed = [self.model.new_bool_var("") for _ in indices]
            for index, literal in zip(indices, placed, strict=True):
                self.model.add(index == number).only_enforce_if(literal)
                self.model.add(index != number).only_enforce_if(~literal)
            self.model.add(sum(placed) <= self.problem.stock(word))
