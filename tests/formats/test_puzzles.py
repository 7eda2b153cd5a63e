import codecs
import gzip
import json
import unicodedata

import puz
import pytest

from crossword_cp import InputError, load
from tests.support import write

GRID = ("C..", ".#.", "...")
EMPTY = ("...", ".#.", "...")


def ipuz(**changes):
    layout = [[1, 0, 2], [0, "#", 0], [3, 0, 0]]
    return json.dumps({"dimensions": {"width": 3, "height": 3}, "puzzle": layout, **changes})


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("C..\n.#.\n...\n", GRID),
        ("\n\nc__\n?■-\n_._  \n\n\n", GRID),
        ("C . .\n. █ .\n. . .", GRID),
        ("  C..\n  .#.\n  ...", GRID),
        ("CAT\nX\n\nC..\n. .\n...", GRID),
        ("CAT;60\n \n X.\n\n.", ("#X.", "###", ".##")),
        ("___\n_#_\n___\n ", EMPTY),
        ("---\n-+-\n---\nCAT;COW", EMPTY),
        ("---\n-X-\n---\nCAT;COW\n", EMPTY),
        ("# a comment\n#\n3 3\nC..\n.#.\n...", GRID),
        ("2 3\n###\n#..", ("###", "#..")),
        ("C,,\n,#,\n,,\n", GRID),
        ('"c";".";"."\n.;#;.\n.;.;.\n\n', GRID),
        ("C\t\t\n\t#\t\n\t\t\n", GRID),
        ("\t\t\n\t#\t\n\t\t\n", EMPTY),
        ("c\t\t\n\t\t\n\t\tt\n", ("C..", "...", "..T")),
        ("sep=;\nC;;\n;#;\n;;", GRID),
        (ipuz(), EMPTY),
        (f"ipuz({ipuz(solution=[['c', 0, 0], [0, '#', 0], [0, 0, 0]])})", GRID),
        (
            ipuz(
                block="*",
                empty="_",
                puzzle=[[{"value": "C"}, "_", 2], ["_", "*", "_"], [3, "_", "_"]],
            ),
            GRID,
        ),
        ("<ACROSS PUZZLE>\n<SIZE>\n3x3\n<GRID>\nC--\n-.-\n---\n", GRID),
    ],
)
def test_formats_are_told_apart(text, rows):
    assert load(write("puzzle", text), words=write("w", "CAT")).grid.rows == rows


