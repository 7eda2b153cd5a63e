"""The commands in the docs, run as they are written. `...` stands for any lines of output."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import crossword_cp
from crossword_cp.formats.puzzles.readers import FORMATS
from crossword_cp.validate.features import FEATURES
from tests.support import ROOT, cli, program, shell, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"([^\n]*)\n\n```(\w+)\n(.*?)```", re.DOTALL)


def run_console(block):
    for command, shown in (part.split("\n", 1) for part in re.split(r"(?m)^\$ ", block)[1:]):
        if command.startswith(("minizinc", "cadical")):
            program(command.split()[0])
        is_plain = re.fullmatch(
            r"crossword-cp (report|check|info|generate|solve) [\w ./,=-]+", command
        )
        done = cli(*command.split()[1:]) if is_plain else shell(command)  # which spares the imports
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        pattern = ".*".join(map(re.escape, shown.split("...\n")))
        assert not shown or re.fullmatch(pattern, done.stdout, re.DOTALL), done.stdout


def apply_diff(block, path):
    old, new = ("".join(re.findall(rf"^\{sign}(.*\n)", block, re.MULTILINE)) for sign in "-+")
    assert old in path.read_text()
    write(path, path.read_text().replace(old, new))


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```console" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_commands(page):
    for lead, language, block in BLOCK.findall(page.read_text("utf-8")):
        if name := re.search(r"`(\w+\.\w+)`:$", lead):
            write(name[1], block)
        elif language == "console":
            run_console(block)
        elif language == "diff":
            apply_diff(block, Path("mine.py"))


def test_the_python_page():
    text = (ROOT / "docs" / "python.md").read_text("utf-8")
    output = subprocess.check_output([sys.executable, "-c", BLOCK.search(text)[3]], text=True)
    assert output.startswith("solved\n")
    assert all(name in text for name in crossword_cp.__all__ if name != "__version__")


def test_every_feature_and_format_is_documented():
    for page, names in (("validation.md", FEATURES), ("formats.md", FORMATS)):
        text = (ROOT / "docs" / page).read_text("utf-8")
        assert [name for name in names if f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], anchor
