import json
from collections import Counter
from pathlib import Path

import pytest

from crossword_cp import InputError, assert_valid_solver, load, solve
from crossword_cp.validate import campaign
from crossword_cp.validate.cases import make_case
from crossword_cp.validate.features import FEATURES, features_of
from tests.support import ROOT, cli, shell, write

FAULTY = ROOT / "tests" / "validate" / "faulty.py"
# The most cells and words that each may be shrunk to.
FAULTS = {
    "assumes-square": (6, 3),
    "skips-short-sites": (2, 1),
    "fills-lone-cells": (2, 1),
    "drops-edge-sites": (2, 1),
    "trusts-given-sites": (2, 1),
    "merges-repeats": (6, 3),
    "word-mask-of-64": (4, 65),
    "keys-sites-by-start": (3, 2),
    "letter-mask-of-32": (4, 20),
    "measures-bytes": (2, 1),
    "crashes-without-sites": (1, 1),
    "needs-every-word": (2, 2),
    "hangs-on-palindromes": (2, 1),
    "overwrites-givens": (2, 1),
    "tries-each-copy": (2, 2),
    "never-backtracks": (4, 3),
    "reuses-words": (6, 2),
    "keeps-words-used": (6, 4),
    "erases-crossings": (6, 5),
}


def validate(*arguments):
    done = cli("validate", "--json", *arguments)
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_default_run_catches_and_shrinks(fault):
    code, outcome = validate("--backend", f"{FAULTY}:solve,fault={fault}", "--out", "o")
    [finding] = outcome["findings"]
    cells, words = FAULTS[fault]
    assert code == 4
    assert len("".join(finding["grid"]).replace("#", "")) <= cells
    assert len(finding["words"]) <= words
    saved = load(finding["file"])
    assert (list(saved.grid.rows), list(saved.words.listed)) == (finding["grid"], finding["words"])
    if finding["kind"] != "hang":
        assert shell(Path(finding["file"]).with_suffix(".sh").read_text()).returncode == 4


def test_a_fill_at_the_end_of_a_long_list_is_asked_for():
    # With a number of cases, so that the long shrinking does not race a clock.
    code, outcome = validate(
        "--backend", f"{FAULTY}:solve,fault=indexes-words-by-byte", "--cases", 500
    )
    assert (code, len(outcome["findings"][0]["words"])) == (4, 257)


def test_state_kept_between_calls_is_caught_and_reproduced():
    code, outcome = validate("--backend", f"{FAULTY}:solve,fault=caches-by-size")
    assert (code, shell(outcome["findings"][0]["command"]).returncode) == (4, 4)


def test_a_wrong_reference_is_named():
    reference = f"{FAULTY}:solve,fault=merges-repeats"
    code, outcome = validate("--backend", "forward", "--against", reference)
    assert (code, outcome["findings"][0]["backend"]) == (4, reference)


def test_relations_need_no_reference():
    backend = f"{FAULTY}:solve,fault=never-backtracks"
    code, outcome = validate("--backend", backend, "--against", backend)
    assert (code, outcome["findings"][0]["kind"]) == (4, "relation")


def test_our_solvers_pass():
    code, outcome = validate("--cases", 150)
    assert (code, list(outcome["backends"])) == (0, ["backtrack", "forward", "native"])
    assert all(
        tally["passed"] > 140 and tally["relations"] for tally in outcome["backends"].values()
    )


def test_slow_is_not_wrong():
    code, outcome = validate("--backend", f"{FAULTY}:by_permutations", "--cases", 150)
    [tally] = outcome["backends"].values()
    assert (code, tally["failed"], tally["unchecked"] > 0, tally["passed"] > 75) == (
        0,
        0,
        True,
        True,
    )


def test_nothing_checked_is_no_pass():
    write("s.toml", '[program.p]\ncommand = ["true"]\nshortest_site = 999')
    assert cli("validate", "--programs", "s.toml", "--backend", "p", "--cases", 3).returncode == 3


def test_as_an_assertion_with_and_without_skip():
    backend = f"{FAULTY}:first_only,fault=merges-repeats"
    assert_valid_solver(backend, cases=150, skip=["repeated-words"])
    with pytest.raises(AssertionError, match="misses the fill"):
        assert_valid_solver(backend)


def test_shrinking_says_when_it_was_cut_short(monkeypatch):
    monkeypatch.setattr(campaign, "DEFAULT_SHRINKING_SECONDS", -1)
    with pytest.raises(AssertionError, match="Shrinking ran out of time"):
        assert_valid_solver(f"{FAULTY}:solve,fault=reuses-words")


@pytest.mark.parametrize("cases", [0, -5, 2.5])
def test_the_number_of_cases_is_checked(cases):
    with pytest.raises(InputError, match="number of cases"):
        assert_valid_solver("forward", cases=cases)


def test_a_backend_as_its_own_reference_draws_a_note():
    assert "its own reference" in cli("validate", "--backend", "cpsat", "--cases", 1).stderr


def test_cases_cover_every_feature_and_about_half_have_a_fill():
    cases = [make_case(0, number) for number in range(600)]
    seen = Counter(name for case in cases for name in features_of(case))
    assert min(seen[name] for name in FEATURES) >= 8
    assert 0.4 < sum(solve(case, "native").status == "solved" for case in cases) / 600 < 0.62


@pytest.mark.parametrize("skipped", [*([name] for name in FEATURES), list(FEATURES)], ids="+".join)
def test_a_skipped_feature_never_appears(skipped):
    assert not any(set(skipped) & set(features_of(make_case(1, n, skipped))) for n in range(40))
