"""A MiniZinc model with one solution for each fill, which it prints as rows."""

import json
from collections.abc import Iterator

from crossword_cp.export.candidates import candidates, covered_cells
from crossword_cp.model.puzzle import Puzzle
from crossword_cp.model.words import by_length


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _name(cell: tuple[int, int]) -> str:
    return f"r{cell[0] + 1}c{cell[1] + 1}"


def model_lines(puzzle: Puzzle) -> Iterator[str]:
    grid, cells = puzzle.grid, covered_cells(puzzle)
    words = by_length(puzzle.words.scores, puzzle.lengths)
    yield "% A crossword fill, written by crossword-cp."
    if not all(candidates(puzzle).values()):
        yield from ["constraint false; % no word fits one of the sites", "solve satisfy;"]
        return
    alphabet = sorted({letter for group in words.values() for word in group for letter in word})
    code = {letter: number for number, letter in enumerate(alphabet, 1)}
    yield from ['include "alldifferent.mzn";', 'include "table.mzn";']
    yield f"array[int] of string: letter = [{', '.join(map(_text, alphabet))}];"
    for cell in cells:
        given = f" = {code[grid[cell]]}" if grid[cell] in code else ""
        yield f"var 1..{len(alphabet)}: {_name(cell)}{given};"
    for length, group in words.items():
        yield f"% Each row is a word of {length} letters, and then its number."
        yield f"array[int, int] of int: words{length} = [|"
        for number, word in enumerate(group, 1):
            yield f"  {', '.join(str(code[letter]) for letter in word)}, {number} |" + "];" * (
                number == len(group)
            )
        yield from _site_lines(puzzle, length, group)
    search = f"int_search([{', '.join(map(_name, cells))}], dom_w_deg, indomain_min)"
    yield f"solve :: {search} satisfy;" if cells else "solve satisfy;"
    yield "output ["
    is_variable = set(cells)
    for row in range(grid.height):
        marks = [
            f"letter[fix({_name((row, col))})]"
            if (row, col) in is_variable
            else _text(grid[row, col])
            for col in range(grid.width)
        ]
        yield f'  {", ".join(marks)}, "\\n",'
    yield "];"


def _site_lines(puzzle: Puzzle, length: int, words: list[str]) -> Iterator[str]:
    sites, chosen = [site for site in puzzle.sites if site.length == length], f"chosen{length}"
    yield f"array[1..{len(sites)}] of var 1..{len(words)}: {chosen};"
    for number, site in enumerate(sites, 1):
        columns = ", ".join([*map(_name, site.cells), f"{chosen}[{number}]"])
        yield f"constraint table([{columns}], words{length});"
    if puzzle.allow_reuse:
        return
    if all(puzzle.uses(word) == 1 for word in words):
        yield f"constraint alldifferent({chosen});"
        return
    for number, word in enumerate(words, 1):
        yield f"constraint sum(w in {chosen})(w = {number}) <= {puzzle.uses(word)};"
