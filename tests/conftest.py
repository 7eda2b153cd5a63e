import os

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from crossword_cp import Puzzle, solve
from tests.support import DATA, require

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each new process would start a pool
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(scope="session", autouse=True)
def compiled_engine(tmp_path_factory):
    """Compile once, and not in every process at the same time."""
    with FileLock(tmp_path_factory.getbasetemp().parent / "crossword-cp-engine.lock"):
        assert solve(Puzzle.of([".."], ["AB"]), "native").status == "solved"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data():
    require(DATA.is_dir(), f"the public puzzles and word lists are not in {DATA}")
    return DATA
