"""The `candidates` command, which tells a setter what words can still go on one site."""

import re
import textwrap
import time
from collections import Counter

import click

from crossword_cp.cli import console, exit_codes, options
from crossword_cp.formats.inputs import Inputs
from crossword_cp.jit.kernels import compile_entries
from crossword_cp.model.errors import InputError
from crossword_cp.model.problem import Problem
from crossword_cp.model.run import Request
from crossword_cp.model.slot import Slot
from crossword_cp.plumbing.numbers import counted
from crossword_cp.plumbing.tables import printable
from crossword_cp.running.single import check_request
from crossword_cp.stepping.candidates import marks
from crossword_cp.stepping.engine import Engine


def _site(problem: Problem, name: str) -> Slot:
    """Return the site with a name such as `17A`, `17-across` or `4 down`."""
    sites = {}
    for site in problem.sites:
        sites[f"{problem.grid.numbers[site.start]}{site.direction[0].upper()}"] = site
    short = re.sub(r"[- ]|CROSS$|OWN$", "", name.upper())
    if short not in sites:
        known = textwrap.shorten(" ".join(sites), 400)
        raise InputError(f"there is no site {name!r}; there are {known}")
    return sites[short]


def _exit_code(found: Counter[str]) -> int:
    """Return the code that `solve` would: a fill exists, none does, or it is not known."""
    if found["fillable"]:
        return exit_codes.OK
    return exit_codes.GAVE_UP if found["unknown"] else exit_codes.NO_FILL


@options.command("candidates")
@options.puzzle
@click.argument("name", metavar="SITE")
@click.option("--time-limit", default=10.0, show_default=True, metavar="SECONDS", help="For all.")
@options.seed
@options.as_json
@options.inputs
def command(
    source: str, name: str, time_limit: float, seed: int, as_json: bool, inputs: Inputs
) -> int:
    """List the words that still fit a site, such as 17A or 4D.

    Each is then marked fillable, impossible or unknown.
    """
    check_request(Request(time_limit=time_limit))
    puzzle = options.load_puzzle(source, inputs)
    problem = Problem.of(puzzle)
    problem.require_fixed_blocks("candidates")
    site = _site(problem, name)
    compile_entries(console.note)
    deadline = time.monotonic() + time_limit
    engine = Engine(problem)
    status = dict.fromkeys(engine.words(site), "unknown")
    scores = {word: puzzle.entry_score(word) for word in status}
    was_interrupted = False

    def show(word: str) -> None:
        if not as_json:
            print(f"{printable(word)} {scores[word]:4} {status[word]}", flush=True)

    console.note(f"propagation leaves {counted(len(status), 'word')} on {name}")
    if status and not as_json:
        print(*textwrap.wrap(printable(" ".join(status)), 80), "", sep="\n", flush=True)
    try:
        for word, mark in marks(engine, site, deadline, seed):
            status[word] = mark
            show(word)
    except KeyboardInterrupt:
        was_interrupted = True
    if as_json:
        rows = [{"word": word, "score": scores[word], "status": status[word]} for word in status]
        print(console.to_json({"candidates": rows}))
    for word in status:
        if status[word] == "unknown":
            show(word)
    found = Counter(status.values())
    totals = (f"{found[mark]:,} {mark}" for mark in ("fillable", "impossible", "unknown"))
    console.note(", ".join(totals))
    return exit_codes.INTERRUPTED if was_interrupted else _exit_code(found)
