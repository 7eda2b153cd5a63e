"""From the input flags, and what the puzzle's file says, to what is printed beside its grid."""

from dataclasses import replace

from crossword_cp.formats.inputs import Inputs
from crossword_cp.formats.puzzles.document import Document
from crossword_cp.formats.puzzles.prose import with_plain_texts
from crossword_cp.formats.words.dictionary import read_lists
from crossword_cp.model.glossary import Glossary
from crossword_cp.model.puzzle import Presentation
from crossword_cp.plumbing.text import Note


def read_presentation(
    inputs: Inputs, document: Document, of_lists: Glossary, note: Note
) -> Presentation:
    """Return a puzzle's presentation. `--clues` beats the file's own, which beat the lists'."""
    presentation = document.presentation
    own = read_lists(inputs.named("clues"), inputs.encoding, note, "clues").glossary
    kept = {key: clue for key, clue in presentation.clues.items() if not own.clue(clue.answer)}
    presentation = replace(
        presentation, clues=kept, glossary=own + of_lists + presentation.glossary
    )
    return with_plain_texts(presentation, title=inputs.title)
