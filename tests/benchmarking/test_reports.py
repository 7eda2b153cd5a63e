import csv
import io
import json
from collections import Counter
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from crossword_cp import Result, bench, load_results
from crossword_cp.benchmarking.records import BackendEntry, InstanceEntry, Manifest, Record, Stored
from crossword_cp.benchmarking.report import curves, tables
from crossword_cp.benchmarking.report.statistics import geometric_ratio
from crossword_cp.benchmarking.report.summary import Report
from crossword_cp.plumbing.tables import escape
from tests.support import ROOT, cli, program, records, shell, write

NAMES = ["15.10", "<b>", "a|b", "=1+1", "$x_1$ & <script>"]
STORED = ROOT / "tests" / "stored" / "results-1"


def folder_of(times, hosts=None, count=1):
    """`times` has a list for each backend: its seconds on each instance, or None for a timeout."""
    size = len(next(iter(times.values())))
    instances = {
        str(n): InstanceEntry(
            "count", None, 10, None, 1, False, str(n), "", [".."], [], [], 1, "", []
        )
        for n in range(size)
    }
    backends = {name: BackendEntry("", [], name) for name in times}
    manifest = Manifest(2, "s", 1, 0, backends, instances, {})
    runs = []
    for name, row in times.items():
        for number, seconds in enumerate(row):
            result = (
                Result("solved", name, [["AB"]], count, True, 50)
                if seconds
                else Result("timeout", name)
            )
            result.seconds["search"] = seconds or 10
            runs.append(Record(result, str(number), "count", 0, 0, (hosts or {}).get(name, "here")))
    return Stored(manifest, runs)


def compare_folders(new, old):
    report = Report(new)
    report.compare_with(old)
    return report.comparison


def test_the_figures():
    fast, slow, best = Report(
        folder_of({"slow": [2, 16, 1, None], "fast": [1, 2, None, 3]})
    ).standings
    assert (fast.backend, fast.solved, fast.par2, fast.quartiles) == (
        "fast",
        3,
        6.5,
        [1.75, 2.5, None],
    )
    assert (slow.rank, slow.par2, slow.ratio.pairs) == (2, 9.75, 2)
    margin = 2**12.7062  # Student's t with one degree of freedom, for the ratios 2 and 8
    interval = slow.ratio.low, slow.ratio.value, slow.ratio.high
    assert interval == pytest.approx((4 / margin, 4, 4 * margin), rel=1e-4)
    assert (best.solved, best.par2) == (4, 1.75)


@pytest.mark.parametrize(
    ("status", "slowdown"),
    [("timeout", 20**0.5), ("error", 20**0.5), ("memory", 20**0.5), ("unsupported", 2)],
)
def test_a_run_that_failed_counts_as_its_limit_in_the_time_taken(status, slowdown):
    stored = folder_of({"a": [1, 1], "b": [2, None]})
    stored.records[-1].result.seconds["search"] = 10 if status == "timeout" else 0.01
    stored.records[-1].result.status = status
    assert Report(stored).standings[1].slowdown.value == pytest.approx(slowdown)


def test_runs_on_different_hosts_are_not_paired():
    assert Report(folder_of({"a": [1], "b": [2]}, {"b": "there"})).standings[1].ratio is None


def test_the_interval_narrows_with_more_instances():
    few, many = (geometric_ratio([[1], [4]] * n) for n in (3, 100))
    assert few.low < many.low < 2 < many.high < few.high


@pytest.mark.parametrize(
    ("times", "count", "regression"),
    [
        ([1.3, 0.8, 0.004], 1, None),
        ([0.1, 0.1, 0.001], 1, None),
        ([4, 1, 0.001], 1, "times slower"),
        ([None, 1, 0.001], 1, "times slower"),
        ([1, 1, 0.001], 2, "the counts differ"),
    ],
)
def test_against_an_older_folder(times, count, regression):
    report = Report(folder_of({"a": times}, count=count))
    report.compare_with(folder_of({"a": [1, 1, 0.001]}))
    found = report.comparison.regressions
    assert (regression in found[0] and report.agree is False) if regression else not found


@pytest.mark.parametrize(("seconds", "is_regression"), [(7, True), (9.5, False)])
def test_a_run_that_no_longer_finishes(seconds, is_regression):
    comparison = compare_folders(folder_of({"a": [None]}), folder_of({"a": [seconds]}))
    [line] = comparison.regressions if is_regression else comparison.notes
    assert ("no longer finishes" in line, bool(comparison.regressions)) == (True, is_regression)


