"""Mutates sample files and feeds them to the readers, which may only read or refuse them.

For a long run: python -m tests.formats.fuzzing SECONDS [SEED]
"""

import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

from crossword_cp import InputError, load
from crossword_cp.benchmarking.suite import read_suite
from crossword_cp.formats.inputs import Inputs
from crossword_cp.formats.puzzles.filled import read_filled
from crossword_cp.formats.puzzles.readers import FORMATS
from crossword_cp.formats.puzzles.writers import WRITERS, render
from tests.support import DATA

DZN = b"""/* caf\xe9 */ width = 2; height = 2; % two by two
grid = [| true, true | true, false |];
number_of_clues = 3; startrow = [1,1,1]; startcol = [1,1,2];
down = [false,true,true]; leng = [2,2,1];
words2 = 2;
dict2 = [| a,b | a,z |];
words3 = 0; dict3 = array2d(1..0,1..3,[ a | i in 1..0]);
"""
XCSP3 = b"""<instance format="XCSP3" type="CSP">
<variables> <array id="x" size="[2][2]"> 0..25 </array> </variables> <constraints>
<group> <extension> <list> %0 %1 </list> <supports> (0,1)(2,3)(0,2)(1,3) </supports> </extension>
<args> x[0][] </args> <args> x[1][0..1] </args> <args> x[][0] </args> <args> x[0][1] x[1][1] </args>
</group> <allDifferent> <list> x[0][] </list> <list> x[1][] </list> <list> x[][0] </list>
<list> x[][1] </list> </allDifferent> </constraints> </instance>
"""
PZL = b"2\n3\n1\n0\n0\n      \n@   @ \n2\n1\ntheme\n1\n1\n0\nw\n1\n1\n"
SAMPLES = [
    *[DZN, XCSP3, PZL] * 6,
    b"2 3\n*[AB].\n..#\n",
    b"2\ngato/GS\nmesa\n",
    b"C..\n.#.\n...\n",
    b"CAT;60\nCOW\n\n...\n. .\n",
    b"-+-\n---\nCAT;OX\n",
    b"# c\n2 2\n..\n.#\n",
    b'A,,"."\n,#,\n',
    b'word,score\n"a b",5\nc;7;x\n',
    b'{"fills": [["AB", "C#"]]}',
    "café;1\n一心\n".encode("utf-16"),
    b'backends = ["forward"]\nrepeats = 2\nmemory_limit = "1GB"\n[program.p]\ncommand = ["sh"]\n'
    b'[[instance]]\npuzzle = "open-3*"\nwords = ["w"]\ntask = "count"\nexpect = 3\n',
]
PIECES = [*(bytes([byte]) for byte in b'\n\r\t ;,"#.-+_0X[]{}*=\0\xff\\'), b"\n\n", b"9" * 30]
PIECES += [text.encode() for text in ("ß", "\u0301", "\u2028", "中", "²", "\x85", "\\ud800", "inf")]
VALUES = [None, True, -1, 0, 1e999, "", "#", "AB", [], [[]], {}, {"cell": []}, {"style": 3}]


def _mutate_json(value, chance):
    if not isinstance(value, list | dict) or not value or chance.random() < 0.2:
        return chance.choice(VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = _mutate_json(value[key], chance)
    return value


def mutate(sample, chance):
    if sample.startswith(b"{") and chance.random() < 0.8:
        return json.dumps(_mutate_json(json.loads(sample), chance)).encode()
    data = bytearray(sample)
    for _ in range(chance.randint(1, 4)):
        at, span = chance.randint(0, len(data)), chance.choice([0, 1, 1, 5, 1000])
        data[at : at + span] = chance.choice([b"", chance.randbytes(1), data[at - 9 : at], *PIECES])
    return bytes(data)


def fuzz(folder, seed, keep_going):
    real = [path.read_bytes() for path in sorted(DATA.glob("formats/*"))]
    chance, outcomes, words = Random(seed), Counter(), folder / "w"
    words.write_text("CAT\nOX\n")
    (folder / "theme").write_text("CAT\n")
    grid = load("open-3x3", words=words).grid
    while keep_going(outcomes.total()):
        path = folder / chance.choice(["f", "f.dat", "f.csv", "f.puz", "f.pzl", "f"])
        path.write_bytes(mutate(chance.choice(SAMPLES + real), chance))
        try:
            _read(path, chance, words, grid)
            outcomes["read"] += 1
        except InputError as error:
            assert error.file, f"{error} names no file for {path.read_bytes()!r}"
            outcomes["refused"] += 1
        except Exception as error:
            error.add_note(repr(path.read_bytes()))
            raise
    return outcomes


def _read(path, chance, words, grid):
    role = chance.random()
    if path.read_bytes().startswith(b"backends") or role < 0.02:
        read_suite(str(path))
    elif role < 0.2:
        load("open-3x3", words=path, fold_accents=role < 0.1)
    elif role < 0.3:
        read_filled(str(path), grid, Inputs())
    else:
        format_name = chance.choice(FORMATS) if role < 0.5 else None
        puzzle = load(path, words=words, format=format_name, clear=role > 0.8)
        render(Path("out" + chance.choice(list(WRITERS))), puzzle, puzzle.grid.rows)


if __name__ == "__main__":
    deadline = time.monotonic() + float(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        print(fuzz(Path(scratch), "".join(sys.argv[2:]), lambda _: time.monotonic() < deadline))
