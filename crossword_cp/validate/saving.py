"""A failing puzzle as a file, with the command that shows the failure again."""

import re
from dataclasses import replace
from itertools import count
from pathlib import Path

from crossword_cp.formats.inputs import Inputs
from crossword_cp.formats.puzzles.p99 import write_p99
from crossword_cp.formats.puzzles.writers import render
from crossword_cp.model.grid import OPEN, Grid
from crossword_cp.plumbing.files import make_folder, write_atomically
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
    grid, limit = puzzle.grid, puzzle.max_shared_substring
    inputs = Inputs(allow_reuse=puzzle.allow_reuse, max_shared_substring=limit)
    if grid.barred or grid.wild or grid.letter_sets:  # a .dat file has none of these
        finding.file = stem.with_suffix(".ipuz" if grid.barred else ".grid")
        write_atomically(finding.file, render(finding.file, puzzle, grid.rows))
        listed = write_p99(replace(puzzle, grid=Grid((OPEN,)))).partition("\n\n")[0]
        write_atomically(words := stem.with_suffix(".words"), f"{listed}\n")
        inputs = replace(inputs, words=(str(words),), keep_repeats=True)
    else:
        finding.file = stem.with_suffix(".dat")
        write_atomically(finding.file, write_p99(puzzle))
    if puzzle.letter_values is not None:
        lines = (f"{letter};{value}\n" for letter, value in puzzle.letter_values.items())
        write_atomically(values := stem.with_suffix(".values"), "".join(lines))
        inputs = replace(inputs, letter_values=str(values))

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
