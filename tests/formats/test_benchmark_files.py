"""The MiniZinc Challenge's, the XCSP competitions' and the Romanian competition's files."""

import lzma

import pytest

from crossword_cp import InputError, load, solve
from tests.formats.fuzzing import DZN, PZL, XCSP3
from tests.support import write


@pytest.mark.parametrize(
    ("name", "task", "answer"),
    [
        ("challenge/grid-05.02_dict-55.dzn.gz", "best", 62),
        ("challenge/grid-puzzle06_dict-55.dzn.gz", "best", 80),
        ("challenge/grid-05.04_dict-80.dzn.gz", "best", 88),
        ("challenge/grid-23.10_dict-35.dzn.gz", "count", 0),
        ("xcsp3/Crossword-lex-vg-4-4.xml.xz", "count", 1_068_610),
        ("xcsp3/Crossword-lex-vg-4-6.xml.xz", "count", 4_749),
        ("xcsp3/Crossword-lex-vg-4-8.xml.xz", "count", 1),
        ("xcsp3/Crossword-m18-ogd2008-vg-04-05_c18.xml.lzma", "first", 1),
    ],
)
def test_known_answers(data, name, task, answer):
    result = solve(load(data / name), task=task)
    assert (result.score if task == "best" else result.count) == answer
    assert result.complete or task == "first"


def test_each_file_states_its_own_rules():
    assert solve(load(write("a", DZN)), task="best").score == 1 + 3 + 10 + 1
    assert solve(load(write("b.xz", lzma.compress(XCSP3))), task="count").count == 2
    free = XCSP3[: XCSP3.index(b"<allDifferent>")] + b"</constraints></instance>"
    assert load(write("c", free)).allow_reuse
    write("theme", "abc\n"), write("w", "abc\nabd\n")
    puzzle = load(write("d", PZL))
    assert [puzzle.words.scores[word] for word in ("ABC", "ABD", "ZZ")] == [3, 0, 0]
    assert puzzle.grid.rows == ("...", "#.#")


@pytest.mark.parametrize(
    ("sample", "old", "new", "message"),
    [
        (DZN, b"words2 = 2", b"words2 = 3", "line 6: dict2 is not a table of 3 rows"),
        (DZN, b"[2,2,1]", b"[2,1,1]", "not the sites of the grid"),
        (DZN, b"width", b"n = 3; width", "another model"),
        (DZN, b"*/", b"", "never ends"),
        (XCSP3, b"<instance", b'<!DOCTYPE a [<!ENTITY b "c">]><instance', "never expanded"),
        (XCSP3, b"<args> x[][0] </args>", b"", "exactly the across and down runs"),
        (XCSP3, b"<list> x[][1] </list>", b"", "only some of its sites"),
        (XCSP3, b"supports", b"conflicts", "another problem"),
        (XCSP3, b"(0,1)", b"(0,*)", "in a tuple"),
        (XCSP3, b"</instance>", b"", "cut short"),
        (PZL, b"theme\n1\n1", b"theme\n1\n0", "line 12: .*both ways"),
        (PZL, b"theme", b"absent", "line 10: .*not beside it"),
        (PZL, b"w\n1\n1\n", b"", "cut short"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_damage_and_other_problems_are_named(sample, old, new, message):
    write("theme", "abc\n")
    with pytest.raises(InputError, match=f"^bad.*{message}"):
        load(write("bad", sample.replace(old, new)))


def test_crossword_design_is_another_problem(data):
    with pytest.raises(InputError, match="another problem"):
        load(data / "xcsp3" / "CrosswordDesign-03-4-rom_c18.xml.lzma")


def test_the_size_limit_counts_what_a_file_unpacks_to():
    with pytest.raises(InputError, match="256 MB"):
        load(write("bomb.xz", lzma.compress(b"." * 2**20) * 257))
