"""From the input flags, and what the puzzle's file says, to its rules."""

from collections import Counter
from dataclasses import replace

from crossword_cp.formats.inputs import Inputs
from crossword_cp.formats.puzzles.document import Document
from crossword_cp.formats.words.entries import Entries
from crossword_cp.formats.words.families import is_language, read_families
from crossword_cp.formats.words.lemmas import families_by_lemma
from crossword_cp.formats.words.letter_values import read_letter_values
from crossword_cp.model.rules import Rules
from crossword_cp.model.words import DEFAULT_SCORE, Words
from crossword_cp.plumbing.numbers import first_few
from crossword_cp.plumbing.text import Note


def read_rules(
    inputs: Inputs, document: Document, words: Words, required: Entries, unfolded: str, note: Note
) -> Rules:
    """Return a puzzle's rules. `unfolded` has each word as it was before `--fold-accents`."""
    repeated = [word for word, times in Counter(required.words).items() if times > 1]
    if repeated:
        note(
            f"required more than once, and placed once, with any first clue: {first_few(repeated)}"
        )
    rules = Rules(
        allow_reuse=bool(inputs.allow_reuse or document.allow_reuse),
        letter_values=document.letter_values,
        base_score=document.base_score,
        max_shared_substring=inputs.max_shared_substring,
        differ=inputs.differ,
        require=tuple(dict.fromkeys(required.words)),
        design=inputs.design,
        max_blocks=inputs.max_blocks,
        max_words=inputs.max_words,
    )
    if inputs.letter_values is not None:
        values = read_letter_values(inputs.letter_values, inputs.encoding, note)
        rules = replace(rules, letter_values=values, base_score=0)
    if absent := [word for word in rules.require if not words.copies(word)]:
        note(f"required, and added at score {DEFAULT_SCORE}: {', '.join(absent):.200}")
        words = words.plus(absent)
    if inputs.families is None:
        return rules
    if is_language(inputs.families):
        written = [*unfolded.split(), *required.unfolded]
        return replace(rules, families=families_by_lemma(inputs.families, words, written))
    return replace(rules, families=read_families(inputs.families, words, inputs.encoding, note))
