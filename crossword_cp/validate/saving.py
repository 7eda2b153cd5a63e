"""A failing puzzle as a file, with the command that shows the failure again."""

import re
from itertools import count
from pathlib import Path

from crossword_cp.formats.files import make_folder, write_atomically
from crossword_cp.formats.ipuz import write_ipuz
from crossword_cp.formats.loader import Inputs
from crossword_cp.formats.p99 import write_p99
from crossword_cp.running import reproduce
from crossword_cp.validate.campaign import Settings
from crossword_cp.validate.trial import Finding


def save_finding(finding: Finding, folder: Path, settings: Settings) -> None:
    """Sets the finding's file and command. No earlier finding is overwritten."""
    make_folder(folder)
    puzzle = finding.puzzle
    name = re.sub(r"\W+", "-", finding.culprit.target, flags=re.ASCII).strip("-")[:60] or "solver"
    stems = (folder / f"{name}-{finding.kind}-{number}" for number in count(1))
    stem = next(stem for stem in stems if not stem.with_suffix(".sh").exists())
    inputs = Inputs(allow_reuse=puzzle.allow_reuse)
    if puzzle.grid.barred:  # a .dat file has no bars
        finding.file, words = stem.with_suffix(".ipuz"), stem.with_suffix(".words")
        write_atomically(finding.file, write_ipuz(puzzle, puzzle.grid.rows))
        write_atomically(words, write_p99(puzzle).partition("\n\n")[0] + "\n")
        inputs = Inputs((str(words),), keep_repeats=True, allow_reuse=puzzle.allow_reuse)
    else:
        finding.file = stem.with_suffix(".dat")
        write_atomically(finding.file, write_p99(puzzle))
    if finding.needs_history:
        cases = ["--cases", str(finding.case), "--seed", str(settings.seed)]
        cases += reproduce.flag("skip", tuple(sorted(settings.skipped)))
    else:
        cases = ["--puzzle", *reproduce.puzzle_arguments(str(finding.file), inputs)]
        cases += reproduce.flag("seed", finding.seed)
    finding.command = reproduce.command_line(
        [
            "validate",
            *reproduce.backend_arguments(finding.subject),
            *reproduce.backend_arguments(finding.reference, "against"),
            *cases,
            *reproduce.flag("threads", settings.threads > 1 and settings.threads),
            *reproduce.flag("memory_limit", settings.memory_limit),
        ]
    )
    write_atomically(stem.with_suffix(".sh"), f"{finding.command}\n")
