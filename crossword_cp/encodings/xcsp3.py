"""An XCSP3 instance in the manner of the competitions' Crossword series."""

import re
from collections.abc import Iterable, Iterator, Sequence
from string import ascii_uppercase
from xml.sax.saxutils import quoteattr

from crossword_cp.encodings.table_model import TableModel, domain_text, names
from crossword_cp.model.problem import Problem
from crossword_cp.plumbing.tables import printable


def xcsp3_lines(problem: Problem, *, is_scored: bool) -> Iterator[str]:
    is_latin = all(set(table.text) <= set(ascii_uppercase) for table in problem.tables)
    model = TableModel(problem, is_scored, alphabet=ascii_uppercase * is_latin)
    yield f'<instance format="XCSP3" type="{"COP" if model.objective else "CSP"}">'
    # ACE takes a table with no tuple inside the domains for a damaged file.
    is_hopeless = model.is_hopeless or not all(map(problem.fitting, problem.sites))
    if is_hopeless or not model.cells:
        yield from _without_search(has_fill=not is_hopeless)
        return
    spelled = {name: name for name in model.domains}
    spelled |= {
        name: f"x[{r}][{c}]" for name, (r, c) in zip(names(model.cells), model.cells, strict=True)
    }

    def listed(variables: Iterable[str]) -> str:
        return " ".join(map(spelled.__getitem__, variables))

    by_domain: dict[str, list[str]] = {}
    for cell in names(sorted(model.cells)):
        by_domain.setdefault(_values(model.domains[cell]), []).append(cell)
    note = quoteattr(printable(f"the letters from 0 on are {''.join(model.alphabet)}"))
    yield "  <variables>"
    yield f'    <array id="x" note={note} size="[{problem.grid.height}][{problem.grid.width}]">'
    yield from (f'      <domain for="{listed(c)}"> {d} </domain>' for d, c in by_domain.items())
    yield "    </array>"
    for name in filter(re.compile("v").match, model.domains):
        yield f'    <var id="{name}"> {_values(model.domains[name])} </var>'
    if model.objective:
        yield f'    <var id="base"> {problem.base_score} </var>'
    yield from ["  </variables>", "  <constraints>"]
    for extension in model.extensions:
        ordered = sorted(zip(*extension.columns, strict=True))
        tuples = "".join(f"({','.join(map(str, row))})" for row in ordered)
        if len(extension.columns) == 1:
            tuples = _values([row[0] for row in ordered])
        places = " ".join(f"%{at}" for at in range(len(extension.columns)))
        yield f"    <group>\n      <extension>\n        <list> {places} </list>"
        yield f"        <supports> {tuples} </supports>\n      </extension>"
        yield from (f"      <args> {listed(scope)} </args>" for scope in extension.scopes)
        yield "    </group>"
    for one, other in model.differing:
        pairs = [(spelled[a], spelled[b]) for a, b in zip(one, other, strict=True)]
        if set(one).isdisjoint(other) or not problem.max_shared_substring:
            lists = f"<list> {listed(one)} </list> <list> {listed(other)} </list>"
            yield f"    <allDifferent> {lists} </allDifferent>"
        else:
            yield f"    <intension> or({','.join(f'ne({a},{b})' for a, b in pairs)}) </intension>"
    for chosen in model.all_different:
        yield f"    <allDifferent> {listed(chosen)} </allDifferent>"
    for chosen, word, copies in model.at_most:
        counting = f"<list> {listed(chosen)} </list> <values> {word} </values>"
        yield f"    <count> {counting} <condition> (le,{copies}) </condition> </count>"
    yield "  </constraints>"
    if model.objective:
        goal = f'<maximize type="sum"> base {listed(model.objective)} </maximize>'
        yield f"  <objectives> {goal} </objectives>"
    yield "</instance>"


def _values(values: Sequence[int]) -> str:
    return domain_text(values).strip("{}").replace(",", " ")


def _without_search(*, has_fill: bool) -> Iterator[str]:
    yield '  <variables> <var id="a"> 0 1 </var> <var id="b"> 0 1 </var> </variables>'
    rules = ["lt(a,b)", "le(a,b)" if has_fill else "lt(b,a)"]
    yield from [
        "<constraints>",
        *(f"<intension> {r} </intension>" for r in rules),
        "</constraints>",
    ]
    yield "</instance>"
