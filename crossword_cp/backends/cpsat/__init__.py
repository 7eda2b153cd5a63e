"""OR-Tools CP-SAT."""

import json
import re
from collections.abc import Iterator
from importlib import import_module

from crossword_cp.backends.base import BASICS, Backend, Options
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import Fill
from crossword_cp.plumbing.text import Note

# With these, CP-SAT would call optimal or infeasible what is not, or list fills wrongly.
UNTRUE = re.compile(
    "enumerate_all_solutions|keep_all_feasible.*|.*_gap_limit|stop_after_.*|.*_lns_only"
    "|use_ls_only|fix_variables_to_their_hinted_value|ignore_names|instantiate_all_variables"
    "|debug_.*|catch_sigint_signal|use_optional_variables|solution_pool.*|fill_additional.*"
)


class CpSat(Backend):
    """OR-Tools CP-SAT."""

    supports = BASICS | {"best", "shared-substrings"}
    options = {"encoding": ("booleans", "table"), "setup": ("tuned", "plain")}
    package = "ortools"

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
        own = {key: value for key, value in given.items() if key in cls.options}
        return {**super().settle_options(own), **parameters}

    @classmethod
    def prepare(cls, options: Options, note: Note) -> None:
        import_module("crossword_cp.backends.cpsat.strategy")
        from crossword_cp.backends.cpsat.search import require_valid

        require_valid(options)

    def fills(self) -> Iterator[Fill]:
        from crossword_cp.backends.cpsat.strategy import fills

        return fills(self.problem, self.run)
