"""A backend's events, as the steps of a trace."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from crossword_cp.model.grid import Cell, Fill
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Candidates, OutOfTimeError
from crossword_cp.model.slot import Slot

SHOWN_WORDS = 12  # of a site's candidates


class Recorder:
    """Each step waits for the next, so that a word placed can say what it made others look at."""

    def __init__(
        self, problem: Problem, limit: int, send: Callable[[dict[str, Any]], None]
    ) -> None:
        self.number = {site: at for at, site in enumerate(problem.sites)}
        self.left, self.send = limit, send
        self.held: dict[str, Any] = {}
        self.revisions: list[dict[str, Any]] = []

    def revised(self, candidates: Candidates) -> None:
        target = (
            self.held["revised"]
            if self.held.get("event") in ("place", "restrict")
            else self.revisions
        )
        target += [
            {
                "site": self.number[site],
                "count": len(words),
                "words": list(islice(map(str, words), SHOWN_WORDS)),
            }
            for site, words in candidates.items()
        ]

    def step(
        self,
        event: str,
        at: Slot | Cell | None = None,
        word: str = "",
        why: str = "",
        rows: Fill = (),
    ) -> None:
        self.flush()
        if not self.left:
            self.send({"event": "cut"})
            raise OutOfTimeError
        details = {
            "letters" if event == "restrict" else "word": str(word),
            "why": str(why),
            "rows": list(rows),
        }
        self.held = {"event": event, **{key: value for key, value in details.items() if value}}
        if isinstance(at, Slot):
            self.held["site"] = self.number[at]
        elif at is not None:
            self.held["cell"] = [int(at[0]) + 1, int(at[1]) + 1]
        self.held["revised"], self.revisions, self.left = self.revisions, [], self.left - 1

    def flush(self) -> None:
        if self.held:
            self.send(self.held)
        self.held = {}
