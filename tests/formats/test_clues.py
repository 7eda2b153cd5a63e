"""Clue files as people save them, and where their clues end up."""

import json
from pathlib import Path

import puz
import pytest

from crossword_cp import InputError, load, solve
from crossword_cp.formats.puzzles.writers import render
from tests.support import write

CLUES = {"TERM": "A part of the school year, say", "ICECREAM": 'A "99", in Britain', "EMU": "1,5"}
TABS = 'term\tA part of the school year, say\nice cream\tA "99", in Britain\nemu\t1,5\n'
CSV = 'term,"A part of the school year, say"\nice cream,"A ""99"", in Britain"\nemu,"1,5"\n'


def glossary(name, text, flag):
    return load("open-9x9", **{flag: write(name, text)}).presentation.glossary


@pytest.mark.parametrize("flag", ["clues", "require", "words"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.txt", TABS),
        ("c.txt", TABS.replace("\t", "\t\t").replace("\n", "\r\n\r\n").encode("utf-16")),
        ("c.tsv", f"Unit 4\nWord\tClue\n{TABS}"),
        ("c.csv", CSV),
        ("c.csv", "\ufeff" + CSV.replace("\n", ",,\n") + ",,,\n"),
        ("c.csv", CSV.replace(',"A', ';"A').replace(',"1', ';"1')),
        ("c.txt", f"Term,Definition\n{CSV.replace('school year', 'school' + chr(10) + 'year')}"),
        ("c.txt", TABS.replace("\t", ";50;").replace(";1,5", ";1,5")),
        (
            "c.csv",
            "No,Question,Answer\n1,"
            + '"{}",term\n2,"{}",ice cream\n3,"{}",emu'.format(
                *(c.replace('"', '""') for c in CLUES.values())
            ),
        ),
    ],
)
def test_ways_to_write_one_list(flag, name, text):
    read = glossary(name, text, flag)
    assert {word: read.clue(word) for word in CLUES} == CLUES
    assert read.phrase("ICECREAM") == "ICE CREAM"


@pytest.mark.parametrize(
    ("text", "clue"),
    [
        ('hi\t"Hello!"', '"Hello!"'),
        ('hi\t"Hello, you"', "Hello, you"),
        ('hi\t"Big" hello', '"Big" hello'),
        ("hi\t42", "42"),
        ("hi,A greeting", "A greeting"),
        ("word,clue\nhi,Short, and friendly", "Short, and friendly"),
        ("cat\tA pet\nanswer\tA reply\nhi\tHello", "Hello"),
    ],
)
def test_odd_clues(text, clue):
    assert glossary("c", text, "clues").clue("HI") == clue


@pytest.mark.parametrize(
    ("flag", "text", "message"),
    [
        ("clues", "cat,A pet\ndog,It barks, loudly", "line 2: .*too many columns"),
        ("clues", "cat\tA pet\ndog - It barks", "line 2: .*with a tab"),
        ("clues", "A pet that purrs\tcat\nIt barks at you\tdog", "line 1: .*second column"),
        ("require", "1\tcat\n2\tdog", "line 1: .*second column"),
        ("clues", 'cat\t"A pet\ndog\tIt says woof"', "line 1: .*quotes"),
        ("clues", "cat\ndog", "no clues"),
        ("require", "cat\tA pet\nC++\tA language", r"line 2: 'C\+\+'"),
        ("require", "cat\tA pet\n\tIt barks", "line 2: .*no word"),
        ("require", "1. cat\tA pet\n2. dog\tIt barks", "line 1: .*numbered"),
    ],
)
def test_refusals(flag, text, message):
    with pytest.raises(InputError, match=f"^c.*{message}"):
        glossary("c", text, flag)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("c.csv", "Word,Sentence\ncat,3+4", "CAT"),
        ("c.csv", "Answer,Clue 1,Clue 2\ncat,3+4,7", "CAT"),
        ("c.csv", "#,Vocab,Definition\n1,cat,3+4", "CAT"),
        ("c.csv", "No,Animal,Definition\n1,cat,3+4", "CAT"),
        ("c.tsv", "cat\t3+4", "CAT"),
        ("c.tsv", "term\tSchool period\ncat\t3+4", "TERM CAT"),
        ("c.tsv", "cat\t3+4\ndog\tIt barks\nWord\tDefinition", "CAT DOG WORD"),
    ],
)
def test_no_required_word_or_clue_is_taken_for_something_else(name, text, words):
    puzzle = load("open-9x9", require=write(name, text))
    assert puzzle.rules.require == tuple(words.split())
    assert puzzle.presentation.glossary.clue("CAT") == "3+4"


def test_numbers_that_may_be_clues_draw_a_note():
    assert "read as scores" in load("open-9x9", require=write("c", "hastings\t1066")).notes[0]


def test_a_phrase_keeps_its_spaces_through_an_ipuz_file():
    puzzle = load("open-9x9", design="freeform", require=write("w", "ice-ax tea\ncat"))
    again = load(written("x.ipuz", puzzle))
    assert again.presentation.glossary.phrase("ICEAXTEA") == "ICE-AX TEA"


def test_comments_on_a_few_lines_are_no_clues():
    assert not glossary("w", "cat;50;overused\ndog;50\nemu;40", "words").has_clues


def test_clues_come_back_from_the_cache(monkeypatch):
    monkeypatch.setenv("CROSSWORD_CP_CACHE", str(Path("cache").absolute()))
    text = "".join(f"w{number} x\tClue {number}\n" for number in range(15_000))
    for read in (glossary("w", text, "words") for _ in range(2)):
        assert (read.phrase("W77X"), read.clue("W77X")) == ("W77 X", "Clue 77")


def written(name, puzzle):
    return write(name, render(Path(name), puzzle, tuple(solve(puzzle).fills[0])))


def test_clues_and_the_title_reach_puz_and_ipuz():
    words = write("w.tsv", "cat\t<b>Félix</b> & co\ntan\tA colour")
    puzzle = load("open-9x9", design="freeform", require=words, title="Q < A <i>")
    binary = puz.read(str(written("x.puz", puzzle)))
    assert (binary.title, sorted(binary.clues)) == ("Q < A <i>", ["<b>Félix</b> & co", "A colour"])
    data = json.loads(written("x.ipuz", puzzle).read_text())
    assert data["title"] == "Q &lt; A &lt;i&gt;"
    assert "&lt;b&gt;Félix&lt;/b&gt; &amp; co" in str(data["clues"])


def test_a_clue_file_mends_an_ipuz_file_and_keeps_the_rest():
    source = {
        "dimensions": {"width": 2, "height": 2},
        "puzzle": [[1, 2], [3, 0]],
        "solution": [["A", "B"], ["C", "D"]],
        "clues": {"Across": [{"number": 1, "clue": "Old"}, [3, "<i>Kept</i>"]]},
        "editor": "Someone",
    }
    clues = write("c", "ab\tNew\nbd\tAdded")
    puzzle = load(write("in.ipuz", json.dumps(source)), clues=clues, title="Mended")
    data = json.loads(written("out.ipuz", puzzle).read_text())
    across = [{"number": 1, "clue": "New"}, [3, "<i>Kept</i>"]]
    assert data == source | {"title": "Mended", "clues": {"Across": across, "Down": [[2, "Added"]]}}