@pytest.mark.parametrize(("score", "regressions"), [(97, 0), (120, 0), (90, 1), (None, 1)])
def test_a_best_fill_that_got_worse(score, regressions):
    def folder(score):
        stored = folder_of({"a": [None]})
        [record] = stored.records
        record.task = "best"
        if score:
            record.result = Result("solved", "a", [["AB"]], 1, False, score)
        return stored

    assert len(compare_folders(folder(score), folder(100)).regressions) == regressions


def test_a_changed_limit_is_noted():
    old = folder_of({"a": [1, 1]})
    old.manifest.instances["1"].time_limit = 5
    notes = compare_folders(folder_of({"a": [1, 1]}), old).notes
    assert notes == ["the folders differ in the time limit of 1"]


@pytest.mark.parametrize("folder", [STORED.with_name(f"results-{n}") for n in (1, 2, 3)])
def test_a_folder_of_each_format_version_opens(folder):
    done = cli("report", folder, "--against", folder, "--json")
    assert (done.returncode, json.loads(done.stdout)["runs"]) == (0, 4)
    assert cli("report", folder, "-o", "page.html").returncode == 0


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("manifest.json", '"format_version": 1', '"format_version": 9', "format version 9"),
        ("manifest.json", '"instances"', '"other"', "damaged"),
        ("manifest.json", '"grid": [', '"grid": null, "x": [', "grid"),
        ("runs.jsonl", '"score": 150', '"score": "x"', "line 1: this is no run"),
        ("runs.jsonl", '"repeat"', "repeat", "line 1: this is not valid JSON"),
        ("runs.jsonl", '"seconds"', '"seconds": 1, "x"', "line 1: this is no run"),
    ],
)
def test_a_damaged_folder_is_refused(file, old, new, message):
    for path in STORED.iterdir():
        write(
            f"o/{path.name}",
            path.read_text().replace(old, new) if path.name == file else path.read_text(),
        )
    done = cli("report", "o")
    assert (done.returncode, message in done.stderr) == (2, True)


@pytest.fixture
def odd_names():
    for size, name in enumerate(NAMES, 2):
        write(name, f"{'A' * size}\n\n{'.' * size}\n")
    write("<i>$a$.py", "def f(rows, words):\n    return words if len(rows[0]) < 6 else None")
    write(
        "s.toml", f"backends = ['forward', 'native', '<i>$a$.py:f']\n[[instance]]\npuzzle = {NAMES}"
    )
    assert cli("bench", "s.toml", "--out", "o").returncode == 4


def test_names_stay_text(odd_names):
    simple, markdown, latex, sheet = (
        cli("report", "o", "--table", style).stdout
        for style in ("simple", "markdown", "latex", "csv")
    )
    assert all(f"\n{name} " in simple for name in NAMES)
    assert all(text in markdown for text in ("| 15.10 ", "| &lt;b&gt; ", r"| a\|b "))
    assert all(text in latex for text in (r"a\textbar{}b", r"\$x\_1\$ \& \textless{}script"))
    instances = {row["instance"] for row in csv.DictReader(io.StringIO(sheet))}
    assert instances == {"'15.10", "<b>", "a|b", "'=1+1", NAMES[-1]}


def test_latex_joins_no_characters_into_others():
    assert escape("---a,,!`''", "latex") == (
        r"-{}-{}-a,{},!\textasciigrave{}\textquotesingle{}\textquotesingle{}"
    )


def test_the_page_in_a_browser(odd_names):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page, requests, errors = browser.new_context(offline=True).new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(Path("o/report.html").absolute().as_uri())
        names = page.locator("#instances td:first-child")
        assert names.all_inner_texts() == NAMES
        assert page.locator("h2").first.inner_text() == "Disagreements"
        assert page.locator("b, i").count() == 0
        plots = [
            page.locator(f"#{kind} svg").count() for kind in ("cactus", "scatters", "scalings")
        ]
        assert (plots, page.locator("svg.grid").count()) == ([1, 3, 1], 5)
        assert "<i>$a$.py:f" in page.locator("#scatters").text_content()
        for is_descending in (False, True):
            page.locator("#instances th", has_text="native").click()
            column = page.locator("#instances th").all_inner_texts().index("native") + 1
            times = list(
                map(float, page.locator(f"#instances td:nth-child({column})").all_inner_texts())
            )
            assert times == sorted(times, reverse=is_descending)
        assert (len(requests), errors) == (1, [])


