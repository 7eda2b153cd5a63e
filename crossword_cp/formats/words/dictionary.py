"""From word-list files to the words of a puzzle: merging, filtering and theme entries."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from crossword_cp.formats.inputs import Inputs
from crossword_cp.formats.words.entries import Entries, Purpose, read_entries
from crossword_cp.model.errors import InputError
from crossword_cp.model.limits import MAX_ALPHABET, MAX_ENTRIES
from crossword_cp.model.words import DEFAULT_SCORE, Words
from crossword_cp.plumbing.files import extension, naming, read_bytes
from crossword_cp.plumbing.numbers import counted, first_few
from crossword_cp.plumbing.text import Note, decode


class LeftOut(NamedTuple):
    """What a dictionary's files had beyond its words. As texts, these are quick to store."""

    filtered: str = ""  # `WORD;SCORE` between line ends
    banned: str = ""
    accents: str = ""  # a line for each word as it was before `--fold-accents`
    glossary: str = ""  # the text of a `Glossary`

    def why(self, word: str) -> str | None:
        """Return why a word was left out, or None if it never was listed."""
        if f"\n{word}\n" in self.banned:
            return "is banned by --exclude"
        if found := re.search(f"\n{re.escape(word)};(.*)", self.filtered):
            return f"is listed with the score {found[1]} and was filtered out"
        return None


def read_lists(
    sources: Sequence[str], encoding: str | None, note: Note, purpose: Purpose = "dictionary"
) -> Entries:
    """Return the entries of all the files."""
    together = Entries()
    for source in sources:
        with naming(source):
            decoding_notes: list[str] = []
            text = decode(read_bytes(source), encoding, decoding_notes.append)
            is_spreadsheet = extension(source) in (".csv", ".tsv")
            entries = read_entries(text, purpose, is_spreadsheet=is_spreadsheet)
            for message in decoding_notes + entries.notes:
                note(f"{source}: {message}")
            if not entries.words and purpose != "filter":
                raise InputError("there are no words in it")
            if purpose == "clues" and not entries.glossary.has_clues:
                raise InputError("there are no clues in it; write a word, a tab and its clue")
            together.words += entries.words
            together.scores += entries.scores
            together.unfolded += entries.unfolded
            together.glossary += entries.glossary
            together.changes.update(entries.changes)
            if len(together.words) > MAX_ENTRIES:
                raise InputError(f"the lists have more than the limit of {MAX_ENTRIES:,} entries")
            require_small_alphabet(together.words)
    return together


def require_small_alphabet(words: Iterable[str]) -> None:
    """Raise InputError if the words have more letters between them than the limit."""
    text = "".join(words)
    if not text.isascii() and (size := len(set(text))) > MAX_ALPHABET:
        raise InputError(f"the words use {size:,} letters; the limit is {MAX_ALPHABET:,}")


def to_words(entries: Entries, name: str, inputs: Inputs, note: Note) -> tuple[Words, LeftOut]:
    """Return the words that pass the flags. One note sums up what was merged or left out."""
    read = partial(read_lists, encoding=inputs.encoding, note=note, purpose="filter")
    changes = entries.changes.copy()
    listed = entries.words
    unfolded = entries.unfolded
    scores = _highest_scores(entries)
    if not inputs.keep_repeats:
        changes["merged as repeats"] = len(listed) - len(scores)
    for source in inputs.override:  # a later one beats an earlier
        overriding = read([source])
        new_scores = _highest_scores(overriding)
        added = [word for word in new_scores if word not in scores]
        changes["rescored"] += len(new_scores) - len(added)
        changes["added by --override"] += len(added)
        listed = [*listed, *added]
        unfolded = [*unfolded, *overriding.unfolded]
        scores |= new_scores

    banned = read(inputs.exclude).words
    kept = _filtered(scores, banned, inputs.min_score, changes)
    if inputs.sample is not None and inputs.sample > len(kept):
        note(f"{name}: a sample of {inputs.sample:,} is more than there are words")
    elif inputs.sample is not None:
        changes["not in the sample"] = len(kept) - inputs.sample
        kept = _sample(kept, inputs.sample, inputs.sample_seed or 0)
    words = Words(tuple(filter(kept.__contains__, listed) if inputs.keep_repeats else kept), kept)

    if done := [f"{count:,} {what}" for what, count in changes.items() if count]:
        note(f"{name}: {counted(len(words.listed), 'word')}; {', '.join(done)}")
    lost = scores.keys() - kept.keys() if len(kept) < len(scores) else ()
    filtered = "".join(f"\n{word};{scores[word]}" for word in lost)
    banned_lines = "\n".join(["", *banned, ""])
    return words, LeftOut(filtered, banned_lines, "\n".join(unfolded), entries.glossary.text)


def _filtered(
    scores: dict[str, int], banned: list[str], min_score: int | None, changes: Counter[str]
) -> dict[str, int]:
    """Return the words that score enough and are not banned, and count the others in `changes`."""
    if min_score is None:
        kept = dict(scores)
    else:
        kept = {word: score for word, score in scores.items() if score >= min_score}
        changes[f"scored below {min_score}"] = len(scores) - len(kept)
    for word in banned:
        if word in kept:
            del kept[word]
            changes["excluded"] += 1
    return kept


def _sample(scores: dict[str, int], size: int, seed: int) -> dict[str, int]:
    """Return that many of the words. Each draws a number, so a larger sample has a smaller one."""
    random = Random(seed)
    drawn = set(sorted(scores, key=lambda _word: random.random())[:size])
    return {word: score for word, score in scores.items() if word in drawn}


def _highest_scores(entries: Entries) -> dict[str, int]:
    """Return each word's score. One that is listed twice has the higher."""
    scores = dict(zip(entries.words, entries.scores, strict=True))
    if len(scores) < len(entries.words):
        for word, score in zip(entries.words, entries.scores, strict=True):
            if score > scores[word]:
                scores[word] = score
    return scores


def with_theme_entries(words: Words, left_out: LeftOut, given: list[str], note: Note) -> Words:
    """Return a dictionary with the entry of each fully given site in it."""
    absent = list(dict.fromkeys(entry for entry in given if not words.copies(entry)))
    if given:
        added = "all among the words"
        if absent:
            added = f"added at score {DEFAULT_SCORE}: {first_few(absent)}"
        note(f"{counted(len(given), 'theme entry', 'theme entries')}; {added}")
    for entry in absent:
        if why := left_out.why(entry):
            note(f"warning: {entry} {why}, but stays, since the grid gives it")
    return words.plus(absent) if absent else words
