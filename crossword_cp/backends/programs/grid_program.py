"""A declared program that reads a grid and a list of words, and prints fills."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import ClassVar

from crossword_cp.backends.base import Backend, Options
from crossword_cp.backends.programs.definitions import Definition
from crossword_cp.backends.programs.grid_files import GRID_WRITERS, OUTPUT_READERS, word_lines
from crossword_cp.backends.programs.process import Process, abridged
from crossword_cp.model.errors import ProgramError, UnsupportedError, WrongAnswerError
from crossword_cp.model.grid import OPEN, Fill
from crossword_cp.model.limits import MAX_FILE_BYTES
from crossword_cp.plumbing.numbers import printed_number

SECONDS_PER = {"s": 1.0, "ms": 1e-3, "µs": 1e-6, "us": 1e-6, "ns": 1e-9}
# Python, Java and Node exit with 1 when they crash, which many programs also use for "no fill".
_STACK_TRACE = re.compile(
    r"^(Traceback \(most recent|Exception in thread |[A-Z]\w+Error: |\s+at \S.*:\d+)", re.MULTILINE
)
# What goes on with a number in some locale: a digit, a separator or an exponent.
_NUMBER_BEFORE = re.compile(r"\d[.,'\u2019\u00a0\u202f]?\Z")
_NUMBER_AFTER = re.compile(r"[.,'\u2019\u00a0\u202f]?\d|[eE][-+]?\d")


class GridProgram(Backend):
    """The base of the class that is made for each such program."""

    passes_options_on = True
    definition: ClassVar[Definition]

    @classmethod
    def settle_options(cls, given: Options) -> Options:
        """Fill in the definition's defaults. All options are the program's own."""
        return cls.definition.with_default_options(given)

    @staticmethod
    def features(definition: Definition) -> set[str]:
        """Return what a program with this definition supports."""
        marks = {"qxw": {"bars"}, "orca": {"letter-sets", "wild-cells"}}
        tasks = {"first", "all", "count"} if definition.count_command else {"first"}
        return tasks | marks.get(definition.grid_format, set())

    def build(self) -> None:
        """Choose the words that it is given. Raise UnsupportedError if the puzzle is beyond it."""
        with self.run.off_the_clock():
            lengths = {site.length for site in self.problem.grid.sites}
            self.words = [word for word in self.problem.words.listed if len(word) in lengths]
            uncovered = next(self._uncovered(lengths), None)
        if uncovered:
            raise UnsupportedError(f"the program's definition does not cover {uncovered}")

    def _uncovered(self, lengths: set[int]) -> Iterator[str]:
        """Yield whatever the puzzle has that the definition says the program cannot handle."""
        problem = self.problem
        grid = problem.grid
        definition = self.definition
        if not definition.repeats and len(set(self.words)) < len(self.words):
            yield "repeated words"
        if any(length < definition.shortest_site for length in lengths):
            yield "sites this short"
        letters = set("".join([*self.words, *filter(None, problem.cells.values())]))
        if definition.letters and not letters <= set(definition.letters):
            yield "these letters"
        given = Counter(site.given for site in problem.sites if site.given)
        is_unlisted = any(times > problem.words.copies(word) for word, times in given.items())
        if is_unlisted and not definition.checks_given_entries:
            yield "a given entry that the list lacks"
        if definition.needs_words and not (lengths and lengths <= problem.words.tables.keys()):
            yield "a grid or a site with no words"
        if not definition.wide_grids and grid.width > grid.height:
            yield "a grid wider than tall"
        for cell, through in problem.through.items():
            if grid[cell] == OPEN and not any(site.is_whole for site, _position in through):
                yield "an open cell whose sites all have wild cells"

    def fills(self) -> Iterator[Fill]:
        """Run the program, and then yield the fills that it has printed."""
        definition = self.definition
        run = self.run
        exit_code, output, errors = self._execute()
        printed = f"{output}\n{errors}"
        if timing := _match(definition.seconds_pattern, printed):
            run.build_seconds = max(0.0, run.own_seconds() - _longest_time(timing))
        if exit_code == definition.no_fill_exit and not _STACK_TRACE.search(errors):
            return
        if _match(definition.no_fill_pattern, printed):
            return
        if exit_code:
            raise ProgramError(f"the program exited with {exit_code}: {abridged(errors)}")
        count = 0
        with run.off_the_clock():  # the program is done; the rest is our reading and checking
            for fill in OUTPUT_READERS[definition.output](output, self.problem):
                count += 1
                yield fill
        claimed = _claimed_count(definition.count_pattern, printed)
        if not count and claimed != 0:
            raise ProgramError(f"the program printed no fill: {printed[:200].strip()!r}")
        if definition.count_pattern:
            if claimed is None:
                cause = "the program did not say that its search was exhausted; it printed"
                raise ProgramError(f"{cause}: {abridged(printed)}")
            if claimed < count or (run.task == "all" and claimed > count):
                raise WrongAnswerError(f"the program counted {claimed} and printed {count}")
            run.unlisted = claimed - count

    def _execute(self) -> tuple[int, str, str]:
        """Run the program to its end. Return its exit code, its output and its errors."""
        definition = self.definition
        run = self.run
        template = definition.command if run.task == "first" else definition.count_command
        with Process(run) as process:
            with run.off_the_clock():
                grid_lines = GRID_WRITERS[definition.grid_format](self.problem)
                words_lines = word_lines(self.words, self.problem, definition)
                values = {
                    "grid": process.write_input("grid.txt", grid_lines),
                    "words": process.write_input("words.txt", words_lines),
                    "seed": run.seed,
                    "threads": run.threads,
                }
                arguments = definition.command_line(template, run.options, values)
            process.start(arguments)
            output = bytearray()
            for chunk in process.output():
                output += chunk
                if len(output) > MAX_FILE_BYTES:
                    raise ProgramError("the program printed more than 256 MB")
            with run.off_the_clock():
                exit_code, errors = process.ending()
                return exit_code, output.decode(errors="replace"), errors


def _match(pattern: str | None, text: str) -> re.Match[str] | None:
    return re.search(pattern, text) if pattern else None


def _require_whole(number: re.Match[str]) -> None:
    """Refuse a first group that has caught only a part of a number, such as the 1 of 1.917."""
    start, end = number.span(1)
    before = number.string[max(0, start - 2) : start]
    after = number.string[end : end + 5]
    if _NUMBER_BEFORE.search(before) or _NUMBER_AFTER.match(after):
        printed = f"{before}{number[1]}{after}".strip()
        raise ProgramError(f"the pattern {number.re.pattern!r} reads only a part of {printed!r}")


def _claimed_count(pattern: str | None, printed: str) -> int | None:
    """Return the number of fills that the program says there are, if it says so."""
    if (found := _match(pattern, printed)) is None:
        return None
    _require_whole(found)
    if (count := printed_number(found[1] or "")) is None:
        raise ProgramError(f"count_pattern matches {found[0]!r}, which has no whole number")
    return count


def _longest_time(timing: re.Match[str]) -> float:
    """Return the most that a printed time can stand for, since `0.0s` may be 0.049."""
    _require_whole(timing)
    try:
        printed = Decimal(timing[1])
        rounding = Decimal(5).scaleb(int(printed.as_tuple().exponent) - 1)
        return float(printed + rounding) * SECONDS_PER[timing.groupdict().get("unit") or "s"]
    except (KeyError, ValueError, TypeError, ArithmeticError):
        cause = f"seconds_pattern matches {timing[0]!r}, which is no time in"
        raise ProgramError(f"{cause} {', '.join(SECONDS_PER)}") from None
