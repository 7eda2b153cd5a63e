"""The many ways in which an `.ipuz` file ties its clues to entries."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from crossword_cp.model.grid import Cell, Direction, Grid
from crossword_cp.model.puzzle import Clue


def read_clues(
    lists: Any, grid: Grid, labels: Mapping[Cell, Any], note: Callable[[str], None]
) -> dict[tuple[Direction, Cell], Clue]:
    found, strays = {}, 0
    if not any(re.search(r"[^\W0_]", str(label or "")) for label in labels.values()):
        labels = grid.numbers  # a diagramless puzzle hides them
    for heading, clues in lists.items() if isinstance(lists, dict) else ():
        if not isinstance(clues, list):
            continue
        direction = heading.partition(":")[0].lower()
        sites = sorted((s for s in grid.sites if s.direction == direction), key=lambda s: s.cells)
        by_label = {str(labels[site.cells[0]]): site for site in sites}
        for position, clue in enumerate(clues):
            label, text = _label_and_text(clue)
            if label is None:
                site = sites[position] if len(clues) == len(sites) else None
            else:  # a clue for several entries, such as 1/3, stands at the first
                site = by_label.get(label) or by_label.get(re.split(r"\W", label)[0])
            if text and site:
                found[site.direction, site.cells[0]] = Clue(text, site.read(grid.rows))
            strays += bool(text and not site)
    if strays:
        note(f"clues that belong to no site, and are ignored: {strays}")
    return found


def _label_and_text(clue: Any) -> tuple[str | None, str]:
    if isinstance(clue, dict):
        label = clue.get("number") or clue.get("numbers") or clue.get("label")
        text = clue.get("clue")
    else:
        label, text = clue[:2] if isinstance(clue, list) and len(clue) > 1 else (None, clue)
    if isinstance(label, list):
        label = next(iter(label), None)
    return None if label is None else str(label), str(text or "")
