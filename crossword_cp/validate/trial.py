"""One puzzle, one solver and the reference: do they agree?"""

from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Literal

from crossword_cp.model.grid import Fill
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.run import Task
from crossword_cp.running.spec import BackendSpec
from crossword_cp.running.verdicts import miscounts
from crossword_cp.validate.features import FEATURES
from crossword_cp.validate.relations import RELATIONS
from crossword_cp.validate.witness import Answer, Witness, is_tiny

Kind = Literal["wrong", "crash", "hang", "missed", "count", "optimum", "relation"]
Standing = Literal["passed", "unchecked", "unsupported"]


@dataclass
class Finding:
    kind: Kind
    culprit: BackendSpec
    summary: str
    puzzle: Puzzle
    task: Task
    seed: int
    subject: BackendSpec
    reference: BackendSpec
    statements: list[str]  # what each side said
    fill: Fill | None = None  # a checked one, from either side
    relation: str | None = None
    case: int | None = None
    needs_history: bool = False  # it does not fail in a process that has seen no other puzzle
    is_cut_short: bool = False  # shrinking ran out of time
    file: Path | None = None
    command: str | None = None


@dataclass
class Trial:
    """Keeps the reference's answers, for all the solvers that are tried on this puzzle."""

    puzzle: Puzzle
    seed: int
    reference: Witness
    afresh: bool = False
    _expected: dict[Task, Answer] = field(default_factory=dict)
    _given: dict[str, Answer] = field(default_factory=dict)  # each solver's fullest answer

    @property
    def has_fill(self) -> bool:
        return any(answer.fills for answer in (*self._expected.values(), *self._given.values()))

    def expected(self, task: Task = "all") -> Answer:
        task = "best" if task == "best" else "all"
        if task not in self._expected:
            answer = self.reference.ask(self.puzzle, task, self.seed, afresh=self.afresh)
            if answer.result.status == "unsupported" and task == "all":
                answer = self.reference.ask(self.puzzle, "first", self.seed, afresh=self.afresh)
            self._expected[task] = answer
        return self._expected[task]

    def examine(self, subject: Witness) -> Finding | Standing:
        """Every task that takes another path through the solver."""
        outcome = self.compare(subject, "all")
        if outcome == "unsupported":
            return self.compare(subject, "first")
        tasks: list[Task] = []
        if subject.spec.has_several_searches:
            tasks += ["first", "count"] if self.expected().result.complete else ["first"]
            tasks += ["best"] if FEATURES["scores"].is_in(self.puzzle) else []
        for task in tasks:
            if outcome == "passed" and (further := self.compare(subject, task)) != "unsupported":
                outcome = further
        return outcome

    def compare(self, subject: Witness, task: Task) -> Finding | Standing:
        given = subject.ask(self.puzzle, task, self.seed, afresh=self.afresh)
        if given.result.status == "unsupported":
            return "unsupported"
        self._given.setdefault(subject.spec.name, given)
        expected = self.expected(task)
        sides = [(subject.spec, given, expected), (self.reference.spec, expected, given)]
        for culprit, own, other in sides:
            if fault := _fault(own, other, self.puzzle):
                statements = [f"{spec.name} says: {answer}" for spec, answer, _ in sides]
                specs = subject.spec, self.reference.spec
                fill = _missed(own, other) or next(iter(other.fills + own.fills), None)
                return Finding(
                    fault[0],
                    culprit,
                    fault[1],
                    self.puzzle,
                    task,
                    self.seed,
                    *specs,
                    statements,
                    fill,
                )
        if task == "best" and expected.result.status == "unsupported":
            return "unsupported"
        return "passed" if given.is_finished and expected.is_finished else "unchecked"

    def variant(self, relation: str) -> Puzzle:
        return RELATIONS[relation](self.puzzle, Random(self.seed))[0]

    def relate(
        self, subject: Witness, relation: str, task: Task | None = None
    ) -> Finding | Standing:
        """Without `task`, this follows `examine` and uses its answer."""
        variant, restore = RELATIONS[relation](self.puzzle, Random(self.seed))
        before = (
            subject.ask(self.puzzle, task, self.seed, afresh=self.afresh)
            if task
            else self._given[subject.spec.name]
        )
        after = subject.ask(variant, before.task, self.seed, afresh=self.afresh)
        statements = [
            f"as it is, {subject.spec.name} says: {before}",
            f"after {relation}, it says: {after}",
        ]
        after.fills = list(map(restore, after.fills))
        if _fault(after, before, variant) or _missed(before, after):
            specs, summary = (
                (subject.spec, self.reference.spec),
                f"its answer changes on {relation}",
            )
            return Finding(
                "relation",
                subject.spec,
                summary,
                self.puzzle,
                before.task,
                self.seed,
                *specs,
                statements,
                relation=relation,
            )
        return "passed" if before.is_finished and after.is_finished else "unchecked"


def _missed(own: Answer, other: Answer) -> Fill | None:
    """A checked fill of the other side's that this side says does not exist."""
    if not own.result.complete or (own.fills and own.task != "all"):
        return None
    found = set(own.fills)
    return next((fill for fill in other.fills if fill not in found), None)


def _fault(own: Answer, other: Answer, puzzle: Puzzle) -> tuple[Kind, str] | None:
    result, theirs = own.result, other.result
    if result.status == "wrong":
        return "wrong", "it gives a wrong answer"
    if result.status == "error":
        return "crash", "it crashes"
    if own.gave_up and is_tiny(puzzle):
        return (
            "hang",
            "it runs out of memory on a tiny puzzle"
            if result.status == "memory"
            else "it hangs on a tiny puzzle",
        )
    if fill := _missed(own, other):
        return "missed", f"it misses the fill {'/'.join(fill)}"
    is_countable = (own.task, other.task) == ("count", "all") and theirs.complete
    if is_countable and miscounts(result, theirs.count):
        return "count", f"it counts {result.count} fills, not {theirs.count}"
    if result.bound is not None and theirs.score is not None and theirs.score > result.bound:
        return (
            "optimum",
            f"it says that {result.bound} cannot be beaten, but a fill scores {theirs.score}",
        )
    return None
