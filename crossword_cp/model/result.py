"""What a run found, in the form that `solve --json` prints."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal, TypedDict

from crossword_cp.model.display import grid_html
from crossword_cp.model.run import Task

Status = Literal["solved", "unsolvable", "timeout", "memory", "unsupported", "wrong", "error"]

_OPTIONAL_KEYS = (
    *("bound", "conflict", "minimal", "reason", "message"),
    *("improvements", "proved", "broken_conventions"),
)
SHOWN_FILLS = 12  # in a notebook
LARGEST_COUNTER = 1e100  # this also keeps out infinities and NaN, which JSON cannot hold


class Seconds(TypedDict):
    """A run's time, in two parts."""

    build: float
    search: float


class Stats(TypedDict, total=False):
    """A run's effort. A backend's own counters follow these."""

    nodes: int | None
    failures: int | None
    revisions: int
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int | None


@dataclass
class Result:
    """The fields of `solve --json`; docs/commands.md describes them."""

    status: Status
    backend: str
    fills: list[list[str]] = field(default_factory=list)
    count: int = 0
    complete: bool = False
    score: int | None = None
    seconds: Seconds = field(default_factory=lambda: Seconds(build=0.0, search=0.0))
    stats: Stats = field(default_factory=lambda: Stats(nodes=None, failures=None))
    bound: int | None = None
    conflict: list[dict[str, Any]] | None = None
    minimal: bool | None = None
    reason: str | None = None
    message: str | None = None
    improvements: list[list[float]] | None = None
    proved: bool | None = None
    # Two results that share one of these are a single witness.
    origins: list[str] = field(default_factory=list, repr=False)
    broken_conventions: list[str] | None = None

    def to_json(self) -> dict[str, Any]:
        """Return the result as a dictionary, without the optional keys that have no value."""
        values = {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
        absent = {key for key in _OPTIONAL_KEYS if values[key] is None}
        return {key: value for key, value in values.items() if key not in absent}

    def _repr_html_(self) -> str:
        """Return the result as a notebook shows it."""
        from html import escape

        facts = [f"{self.backend}: {self.status}"]
        for key in ("count", "score", "bound", "reason", "message"):
            if (value := getattr(self, key)) is not None:
                facts.append(f"{key} {value}")
        facts.append(f"in {total_seconds(self):.3f} s")
        grids = "".join(map(grid_html, self.fills[:SHOWN_FILLS]))
        return f"<p>{escape(', '.join(facts))}</p>{grids}"


def own_counters(stats: Mapping[Any, Any]) -> Any:
    """Return the entries that can join `Stats`: numbers, under names that it does not have."""
    counters = {}
    for name, value in stats.items():
        is_free_name = isinstance(name, str) and name not in Stats.__annotations__
        is_number = isinstance(value, Real) and abs(value) < LARGEST_COUNTER  # type: ignore[operator]
        if is_free_name and is_number:
            counters[name] = int(value) if isinstance(value, Integral) else float(value)
    return counters


def is_decided(result: Result, task: Task) -> bool:
    """Return whether the run finished its task, be that rightly or not."""
    return result.complete or (task == "first" and result.status == "solved")


def total_seconds(result: Result) -> float:
    """Return the time of the build and the search together."""
    return result.seconds["build"] + result.seconds["search"]
