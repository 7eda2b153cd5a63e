import json
import re
import shutil
from pathlib import Path

import pytest

from crossword_cp import Engine, InputError, Puzzle, load, solve
from crossword_cp.design.blocks_first import BlocksFirst
from crossword_cp.design.problem import DesignProblem
from crossword_cp.design.sweep import WAYS, Sweeper
from crossword_cp.judging.check import Checker
from crossword_cp.model.errors import OutOfTimeError, WrongAnswerError
from crossword_cp.model.grid import connected_pieces
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Request, Run
from tests.support import ROOT, cli, write

THEME = ["SPRINGCHICKEN", "SUMMERSCHOOLS", "WINTERGREEN", "FALLINGSTAR"]


def test_a_few_designs_of_a_large_grid_can_be_listed():
    assert solve(load("open-11x11", design="american"), "native", max_fills=3).count == 3


def test_a_required_word_that_no_line_holds():
    puzzle = load("open-15x15", design="american", require=write("t", "A" * 16))
    assert solve(puzzle, "native").status == "unsolvable"


def test_givens_stay_and_clear_forgets_them():
    rows = ["...#.....", "..Q......", *["........."] * 7]
    puzzle = load(write("g.txt", "\n".join(rows)), design="american")
    [fill] = solve(puzzle, "native", threads=2).fills
    assert (fill[0][3], fill[1][2], fill[8][5]) == ("#", "Q", "#")
    assert load("g.txt", design="american", clear=True).grid.rows == ("." * 9,) * 9


def swept(puzzle, way):
    steps = Sweeper(DesignProblem(Problem.of(puzzle), Run(Request())), 10**8).sweep(
        puzzle.grid.rows, way, 1, 500
    )
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


@pytest.mark.parametrize("way", range(WAYS))
def test_a_sweep_from_any_corner_keeps_the_rules(way):
    rows = ["......", ".A....", "......", "....#.", "......"]
    puzzle = load(write("g.txt", "\n".join(rows)), design="romanian", min_score=65)
    design = swept(puzzle, way)
    assert Checker(puzzle).score(design.rows) == design.score


def test_the_best_so_far_is_kept_at_a_limit_and_is_not_called_optimal():
    puzzle = load("open-8x8", design="romanian", require=write("t", "ZEBRA"), families="en")
    result = solve(puzzle, "native", task="best", time_limit=3, memory_limit="600MB")
    assert (result.status, result.complete, result.bound) == ("solved", False, None)
    assert result.improvements[-1][1] == result.score


def test_a_design_goes_to_a_file_and_is_checked():
    flags = ["open-7x7", "--design", "american", "--max-words", 22]
    assert cli("solve", *flags, "-o", "d.puz", "--entries").returncode == 0
    assert json.loads(cli("check", *flags, "d.puz", "--json").stdout)["valid"]
    assert "words, and may have 9" in cli("check", *flags[:-1], 9, "d.puz").stdout


def test_a_block_may_not_cover_a_given_letter():
    puzzle = Puzzle.of(["A..", "..."], ["BC", "DEF", "BE", "CF"], design="romanian", max_blocks=1)
    with pytest.raises(Exception, match="given: A"):
        Checker(puzzle).score(["#BC", "DEF"])


@pytest.mark.parametrize(
    "command",
    [
        "solve --proof p",
        "solve --explain",
        "solve --count --checkpoint c",
        "solve --max-fills 2 --differ 2",
        "export --to dimacs",
        "trace",
        "validate --backend native",
        "candidates 1A",
    ],
)
def test_what_cannot_take_a_design_says_so(command):
    name, *flags = command.split()
    done = cli(name, "open-4x4", *flags, "--design", "american")
    assert (done.returncode, "design" in done.stderr) == (2, True)


def test_other_backends_and_bad_limits():
    puzzle = load("open-4x4", design="american")
    assert {solve(puzzle, name).status for name in ("forward", "sat")} == {"unsupported"}
    for make in (lambda: Engine(puzzle), lambda: load("open-4x4", max_blocks=2)):
        with pytest.raises(InputError, match="design"):
            make()
    with pytest.raises(InputError, match="limited to 50"):
        load("open-51x4", design="american")


