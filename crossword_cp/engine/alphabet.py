"""Letters as base-32 digits, so that one set of kernels serves every script.

Up to 32 letters take one digit. A larger alphabet takes two or three, and the engine treats each
digit of a cell as a cell of its own.
"""

import numpy as np

from crossword_cp.engine.state import I64, RADIX, U8, U32


class Alphabet:
    def __init__(self, frequency: I64) -> None:
        """`frequency` counts each code point in the words."""
        used = np.flatnonzero(frequency)
        points = used[np.argsort(-frequency[used], kind="stable")]
        self.digits = 1
        while RADIX**self.digits < len(points):
            self.digits += 1
        self._powers = RADIX ** np.arange(self.digits)
        code = np.arange(len(points))[:, None] // self._powers % RADIX
        if self.digits > 1:
            # To and fro, so that in an alphabet of 36 only the rarest letters share a first digit.
            code[:, 0] = np.where(code[:, 1] % 2, RADIX - 1 - code[:, 0], code[:, 0])
        if self.digits > 2:
            # Spread the last digit over all its values, so that its mask tells more letters apart.
            code[:, -1] = (code[:, -1] + 7 * code[:, 0] + 11 * code[:, 1]) % RADIX
        self._known = frequency > 0
        self._code = np.zeros((len(frequency), self.digits), np.uint8)
        self._code[points] = code
        self._point = np.zeros(RADIX**self.digits, "<u4")
        self._point[code @ self._powers] = points

    def encode(self, points: U32) -> U8:
        """[word][position] of code points to [word][lane] of digits."""
        words, length = points.shape
        return self._code.take(points, axis=0).reshape(words, length * self.digits)

    def masks(self, letter: str) -> list[int]:
        """One mask per digit; empty ones if no word has the letter."""
        if ord(letter) >= len(self._known) or not self._known[ord(letter)]:
            return [0] * self.digits
        return [1 << digit for digit in self._code[ord(letter)].tolist()]

    def decode(self, digits: U8) -> U32:
        """[fill][lane] of digits to [fill][cell] of code points."""
        fills, lanes = digits.shape
        codes = digits.reshape(fills, lanes // self.digits, self.digits) @ self._powers
        return np.asarray(self._point[codes])


def code_points(text: str) -> U32:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
