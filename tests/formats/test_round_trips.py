from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossword_cp import InputError, Puzzle, load
from crossword_cp.formats.puzzles.p99 import write_p99
from crossword_cp.formats.puzzles.prose import as_plain
from crossword_cp.formats.puzzles.readers import read_document
from crossword_cp.formats.puzzles.writers import render
from crossword_cp.model.grid import Grid
from crossword_cp.model.puzzle import Clue, Presentation
from crossword_cp.validate.cases import make_case
from tests.support import write

texts = st.text('aé<&"; 中', max_size=8).map(lambda text: f"x{text}x")


def grids(letters):
    rows = st.lists(st.text("#.." + letters, min_size=1, max_size=5), min_size=1, max_size=5)
    return rows.map(Grid.of)


def reread(name, puzzle, rows):
    content = render(Path(name), puzzle, rows)
    data = content if isinstance(content, bytes) else content.encode()
    return read_document(data, name, "plain" if name.endswith(".txt") else None, None)[1]


def published(grid, text):
    clues = {
        (site.direction, site.cells[0]): Clue(f"{text}{n}", site.read(grid.rows))
        for n, site in enumerate(grid.sites)
    }
    shown = Presentation(text, "An author", "©", "Notes", clues, circles=frozenset(grid.givens))
    return replace(Puzzle.of([], []), grid=grid, presentation=shown)


@pytest.mark.parametrize(("name", "letters"), [("a.puz", "AX01"), ("a.ipuz", "AÉ中01")])
@given(st.data(), texts)
def test_a_published_puzzle_survives(name, letters, choices, text):
    puzzle = published(choices.draw(grids(letters)), text)
    document = reread(name, puzzle, puzzle.grid.rows)
    shown = replace(as_plain(document.presentation), source_format="")
    assert (document.grid, shown) == (puzzle.grid, puzzle.presentation)


@pytest.mark.parametrize("name", ["a.txt", "a.dat"])
@given(grids("AXÉ中1"))
def test_a_grid_survives(name, grid):
    assert reread(name, published(grid, ""), grid.rows).grid == grid


def test_generated_cases_reload_as_they_were():
    for number in range(400):
        puzzle = make_case(2, number)
        if puzzle.grid.barred:
            assert reread("a.ipuz", puzzle, puzzle.grid.rows).grid == puzzle.grid
        elif puzzle.grid.wild or puzzle.grid.letter_sets:
            assert reread("a.grid", puzzle, puzzle.grid.rows).grid == puzzle.grid
        else:
            loaded = load(write("case.dat", write_p99(puzzle)))
            assert (loaded.grid, loaded.words) == (puzzle.grid, puzzle.words)


def test_only_unchanged_entries_keep_their_clues():
    puzzle = published(Grid.of(["AB", "CD"]), "clue")
    clues = reread("a.puz", puzzle, ("AB", "CE")).presentation.clues
    assert sorted(clue.answer for clue in clues.values()) == ["AB", "AC"]


@pytest.mark.parametrize(
    ("name", "grid", "message"),
    [
        ("a.puz", Grid.of(["中文"]), r"\.puz file cannot hold the letter 中"),
        ("a.puz", Grid(("....",), frozenset({(0, 1)})), r"\.puz file cannot hold bars"),
        ("a.txt", Grid(("....",), frozenset({(0, 1)})), r"\.txt file cannot hold bars"),
        ("a.docx", Grid.of([".."]), "no format has the extension"),
    ],
)
def test_a_format_refuses_what_it_cannot_hold(name, grid, message):
    with pytest.raises(InputError, match=message):
        render(Path(name), published(grid, ""), grid.rows)


def test_svg_is_numbered_and_its_title_is_text():
    puzzle = published(Grid.of(["AB", "C#"]), "<b>&")
    drawing = ElementTree.fromstring(render(Path("a.svg"), puzzle, puzzle.grid.rows))
    assert "".join(drawing.itertext()).split() == ["<b>&", "1", "A", "B", "C"]