@pytest.mark.parametrize(("at", "year", "score"), [(0, 13, 181), (1, 21, 189), (2, 23, 193)])
def test_the_published_records(data, at, year, score):
    art = re.search("```text\n(.*?)```", (ROOT / "docs" / "results.md").read_text(), re.DOTALL)[1]
    for name in ("dictionary.txt", f"them-dic-{year}.txt"):
        shutil.copy(data / "romanian" / name, name)
    entry = (data / "romanian" / "inst-2013-0.pzl").read_text().replace("dic-13", f"dic-{year}")
    puzzle = load(write("e.pzl", entry), clear=True, design="romanian", families="ro")
    rows = art.split()[at::3]
    assert Checker(puzzle).score(rows) == score
    # The stricter reading: one more block cuts off at most one cell in all.
    cells = {cell for cell in puzzle.grid.cells() if rows[cell[0]][cell[1]] != "#"}
    for cell in cells:
        assert max(map(len, connected_pieces(cells - {cell}))) >= len(cells) - 2
    # The rule on families is in force: the list has many, some entries are in one, and two fail.
    words = list(puzzle.grid.with_rows(rows).entries(rows).values())
    assert len(puzzle.rules.families) > 5_000
    assert not puzzle.rules.family_numbers.keys().isdisjoint(words)
    with pytest.raises(WrongAnswerError, match="family"):
        Checker(puzzle.with_rules(families=[words[:2]])).score(rows)


def test_a_suite_takes_designs():
    suite = (
        'backends = ["native", "cpsat"]\n[[instance]]\npuzzle = "open-3x4"\ndesign = "romanian"\n'
    )
    done = cli("bench", write("s.toml", f"{suite}min_score = 90\n"), "--out", "o", "--json")
    assert (done.returncode, Path("o/report.html").exists()) == (0, True)


def first_row(start, last_row="." * 15):
    return "\n".join([start.ljust(15, "."), *["." * 15] * 13, last_row])


@pytest.mark.parametrize(
    ("grid", "flags", "cause"),
    [
        (first_row(""), "american --max-words 20", "at least 24 words.*--max-words"),
        (first_row("OX#"), "american", "at least 3 cells.*row 1, column 1"),
        (first_row("#", "." * 14 + "A"), "american", "half turn.*row 15, column 15"),
        (first_row("QZJX"), "american", "no word fits across"),
        (first_row("CAT#", "CAT#" + "." * 11), "american", "CAT 2 times"),
        (first_row(""), "american --require r --families f", "CAT and CATS.*one family"),
        (first_row("##"), "romanian", "share an edge"),
        (first_row(".#"), "american --max-blocks 3", "make 4.*--max-blocks"),
        (first_row(""), "american --sample 9", "--words|--max-blocks"),
        ("\n".join([".......#......."] * 15), "american", "one piece"),
        ((ROOT / "puzzles" / "american-11.txt").read_text(), "american", "25 blocks.*24"),
    ],
    ids=lambda value: value[:12],
)
def test_no_design_comes_with_its_cause(grid, flags, cause):
    write("r", "cat\ncats"), write("f", "cat cats")
    done = cli("solve", write("g.txt", grid), "--design", *flags.split(), "--time-limit", 60)
    assert done.returncode == 1
    assert re.search(f"no fill: .*({cause})", done.stderr)


@pytest.mark.parametrize("task", ["first", "best", "count", "all"])
@pytest.mark.parametrize(("style", "words"), [("american", 20), ("american", 40), ("romanian", 30)])
def test_the_node_limit_ends_every_design(task, style, words):
    puzzle = load("open-15x15", design=style, max_words=words)
    limit = 10 if words == 20 else 100
    result = solve(puzzle, "native", task=task, node_limit=limit)
    assert (result.status, result.stats["nodes"]) == ("timeout", limit)


def test_laying_out_a_large_theme_looks_at_the_clock_within_each_word():
    class Counting(Run):
        looks = 0

        def tick(self):
            self.looks += 1
            if self.nodes > 101:  # a node for each line, and then one for each word
                raise OutOfTimeError

    puzzle = load("open-50x50", design="american").with_rules(require=THEME)
    designer = BlocksFirst(Problem.of(puzzle), run := Counting(Request()))
    run.looks = 0
    with pytest.raises(OutOfTimeError):
        next(designer.designs())
    assert run.looks > 2 * 2  # two pairs were placed by then