SAVINGS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: f"{text}\n\n".encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "windows": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_however_it_is_saved(saving):
    puzzle = load(write("p.dat", SAVINGS[saving]("café\nthéâtre\n\n...É\n")))
    assert (puzzle.grid.rows, puzzle.words.listed) == (("...É",), ("CAFÉ", "THÉÂTRE"))


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("一心一意", "gb18030"),
        ("слово", "cp1251"),
        ("řeka žába kůň", "cp1250"),
        ("żółw łąka źródło gęś książka pszczoła", "cp1250"),
    ],
)
def test_a_legacy_encoding_is_read_with_a_note(words, encoding):
    path = write("w", words.replace(" ", "\n").encode(encoding))
    guessed, told = (load("open-3x3", words=path, encoding=name) for name in (None, encoding))
    assert guessed.words.listed == told.words.listed == tuple(words.upper().split())
    assert (words.split()[0] in guessed.notes[0], "--encoding" in guessed.notes[0]) == (True, True)
    assert not told.notes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        (gzip.compress(b"...\n" * 99, mtime=0)[:-9], "cut short"),
        ("...\n.!.\n", "line 2: '!' at row 2, column 2"),
        (".ß.\n", "2 letters"),
        ("--.\n---\n", "--format dotted"),
        ("HEAR.\nEMBER\nABUSE\nRESIN\n.REND\n", "--format dotted"),
        ("--X\nX--\n", "--format hackerrank"),
        ("XXX\n---\nCAT\n", "--format hackerrank"),
        (".. ..\n.....\n", "line 1: .*--format p99"),
        ("1 3\n.[].\n", "line 2: the letter set in column 2 is empty"),
        ("1 3\n.[AB.\n", "line 2: the row has 5 cells"),
        ("3 3\n...\n...\n", "says 3 rows"),
        ("A,,\n,#\n", "line 2: this row has 2 fields"),
        ("AB,,\n,#,\n", "2 letters"),
        ("." * 251, "250 x 250"),
        (".\n" * 251, "250 x 250"),
        ("[" * 100_000, "nested too deeply"),
        (ipuz()[:-9], "not valid JSON"),
        (ipuz(kind=["http://ipuz.org/sudoku#1"]), "only crosswords"),
        (b"\0\0ACROSS&DOWN\0\1\2", "damaged"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refusals_name_the_file_and_the_cause(content, message):
    with pytest.raises(InputError, match=f"^bad.txt.*{message}"):
        load(write("bad.txt", content))


def test_the_flag_settles_what_a_dot_is():
    path = write("p", "--.\n---\n")
    assert load(path, format="dotted").grid.rows == ("..#", "...")
    assert load(path, format="plain").grid.rows == ("...", "...")


def test_an_empty_edge_of_a_spreadsheet_is_never_silent():
    assert "the grid is 2 x 3" in load(write("g.csv", "C,,\n,#,\n")).notes[0]
    with pytest.raises(InputError, match=r"line 3: .*edge of the grid is empty"):
        load(write("g.csv", "C,.\n.,#\n,\n"))


def test_a_dat_file_needs_its_blank_line():
    with pytest.raises(InputError, match="a blank line must come"):
        load(write("p.dat", "CAT\nTOE\n...\n##.\n##.\n"))


@pytest.mark.parametrize(("encoding", "grid"), [("cp1252", "Ü..."), ("utf-16-le", "....")])
def test_the_dictionarys_encoding_is_not_forced_on_the_grid(encoding, grid):
    puzzle = load(write("g", grid), words=write("w", "über\n".encode(encoding)), encoding=encoding)
    assert (puzzle.grid.rows, puzzle.words.listed) == ((grid,), ("ÜBER",))


def test_a_file_past_the_size_limit():
    with pytest.raises(InputError, match="256 MB"):
        load(write("bomb.gz", gzip.compress(b"." * 2**20) * 257))


def test_a_locked_puz_needs_clear():
    source = puz.Puzzle()
    source.width, source.height, source.solution, source.fill = (
        4,
        4,
        "ABCDEFGHIJKLMNO.",
        "-" * 15 + ".",
    )
    source.lock_solution(1234)
    path = write("locked.puz", source.tobytes())
    for flags in ({}, {"own_words": True}):
        with pytest.raises(InputError, match=r"locked.*--clear"):
            load(path, **flags)
    assert load(path, clear=True).grid.rows == ("....", "....", "....", "...#")


SAMPLES = {
    "example.grid": (".....", 10),
    "prefilled.grid": ("C..", 6),
    "with_blacks.grid": ("..#..", 14),
    "with_wilds.grid": ("*...*", 8),
    "bench_15x15.grid": ("*****.###******", 30),
    "ingrid-example.txt": ("....#.....#....", 72),
    "ipuzzler-11x11-barred.ipuz": ("...........", 42),
    "ipuzzler-3x3-barred.ipuz": ("ORB", 5),
    "ipuzzler-3x3-shape.ipuz": ("#H#", 2),
    "ipuzzler-3x3.ipuz": ("AWL", 4),
    "kotwords-gaps.ipuz": ("XXX####", 14),
    "kotwords-test-no-solution.ipuz": ("....#", 10),
    "kotwords-test.ipuz": "rebus",
    "pypuz-3x.puz": "rebus",
    "text_format_v2_mark.txt": ("ABC", 6),
    "text_format_v2_rebus.txt": "rebus",
    "unicode.puz": ("SPA", 6),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_real_samples(data, name):
    path, expected = data / "formats" / name, SAMPLES[name]
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            load(path)
        assert not load(path, clear=True).grid.givens
    else:
        puzzle = load(path)
        assert (puzzle.grid.rows[0], len(puzzle.sites)) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jpz", "PK\3\4"),
        ("a", "<crossword-compiler-applet>"),
        ("a.xd", "Title: x\n\nAB"),
        ("a", "#QXW2v5"),
        ("a", "%PDF-1"),
    ],
)
def test_formats_that_are_not_read_are_named(name, content):
    with pytest.raises(InputError, match=r"this format \(\.\w+\) is not read"):
        load(write(name, content))
