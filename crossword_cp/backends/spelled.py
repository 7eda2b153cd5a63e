"""A problem's words as arrays of letter numbers, for the adapters that build models in bulk."""

import numpy as np
from numpy.typing import NDArray

from crossword_cp.model.grid import Cell
from crossword_cp.model.problem import Problem


class Spelled:
    def __init__(self, problem: Problem) -> None:
        texts = {t: t.text.encode("utf-32-le", "surrogatepass") for t in problem.tables}
        points = {table: np.frombuffer(text, "<u4") for table, text in texts.items()}
        present = np.bincount(np.concatenate([np.zeros(0, "<u4"), *points.values()])) > 0
        number = np.cumsum(present, dtype=np.intp) - 1
        self.problem, self.alphabet = problem, list(map(chr, np.flatnonzero(present)))
        self.number = {letter: at for at, letter in enumerate(self.alphabet)}
        # [position][word]
        self.columns = {t: number[p.reshape(-1, t.length).T.copy()] for t, p in points.items()}

    def allowed(self, cell: Cell, problem: Problem | None = None) -> NDArray[np.bool_]:
        letters = (problem or self.problem).cells[cell]
        allowed = np.full(len(self.alphabet), letters is None)
        allowed[[self.number[key] for key in letters or "" if key in self.number]] = True
        return allowed
