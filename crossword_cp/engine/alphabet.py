"""Letters as base-32 digits, so that one set of kernels serves every script.

Up to 32 letters take one digit. A larger alphabet takes two or three, and the engine treats each
digit of a cell as a cell of its own.
"""

from itertools import compress

import numpy as np

from crossword_cp.engine.jit.parts import I64, U8, U32

RADIX = 32  # values of a cell: one bit each in a 32-bit mask
ANY_LETTER = 2**RADIX - 1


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
            # Letters 32 to 63 take the first digits in reverse. A first digit is then shared by a
            # rare letter and a rarer one, and a common letter is settled by that digit alone.
            code[:, 0] = np.where(code[:, 1] % 2, RADIX - 1 - code[:, 0], code[:, 0])
        if self.digits > 2:
            # Spread the last digit over all its values, so that its mask tells more letters apart.
            code[:, -1] = (code[:, -1] + 7 * code[:, 0] + 11 * code[:, 1]) % RADIX
        self.letters = list(map(chr, points.tolist()))
        self.spelling = code.astype(np.uint8)  # [letter][digit]
        self.of_point = np.zeros((len(frequency), self.digits), np.uint8)
        self.of_point[points] = code
        self._digits_of = dict(zip(self.letters, code.tolist(), strict=True))
        self._point = np.zeros(RADIX**self.digits, "<u4")
        self._point[code @ self._powers] = points

    def masks(self, letters: str | None) -> list[int]:
        """One for each digit. With several digits, they may let other letters through too."""
        if letters is None:
            return [ANY_LETTER] * self.digits
        known = [self._digits_of[letter] for letter in letters if letter in self._digits_of]
        return [sum({1 << digits[at] for digits in known}) for at in range(self.digits)]

    def within(self, masks: U32) -> str:
        """The letters that a cell's masks let through."""
        return "".join(compress(self.letters, np.min(masks >> self.spelling & 1, axis=1).tolist()))

    def decode(self, digits: U8) -> U32:
        """[fill][lane] of digits to [fill][cell] of code points."""
        fills, lanes = digits.shape
        codes = digits.reshape(fills, lanes // self.digits, self.digits) @ self._powers
        return np.asarray(self._point[codes])


def code_points(text: str) -> U32:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
