"""The many ways in which an `.ipuz` file ties its clues to entries."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

from crossword_cp.model.errors import InputError
from crossword_cp.model.glossary import Glossary
from crossword_cp.model.grid import Cell, Direction, Grid, Site
from crossword_cp.model.limits import MAX_SIDE
from crossword_cp.model.puzzle import Clue


def read_clues(
    lists: Any, grid: Grid, labels: Mapping[Cell, Any], note: Callable[[str], None]
) -> dict[tuple[Direction, Cell], Clue]:
    """Return the clue of each site. `lists` is the file's "clues", and `labels` its numbers."""
    found = {}
    strays = 0
    for site, heading, position in placed_clues(lists, grid, labels):
        clue = lists[heading][position]
        if (text := text_of(clue)) and site:
            found[site.direction, site.cells[0]] = Clue(
                text, site.read(grid.rows), _enumeration(clue)
            )
        elif text:
            strays += 1
    if strays:
        note(f"clues that belong to no site, and are ignored: {strays}")
    return found


def _enumeration(clue: Any) -> str:
    """Return the lengths that a clue gives apart from its text, with commas for spaces."""
    written = str(clue.get("enumeration") or "") if isinstance(clue, dict) else ""
    return re.sub(r"(?<=\d) (?=\d)", ",", written)


def read_phrases(lists: Any, grid: Grid, labels: Mapping[Cell, Any]) -> Glossary:
    """Return the entries that the clues' enumerations split into several words."""
    lines = []
    for site, heading, position in placed_clues(lists, grid, labels):
        parts = re.findall(r"(\d{1,3})([,-]?)", _enumeration(lists[heading][position]))
        if site and len(parts) > 1 and sum(int(length) for length, _ in parts) == site.length:
            word = site.read(grid.rows)
            letters = iter(word)
            phrase = "".join("".join(islice(letters, int(length))) + gap for length, gap in parts)
            lines.append(Glossary.line(word, phrase.replace(",", " "), ""))
    return Glossary("".join(lines))


def _clue_lists(lists: Any) -> dict[str, list[Any]]:
    """Return the clues under each heading, without whatever has another shape."""
    if not isinstance(lists, dict):
        return {}
    return {heading: clues for heading, clues in lists.items() if isinstance(clues, list)}


def _sites_under(heading: str, grid: Grid) -> list[Site]:
    """Return the sites that a heading such as `Across:Horizontal` is for, by their numbers."""
    direction = heading.partition(":")[0].lower()
    return [site for site in sorted(grid.sites) if site.direction == direction]


def _sites_by_label(heading: str, grid: Grid, labels: Mapping[Cell, Any]) -> dict[str, Site]:
    """Return the sites under a heading, by the label of their first cell."""
    if not any(re.search(r"[^\W0_]", str(label or "")) for label in labels.values()):
        labels = grid.numbers  # a diagramless puzzle hides them
    return {str(labels[site.cells[0]]): site for site in _sites_under(heading, grid)}


def placed_clues(
    lists: Any, grid: Grid, labels: Mapping[Cell, Any]
) -> Iterator[tuple[Site | None, str, int]]:
    """Yield each clue's site, or None, with its heading and its position in the file."""
    for heading, clues in _clue_lists(lists).items():
        sites = _sites_under(heading, grid)
        by_label = _sites_by_label(heading, grid, labels)
        for position, clue in enumerate(clues):
            label, _text = _label_and_text(clue)
            if label is None:
                site = sites[position] if len(clues) == len(sites) else None
            else:  # a clue for several entries, such as 1/3, stands at the first
                site = by_label.get(label) or by_label.get(re.split(r"\W", label)[0])
            yield site, heading, position


def linked_sites(clue: Any, heading: str, grid: Grid, labels: Mapping[Cell, Any]) -> list[Site]:
    """Return the further entries that a clue's answer runs on into."""
    parts = clue.get("continued") if isinstance(clue, dict) else None
    if not isinstance(parts, list):
        return []
    sites = []
    for part in parts:
        if isinstance(part, dict):
            by_label = _sites_by_label(str(part.get("direction", heading)), grid, labels)
            sites.append(by_label.get(str(part.get("number"))))
    return list(filter(None, sites))


def text_of(clue: Any) -> str:
    """Return a clue's text."""
    return _label_and_text(clue)[1]


def with_text(clue: Any, text: str) -> Any:
    """Return a clue with another text. With none, it is for another entry."""
    if isinstance(clue, dict):
        outdated = ["hints", "explanation"] + ([] if text else ["answer", "enumeration"])
        return {key: value for key, value in clue.items() if key not in outdated} | {"clue": text}
    return [clue[0], text] if isinstance(clue, list) and len(clue) > 1 else text


def each_clue(data: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield each clue of a file, after its heading."""
    for heading, clues in _clue_lists(data.get("clues")).items():
        for clue in clues:
            yield heading, clue


def require_plain_entries(data: dict[str, Any], grid: Grid) -> None:
    """Refuse zones, or a clue's own cells, that make entries of another shape than our sites."""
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
    """Return whether a clue's cells, counted from `origin`, are one run after another."""
    try:
        left = tuple((int(x) - origin, int(y) - origin) for x, y in cells)
    except (TypeError, ValueError, OverflowError):
        return False
    # Some programs give a clue only the end of a run, where its number stands.
    ends = {run[at:] for run in runs for at in range(len(run) - 1)}
    while left:
        sizes = range(min(len(left), MAX_SIDE), 1, -1)
        longest = next((size for size in sizes if left[:size] in ends), None)
        if longest is None:
            return False
        left = left[longest:]
    return True


def _label_and_text(clue: Any) -> tuple[str | None, str]:
    """Return a clue's label, if it has one, and its text."""
    if isinstance(clue, dict):
        label = clue.get("number") or clue.get("numbers") or clue.get("label")
        text = clue.get("clue")
    elif isinstance(clue, list) and len(clue) > 1:
        label, text = clue[:2]
    else:
        label = None
        text = clue
    if isinstance(label, list):
        label = next(iter(label), None)
    return None if label is None else str(label), str(text or "")
