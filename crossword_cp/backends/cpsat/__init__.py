"""The backend `cpsat`: OR-Tools CP-SAT, with our tuned model or with the textbook one.

The other modules here import OR-Tools, which is slow, so this one imports them only when asked.
"""

import contextlib
import json
import re
from collections.abc import Iterator
from importlib import import_module

from crossword_cp.backends.base import Options
from crossword_cp.backends.rivals.attempt import Attempt, Search
from crossword_cp.backends.rivals.rival import ON, Rival
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import Fill
from crossword_cp.plumbing.text import Note

# With these, CP-SAT would call optimal or infeasible what is not, or list fills wrongly.
UNTRUE = re.compile(
    "enumerate_all_solutions|keep_all_feasible.*|.*_gap_limit|stop_after_.*|.*_lns_only"
    "|use_ls_only|fix_variables_to_their_hinted_value|ignore_names|instantiate_all_variables"
    "|debug_.*|catch_sigint_signal|use_optional_variables|solution_pool.*|fill_additional.*"
)
LIMITS = ("max_time_in_seconds", "max_deterministic_time", "max_number_of_conflicts")
STAGE_CONFLICTS = 200_000  # for the small model of a free-form design
MODULES = (
    *("cpsat.booleans", "cpsat.textbook", "cpsat.designs", "cpsat.placements"),
    *("rivals.patches", "rivals.stages"),
)


class CpSat(Rival):
    """OR-Tools CP-SAT."""

    supports = Rival.supports | {"design"}
    options = {"encoding": ("booleans", "table"), "stages": ON, "patches": ON}
    package = "ortools"

    @classmethod
    def origins(cls, options: Options) -> set[str]:
        """Return an origin for each model, since the two share no code."""
        return {"cpsat,encoding=table" if options["encoding"] == "table" else "cpsat"}

    @classmethod
    def settle_options(cls, given: Options) -> Options:
        """Fill in the defaults. Any option that we do not know is a field of `SatParameters`."""
        parameters = {key: _parameter(key, given[key]) for key in given if key not in cls.options}
        options = dict(super().settle_options(given)) | parameters
        is_limited = not parameters.keys().isdisjoint(LIMITS)
        if is_limited and given.get("patches") == "on":
            raise InputError("a limit would hold for each patch, and never end the search")
        if is_limited or options["encoding"] == "table":
            options |= {key: given.get(key, "off") for key in ("stages", "patches")}
        return options

    @classmethod
    def prepare(cls, options: Options, note: Note) -> None:
        """Import OR-Tools and the models, and have CP-SAT check its parameters."""
        from crossword_cp.backends.cpsat.search import require_valid

        for module in MODULES:
            import_module(f"crossword_cp.backends.{module}")
        require_valid({key: value for key, value in options.items() if key not in cls.options})

    def fills(self) -> Iterator[Fill]:
        """Return the fills or, where the blocks are free, the designs."""
        from crossword_cp.backends.cpsat.designs import designs

        if self.problem.rules.is_free_form:
            return self._free_forms()
        if self.problem.rules.design:
            return designs(type(self), self.problem, self.run)
        return super().fills()

    def _free_forms(self) -> Iterator[Fill]:
        """Yield free-form designs: those of the small model first, and then of the whole."""
        from crossword_cp.backends.cpsat.coordinates import CoordinateModel
        from crossword_cp.backends.cpsat.search import search

        problem = self.problem
        run = self.run
        if run.task in ("first", "best") and self.uses_stages() and CoordinateModel.suits(problem):
            stages = [Attempt(problem, "first", STAGE_CONFLICTS), Attempt(problem, "best")]
            for stage in stages:  # for a first design, the runner asks for no second
                with run.building():
                    model = CoordinateModel(problem, run, stage.task)
                if not (yield from search(model, stage, run, self.passed_on(), is_whole=False)):
                    break
        yield from self.to_the_end(Attempt(problem, run.task))

    def search(self, attempt: Attempt) -> Search:
        """Build the chosen model of an attempt, and solve it."""
        from crossword_cp.backends.cpsat.booleans import BooleanModel
        from crossword_cp.backends.cpsat.placements import PlacementModel
        from crossword_cp.backends.cpsat.search import Model, search
        from crossword_cp.backends.cpsat.textbook import TextbookModel

        kind = TextbookModel if self.run.options["encoding"] == "table" else BooleanModel
        with self.run.building():
            if attempt.problem.rules.is_free_form:
                model: Model = PlacementModel(attempt.problem, self.run)
            else:
                model = kind(attempt, self.run)
        is_whole = attempt.problem is self.problem
        return search(model, attempt, self.run, self.passed_on(), is_whole=is_whole)


def _parameter(key: str, value: str) -> str:
    """Return a value as CP-SAT's text format has it. Raise InputError if it is not allowed."""
    from google.protobuf import text_format
    from ortools.sat.sat_parameters_pb2 import SatParameters

    field = SatParameters.DESCRIPTOR.fields_by_name.get(key)
    if field is None or field.is_repeated or field.message_type:
        raise InputError(f"{key} is no option of ours, and no scalar parameter of CP-SAT")
    if UNTRUE.fullmatch(key):
        raise InputError(f"setting {key} could make the answer untrue")
    if field.type == field.TYPE_STRING:
        return json.dumps(value)
    if re.fullmatch(r"[\w.+-]+", value):  # anything else might set further parameters
        with contextlib.suppress(text_format.ParseError):
            text_format.Parse(f"{key}: {value}", SatParameters())
            return value
    raise InputError(f"{value!r} is no value of CP-SAT's {key}")
