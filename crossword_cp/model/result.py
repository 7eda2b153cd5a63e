"""What a run found."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal, TypedDict

from crossword_cp.model.display import grid_html
from crossword_cp.model.run import Task

Status = Literal["solved", "unsolvable", "timeout", "memory", "unsupported", "wrong", "error"]

_OPTIONAL_KEYS = ("bound", "conflict", "minimal", "reason", "message", "improvements", "proved")


class Seconds(TypedDict):
    build: float
    search: float


class Stats(TypedDict, total=False):
    """A backend's own counters follow these."""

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

    def to_json(self) -> dict[str, Any]:
        items = ((entry.name, getattr(self, entry.name)) for entry in fields(self) if entry.repr)
        return {
            key: value for key, value in items if value is not None or key not in _OPTIONAL_KEYS
        }

    def _repr_html_(self) -> str:
        from html import escape

        shown = {
            key: getattr(self, key) for key in ("count", "score", "bound", "reason", "message")
        }
        facts = "".join(f", {key} {value}" for key, value in shown.items() if value is not None)
        line = f"{self.backend}: {self.status}{facts}, in {total_seconds(self):.3f} s"
        return f"<p>{escape(line)}</p>{''.join(map(grid_html, self.fills[:12]))}"


def own_counters(stats: Mapping[Any, Any]) -> Any:
    """The entries that can join `Stats`: numbers, under names that it does not have."""
    return {
        name: int(value) if isinstance(value, Integral) else float(value)
        for name, value in stats.items()
        if isinstance(name, str) and name not in Stats.__annotations__
        if isinstance(value, Real) and -1e100 < value < 1e100  # type: ignore[operator]
    }


def is_decided(result: Result, task: Task) -> bool:
    """Whether the run finished its task, be that rightly or not."""
    return result.complete or (task == "first" and result.status == "solved")


def total_seconds(result: Result) -> float:
    return result.seconds["build"] + result.seconds["search"]
