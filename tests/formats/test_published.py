"""Irregular `.puz`, Across Lite text and `.ipuz` files, and the texts that they carry."""

import json
from pathlib import Path

import puz
import pytest

from crossword_cp import InputError, load
from crossword_cp.formats.puzzles.writers import losses, render
from tests.support import write

SOLUTION = [list("CAT"), list("O#O"), list("WEE")]
CLUES = {"CAT": "Feline", "COW": "Bovine", "TOE": "Digit", "WEE": "Small"}


def read(name, content):
    return load(write(name, content), words=write("words", "CAT"))


def ipuz(**changes):
    layout = [[1, 0, 2], [0, "#", 0], [3, 0, 0]]
    data = {"dimensions": {"width": 3, "height": 3}, "puzzle": layout, "solution": SOLUTION}
    return read("a.ipuz", json.dumps(data | changes))


def binary(**changes):
    source = puz.Puzzle()
    usual = {"width": 3, "height": 3, "solution": "CATO.OWEE", "clues": list(CLUES.values())}
    vars(source).update(usual | changes, fill="----.----")
    return read("a.puz", source.tobytes())


def text(grid="CAT", rest=""):
    return read("a.txt", f"<ACROSS PUZZLE V2>\n<SIZE>\n3x3\n<GRID>\n{grid}\nO.O\nWEE\n{rest}")


def clues(puzzle):
    return {clue.answer: clue.text for clue in puzzle.presentation.clues.values()}


def written(name, puzzle):
    content = render(Path(name), puzzle, puzzle.grid.rows)
    return puz.load(content) if name.endswith(".puz") else json.loads(content)


@pytest.mark.parametrize(
    "across",
    [
        ["Feline", "Small"],
        [["1/2", "Feline"], ["3", "Small"]],
        [{"label": "3", "clue": "Small"}, {"numbers": [1, 2], "clue": "Feline"}],
    ],
)
@pytest.mark.parametrize("layout", [{}, {"puzzle": [[0] * 3] * 3}], ids=["numbered", "diagramless"])
def test_ipuz_clues_find_their_entries(across, layout):
    assert clues(ipuz(clues={"Across": across}, **layout)) == {"CAT": "Feline", "WEE": "Small"}


@pytest.mark.parametrize(
    ("make", "rows", "note"),
    [
        (lambda: ipuz(clues={"Down": ["One of two"]}), "CAT O#O WEE", "ignored: 1"),
        (lambda: ipuz(puzzle=[[1, 0, 2], [0, "#"], [3, 0, 0]]), "CAT O## WEE", "row 2, column 3"),
        (lambda: ipuz(solution=[list("102"), list("0#0"), list("304")]), "102 0#0 304", "digit"),
        (lambda: binary(clues=["Feline", "Digit", "Small"]), "CAT O#O WEE", "but 3 clues"),
        (lambda: binary(solution="XXXX.XXXX", solution_state=2), "... .#. ...", "no solution"),
        (lambda: binary(solution="XXXX.XXXX", clues=[]), "XXX X#X XXX", "give --clear"),
    ],
)
def test_what_is_irregular_gets_a_note(make, rows, note):
    puzzle = make()
    assert (" ".join(puzzle.grid.rows), note in " ".join(puzzle.notes)) == (rows, True)
    assert clues(puzzle).items() <= CLUES.items() or "." in rows


def test_an_undeclared_dot_in_ipuz_is_open_only_if_it_has_an_answer():
    assert ipuz(puzzle=[[1, ".", 2], [0, "#", 0], [3, 0, 0]]).grid.rows[0] == "CAT"
    with pytest.raises(InputError, match="dot at row 2, column 2"):
        ipuz(puzzle=[[1, 0, 2], [0, ".", 0], [3, 0, 0]], solution=None)


def test_text_that_looks_like_a_section():
    puzzle = text(rest="<ACROSS>\n<i>Felis</i>\nSmall\n<NOTEPAD>\none\n<b>two</b>\n")
    assert (clues(puzzle)["CAT"], puzzle.presentation.notes) == ("<i>Felis</i>", "one\n<b>two</b>")


def test_a_rebus_on_the_line_of_flags():
    with pytest.raises(InputError, match=r"rebus cell \(CAT\)"):
        text("1AT", "<REBUS>\nMARK;1:CAT:C\n")


def test_html_is_kept_in_ipuz_and_spelled_out_in_puz():
    puzzle = ipuz(title="Tom &amp; <i>Jerry</i> & R&notes")
    assert written("b.ipuz", puzzle)["title"] == "Tom &amp; <i>Jerry</i> & R&notes"
    assert written("b.puz", puzzle).title == "Tom & Jerry & R&notes"


def test_plain_text_does_not_become_html():
    data = written("b.ipuz", binary(title="<script>", author="Tom & Jerry"))
    assert (data["title"], data["author"]) == ("&lt;script&gt;", "Tom & Jerry")


def test_windows_punctuation():
    puzzle = binary(title="\x93It\x92s\x94")
    assert written("b.ipuz", puzzle)["title"] == "“It’s”"
    assert written("b.puz", puzzle).title == "\x93It\x92s\x94"


RICH = {
    "intro": "Hello",
    "publisher": "Us",
    "puzzle": [[{"cell": 1, "style": {"color": "DDDDDD"}}, 0, 2], [0, "#", 0], [3, 0, 0]],
    "clues": {
        "Across": [
            {
                "number": 1,
                "clue": "Pet",
                "enumeration": "3",
                "continued": [{"direction": "Across", "number": 3}],
            }
        ],
        "Down": [[1, "Bovine"]],
    },
}


def test_an_ipuz_written_back_keeps_all_and_other_formats_say_what_they_lose():
    puzzle = ipuz(**RICH)
    assert written("b.ipuz", puzzle) == json.loads(Path("a.ipuz").read_text())
    assert losses(Path("b.ipuz"), puzzle, puzzle.grid.rows) == []
    assert {"intro", "publisher", "the cells' styles", "the clues' enumeration"} < {
        *losses(Path("b.puz"), puzzle, puzzle.grid.rows)
    }
    changed = json.loads(render(Path("b.ipuz"), puzzle, ("CAT", "O#O", "WAE")))
    assert (changed["intro"], changed["solution"][2][1]) == ("Hello", "A")
    assert (changed["clues"]["Across"][0]["clue"], changed["clues"]["Down"]) == (
        "",
        [[1, "Bovine"]],
    )


@pytest.mark.parametrize(
    "change",
    [
        {"zones": [{"cells": [[1, 1]]}]},
        {"clues": {"Across": [{"cells": [[1, 1], [2, 1], [3, 3]]}]}},
    ],
)
def test_entries_of_another_shape_are_refused(change):
    with pytest.raises(InputError, match="not supported"):
        ipuz(**change)


def test_a_curly_quote_in_a_title_reaches_a_puz():
    assert written("b.puz", ipuz(title="It’s")).title == "It’s"
