"""From word-list files to the words of a puzzle: merging, filtering and theme entries."""

from collections.abc import Iterable, Sequence
from itertools import compress

from crossword_cp.formats.entries import Entries, drop_lone_heading, read_entries
from crossword_cp.formats.files import naming, read_bytes
from crossword_cp.formats.text import Note, decode
from crossword_cp.model.errors import InputError
from crossword_cp.model.grid import OPEN, Grid
from crossword_cp.model.limits import MAX_ALPHABET, MAX_ENTRIES
from crossword_cp.model.words import DEFAULT_SCORE, Words


def read_lists(
    sources: Sequence[str],
    encoding: str | None,
    note: Note,
    *,
    fold_accents: bool,
    may_be_empty: bool,
) -> Entries:
    """The entries of all the files, one after another."""
    together = Entries()
    for source in sources:
        with naming(source):
            text = decode(read_bytes(source), encoding, lambda said, s=source: note(f"{s}: {said}"))  # type: ignore[misc]
            entries = read_entries(text, fold_accents=fold_accents)
            if source.lower().removesuffix(".gz").endswith((".csv", ".tsv")):
                drop_lone_heading(entries)
            if not entries.words and not may_be_empty:
                raise InputError("there are no words in it")
            together.words += entries.words
            together.scores += entries.scores
            together.changes.update(entries.changes)
            if len(together.words) > MAX_ENTRIES:
                raise InputError(f"the lists have more than the limit of {MAX_ENTRIES:,} entries")
            require_small_alphabet(together.words)
    return together


def require_small_alphabet(words: Iterable[str]) -> None:
    text = "".join(words)
    if not text.isascii() and (size := len(set(text))) > MAX_ALPHABET:
        raise InputError(f"the words use {size:,} letters; the limit is {MAX_ALPHABET:,}")


def to_words(
    entries: Entries, *, keep_repeats: bool, min_score: int | None, banned: Iterable[str]
) -> Words:
    """What is merged or left out is added to `entries.changes`."""
    scores = dict(zip(entries.words, entries.scores, strict=True))
    if repeats := len(entries.words) - len(scores):
        for word, score in zip(entries.words, entries.scores, strict=True):
            if score > scores[word]:
                scores[word] = score
        if not keep_repeats:
            entries.changes["merged as repeats"] = repeats
    if min_score is not None:
        before = len(scores)
        scores = dict(compress(scores.items(), map(min_score.__le__, scores.values())))
        entries.changes[f"scored below {min_score}"] = before - len(scores)
    entries.changes["excluded"] = sum(scores.pop(word, None) is not None for word in banned)
    listed = filter(scores.__contains__, entries.words) if keep_repeats else scores
    return Words(tuple(listed), scores)


def summary(name: str, entries: Entries, words: Words) -> str | None:
    """One line on what was merged or skipped, if anything was."""
    done = [f"{count:,} {what}" for what, count in entries.changes.items() if count]
    return f"{name}: {len(words.listed):,} words; {', '.join(done)}" if done else None


def with_theme_entries(words: Words, grid: Grid, note: Note) -> Words:
    """A dictionary, with each fully given site's entry in it."""
    entries = (site.read(grid.rows) for site in grid.sites)
    given = [entry for entry in entries if OPEN not in entry]
    absent = list(dict.fromkeys(entry for entry in given if entry not in words.scores))
    if given:
        shown = ", ".join(absent[:8]) + (f" and {len(absent) - 8} more" if len(absent) > 8 else "")
        added = f"added at score {DEFAULT_SCORE}: {shown}" if absent else "all among the words"
        note(f"{len(given)} theme {'entry' if len(given) == 1 else 'entries'}; {added}")
    if not absent:
        return words
    return Words((*words.listed, *absent), {**words.scores, **dict.fromkeys(absent, DEFAULT_SCORE)})