def test_an_old_folders_evidence_refutes_a_new_claim():
    old, new = folder_of({"a": [None]}), folder_of({"a": [1]})
    old.records[0].result = Result("timeout", "a", [["AB"]], 4, False, 50)
    assert "a: at least 4" in compare_folders(new, old).regressions[0]
    for stored, score in ((old, 60), (new, 50)):
        stored.records[0].task = "best"
        stored.records[0].result = Result("solved", "a", [["AB"]], 1, stored is new, score)
    assert "a scored 60" in compare_folders(new, old).regressions[0]


def test_an_unfinished_folder_does_not_pass_the_gate():
    new = folder_of({"a": [1, 1]})
    del new.records[1]
    assert "unfinished" in compare_folders(new, folder_of({"a": [1, 1]})).regressions[0]


def test_the_first_table_counts_timeouts():
    report = Report(folder_of({"fast": [0.1, 0.1], "fails": [0.1, None]}))
    assert tables.ranking_table(report).rows[1][5] == "at least 10.0x"
    assert tables.details_table(report).rows[1][4] == "1.00, 1 pair"
    assert "10 s" in tables.ranking_table(report).notes[1]


def test_html_and_commands_keep_odd_names_as_text():
    name = "<img src=x>\t\n.dat"
    write(name, "AB\n\n..\n")
    write("m.py", "def f(rows, words):\n    raise ValueError('<img src=y>')")
    write("s.toml", f"backends = ['m.py:f']\n[[instance]]\npuzzle = {json.dumps(name)}")
    command = json.loads(cli("bench", "s.toml", "--out", "o", "--json").stdout)["disagreements"][0][
        "command"
    ]
    assert (command.isprintable(), shell(command).returncode) == (True, 4)
    assert "<img" not in cli("report", "o", "--table", "html").stdout


def test_an_experiment_from_suite_to_figures():
    text = 'backends = ["native", "forward"]\ntime_limit = 0.5\n'
    text += '[[instance]]\nname = "s"\nseries = "sweep"\n'
    text += 'puzzle = "open-3x3"\nsample = [100, 3000, 20000]\nsample_seed = [0, 1]\n[[instance]]\n'
    text += (
        'puzzle = "open-3x3"\ntask = "best"\nmin_score = 90\nknown_best = 540\nseries = "best"\n'
    )
    results = bench(write("s.toml", text), "o")
    assert results == load_results("o")
    rows = results.rows()
    assert (rows[0]["instance"], rows[0]["words"], rows[0]["time_limit"]) == (
        "s (sample=100, sample_seed=0)",
        100,
        0.5,
    )
    assert (
        next(run for run in records("o") if run.get("improvements"))["improvements"][-1][1] == 540
    )
    done = cli("report", "o", "--plots", "p", "--time", "cpu")
    assert all(said in done.stdout for said in ("series sweep", "CPU time", "(published: 540)"))
    kinds = Counter((path.stem.split("-")[0], path.suffix) for path in Path("p").iterdir())
    assert [kinds[k, ".pdf"] for k in ("cactus", "scatter", "transition", "score")] == [1, 1, 2, 1]
    [scatter] = Path("p").glob("scatter*.svg")
    assert all(label in scatter.read_text() for label in ("a fill", "no fill", "limit, 0.5 s"))
    assert b"Type3" not in Path("p/cactus.pdf").read_bytes()


def test_a_gate_does_not_blame_the_old_folder_for_runs_that_no_longer_finish():
    study = ["compare", "lesson", "--count", "--backend", "backtrack"]
    cli(*study, "--out", "old")
    cli(*study, "--node-limit", 1, "--out", "new")
    shown = cli("report", "new", "--against", "old", "--measure", "nodes").stdout
    assert "no longer finishes" in shown
    assert "the old folder has no nodes" not in shown
    assert "1 node," in " ".join(shown.split())


def test_the_share_filled_is_plotted_against_the_estimate():
    stored = folder_of({"a": [1.0] * 15 + [None] * 9, "b": [1.0] * 6 + [None] * 18})
    for number, instance in enumerate(stored.manifest.instances.values()):
        instance.task = "first"
        instance.log10_fills = 15.0 - number
    plot = curves.by_estimate(Report(stored))
    assert plot.title == "Instances: 8, 8, 8"
    lines = plot.lines
    assert lines["a"] == [(-4, 0), (4, 7 / 8), (12, 1)]
    assert lines["b"] == [(-4, 0), (4, 0), (12, 6 / 8)]
