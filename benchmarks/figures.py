"""Measures the figures of docs/results.md, and prints them.

    python benchmarks/figures.py DATA OUT [FIGURE]...

DATA holds the public data. The result folders go under OUT, and are resumed. Orca, Ingrid, Qxw and
Wombat must be on the PATH. The figures that set this release beside an older one need BEFORE in the
environment, as the folder of that one's checkout.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean, mean, median
from typing import Any

from crossword_cp import bench
from crossword_cp.benchmarking.records import Record, read_folder

DATA, OUT = (Path(name).absolute() for name in sys.argv[1:3])
COMMAND = [sys.executable, "-m", "crossword_cp"]
STWL = DATA / "words" / "stwl.dict"
LONG_COUNT = ["open-6x6", "--count", "--backend", "native,symmetry=off"]
# Rows, and the least score of a word. Only the last was used for tuning.
COUNTED = {
    "notched-6x6": ("##.... #..... ...... ...... .....# ....##", 80),
    "open-4x7": ("....... ....... ....... .......", 65),
    "given-6x6": ("...... .A.... ...... ...... ....E. ......", 45),
    "given-5x7": ("P...... ....... ....... ....... ......S", 45),
    "given-r-6x6": ("...... ...... ..R... ...... ...... ......", 45),
}


def grid(name: str) -> str:
    return str(DATA / "grids" / f"{name}.txt")


def run(*arguments: object, folder: str | None = None) -> tuple[Any, float]:
    """A command's JSON, and its seconds from start to end. Python imports from the folder first."""
    started = time.perf_counter()
    command = [*COMMAND, *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder or OUT)
    if done.returncode in (2, 4):
        raise SystemExit(done.stdout + done.stderr)
    return json.loads(done.stdout), time.perf_counter() - started


def seconds(result: dict[str, Any]) -> float:
    return float(sum(result["seconds"].values()))


def records(name: str, instances: list[dict[str, Any]], **keys: Any) -> list[Record]:
    def lines(table: dict[str, Any]) -> list[str]:
        return [f"{key} = {json.dumps(value, default=str)}" for key, value in table.items()]

    blocks = [line for instance in instances for line in ["[[instance]]", *lines(instance)]]
    (OUT / f"{name}.toml").write_text("\n".join([*lines(keys), *blocks]))
    if bench(OUT / f"{name}.toml", OUT / name).agree is False:
        print("DISAGREEMENT")
    return read_folder(OUT / name).records


def counts() -> None:
    instances = []
    for name, (rows, least) in COUNTED.items():
        (OUT / f"{name}.txt").write_text(rows.replace(" ", "\n"))
        instances.append({"puzzle": f"{name}.txt", "min_score": least})
    backends = ["native,symmetry=off", "orca"]
    runs = records("counts", instances, backends=backends, task="count", time_limit=60)
    times = {(r.instance, r.backend): seconds(r.result.to_json()) for r in runs}
    ratios = [times[n, "orca"] / ours for (n, backend), ours in times.items() if backend != "orca"]
    print(*((r.instance, r.backend, r.result.count, times[r.key[:2]]) for r in runs), sep="\n")
    print(f"Orca takes {geometric_mean(ratios):.1f} times as long; {min(ratios):.1f} at the least")


def orcas_grid() -> None:
    instance = {"puzzle": DATA / "formats" / "bench_15x15.grid", "words": STWL, "min_score": 30}
    keys = {"backends": ["native,symmetry=off", "orca"], "task": "count", "time_limit": 180}
    for record in records("orcas-grid", [instance], **keys):
        print(record.backend, record.result.status, record.result.count, record.result.seconds)


def whole_command() -> None:
    times: dict[str, list[tuple[float, ...]]] = {"now": [], "before": [], "ingrid": []}
    for name in ["15.01", *["15.01", "15.02", "15.03", "15.04", "15.05"] * 2]:
        for side, folder in (("now", None), ("before", os.environ["BEFORE"])):
            result, waited = run("solve", grid(name), "--words", STWL, folder=folder)
            times[side].append((waited, *result["seconds"].values()))
        started = time.perf_counter()
        ingrid = ["ingrid_core", grid(name), "--wordlist", str(STWL), "--min-score", "0"]
        if len(times["ingrid"]) < 6:
            subprocess.run(ingrid, capture_output=True, check=True)
            times["ingrid"].append((time.perf_counter() - started,))
    for side, rows in times.items():  # the first run fills the caches
        print(side, [round(median(column), 3) for column in zip(*rows[1:], strict=True)])


def rivals_before() -> None:
    grids = [[grid(f"15.{n:02}"), "--min-score", "45"] for n in range(1, 11)]
    fill_ins = [[f"hard-{name}"] for name in ("decoys", "dense-fives", "dense-fours")]
    fill_ins += [["hard-fives"], ["hard-fours"], ["hard-threes"], ["no-fill-supply"]]
    for backend, puzzles in (("cpsat", grids), ("cpsat", fill_ins), ("constraint", grids)):
        pairs = [
            [
                min(
                    8,
                    seconds(run("solve", *p, "--backend", backend, "--time-limit", 8, folder=f)[0]),
                )
                for f in (os.environ["BEFORE"], None)
            ]
            for p in puzzles
        ]
        ratio = geometric_mean(before / now for before, now in pairs)
        print(backend, f"{ratio:.1f} times as fast", [[round(s, 2) for s in p] for p in pairs])


def _by_time(record: Record, limit: float) -> float:
    return max((score for at, score in record.result.improvements or () if at <= limit), default=0)


