"""A MiniZinc model with one solution for each fill, which it prints as rows."""

import json
from collections.abc import Iterator

from crossword_cp.encodings.table_model import TableModel, domain_text, name, names


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def model_lines(model: TableModel, *, restarts: bool = False) -> Iterator[str]:
    problem, grid = model.problem, model.problem.grid
    yield "% A crossword fill, written by crossword-cp."
    if model.is_hopeless:
        yield from ["constraint false; % no word fits one of the sites", "solve satisfy;"]
        return
    yield from ['include "alldifferent.mzn";', 'include "table.mzn";']
    yield f"array[int] of string: letter = [{', '.join(map(_text, model.alphabet))}];"
    for variable, values in model.domains.items():
        yield f"var {domain_text(values)}: {variable};"
    for number, extension in enumerate(model.extensions):
        shape = f"1..{len(extension.columns[0])}, 1..{len(extension.columns)}"
        rows = extension.rows(",", ",\n")
        yield f"array[{shape}] of int: table{number} = array2d({shape}, [\n{rows}]);"
        for scope in extension.scopes:
            yield f"constraint table([{', '.join(scope)}], table{number});"
    for one, other in model.differing:
        differences = (f"{a} != {b}" for a, b in zip(one, other, strict=True))
        yield f"constraint exists([{', '.join(differences)}]);"
    for chosen in model.all_different:
        yield f"constraint alldifferent([{', '.join(chosen)}]) :: domain;"
    for chosen, word, copies in model.at_most:
        yield f"constraint sum(w in [{', '.join(chosen)}])(w = {word}) <= {copies};"
    search = f":: int_search([{', '.join(names(model.cells))}], dom_w_deg, indomain_min)"
    search += " :: restart_luby(100)" * restarts
    goal = f"maximize {' + '.join([str(problem.base_score), *model.objective])}"
    yield f"solve {search * bool(model.cells)} {goal if model.objective else 'satisfy'};"
    yield "output ["
    for row in range(grid.height):
        marks = [
            f"letter[fix({name(cell)}) + 1]" if cell in problem.cells else _text(grid[cell])
            for cell in ((row, col) for col in range(grid.width))
        ]
        yield f'  {", ".join(marks)}, "\\n",'
    yield "];"
