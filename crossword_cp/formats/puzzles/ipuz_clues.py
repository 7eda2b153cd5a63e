"""The many ways in which an `.ipuz` file ties its clues to entries."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import Cell, Direction, Grid, Site
from crossword_cp.model.limits import MAX_SIDE
from crossword_cp.model.puzzle import Clue


def read_clues(
    lists: Any, grid: Grid, labels: Mapping[Cell, Any], note: Callable[[str], None]
) -> dict[tuple[Direction, Cell], Clue]:
    found, strays = {}, 0
    for site, heading, position in placed_clues(lists, grid, labels):
        text = _label_and_text(lists[heading][position])[1]
        if text and site:
            found[site.direction, site.cells[0]] = Clue(text, site.read(grid.rows))
        strays += bool(text and not site)
    if strays:
        note(f"clues that belong to no site, and are ignored: {strays}")
    return found


def _sites_by_label(heading: str, grid: Grid, labels: Mapping[Cell, Any]) -> dict[str, Site]:
    if not any(re.search(r"[^\W0_]", str(label or "")) for label in labels.values()):
        labels = grid.numbers  # a diagramless puzzle hides them
    direction = heading.partition(":")[0].lower()
    return {str(labels[s.cells[0]]): s for s in sorted(grid.sites) if s.direction == direction}


def placed_clues(
    lists: Any, grid: Grid, labels: Mapping[Cell, Any]
) -> Iterator[tuple[Site | None, str, int]]:
    """Each clue's site, and its heading and position in the file."""
    for heading, clues in lists.items() if isinstance(lists, dict) else ():
        sites = [s for s in sorted(grid.sites) if s.direction == heading.partition(":")[0].lower()]
        by_label = _sites_by_label(heading, grid, labels)
        for position, clue in enumerate(clues if isinstance(clues, list) else ()):
            if (label := _label_and_text(clue)[0]) is None:
                site = sites[position] if len(clues) == len(sites) else None
            else:  # a clue for several entries, such as 1/3, stands at the first
                site = by_label.get(label) or by_label.get(re.split(r"\W", label)[0])
            yield site, heading, position


def linked_sites(clue: Any, heading: str, grid: Grid, labels: Mapping[Cell, Any]) -> list[Site]:
    """The further entries that the clue's answer runs on into."""
    parts = clue.get("continued") if isinstance(clue, dict) else None
    found = (
        _sites_by_label(str(part.get("direction", heading)), grid, labels).get(
            str(part.get("number"))
        )
        for part in (parts if isinstance(parts, list) else ())
        if isinstance(part, dict)
    )
    return list(filter(None, found))


def without_text(clue: Any) -> Any:
    if isinstance(clue, dict):
        outdated = ("answer", "hints", "explanation", "enumeration")
        return {key: value for key, value in clue.items() if key not in outdated} | {"clue": ""}
    return [clue[0], ""] if isinstance(clue, list) and len(clue) > 1 else ""


def each_clue(data: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for heading, clues in data["clues"].items() if isinstance(data.get("clues"), dict) else ():
        yield from ((heading, clue) for clue in (clues if isinstance(clues, list) else ()))


def require_plain_entries(data: dict[str, Any], grid: Grid) -> None:
    """Zones and a clue's own cells may make entries of another shape than our sites."""
    if data.get("zones"):
        raise InputError('"zones" make entries that are no straight runs, which is not supported')
    runs = {tuple((col, row) for row, col in site.cells) for site in grid.sites}
    for heading, clue in each_clue(data):
        cells = clue.get("cells") if isinstance(clue, dict) else None
        # The format counts from 1, and many programs from 0.
        if cells and not any(_are_whole_runs(cells, origin, runs) for origin in (0, 1)):
            raise InputError(
                f'the "cells" of the clue {_label_and_text(clue)[0]!s:.20} {heading:.20} are '
                "not the grid's own sites; such entries are not supported"
            )


def _are_whole_runs(cells: Any, origin: int, runs: set[tuple[Cell, ...]]) -> bool:
    try:
        left = tuple((int(x) - origin, int(y) - origin) for x, y in cells)
    except (TypeError, ValueError, OverflowError):
        return False
    ends = {run[at:]: run for run in runs for at in range(len(run) - 1)}
    # Some programs give a clue only the end of a run, where its number stands.
    while size := next((n for n in range(min(len(left), MAX_SIDE), 1, -1) if left[:n] in ends), 0):
        left = left[size:]
    return not left


def _label_and_text(clue: Any) -> tuple[str | None, str]:
    if isinstance(clue, dict):
        label = clue.get("number") or clue.get("numbers") or clue.get("label")
        text = clue.get("clue")
    else:
        label, text = clue[:2] if isinstance(clue, list) and len(clue) > 1 else (None, clue)
    if isinstance(label, list):
        label = next(iter(label), None)
    return None if label is None else str(label), str(text or "")
