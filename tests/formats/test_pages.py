"""The printed page, read back by pypdf and by a browser."""

import io
import json
import re
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from crossword_cp import InputError, Puzzle, load, solve
from crossword_cp.formats.puzzles.page.content import sheets_of
from crossword_cp.formats.puzzles.writers import render
from tests.support import ROOT, cli, program, write

MARKUP = '#read("x") <script>alert(1)</script> $x$ *b* @ref \\ {{ 7 }} &amp; -- //'
LATTICE = "ICECAPS\nC#V#D#T\nEYESORE\nD#N#R#E\nTEATIME\nE#G#N#D\nAVENGES"


def rendered(name, puzzle):
    return render(Path(name), puzzle, tuple(solve(puzzle).fills[0]))


def pages(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def free_form(text, **flags):
    return load("open-15x15", design="freeform", require=write("w.tsv", text), **flags)


@cache
def sunday():
    """A 21 x 21 grid whose every entry has a clue of a usual length."""
    puzzle = load("open-21x21", design="american")
    rows = solve(puzzle).fills[0]
    words = puzzle.grid.with_rows(rows).entries(rows).values()
    assert len(words) > 130
    sentence = ["What", "some", "people", "say", "when", "they", "are", "asked"]
    clues = (f"{word}\t{' '.join(sentence[: 2 + at % 7])}" for at, word in enumerate(words))
    return load(write("g.txt", "\n".join(rows)), clues=write("c", "\n".join(clues)), title="Big")


def test_only_a_free_form_design_is_drawn_without_blocks():
    rows = ["CAT", "O#E", "WIN"]
    words = ["CAT", "COW", "TEN", "WIN"]
    fixed = Puzzle.of(["...", ".#.", "..."], [], require=words)
    designed = Puzzle.of(["..."] * 3, [], require=words, design="freeform")
    assert 'class="block"' in render(Path("x.html"), fixed, tuple(rows))
    assert 'class="block"' not in render(Path("x.html"), designed, tuple(rows))


def test_from_a_list_to_a_page():
    words = ROOT / "examples" / "biology.tsv"
    flags = ["--design", "freeform", "--require", words, "--title", "Cells", "-o", "cells.pdf"]
    assert cli("solve", "open-21x21", *flags).returncode == 0
    puzzle, key = pages(Path("cells.pdf").read_bytes())
    for word, clue in (line.split("\t") for line in words.read_text().splitlines()):
        assert (clue in puzzle, word.upper() in puzzle.replace(" ", "")) == (True, False)
        assert word.upper() in key
    assert puzzle.startswith("Cells")


def test_a_large_puzzle_fits_one_page_of_either_paper():
    pdf = rendered("x.pdf", sunday())
    puzzle, _key = PdfReader(io.BytesIO(pdf)).pages
    heights = []

    def record(text, matrix, text_matrix, *_):
        if text.strip():
            heights.append(matrix[3] * text_matrix[5] + matrix[5])

    puzzle.extract_text(visitor_text=record)
    letter_margin = (puzzle.mediabox.height - 792) / 2 + 18
    assert letter_margin < min(heights) < max(heights) < puzzle.mediabox.height - letter_margin


def test_long_clues_run_on_and_none_is_lost():
    clues = {word: f"{'very ' * 900}{word}y" for word in ("stone", "note", "toes")}
    *puzzle, _key = pages(rendered("x.pdf", free_form("\n".join(map("\t".join, clues.items())))))
    assert len(puzzle) > 1
    assert "".join(puzzle).count("very") == 2_700


def test_clues_stay_text_in_a_pdf():
    puzzle, _key = pages(rendered("x.pdf", free_form(f"cat\t{MARKUP}\ntan\tb c", title=MARKUP)))
    assert puzzle.replace(" ", "").count(MARKUP.replace(" ", "")) == 2


def test_the_html_page_in_a_browser():
    write("small.html", rendered("x.html", free_form(f"cat\t{MARKUP}\ntan\tb c", title=MARKUP)))
    write("large.html", rendered("x.html", sunday()))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        page.goto(Path("small.html").absolute().as_uri())
        puzzle, key = page.locator("section").all()
        assert (puzzle.inner_text().count(MARKUP), page.locator("script").count()) == (2, 0)
        assert ("CAT" in puzzle.inner_html(), "CAT" in key.inner_text()) == (False, True)
        page.goto(Path("large.html").absolute().as_uri())
        assert [len(pages(page.pdf(format=paper))) for paper in ("A4", "Letter")] == [2, 2]


def test_a_script_prints_or_is_refused_by_name():
    puzzle, key = pages(rendered("x.pdf", free_form("кошка\tЖивёт дома\nшкола\tΣχολείο")))
    assert ("Живёт дома" in puzzle, "Σχολείο" in puzzle, "КОШКА" in key) == (True, True, True)
    with pytest.raises(InputError, match=r"x.pdf: no installed font has .*U\+10FFF0"):
        rendered("x.pdf", free_form("cat\tA \U0010fff0 b\ntan\tc d"))


def texts(sheet):
    return [(section.heading, [item.text for item in section.items]) for section in sheet.sections]


def letters(sheet):
    return "".join(square.letter for line in sheet.squares for square in line)


def test_a_british_puzzle_has_enumerations_and_shows_no_answer():
    clues = write("c", "ice caps\tPolar hats\ntea-time\tAbout four (3-4)\neyesore\tBuilt in (1966)")
    puzzle = load(write("g.txt", LATTICE), clues=clues)
    page = render(Path("x.html"), puzzle, puzzle.grid.rows)
    sheet, key = re.findall("<section.*?</section>", page, re.DOTALL)
    for clue in ("Polar hats (3,4)<", "About four (3-4)<", "(1966) (7)<", "___ (7)<"):
        assert clue in sheet
    assert (re.search(">[A-Z]<", sheet), "ICE CAPS" in key) == (None, True)


def test_a_puzzle_without_clues_lists_its_words_and_shows_its_given_letters():
    puzzle = load("p99-example")
    sheet, key = sheets_of(puzzle, tuple(solve(puzzle).fills[0]))
    assert texts(sheet) == [("4 letters", ["ARES"]), ("5 letters", ["ALPHA", "POPPY"])]
    assert (letters(sheet), len(letters(key))) == ("".join(puzzle.grid.givens.values()), 12)


def test_bars_and_hints_of_a_finished_file():
    layout = [[{"cell": 1, "style": {"barred": "R"}}, {"cell": 2, "value": "B"}], [3, 0]]
    source = {"dimensions": {"width": 2, "height": 2}, "puzzle": layout}
    puzzle = load(write("b.ipuz", json.dumps(source | {"solution": [["A", "B"], ["C", "D"]]})))
    sheet, _key = sheets_of(puzzle, puzzle.grid.rows)
    assert (letters(sheet), sheet.squares[0][0].bars) == ("B", ["right"])


def test_a_hebrew_grid_runs_from_the_right():
    puzzle = load(write("g.txt", "שלום"))
    _sheet, key = sheets_of(puzzle, puzzle.grid.rows)
    assert (letters(key), key.squares[0][-1].number) == ("שלום"[::-1], "1")


def test_an_entry_that_lacks_its_clue_is_named():
    flags = ["--design", "freeform", "--require", write("w.tsv", "cat\tA pet\ntan\nant\tIt toils")]
    done = cli("solve", "open-9x9", *flags, "-o", "x.pdf")
    assert (done.returncode, "no clue for TAN" in done.stderr) == (2, True)
    assert not Path("x.pdf").exists()
    done = cli("solve", "open-9x9", *flags, "-o", "x.puz")
    assert (done.returncode, "no clue for TAN" in done.stderr) == (0, True)


def test_clues_that_match_no_word_do_not_put_the_answers_on_the_page():
    clues = write("c", "kat\tA pet")
    with pytest.raises(InputError, match="no clue for CAT, TAN"):
        rendered("x.html", free_form("cat\ntan", clues=clues))
    puzzle = load("p99-example", clues=clues)
    sheet, _key = sheets_of(puzzle, tuple(solve(puzzle).fills[0]))
    assert "ALPHA" not in str(sheet)


def test_a_long_blank_stays_in_its_column():
    pdf = rendered("x.pdf", free_form(f"cat\t{'_' * 150}\ntan\tb c"))
    lines = PdfReader(io.BytesIO(pdf)).pages[0].extract_text().splitlines()
    blanks = [line.count("_") for line in lines]
    assert (sum(blanks), max(blanks) < 40) == (150, True)


@pytest.mark.parametrize("name", ["x.pdf", "x.html", "x.svg"])
def test_a_page_is_not_read_back(name):
    write(name, rendered(name, free_form("cat\ntan")))
    with pytest.raises(InputError, match="not read"):
        load(name)
    assert "not read" in cli("check", "open-15x15", name).stderr


def test_generate_prints_a_fill_in_with_its_decoys():
    flags = ["--size", 7, "--decoys", 3, "--seed", 4]
    listed = cli("generate", "fill-in", *flags).stdout.partition("\n\n")[0].split()
    assert cli("generate", "fill-in", *flags, "--title", "Fit", "-o", "x.pdf").returncode == 0
    puzzle, key = pages(Path("x.pdf").read_bytes())
    assert re.findall("[A-Z]{2,}", puzzle) == listed
    assert (len(re.findall("[A-Z]{3,}", key.partition("Across")[2])), key[:8]) == (
        len(listed) - 3,
        "Fit: key",
    )
