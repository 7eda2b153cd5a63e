"""Measures the figures of docs/results.md, and prints them.

    python benchmarks/figures.py DATA OUT [FIGURE]...

DATA holds `grids/15.01.txt` and so on, `words/scowl.dict` and `words/stwl.dict`. The result folders
go under OUT, and are resumed. Orca, Ingrid and Qxw must be installed, and nothing else running.
"""

import json
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from statistics import geometric_mean, mean
from string import ascii_uppercase
from typing import Any

from crossword_cp import load
from crossword_cp.backends.external.definitions import peer_programs
from crossword_cp.backends.external.program_io import GRID_WRITERS
from crossword_cp.bench.records import Record, read_folder
from crossword_cp.bench.report.statistics import Clock
from crossword_cp.bench.report.summary import Report
from crossword_cp.model.problem import Problem
from crossword_cp.model.result import total_seconds
from crossword_cp.plumbing.tables import render_table

DATA, OUT = (Path(name).absolute() for name in sys.argv[1:3])
COMMAND = [sys.executable, "-m", "crossword_cp"]
STWL, SCOWL = (str(DATA / "words" / name) for name in ("stwl.dict", "scowl.dict"))
LISTS: dict[str, dict[str, Any]] = {
    "stwl50": {"words": STWL, "min_score": 50},
    "scowl55": {"words": SCOWL, "min_score": 45},
    "scowl35": {"words": SCOWL, "min_score": 65},
}
OPEN = [f"open-{size}" for size in ("4x4", "5x5", "5x6", "6x6", "7x7")]
IRREGULAR = ["corners-6x6", "steps-7x7", "givens-5x5", "givens-7x7"]


def grids(*patterns: str) -> list[str]:
    return [str(path) for name in patterns for path in sorted(DATA.glob(f"grids/{name}.txt"))]


def run(*arguments: object) -> str:
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode == 2:
        raise SystemExit(done.stdout + done.stderr)
    return done.stdout


def bench(name: str, puzzles: list[str], **keys: Any) -> list[Record]:
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    suite = OUT / f"{name}.toml"
    suite.write_text("\n".join([*lines, "[[instance]]", f"puzzle = {json.dumps(puzzles)}"]))
    run("bench", suite, "--out", OUT / name)
    return read_folder(OUT / name).records


def show(name: str, clock: Clock = "search", *, by_instance: bool = False) -> None:
    report = Report(read_folder(OUT / name), clock, "native")
    for item in report.disagreements:
        print(f"DISAGREEMENT on {item.instance}: {item.message:.80}")
    print(report.headline, render_table(report.ranking_table(), "markdown"), sep="\n")
    if by_instance:
        print(render_table(report.instance_table(), "markdown"))


def counts() -> None:
    for name, puzzles in (("open", OPEN), ("irregular", IRREGULAR)):
        keys = {"backends": ["native", "orca"], "task": "count", "time_limit": 120, "repeats": 2}
        bench(name, puzzles, min_score=65, **keys)
        show(name, by_instance=True)


def first_fills() -> None:
    twenty = grids("15.*", "19.0[1-3]", "21.0[1-5]", "23.0[23]")
    for name in ("stwl50", "scowl55"):
        bench(name, twenty, backends=["native", "ingrid"], time_limit=10, repeats=2, **LISTS[name])
        show(name)


def decided() -> None:
    for name, words in LISTS.items():
        keys = {"backends": ["native"], "time_limit": 10, "repeats": 3, **words}
        runs = bench(f"forty-{name}", grids("15.*", "19.*", "2[13].*"), **keys)
        left = [(Path(r.instance.split()[0]).stem, r.seed) for r in runs if not r.is_decided]
        print(name, "decided by seed", Counter(r.seed for r in runs if r.is_decided), "not", left)


def scores() -> None:
    for words in (STWL, SCOWL):
        keys = {"backends": ["native", "ingrid"], "time_limit": 30, "words": words}
        runs = bench(f"scores-{Path(words).stem}", grids("15.*"), **keys)
        sites = {path: len(load(path).sites) for path in grids("15.*")}
        for backend in ("native", "ingrid"):
            found = [(r.instance.split()[0], r.result.score) for r in runs if r.backend == backend]
            means = [score / sites[path] for path, score in found if score]
            print(Path(words).name, backend, f"{mean(means):.1f} over {len(means)} fills")


