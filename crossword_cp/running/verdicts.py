"""Cross-checking what several runs claim about one puzzle and task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from crossword_cp.model.result import Result
from crossword_cp.model.run import Task

Verdict = Literal["confirmed", "unconfirmed", "wrong", "disputed", "none"]
Expectation = Literal["solved", "unsolvable"] | int | None


@dataclass
class Judgement:
    verdicts: list[Verdict] = field(default_factory=list)
    # A sentence for each disagreement or crash, with the positions of the results that it is about.
    complaints: dict[str, list[int]] = field(default_factory=dict)

    @property
    def agree(self) -> bool | None:
        if self.complaints:
            return False
        return True if "confirmed" in self.verdicts else None


def expectation_problem(expect: object, task: Task) -> str | None:
    if type(expect) is not int:
        is_known = expect in (None, "solved", "unsolvable")
        return None if is_known else f"expect is solved, unsolvable or a number, not {expect!r:.40}"
    if task == "first":
        return "expect is a number only for a count or a best score"
    return "expect cannot be a negative count" if task == "count" and expect < 0 else None


def miscounts(result: Result, true_count: int) -> bool:
    return result.count > true_count or (result.complete and result.count < true_count)


def judge(
    results: Sequence[Result],
    task: Task,
    expect: Expectation = None,
    elsewhere: Sequence[Result] = (),
    identities: Mapping[str, str] | None = None,
) -> Judgement:
    """`elsewhere` holds results of other tasks on the same puzzle; their fills refute too.

    `identities` tells which names are spellings of one backend.
    """
    panel = _Panel(results, task, expect, elsewhere, identities or {})
    judgement = Judgement()
    for position, result in enumerate(results):
        verdict, complaint = panel.assess(result)
        judgement.verdicts.append(verdict)
        if complaint:
            judgement.complaints.setdefault(complaint, []).append(position)
    if panel.refuted_expectation:
        judgement.complaints[panel.refuted_expectation] = []
    return judgement


class _Panel:
    def __init__(
        self,
        results: Sequence[Result],
        task: Task,
        expect: Expectation,
        elsewhere: Sequence[Result],
        identities: Mapping[str, str],
    ) -> None:
        self.task, self.identities = task, identities
        with_fill = [result for result in (*results, *elsewhere) if result.fills]
        self.best = max(with_fill, key=lambda result: result.score or 0, default=None)
        self.expect = "unsolvable" if task == "count" and expect == 0 else expect
        self.refuted_expectation = self._refute_expectation()
        if self.refuted_expectation:
            self.expect = None
        # Who makes each exact claim: a count, an optimum, or None for "no fill".
        self.witnesses: dict[int | None, set[str]] = {}
        for result in results:
            if result.complete and not self._refutation(result):
                self.witnesses.setdefault(self._claim(result), set()).add(result.backend)
        partial = [r for r in results if r.status in ("timeout", "memory") and task == "count"]
        self.highest_partial = max(partial, key=lambda result: result.count, default=None)

    def _claim(self, result: Result) -> int | None:
        if result.status == "unsolvable":
            return None
        return result.score if self.task == "best" else result.count

    def _refute_expectation(self) -> str | None:
        best, expect = self.best, self.expect
        if best and expect == "unsolvable":
            return f"no fill is expected, but {best.backend} found one that checks"
        if best and self.task == "best" and isinstance(expect, int) and (best.score or 0) > expect:
            return f"an optimum of {expect} is expected, but {best.backend} scored {best.score}"
        return None

    def _refutation(self, result: Result) -> str | None:
        who, best, expect = result.backend, self.best, self.expect
        if result.status == "wrong":
            return f"{who} gave a wrong answer: {result.message}"
        if result.status == "unsolvable":
            if best:
                return f"{who} is wrong that there is no fill: {best.backend} found one that checks"
            if expect not in (None, "unsolvable"):
                return f"{who} says there is no fill, but {expect} is expected"
        elif self.task == "best":
            ceiling = result.score if result.complete else result.bound
            if ceiling is not None and best and (best.score or 0) > ceiling:
                better = f"{best.backend} scored {best.score}"
                return f"{who} is wrong that {ceiling} cannot be beaten: {better}"
            if ceiling is not None and isinstance(expect, int) and expect > ceiling:
                return f"{who} says {ceiling} cannot be beaten, but {expect} is expected"
        elif self.task == "count" and isinstance(expect, int) and miscounts(result, expect):
            at_least = "" if result.complete else "at least "
            return f"{who} counts {at_least}{result.count} fills, but {expect} is expected"
        return None

    def assess(self, result: Result) -> tuple[Verdict, str | None]:
        if refutation := self._refutation(result):
            return "wrong", refutation
        if result.status == "error":
            return "none", f"{result.backend} crashed: {result.message}"
        if result.status == "solved" and (self.task == "first" or not result.complete):
            return "confirmed", None  # it claims only its fill, and that passed the checker
        if dispute := self._dispute(result):
            return "disputed", dispute
        if not result.complete:
            return "none", None
        claim = self._claim(result)
        expected = self.expect == ("unsolvable" if claim is None else claim)
        distinct = {self.identities.get(name, name) for name in self.witnesses[claim]}
        return "confirmed" if expected or len(distinct) > 1 else "unconfirmed", None

    def _dispute(self, result: Result) -> str | None:
        if self.task != "count" or isinstance(self.expect, int):
            return None
        counts = sorted(count for count in self.witnesses if count is not None)
        partial = self.highest_partial
        exceeded = bool(counts and partial and partial.count > counts[0])
        if len(counts) < 2 and not exceeded:
            return None
        if not result.complete and result.count <= counts[0]:
            return None
        sides = [f"{', '.join(sorted(self.witnesses[count]))}: {count}" for count in counts]
        if exceeded and partial:
            sides.append(f"{partial.backend}: at least {partial.count}")
        return f"the counts differ ({'; '.join(sides)})"
