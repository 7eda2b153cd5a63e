"""Comparing a result folder with an older one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from crossword_cp.benchmarking.crosscheck import by_problem, testimony
from crossword_cp.benchmarking.records import Manifest, Record, RunKey, Stored
from crossword_cp.benchmarking.report.statistics import Clock, Timings, geometric_ratio
from crossword_cp.judging.verdicts import judge
from crossword_cp.model.result import total_seconds
from crossword_cp.plumbing.tables import bound_text, three_digits
from crossword_cp.plumbing.wording import counted

JITTER_SECONDS = 0.02  # added to both sides of a ratio, so that a hiccup in a tiny run is not news
INSTANCE_FACTOR = 1.5
FEW_PAIRS_FACTOR = 2.5  # with one or two repeats, luck does not average out
SUITE_FACTOR = 1.3
NEAR_LIMIT_FACTOR = 1.2  # a run that came this close to the limit may miss it by chance
SCORE_TOLERANCE = 0.05  # for a best fill that is not proved, which depends on the machine's speed

Pairs = list[tuple[Record, Record]]  # new and old


@dataclass
class Comparison:
    regressions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    compared: int = 0
    title: str = "Against the older folder"
    all_clear: str = "No regression"


def compare_answers(new: Stored, packed: Stored) -> Comparison:
    """Times and unproved scores depend on the machine, so they are left alone."""
    found, groups = list(_contradictions(new, packed)), _paired(new, packed)
    for (backend, name), pairs in groups.items():
        ours, theirs = new.manifest.instances[name], packed.manifest.instances[name]
        if ours.problem != theirs.problem:
            found.append(f"{name}: its grid, words or rules are not those of the packed runs")
        elif change := _changed_answer(pairs):
            found.append(f"{name}: {backend} {change}")
    pairs = [pair for each in groups.values() for pair in each]
    notes = []
    if (
        lost := len(packed.records)
        - len(pairs)
        + sum(old.is_decided > now.is_decided for now, old in pairs)
    ):
        notes.append(f"{counted(lost, 'run')} of the pack got no answer here to compare with")
    return Comparison(
        list(dict.fromkeys(found)), notes, len(pairs), "Against the pack", "No answer differs"
    )


def _paired(new: Stored, old: Stored) -> dict[tuple[str, str], Pairs]:
    """By backend and instance."""
    earlier, groups = {record.key: record for record in old.records}, defaultdict(list)
    for record in new.records:
        if record.key in earlier:
            groups[record.backend, record.instance].append((record, earlier[record.key]))
    return groups


def compare_folders(new: Stored, old: Stored, clock: Clock) -> Comparison:
    comparison = Comparison(list(_contradictions(new, old)))
    ours, theirs = new.manifest.instances, old.manifest.instances
    earlier, groups = [record.key for record in old.records], _paired(new, old)
    timings = Timings(new, clock), Timings(old, clock)
    ratios: dict[str, list[list[float]]] = defaultdict(list)
    changed: dict[str, dict[str, None]] = defaultdict(dict)
    for (backend, name), pairs in groups.items():
        comparison.compared += len(pairs)
        for setting in ours[name].changes(theirs[name]):
            changed[setting][name] = None
        if change := _changed_answer(pairs) or _worse_unproved_best(pairs):
            comparison.regressions.append(f"{name}: {backend} {change}")
            continue
        slowdowns = [ratio for pair in pairs if (ratio := _slowdown(pair, timings)) is not None]
        ratios[backend].append(slowdowns)
        factor = INSTANCE_FACTOR if len(slowdowns) >= 3 else FEW_PAIRS_FACTOR
        if slowdowns and min(slowdowns) > factor:
            slower = f"{bound_text(min(slowdowns), 'at least')} times slower in every repeat"
            comparison.regressions.append(f"{name}: {backend} is {slower}")
        elif all(before.is_decided and not now.is_decided for now, before in pairs):
            limit = ours[name].time_limit
            longest = max(total_seconds(before.result) for _, before in pairs)
            if (limit + JITTER_SECONDS) / (longest + JITTER_SECONDS) > NEAR_LIMIT_FACTOR:
                comparison.regressions.append(f"{name}: {backend} no longer finishes")
            else:
                comparison.notes.append(
                    f"{name}: {backend} no longer finishes, but it had needed about this long"
                )
    for backend, by_instance in ratios.items():
        overall = geometric_ratio(by_instance)
        if overall and overall.pairs >= 5 and (overall.low or 0) > SUITE_FACTOR:
            slower = f"{three_digits(overall.value)} times slower over {overall.pairs} runs"
            comparison.regressions.append(
                f"{backend} is {slower}, with {JITTER_SECONDS} s added to each time"
            )
    for setting, (first, *others) in changed.items():
        more = f" and {len(others)} more" if others else ""
        comparison.notes.append(f"the folders differ in the {setting} of {first}{more}")
    done = {record.key for record in new.records}
    if lacking := [key for key in earlier if key not in done and _is_planned(key, new.manifest)]:
        comparison.regressions.append(
            f"the new folder is unfinished: it lacks {counted(len(lacking), 'run')} of the old"
        )
    elif len(new.records) < new.planned:
        comparison.regressions.append("the new folder is unfinished")
    if unmatched := len(new.records) + len(old.records) - 2 * comparison.compared:
        comparison.notes.append(f"only one of the folders has {counted(unmatched, 'run')}")
    if any(one.host != other.host for pairs in groups.values() for one, other in pairs):
        comparison.notes.append("the folders come from different hosts, which may differ in speed")
    return comparison


def _is_planned(key: RunKey, manifest: Manifest) -> bool:
    return (
        key[0] in manifest.instances and key[1] in manifest.backends and key[2] < manifest.repeats
    )


def _contradictions(new: Stored, old: Stored) -> Iterator[str]:
    """What the judge holds against a new run once it has heard the old ones too."""
    earlier = by_problem(old.manifest, [r for r in old.records if r.result.status != "wrong"])
    for problem, runs in by_problem(new.manifest, new.records).items():
        heard = [testimony(new.manifest, record) for record in runs]
        alone = judge(heard).faults
        heard += [testimony(old.manifest, record) for record in earlier.get(problem, ())]
        found = zip(runs, alone, judge(heard).faults, strict=False)
        yield from dict.fromkeys(
            f"{record.instance}: with the old folder's runs, {fault.message}"
            for record, known, fault in found
            if fault and not known
        )


def _answer(record: Record) -> str:
    result = record.result
    if result.status == "unsolvable":
        return "no fill"
    return {"count": counted(result.count, "fill"), "best": f"an optimum of {result.score}"}.get(
        record.task, "a fill"
    )


def _changed_answer(pairs: Pairs) -> str | None:
    now, before = (
        sorted(
            {
                _answer(r)
                for r in side
                if r.result.complete or (r.task == "first" and r.result.fills)
            }
        )
        for side in zip(*pairs, strict=True)
    )
    if now and before and now != before:
        return f"now says {' or '.join(now)}, and said {' or '.join(before)}"
    for new, old in pairs:
        if old.is_decided and new.result.status in ("error", "wrong", "unsupported", "memory"):
            return f"now ends with {new.result.status}, and said {_answer(old)}"
        if old.result.fills and new.result.status == "unsolvable":
            return "now says no fill, and had found one"
    return None


def _worse_unproved_best(pairs: Pairs) -> str | None:
    before = [old.result.score for _, old in pairs if old.result.score is not None]
    now = [new.result.score for new, _ in pairs if new.result.score is not None]
    if pairs[0][0].task != "best" or len(before) < len(pairs):
        return None
    if not now:
        return "no longer finds a fill"
    if max(now) < min(before) - SCORE_TOLERANCE * abs(min(before)):
        return f"now scores at most {max(now)}, and scored at least {min(before)}"
    return None


def _slowdown(pair: tuple[Record, Record], timings: tuple[Timings, Timings]) -> float | None:
    """An unfinished run counts as the time that it spent. None if the old run did not finish."""
    if not (pair[1].is_decided and pair[0].is_timed):
        return None
    new, old = map(Timings.spent, timings, pair)
    return (new + JITTER_SECONDS) / (old + JITTER_SECONDS)
