"""A MiniZinc model with one solution for each fill, which it prints as rows."""

import json
from collections.abc import Iterator

from crossword_cp.model.grid import Cell
from crossword_cp.model.problem import Problem


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _name(cell: Cell) -> str:
    return f"r{cell[0] + 1}c{cell[1] + 1}"


def model_lines(problem: Problem) -> Iterator[str]:
    grid, cells = problem.grid, sorted(problem.cells)
    yield "% A crossword fill, written by crossword-cp."
    if not all(map(problem.fitting, problem.sites)):
        yield from ["constraint false; % no word fits one of the sites", "solve satisfy;"]
        return
    alphabet = sorted({letter for table in problem.tables for letter in table.text})
    code = {letter: str(number) for number, letter in enumerate(alphabet, 1)}
    yield from ['include "alldifferent.mzn";', 'include "table.mzn";']
    yield f"array[int] of string: letter = [{', '.join(map(_text, alphabet))}];"
    for cell in cells:
        allowed = ", ".join(code[key] for key in alphabet if problem.allows(cell, key))
        yield f"var {{{allowed}}}: {_name(cell)};"
    for group, (table, sites) in enumerate(problem.tables.items(), 1):
        yield f"array[int, int] of int: words{group} = [| % each word, and then its number"
        for number, word in enumerate(table.words, 1):
            yield f"  {', '.join(map(code.__getitem__, word))}, {number} |" + "];" * (
                number == len(table)
            )
        yield f"array[1..{len(sites)}] of var 1..{len(table)}: chosen{group};"
        for number, site in enumerate(sites, 1):
            columns = ", ".join([*map(_name, site.cells), f"chosen{group}[{number}]"])
            yield f"constraint table([{columns}], words{group});"
        if problem.uses_up_words(sites[0]) and not table.with_repeats:
            yield f"constraint alldifferent(chosen{group});"
        elif problem.uses_up_words(sites[0]):
            for number, copies in enumerate(table.copies, 1):
                yield f"constraint sum(w in chosen{group})(w = {number}) <= {copies};"
    for pair in problem.stretches_that_differ():
        differences = (f"{_name(a)} != {_name(b)}" for a, b in zip(*pair, strict=True))
        yield f"constraint exists([{', '.join(differences)}]);"
    search = f"int_search([{', '.join(map(_name, cells))}], dom_w_deg, indomain_min)"
    yield f"solve :: {search} satisfy;" if cells else "solve satisfy;"
    yield "output ["
    for row in range(grid.height):
        marks = [
            f"letter[fix({_name(cell)})]" if cell in problem.cells else _text(grid[cell])
            for cell in ((row, col) for col in range(grid.width))
        ]
        yield f'  {", ".join(marks)}, "\\n",'
    yield "];"
