"""The textbook model, with CP-SAT's default parameters: a second, independent witness."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from ortools.sat.python import cp_model

from crossword_cp.backends.rivals.rival import Attempt
from crossword_cp.model.grid import Fill
from crossword_cp.model.resources import Resource
from crossword_cp.model.run import Run
from crossword_cp.model.slot import Slot


class TextbookModel:
    """A table per site, with a word index, and all-different on the indices."""

    parameters = ""

    def __init__(self, attempt: Attempt, run: Run) -> None:
        problem, is_scored = attempt.problem, attempt.task == "best"
        self.problem, self.model = problem, cp_model.CpModel()
        self.is_hopeless = not all(map(problem.fitting, problem.sites))
        if self.is_hopeless:
            return
        model, chance = self.model, Random(run.seed)
        self.alphabet = sorted({letter for table in problem.tables for letter in table.text})
        chance.shuffle(self.alphabet)  # CP-SAT's own seed would change nothing
        code = {letter: number for number, letter in enumerate(self.alphabet)}
        self.cells = {cell: model.new_int_var(0, len(code) - 1, "") for cell in problem.cells}
        self.indices: dict[Slot, cp_model.IntVar] = {}
        indices, total = self.indices, []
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
        for resource in problem.resources:
            run.tick()
            self._limit_uses(resource)
        if is_scored:
            model.maximize(sum(total) + problem.base_score)

    def _equal(self, one: cp_model.IntVar, other: cp_model.IntVar | int) -> cp_model.IntVar:
        equal = self.model.new_bool_var("")
        self.model.add(one == other).only_enforce_if(equal)
        self.model.add(one != other).only_enforce_if(~equal)
        return equal

    def _limit_uses(self, resource: Resource) -> None:
        sites, stretches = resource.sites, resource.stretches()
        if stretches is None:
            places: dict[str, list[cp_model.IntVar]] = defaultdict(list)
            for site in sites:
                for number, word in enumerate(site.candidates):
                    for item in resource.uses(site, word):
                        places[item].append(self._equal(self.indices[site], number))
            needs = {
                item: need for item, need in resource.needs.items() if item in self.problem.needs
            }
            for item in [*places, *needs]:
                least = needs[item].least if item in needs else 0
                self.model.add(sum(places[item]) >= least)
                self.model.add(sum(places[item]) <= resource.most(item))
        elif resource.is_one_each and len({site.table for site in sites}) == 1:
            self.model.add_all_different(map(self.indices.__getitem__, sites))
        else:
            for pair in stretches:
                cells = (map(self.cells.__getitem__, stretch) for stretch in pair)
                self.model.add_bool_or([~equal for equal in map(self._equal, *cells)])

    def fill(self, values: Sequence[int]) -> Fill:
        letters = {cell: self.alphabet[values[each.index]] for cell, each in self.cells.items()}
        return self.problem.grid.filled(letters)