def romanian() -> None:
    instances = [{"puzzle": DATA / "romanian" / "inst-2013-*.pzl"}]
    runs = records("2013", instances, backends=["native"], task="best", time_limit=60)
    for limit in (10, 60):
        scores = [_by_time(record, limit) for record in runs]
        print(limit, "s:", scores, f"mean {mean(scores):.1f}")
    print("bounds:", [record.result.bound for record in runs])
    keys = {"backends": ["native"], "task": "best", "time_limit": 10, "seed": 1, "repeats": 2}
    scores = [_by_time(record, 10) for record in records("2013-seeds", instances, **keys)]
    print("10 s, seeds 1 and 2:", scores, f"mean {mean(scores):.1f}")


def wombat() -> None:
    """With the settings of its README, under which it stops at its first fill."""
    flags = "-v 0 -ntw3456 20 20 20 20 -mnw 100 -s 1 -mts 150 -t 20 -start_slot -1 -search 5"
    for name in ["dictionary.txt", "them-dic-13.txt"]:
        (OUT / name).write_bytes((DATA / "romanian" / name).read_bytes())
    for number in range(12):
        puzzle = DATA / "romanian" / f"inst-2013-{number}.pzl"
        command = ["timeout", "22", "wombat", *flags.split(), "-heur", "13", "-weight", ".5"]
        done = subprocess.run([*command, "-i", puzzle], capture_output=True, text=True, cwd=OUT)
        found = re.findall(r"solutions found: [1-9].*?score: (\d+)", done.stdout + done.stderr)
        print(number, found[-1] if found else "no fill", flush=True)


def workers() -> None:
    from distributed import LocalCluster

    for size in (1, 2):
        settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with LocalCluster(n_workers=size, **settings) as cluster:  # type: ignore[no-untyped-call]
            address = cluster.scheduler_address
            result, waited = run("solve", *LONG_COUNT, "--scheduler", address)
        print(size, "workers:", result["count"], f"{waited:.1f} s", flush=True)


def best() -> None:
    years = [{"puzzle": DATA / "romanian" / f"inst-{y}-[0-3].pzl"} for y in (2007, 2008, 2011)]
    american = [{"puzzle": grid("15.0[125]"), "min_score": 45}]
    large = [{"puzzle": DATA / "challenge" / "grid-19.05*"}]
    keys = {"task": "best", "backends": ["native"], "time_limit": 10}
    for name, instances, more in (
        ("years", years, {}),
        ("american", american, {"repeats": 3}),
        ("large", large, {"repeats": 3}),
        (
            "cpsat-best",
            [{"puzzle": grid("15.0[15]"), "min_score": 45}],
            {"backends": ["cpsat"], "time_limit": 15},
        ),
    ):
        runs = records(name, instances, **keys | more)
        print(name, [(r.result.score, r.result.bound) for r in runs], flush=True)


def hard() -> None:
    instances: list[dict[str, Any]] = [
        {"puzzle": [grid("21.10"), grid("15.06"), grid("23.06")], "min_score": 65},
        {"puzzle": grid("23.10"), "min_score": 45},
        {
            "puzzle": [
                Path(__file__).absolute().parent.parent
                / "tests"
                / "stored"
                / "puzzles"
                / "fours-3.dat"
            ]
        },
        {"puzzle": DATA / "xcsp3" / "*vg-10-11*"},
    ]
    for record in records("hard", instances, backends=["native"], time_limit=60):
        print(record.instance[-40:], record.result.status, record.result.seconds)


def proofs() -> None:
    small = [[name, "--min-score", "90"] for name in ("open-4x4", "corners-6x6")]
    large = [[n, "--min-score", "65"] for n in ("open-5x5", "open-7x7", "givens-5x5", "givens-7x7")]
    cases = [(puzzle, ["--count"]) for puzzle in small + large]
    files = sorted((DATA / "challenge").glob("grid-[02p]*"))
    cases += [([str(file)], ["--best"]) for file in files]
    cases += [([grid("21.10"), "--min-score", "65"], [])]
    for puzzle, task in [cases[0], *cases]:  # the first compiles the checker
        plain, proving = (
            run("solve", *puzzle, *task, "--backend", "native", *more)[0]
            for more in ([], ["--proof", "proof"])
        )
        _, checking = run("check", *puzzle, "--proof", "proof")
        sizes = f"{seconds(plain):.3f} {seconds(proving):.3f} {checking:.2f}"
        print(puzzle[0][-30:], sizes, (OUT / "proof").stat().st_size, "bytes", flush=True)


def real_puzzles() -> None:
    for name in ("15.01", "19.05", "21.01", "23.01", "puzzle12"):
        for words in (["--min-score", "45"], ["--words", str(STWL)]):
            outcome, _ = run("validate", grid(name), *words, "--backend", "native", "--cases", 40)
            tally = outcome["backends"]["native"]
            counted = {key: tally[key] for key in ("passed", "failed", "unchecked")}
            print(name, words[0], counted, outcome["with_fill"], "with a fill", flush=True)


FIGURES: list[Callable[[], None]] = [
    *(counts, orcas_grid, whole_command, rivals_before, proofs),
    *(romanian, wombat, best, hard, workers, real_puzzles),
]

if __name__ == "__main__":
    OUT.mkdir(parents=True, exist_ok=True)
    for figure in FIGURES:
        if figure.__name__ in (sys.argv[3:] or [figure.__name__]):
            print(f"\n## {figure.__name__}", flush=True)
            figure()
