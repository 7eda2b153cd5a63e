"""A Boolean per cell and letter, and per site and word, linked by exactly-one constraints.

The model is written straight into CP-SAT's protocol buffer, many literals at a time.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python import cp_model, cp_model_helper

from crossword_cp.backends.rivals.rival import Attempt
from crossword_cp.backends.spelled import Spelled
from crossword_cp.model.grid import Cell, Fill
from crossword_cp.model.resources import Resource
from crossword_cp.model.run import Run
from crossword_cp.model.slot import Slot

Numbers = NDArray[np.intp]
SCARCE_WORDS_PER_SITE = 2
FILL_IN_WORDS_PER_SITE = 10
# These all cost more than they save here.
LEAN = (
    "cp_model_presolve: false use_sat_inprocessing: false cp_model_probing_level: 0 "
    "symmetry_level: 0 linearization_level: 0"
)
# A decision then places a word or a letter, which settles far more than ruling one out.
PLACING = "use_phase_saving: false initial_polarity: POLARITY_TRUE"
# Left to itself, a second worker would solve linear relaxations, or move letters at random.
LEAN_WORKERS = "use_feasibility_jump: false use_feasibility_pump: false use_rins_lns: false"


class BooleanModel:
    def __init__(self, attempt: Attempt, run: Run) -> None:
        problem, is_scored = attempt.problem, attempt.task == "best"
        self.problem, self.tick, self.model = problem, run.tick, cp_model.CpModel()
        self.proto, self.chance = self.model.proto, np.random.default_rng(run.seed)
        known = run.cache.get(Spelled)
        if known is None or known.columns.keys() != problem.tables.keys():
            known = run.cache[Spelled] = Spelled(problem)
        self.spelled: Spelled = known
        is_tuned = run.options["setup"] == "tuned"
        self._find_candidates(to_fixpoint=is_tuned)
        self.is_hopeless = not all(map(len, self.candidates.values()))
        # CP-SAT's own branching is better on fill-ins, and far worse on a dictionary.
        is_fixed = len(problem.words.scores) > FILL_IN_WORDS_PER_SITE * len(problem.sites)
        self.parameters = f"{LEAN} {'search_branching: FIXED_SEARCH' if is_fixed else PLACING}"
        if run.threads > 1 and attempt.task in ("first", "best"):
            kinds = ["fixed", "no_lp", "quick_restart_no_lp"][0 if is_fixed else 1 :]
            self.parameters += (
                f" {LEAN_WORKERS} use_lns: {str(is_scored).lower()} subsolvers: {kinds}"
            )
            self.parameters += f" num_full_subsolvers: {min(run.threads, len(kinds))}"
        if self.is_hopeless:
            return
        self._add_cells(with_integers=is_fixed or not is_tuned)
        self.chosen: dict[Slot, Numbers] = {}
        for at in self.chance.permutation(len(problem.sites)):
            self._add_site(problem.sites[at])
        for resource in problem.resources:
            self._limit_uses(resource)
        if is_scored:
            score = sum(map(self._site_score, problem.sites), problem.base_score)
            self.model.maximize(score)
            if attempt.at_least is not None:
                self.model.add(score >= attempt.at_least)

    def _find_candidates(self, *, to_fixpoint: bool) -> None:
        """Each site's words, and each cell's letters with the words across times down for each."""
        problem, size = self.problem, len(self.spelled.alphabet)
        allowed = {cell: self.spelled.allowed(cell, problem) for cell in problem.cells}
        self.candidates = {site: np.arange(len(site.table)) for site in problem.sites}
        self.columns = {site: self.spelled.columns[site.table] for site in problem.sites}
        counts: dict[tuple[Slot, int], Numbers] = {}
        changed = {cell for cell, letters in problem.cells.items() if letters is not None}
        for round_number in itertools.count():
            narrowed = set()
            for site in problem.sites:
                if round_number and changed.isdisjoint(site.cells):
                    continue
                self.tick()
                for at, cell in enumerate(site.cells):
                    if cell in changed:
                        kept = np.flatnonzero(allowed[cell].take(self.columns[site][at]))
                        self.candidates[site] = self.candidates[site].take(kept)
                        self.columns[site] = self.columns[site].take(kept, axis=1)
                for at, cell in enumerate(site.cells):
                    counts[site, at] = np.bincount(self.columns[site][at], minlength=size)
                    if not counts[site, at][allowed[cell]].all():
                        allowed[cell] = allowed[cell] & (counts[site, at] > 0)
                        narrowed.add(cell)
            changed = narrowed
            if not changed or (round_number and not to_fixpoint):
                break
        self.promise: dict[Cell, Any] = {
            c: math.prod(map(counts.__getitem__, at)) for c, at in problem.through.items()
        }

    def _booleans(self, count: int) -> Numbers:
        boolean, first = cp_model_helper.IntegerVariableProto(), len(self.proto.variables)
        boolean.domain.extend([0, 1])
        self.proto.variables.extend([boolean] * count)
        return np.arange(first, first + count)

    def _exactly_one(self, literals: list[int]) -> None:
        self.proto.constraints.add().exactly_one.literals.extend(literals)

    def _add_cells(self, *, with_integers: bool) -> None:
        self.holds: dict[Cell, dict[int, int]] = {}  # the likeliest letter first
        for cell, promise in self.promise.items():
            order = np.argsort(-promise * self.chance.uniform(1, 1.3, len(promise)))
            letters = order[: np.count_nonzero(promise)].tolist()
            self.holds[cell] = dict(
                zip(letters, self._booleans(len(letters)).tolist(), strict=True)
            )
            self._exactly_one(list(self.holds[cell].values()))
        self.is_hopeless = not all(self.holds.values())
        # A fixed search breaks ties in this order, and long sites are the hardest to fill late.
        reach = Counter(c for site in self.problem.sites for c in site.cells * len(site.cells))
        integers = []
        for cell, _ in reach.most_common() if with_integers else ():
            if len(self.holds[cell]) > 1:
                integers.append(self.model.new_int_var(0, len(self.holds[cell]) - 1, ""))
                literals = map(self.model.get_bool_var_from_proto_index, self.holds[cell].values())
                self.model.add_map_domain(integers[-1], list(literals))
        if with_integers:
            smallest, first = cp_model.CHOOSE_MIN_DOMAIN_SIZE, cp_model.SELECT_MIN_VALUE
            self.model.add_decision_strategy(integers, smallest, first)

    def _add_site(self, site: Slot) -> None:
        self.tick()
        chosen = self.chosen[site] = self._booleans(len(self.candidates[site]))
        for cell, column in zip(site.cells, self.columns[site], strict=True):
            holds, supports = self.holds[cell], dict(_grouped(column, chosen))
            for letter in holds.keys() | supports.keys():
                if letter in holds:
                    self._exactly_one([~holds[letter], *supports.get(letter, ())])
                else:
                    self.proto.constraints.add().bool_and.literals.extend(
                        [~n for n in supports[letter]]
                    )

    def _words(self, site: Slot) -> Iterator[tuple[str, int]]:
        words = map(site.candidates.__getitem__, self.candidates[site].tolist())
        return zip(words, self.chosen[site].tolist(), strict=True)

    def _limit_uses(self, resource: Resource) -> None:
        places: dict[str, list[int]] = defaultdict(list)
        for site in resource.sites:
            self.tick()
            for word, literal in self._words(site):
                for item in resource.uses(site, word):
                    places[item].append(literal)
        for item in resource.needs.keys() & self.problem.needs.keys():
            self.model.add(self._sum(places[item]) >= resource.needs[item].least)
        if resource.is_one_each and len(places) <= SCARCE_WORDS_PER_SITE * len(resource.sites):
            self._add_up_uses(resource, places)
        else:
            for item, literals in places.items():
                self._at_most(resource.most(item), literals)

    def _sum(self, literals: list[int]) -> Any:
        return sum(map(self.model.get_int_var_from_proto_index, literals))

    def _at_most(self, limit: int, literals: list[int]) -> None:
        if len(literals) > limit == 1:
            self.proto.constraints.add().at_most_one.literals.extend(literals)
        elif len(literals) > limit:
            self.model.add(self._sum(literals) <= limit)

    def _add_up_uses(self, resource: Resource, places: dict[str, list[int]]) -> None:
        """Where items are few, this refutes a shortage at once."""
        used = [self.model.new_int_var(0, resource.most(item), "") for item in places]
        for (item, literals), times in zip(places.items(), used, strict=True):
            if resource.most(item) == 1:
                self._exactly_one([~times.index, *literals])
            else:
                self.model.add(self._sum(literals) == times)
        self.model.add(sum(used) == len(resource.sites))

    def _site_score(self, site: Slot) -> Any:
        """An integer per site bounds the total far better than a sum over all words would."""
        if (values := self.problem.letter_values) is None:
            scores = np.array([site.table.scores[word] for word in self.candidates[site].tolist()])
        else:
            worth = np.array([values.get(letter, 0) for letter in self.spelled.alphabet])
            own = [self.problem.through[cell][0][0] is site for cell in site.cells]
            scores = worth[self.columns[site][own]].sum(axis=0)
        by_score = dict(_grouped(scores, self.chosen[site]))
        if len(by_score) == 1:
            return next(iter(by_score))
        score = self.model.new_int_var_from_domain(cp_model.Domain.from_values(list(by_score)), "")
        for value, literals in by_score.items():
            has_value = self.model.new_bool_var("")
            self.model.add(score == value).only_enforce_if(has_value)
            self.model.add(score != value).only_enforce_if(~has_value)
            self._exactly_one([~has_value.index, *literals])
        return score

    def fill(self, values: Sequence[int]) -> Fill:
        alphabet = self.spelled.alphabet
        return self.problem.grid.filled(
            {
                c: alphabet[key]
                for c, keys in self.holds.items()
                for key, n in keys.items()
                if values[n]
            }
        )


def _grouped(keys: Numbers, items: Numbers) -> Iterator[tuple[int, list[int]]]:
    order = np.argsort(keys, kind="stable")
    ordered, listed = keys[order], items[order].tolist()
    starts = [0, *(np.flatnonzero(ordered[1:] != ordered[:-1]) + 1).tolist(), len(listed)]
    return ((int(ordered[a]), listed[a:b]) for a, b in itertools.pairwise(starts))