def whole_command() -> None:
    plain, deck = OUT / "plain.txt", OUT / "deck.txt"
    plain.write_text("\n".join(load("open-3x3", words=STWL).words.listed))
    peers, times = peer_programs(), dict[str, list[float]]()
    for grid in grids("15.0[1-5]"):
        deck.write_text(GRID_WRITERS["qxw"](Problem.of(load(grid))))
        commands = {
            "solve": [*COMMAND, "solve", grid, "--words", STWL],
            "ingrid": peers["ingrid"].arguments(peers["ingrid"].command, grid=grid, words=STWL),
            "qxw": peers["qxw"].arguments(peers["qxw"].command, grid=str(deck), words=str(plain)),
        }
        for name, command in commands.items():
            started = time.perf_counter()
            subprocess.run(command or [name], capture_output=True, check=True)
            times.setdefault(name, []).append(time.perf_counter() - started)
    print({name: round(geometric_mean(seconds), 2) for name, seconds in times.items()})


def threads() -> None:
    def seconds(puzzle: str, threads: int = 1) -> float:
        output = run("solve", puzzle, "--count", "--min-score", 65, "--threads", threads, "--json")
        return float(json.loads(output)["seconds"]["search"])

    gains, ceilings = [], []
    with ThreadPoolExecutor(2) as pool:
        for puzzle in ["steps-7x7", "open-6x6", "corners-6x6"] * 10:
            alone = seconds(puzzle)
            gains.append(alone / seconds(puzzle, 2))
            ceilings.append(2 * alone / mean(pool.map(seconds, [puzzle] * 2)))
    print(f"two threads: {geometric_mean(gains):.2f}, from {min(gains):.2f} to {max(gains):.2f}")
    print(f"two separate processes: {geometric_mean(ceilings):.2f}")


def against_cpsat() -> None:
    for grid in grids("15.0[12]"):
        flags = ["--words", SCOWL, "--min-score", 45, "--backend", "native", "--backend", "cpsat"]
        print(run("compare", grid, *flags))


def best() -> None:
    for backend, limit in (("native", 10), ("cpsat", 60)):
        keys = {"backends": [backend], "task": "best", "time_limit": limit, **LISTS["scowl55"]}
        runs = bench(f"best-{backend}", grids("15.0[125]"), **keys)
        print(backend, [(r.result.score, r.result.bound) for r in runs])


def fill_ins() -> None:
    for length in (4, 5, 6):
        for seed in range(4):
            target = OUT / f"fill-in-{length}-{seed}.dat"
            run(
                "generate",
                "fill-in",
                "--size",
                25,
                "--length",
                length,
                "--seed",
                seed,
                "-o",
                target,
            )
    bench("fill-ins", ["fill-in-*.dat"], backends=["native", "cpsat"], time_limit=10)
    show("fill-ins", "total", by_instance=True)


def _whole_solve(*arguments: object) -> str:
    """In a process of its own, whose peak is then that of the command alone."""
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True, "
        "check=True); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)"
    )
    started = time.perf_counter()
    peak = subprocess.check_output(
        [sys.executable, "-c", probe, *COMMAND, "solve", *map(str, arguments)]
    )
    return f"{time.perf_counter() - started:.2f} s, {int(peak)} MB"


def memory() -> None:
    print("23.02 with stwl.dict:", _whole_solve(*grids("23.02"), "--words", STWL))
    chance, path = Random(0), OUT / "made-up.txt"
    characters = [chr(0x4E00 + number) for number in range(5_000)]
    zipf = [1 / (rank + 20) for rank in range(5_000)]
    words = ["".join(chance.choices(characters, zipf, k=4)) for _ in range(28_750)]
    words += ["".join(characters[at : at + 4]) for at in range(0, 5_000, 4)]
    path.write_text("\n".join(words), "utf-8")
    print("30,000 words, 5,000 characters:", _whole_solve("idioms", "--words", path))
    for size in (300_000, 3_000_000):
        made_up = (
            "".join(chance.choices(ascii_uppercase, k=chance.randint(3, 15))) for _ in range(size)
        )
        path.write_text("".join(f"{word};{chance.randint(1, 99)}\n" for word in made_up))
        print(f"{size:,} words:", _whole_solve("british-15", "--words", path))


def suites() -> None:
    for name in ("fill", "count"):
        run("bench", name, "--out", OUT / name)
        show(name, "total", by_instance=True)


def overhead() -> None:
    started = time.perf_counter()
    runs = bench("overhead", ["p99-example"], repeats=100)
    spare = time.perf_counter() - started - sum(total_seconds(r.result) for r in runs)
    print(f"{spare / len(runs):.3f} s for each of {len(runs)} runs, start-up and report included")


FIGURES: list[Callable[[], None]] = [
    *(against_cpsat, counts, threads, memory, overhead, whole_command, fill_ins),
    *(first_fills, scores, decided, best, suites),
]

if __name__ == "__main__":
    OUT.mkdir(parents=True, exist_ok=True)
    for figure in FIGURES:
        if figure.__name__ in (sys.argv[3:] or [figure.__name__]):
            print(f"\n## {figure.__name__}", flush=True)
            figure()
