"""`Engine` against a naive oracle, over random sequences of calls."""

import copy
import json
from collections import Counter
from random import Random

import pytest

from crossword_cp import Engine, InputError, Puzzle, load
from tests.support import cli, solved_cases


def propagated(problem, domains):
    """Arc consistency, and no word beyond its copies. None at a dead end."""
    domains = {site: set(words) for site, words in domains.items()}
    while all(domains.values()):
        before = sum(map(len, domains.values()))
        for site, words in domains.items():
            for here, other, there in problem.crossings(site):
                letters = {word[there] for word in domains[other]}
                words -= {word for word in words if word[here] not in letters}
            others = [w for s, w in domains.items() if s is not site and problem.uses_up_words(s)]
            used = Counter(word for each in others if len(each) == 1 for word in each)
            if problem.uses_up_words(site):
                words -= {word for word in used if used[word] >= problem.words.copies(word)}
        if sum(map(len, domains.values())) == before:
            return domains
    return None


def decide(engine, domains, chance):
    """One decision, made on both."""
    site = chance.choice(engine.problem.sites)
    word = chance.choice(
        engine.words(site) * 3 + list(site.candidates[:2]) or ["?" * len(site.cells)]
    )
    at, letters = chance.randrange(len(site.cells)), word + "".join(site.candidates[:1])
    call, arguments, keeps = chance.choice(
        [
            (engine.place, (site, word), word.__eq__),
            (engine.ban, (site, word), word.__ne__),
            (engine.restrict, (site.cells[at], letters), lambda each: each[at] in letters),
        ]
    )
    assert call(*arguments) is not engine.is_dead
    return domains | {site: set(filter(keeps, domains[site]))}


@pytest.mark.parametrize(
    "feature",
    [None, "large-alphabets", "repeated-words", "shared-substrings", "families", "required-words"],
)
def test_random_calls_keep_every_fill_and_nothing_that_the_oracle_drops(feature):
    chance, seen = Random(0), Counter()
    for puzzle, fills in solved_cases(feature, 60):
        engine = Engine(puzzle)
        problem, stack = engine.problem, []
        domains = {site: set(problem.fitting(site)) for site in problem.sites}
        for _ in range(14 if problem.sites else 0):
            if stack and (engine.is_dead or chance.random() < 0.3):
                engine.pop()
                domains = stack.pop()
            else:
                if not stack or chance.random() < 0.7:
                    engine.push()
                    stack.append(domains)
                domains = decide(engine, domains, chance)
            left = [f for f in fills if all(s.read(f) in domains[s] for s in domains)]
            most = propagated(problem, domains)
            assert most is not None or engine.is_dead
            for site, size in engine.sizes().items():
                words = engine.words(site)
                assert {site.read(f) for f in left} <= {*words} <= (most[site] if most else set())
                assert size == len(words) == engine.size(site)
                assert engine.letters(site.cells[0]) == "".join(sorted({w[0] for w in words}))
            if set(engine.sizes().values()) == {1}:
                assert [tuple(engine.rows())] == left
            if chance.random() < 0.3:
                assert engine.solve(task="count").count == len(left)
                assert engine.solve(task="best").score == max(map(fills.get, left), default=None)
            seen[engine.is_dead] += 1
    assert min(seen[True], seen[False]) > 30


def test_on_a_dictionary_it_is_the_oracle_exactly():
    engine, chance = Engine(load("american-07", min_score=70)), Random(1)
    domains = {site: set(site.candidates) for site in engine.problem.sites}
    for _ in range(25):
        engine.push()
        narrowed = propagated(engine.problem, decide(engine, domains, chance))
        assert {s: set(engine.words(s)) for s in domains} == (
            narrowed or {site: set() for site in domains}
        )
        if narrowed:
            domains = narrowed
        else:
            assert engine.failed in domains
            engine.pop()


def test_words_come_best_first_and_the_stacks_grow():
    engine = Engine(load("american-15"))
    site = max(engine.problem.sites, key=engine.size)
    words = engine.words(site)
    scores = list(map(engine.problem.words.score_of, words))
    assert scores == sorted(scores, reverse=True)
    for word in words[:1_500]:
        engine.push()
        engine.ban(site, word)
    assert engine.words(site) == words[1_500:]
    for _ in range(1_500):
        engine.pop()
    assert engine.words(site) == words


def test_misuse_is_refused_and_changes_nothing():
    puzzle = Puzzle.of(["..", ".."], ["AB", "CD", "AC", "BD"])
    engine, other = Engine(puzzle), Engine(puzzle)
    site, before = engine.problem.sites[0], engine.sizes()
    for message, call in [
        ("without a push", engine.pop),
        ("a site is", lambda: engine.size(other.problem.sites[0])),
        ("a site is", lambda: engine.words(0)),
        ("a cell is", lambda: engine.restrict((5, 5), "A")),
        ("one string", lambda: engine.restrict((0, 0), 7)),
        ("2 letters", lambda: engine.place(site, "ABC")),
        ("as 'AB'", lambda: engine.ban(site, "ab")),
        ("the task", lambda: engine.solve(task="most")),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    with pytest.raises(TypeError, match="copied"):
        copy.deepcopy(engine)
    assert engine.sizes() == before


def test_candidates_are_marked_as_the_list_of_all_fills_says():
    flags = ["open-4x4", "--min-score", "88"]
    listed = json.loads(cli("candidates", *flags, "5A", "--json", "--time-limit", 200).stdout)
    fills = json.loads(cli("solve", *flags, "--all", "--json").stdout)["fills"]
    marks = {each["word"]: each["status"] for each in listed["candidates"]}
    assert {word for word in marks if marks[word] == "fillable"} == {fill[1] for fill in fills}
    assert set(marks.values()) == {"fillable", "impossible"}
    assert cli("candidates", "open-6x6", "1D", "--time-limit", 1e-6).returncode == 3
    assert "there are 1A" in cli("candidates", *flags, "9A").stderr
