"""Families of words: the lines of a file, or the words that have one lemma."""

import marshal
import re
from pathlib import Path

from crossword_cp.formats.inputs import LANGUAGE
from crossword_cp.formats.letters import SPELLING, Spelling, is_letter, is_punctuation
from crossword_cp.model.errors import InputError
from crossword_cp.model.words import Words
from crossword_cp.plumbing.cache import Cache
from crossword_cp.plumbing.digest import digest
from crossword_cp.plumbing.files import naming, read_bytes
from crossword_cp.plumbing.text import Note, decode

Families = tuple[tuple[str, ...], ...]


def read_families(source: str, words: Words, encoding: str | None, note: Note) -> Families:
    if re.fullmatch(LANGUAGE, source) and not Path(source).is_file():
        return _cached_lemmas(source, words)
    with naming(source):
        text = decode(read_bytes(source), encoding, lambda said: note(f"{source}: {said}"))
        lines = enumerate(text.split("\n"), 1)
        families = [_family(line, number) for number, line in lines if line.lstrip()[:1] != "#"]
    if not any(family[1:] for family in families):
        note(f"warning: {source}: no line has two words; write each family on one line")
    return tuple(filter(None, families))


def _family(line: str, number: int) -> tuple[str, ...]:
    family = []
    for written in re.findall(r"[^\s,]+", line):
        word = SPELLING.get()(written)
        if re.search(r"[;:#/|=]", word) or not all(is_letter(m) or is_punctuation(m) for m in word):
            cause = f"{written!r:.40} is no word; set a family's words apart by spaces or commas"
            raise InputError(cause, line=number)
        family.append("".join(filter(is_letter, word)))
    return tuple(dict.fromkeys(filter(None, family)))


def _cached_lemmas(language: str, words: Words) -> Families:
    from importlib.util import find_spec

    library = find_spec("simplemma")
    assert library and library.origin
    # The library's files tell its version sooner than its metadata would.
    code = [Path(__file__), *Path(library.origin).parent.glob("_*.py")]
    texts = (
        f"{n} {t.text}".encode(errors="surrogatepass") for n, t in sorted(words.tables.items())
    )
    parts = [repr((language, SPELLING.get())).encode(), *texts, *map(Path.read_bytes, sorted(code))]
    key = f"families-{digest(parts)[:32]}"
    if (stored := Cache().read(key)) is None:
        Cache().write(key, stored := marshal.dumps(_by_lemma(language, words)))
    families: Families = marshal.loads(stored)
    return families


def _by_lemma(language: str, words: Words) -> Families:
    import simplemma
    from simplemma.strategies.dictionaries import dictionary_factory

    if language not in (known := dictionary_factory.SUPPORTED_LANGUAGES):
        raise InputError(f"no such file, and no language of {', '.join(sorted(known))}", language)
    # Lists for crosswords drop their accents, and the library does not know a word without them.
    plain = Spelling(SPELLING.get().language, fold_accents=True)
    forms = dictionary_factory.DefaultDictionaryFactory().get_dictionary(language)
    accented = {plain(form): form for form in sorted(forms) if not form.isascii()}
    families: dict[str, list[str]] = {}
    for word in sorted(words.scores):
        form = word.lower()
        form = form if simplemma.is_known(form, language) else accented.get(word, form)
        families.setdefault(SPELLING.get()(simplemma.lemmatize(form, language)), []).append(word)
    return tuple(tuple(family) for family in families.values() if family[1:])
