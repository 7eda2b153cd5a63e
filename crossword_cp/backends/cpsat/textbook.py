"""The textbook model, with CP-SAT's default parameters: a second, independent witness."""

from collections.abc import Sequence
from random import Random

from ortools.sat.python import cp_model

from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Run
from crossword_cp.model.words import Table


class TextbookModel:
    """A table per site, with a word index, and all-different on the indices."""

    parameters = ""

    def __init__(self, problem: Problem, run: Run, *, is_scored: bool) -> None:
        self.problem, self.model = problem, cp_model.CpModel()
        self.is_hopeless = not all(map(problem.fitting, problem.sites))
        if self.is_hopeless:
            return
        model, chance = self.model, Random(run.seed)
        self.alphabet = sorted({letter for table in problem.tables for letter in table.text})
        chance.shuffle(self.alphabet)  # CP-SAT's own seed would change nothing
        code = {letter: number for number, letter in enumerate(self.alphabet)}
        self.cells = {cell: model.new_int_var(0, len(code) - 1, "") for cell in problem.cells}
        indices, total = {}, []
        for site in problem.sites:
            run.tick()
            fitting, scores = set(problem.fitting(site)), problem.scores(site) if is_scored else ()
            indices[site] = model.new_int_var(0, len(site.table), "")
            total += [model.new_int_var(min(scores), max(scores), "")] if is_scored else []
            rows = [
                [*map(code.__getitem__, word), number, *scores[number : number + 1]]
                for number, word in enumerate(site.candidates)
                if word in fitting
            ]
            columns = [*map(self.cells.__getitem__, site.cells), indices[site], *total[-1:]]
            model.add_allowed_assignments(columns, rows)
        for table, sites in problem.tables.items():
            if problem.uses_up_words(sites[0]):
                self._limit_uses(table, [indices[site] for site in sites])
        for pair in problem.stretches_that_differ():
            run.tick()
            cells = (map(self.cells.__getitem__, stretch) for stretch in pair)
            model.add_bool_or([~equal for equal in map(self._equal, *cells)])
        if is_scored:
            model.maximize(sum(total) + problem.base_score)

    def _equal(self, one: cp_model.IntVar, other: cp_model.IntVar | int) -> cp_model.IntVar:
        equal = self.model.new_bool_var("")
        self.model.add(one == other).only_enforce_if(equal)
        self.model.add(one != other).only_enforce_if(~equal)
        return equal

    def _limit_uses(self, table: Table, indices: list[cp_model.IntVar]) -> None:
        if not table.with_repeats:
            self.model.add_all_different(indices)
            return
        for number, copies in enumerate(table.copies):
            self.model.add(sum(self._equal(index, number) for index in indices) <= copies)

    def fill(self, values: Sequence[int]) -> Fill:
        letters = {cell: self.alphabet[values[each.index]] for cell, each in self.cells.items()}
        return self.problem.grid.filled(letters)
