"""OR-Tools CP-SAT."""

import json
import re
from collections.abc import Iterator
from importlib import import_module

from crossword_cp.backends.base import Options
from crossword_cp.backends.rivals.rival import ON, Attempt, Rival, Search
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


class CpSat(Rival):
    """OR-Tools CP-SAT."""

    options = {"encoding": ("booleans", "table"), "setup": ("tuned", "plain")}
    options |= {"stages": ON, "patches": ON}
    package, supports = "ortools", Rival.supports | {"design"}

    @classmethod
    def origins(cls, options: Options) -> set[str]:
        return {"cpsat,encoding=table" if options["encoding"] == "table" else "cpsat"}

    @classmethod
    def settle_options(cls, given: Options) -> Options:
        """Any other option is a field of `SatParameters`."""
        parameters = {key: value for key, value in given.items() if key not in cls.options}
        for key, value in parameters.items():
            from google.protobuf import text_format
            from ortools.sat.sat_parameters_pb2 import SatParameters

            field = SatParameters.DESCRIPTOR.fields_by_name.get(key)
            if field is None or field.is_repeated or field.message_type:
                raise InputError(f"{key} is no option of ours, and no scalar parameter of CP-SAT")
            if UNTRUE.fullmatch(key):
                raise InputError(f"setting {key} could make the answer untrue")
            if field.type == field.TYPE_STRING:
                parameters[key] = value = json.dumps(value)
            try:
                text_format.Parse(
                    f"{key}: {value}" if re.fullmatch(r'[\w.+-]+|".*"', value) else ":",
                    SatParameters(),
                )
            except text_format.ParseError:
                raise InputError(f"{value!r} is no value of CP-SAT's {key}") from None
        options = dict(super().settle_options(given)) | parameters
        is_limited = not parameters.keys().isdisjoint(LIMITS)
        if is_limited and given.get("patches") == "on":
            raise InputError("a limit would hold for each patch, and never end the search")
        if is_limited or options["setup"] == "plain" or options["encoding"] == "table":
            options |= {key: given.get(key, "off") for key in ("stages", "patches")}
        return options

    @classmethod
    def prepare(cls, options: Options, note: Note) -> None:
        for module in (
            "cpsat.booleans",
            "cpsat.textbook",
            "cpsat.designs",
            "rivals.patches",
            "rivals.stages",
        ):
            import_module(f"crossword_cp.backends.{module}")
        from crossword_cp.backends.cpsat.search import require_valid

        require_valid({key: value for key, value in options.items() if key not in cls.options})

    def fills(self) -> Iterator[Fill]:
        from crossword_cp.backends.cpsat.designs import designs

        return (
            designs(type(self), self.problem, self.run)
            if self.problem.rules.design
            else super().fills()
        )

    def search(self, attempt: Attempt) -> Search:
        from crossword_cp.backends.cpsat.booleans import BooleanModel
        from crossword_cp.backends.cpsat.search import Model, search
        from crossword_cp.backends.cpsat.textbook import TextbookModel

        is_textbook = self.run.options["encoding"] == "table"
        with self.run.building():
            model: Model = (TextbookModel if is_textbook else BooleanModel)(attempt, self.run)
        is_whole = attempt.problem is self.problem
        return search(model, attempt, self.run, self.passed_on(), is_whole=is_whole)
