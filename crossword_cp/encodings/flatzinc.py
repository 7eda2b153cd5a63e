"""FlatZinc, and the protocol in which its solvers answer."""

import re
from collections.abc import Iterable, Iterator, Mapping

from crossword_cp.encodings.base import Answer
from crossword_cp.encodings.table_model import TableModel, domain_text, names
from crossword_cp.model.grid import Fill
from crossword_cp.model.problem import Problem


class ZincProtocol(TableModel):
    """Solutions, in which `x` holds the cells, stand between rows of dashes."""

    def solutions(self, lines: Iterable[str], answer: Answer) -> Iterator[str]:
        text = ""
        for line in lines:
            if line == "----------":
                values = re.search(r"\bx\s*=[^[]*\[([^]]*)", text)
                yield "".join(values[1].split()) if values else text
                text = ""
            elif line.startswith("====="):
                verdict = line.strip("=")
                answer.is_exhausted |= verdict in ("", "UNSATISFIABLE")
                answer.is_unknown |= verdict == "UNKNOWN"
                answer.has_failed |= verdict not in ("", "UNSATISFIABLE", "UNKNOWN")
            elif effort := re.fullmatch(r"%%%mzn-stat:? *(nodes|failures)=(\d+)", line):
                setattr(answer, effort[1], int(effort[2]))
            elif not line.startswith("%"):
                text += f" {line}"
        answer.remarks.append(text)
        answer.has_failed |= answer.is_unknown and bool(text.strip())


class FlatZinc(ZincProtocol):
    """It has only the predicates that every solver has, unless `predicates` names better ones."""

    suffix = "fzn"

    def __init__(
        self, problem: Problem, is_scored: bool, seed: int, predicates: Mapping[str, str] = {}
    ) -> None:
        super().__init__(problem, is_scored, seed)
        self.predicates, self._cells = predicates, _array(names(self.cells))
        self.search = f"int_search({self._cells}, dom_w_deg, indomain_min, complete)"
        self._introduced: dict[str, str] = {}  # each variable's type

    def relax(self, start: Fill, kept_percent: int) -> None:
        """Each restart keeps that share of the best fill, and goes for high scores elsewhere."""
        greedy = f"int_search({_array(self.objective)}, largest, indomain_max, complete)"
        values = _array(self.code[start[row][col]] for row, col in self.cells)
        self.search = f"seq_search([{greedy}, {self.search}])"
        self.search += f" :: relax_and_reconstruct({self._cells}, {kept_percent}, {values})"

    def write(self) -> Iterator[str]:
        constraints = list(dict.fromkeys(self._constraints()))
        for number, extension in enumerate(self.extensions):
            size = len(extension.columns[0])
            if "table" in self.predicates:
                rows = extension.rows(",", ",")
                yield f"array [1..{size * len(extension.columns)}] of int: t{number} = [{rows}];"
            else:
                for at, column in enumerate(extension.columns):
                    yield f"array [1..{size}] of int: t{number}_{at} = {_array(column)};"
        for variable, values in self.domains.items():
            yield f"var {domain_text(values)}: {variable};"
        for variable, kind in self._introduced.items():
            yield f"var {kind}: {variable} :: var_is_introduced :: is_defined_var;"
        if self.objective:
            least, most = (sum(self.domains[v][end] for v in self.objective) for end in (0, -1))
            yield f"var {least}..{most + 1}: score;"  # Gecode mistakes a constant objective
            terms = _array([*self.objective, "score"])
            constraints.append(f"int_lin_eq([{'1,' * len(self.objective)}-1], {terms}, 0)")
        shape = f"1..{len(self.cells)}"
        yield f"array [{shape}] of var int: x :: output_array([{shape}]) = {self._cells};"
        yield from (f"constraint {constraint};" for constraint in constraints)
        yield f"solve :: {self.search} {'maximize score' if self.objective else 'satisfy'};"

    def _introduce(self, name: str, kind: str) -> str:
        self._introduced[name] = kind
        return name

    def _constraints(self) -> Iterator[str]:
        for number, extension in enumerate(self.extensions):
            for site, scope in enumerate(extension.scopes):
                if table := self.predicates.get("table"):
                    yield f"{table}({_array(scope)}, t{number})"
                    continue
                row = self._introduce(f"w{number}_{site}", f"1..{len(extension.columns[0])}")
                yield from (
                    f"array_int_element({row}, t{number}_{at}, {v})" for at, v in enumerate(scope)
                )
        for lists in self.differing:
            pairs = {
                self._introduce(f"{a}_{b}", "bool"): (a, b) for a, b in zip(*lists, strict=True)
            }
            yield from (f"int_ne_reif({a}, {b}, {flag})" for flag, (a, b) in pairs.items())
            yield f"bool_clause({_array(pairs)}, [])"
        for chosen in self.all_different:
            if different := self.predicates.get("all_different"):
                yield f"{different}({_array(chosen)}) :: domain"
            else:
                yield from (f"int_ne({a}, {b})" for at, a in enumerate(chosen) for b in chosen[:at])
        for variables, value, least, most in self.counts:
            terms = []
            for variable in variables:
                flag = self._introduce(f"{variable}_is{value}", "bool")
                terms.append(self._introduce(f"{flag}_n", "0..1"))
                yield f"int_eq_reif({variable}, {value}, {flag})"
                yield f"bool2int({flag}, {terms[-1]})"
            yield f"int_lin_le({_array([1] * len(terms))}, {_array(terms)}, {most})"
            yield f"int_lin_le({_array([-1] * len(terms))}, {_array(terms)}, {-least})"


def _array(items: Iterable[object]) -> str:
    return f"[{','.join(map(str, items))}]"
