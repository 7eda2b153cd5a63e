"""Lists the public surface of whichever crossword-cp is imported.

Run against a release, it prints the file that `test_release.py` holds later ones to.
"""

import csv
import inspect
import json
import subprocess
import sys
import tempfile

import click

import crossword_cp
from crossword_cp.cli.main import program

JSON_COMMANDS = [
    "solve p99-example",
    "solve p99-example --all",
    "solve p99-example --best",
    "solve p99-example --best --backend forward",
    "solve no-fill-crossing --explain",
    "compare p99-example --backend forward --backend native --count",
    "check p99-example fill.txt",
    "info p99-example",
    "solve no-fill-crossing --proof proof",
    "check no-fill-crossing --proof proof",
    "solve p99-example --count --checkpoint saved",
    "compare p99-example --backend forward --backend native --count --prove",
    "trace p99-example",
    "backends",
    "list",
    "bench suite.toml --out out",
    "report out --against out",
    "validate --backend forward --against backtrack --cases 2",
    "validate --backend none.py:f --against forward --puzzle p99-example",
]
UNDOCUMENTED_CONSTRUCTORS = ("Problem", "Run", "Results", "Comparison")
FILES = {
    "fill.txt": "##P##\n##O##\nALPHA\n##P#R\n##Y#E\n####S\n",
    "none.py": "def f(rows, words):\n    return None\n",
    "suite.toml": 'backends = ["forward", "auto"]\n[[instance]]\npuzzle = "p99-example"\n',
}


def parameters(function):
    return [
        f"{each.name} {each.kind.name} {each.default!r}"
        for each in inspect.signature(function).parameters.values()
    ]


def signatures():
    found = {
        name: parameters(getattr(crossword_cp, name))
        for name in crossword_cp.__all__
        if name not in ("__version__", "Puzzle", "Result", *UNDOCUMENTED_CONSTRUCTORS)
    }
    return found | {"Puzzle.of": parameters(crossword_cp.Puzzle.of)}


def flags(command=program, name=""):
    if isinstance(command, click.Group):
        return {
            key: value
            for part in command.list_commands(None)
            for key, value in flags(command.get_command(None, part), f"{name} {part}").items()
        }
    options = [each for each in command.params if isinstance(each, click.Option)]
    return {
        name.strip(): sorted(
            f"{flag}{'' if each.is_flag else ' VALUE'}{'...' * each.multiple}"
            for each in options
            for flag in each.opts
        )
    }


def key_paths(data, path=""):
    if isinstance(data, list):
        return {found for item in data for found in key_paths(item, path)}
    if isinstance(data, dict) and path != ".hosts":
        return {path}.union(*(key_paths(item, f"{path}.{key}") for key, item in data.items()))
    return {path}


def outputs():
    with tempfile.TemporaryDirectory() as folder:

        def run(line):
            command = [sys.executable, "-m", "crossword_cp", *line.split()]
            return subprocess.run(command, cwd=folder, capture_output=True, text=True)

        for name, text in FILES.items():
            with open(f"{folder}/{name}", "w") as file:  # noqa: PTH123
                file.write(text)
        done = {line: run(f"{line} --json") for line in JSON_COMMANDS}
        return {
            "json": {line: sorted(key_paths(json.loads(d.stdout))) for line, d in done.items()},
            "exit_codes": {line: each.returncode for line, each in done.items()},
            "csv": next(csv.reader(run("report out --table csv").stdout.splitlines())),
        }


if __name__ == "__main__":
    print(json.dumps({"signatures": signatures(), "flags": flags(), **outputs()}, indent=1))
