import pytest

from crossword_cp import InputError, load, solve
from tests.support import write


def scores_in(text, **flags):
    return dict(load("open-3x3", words=write("words", text), **flags).words.scores)


@pytest.mark.parametrize(
    "text",
    [
        "CAT;60\nICECREAM;50\n",
        "# a comment\ncat;60;a pet, or; not\n\nice-cream\n",
        "rank,word,value,score\n1,cat,7,60\n2,icecream,8,50",
        "word,score\ncat,60\nice cream,50",
        'score,word\n60,cat\n50,"ice, cream"',
        "Word\tScore\r\ncat\t60\r\nice’cream\t\r\n",
        "cat ; 60.0\nIce Cream;5.0E+01\nCAT;10\n;\n",
        "My list\n\nword;score\ncat;60\nicecream;50\nC++;99",
    ],
)
def test_ways_to_write_one_list(text):
    assert scores_in(text) == {"CAT": 60, "ICECREAM": 50}


def test_words_that_look_like_something_else_stay():
    assert list(scores_in("word\nscore\nNaN\n007\n")) == ["WORD", "SCORE", "NAN", "007"]


def test_a_spreadsheet_of_one_column_may_have_a_heading():
    assert load("open-3x3", words=write("w.csv", "Word\ncat\n")).words.listed == ("CAT",)


def test_letters_are_never_deleted():
    text = "straße\ncafé\nØre\nहिंदी\n"
    assert list(scores_in(text)) == ["STRASSE", "CAFÉ", "ØRE", "हिंदी"]
    assert list(scores_in(text, fold_accents=True)) == ["STRASSE", "CAFE", "ORE", "हिंदी"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat;60\ndog;high\n", "line 2: the score 'high'"),
        ("cat;60.5\n", "line 1: .*whole number"),
        ("emu\ncat 60\ndog 50\n", "line 2: a space does not"),
        ("word,length,uses\ncat,3,90\n", "line 1: several columns"),
        ("cat;60\ndog;50\nemu,40\n", "line 3: .*mixes separators"),
        ("# nothing\n", "no words"),
        ("A\n" * 5_000_001, "5,000,000"),
        ("\n".join(chr(0x4E00 + n) for n in range(20_001)), "20,000"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=f"^words.*{message}"):
        scores_in(text)


def test_several_lists_merge_and_are_filtered():
    lists = [write("a", "cat;10\ndog;60\nemu;5\n"), write("b", "CAT;70\nyak;80\n")]
    puzzle = load("open-3x3", words=lists, min_score=50, exclude=write("x", "Yak\n"))
    assert puzzle.words.scores == {"CAT": 70, "DOG": 60}
    assert puzzle.notes == ("a, b: 2 words; 1 merged as repeats, 1 scored below 50, 1 excluded",)


def test_theme_entries_join_a_dictionary_but_not_an_own_list():
    grid, words = write("grid", "QI\n"), write("words", "qi;5\nqi\nox\n")
    themed = load(grid, words=words, min_score=60)
    assert (solve(themed).score, "QI" in themed.notes[-1]) == (50, True)
    assert load(grid, words=words, keep_repeats=True).words.listed == ("QI", "QI", "OX")
    assert solve(load(write("own.dat", "OX\n\nQI\n"))).status == "unsolvable"


def test_own_words_needs_a_finished_grid():
    puzzle = load(write("done", "AT\nTO\n"), own_words=True)
    assert (puzzle.grid.rows, puzzle.words.listed) == (("..", ".."), ("AT", "AT", "TO", "TO"))
    with pytest.raises(InputError, match="finished grid"):
        load(write("half", "AT\nT.\n"), own_words=True)
