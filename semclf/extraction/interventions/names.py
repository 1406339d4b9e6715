"""Turns the files of names of medications or procedures into the phrases that their scan looks for."""

from collections.abc import Iterable, Mapping

from semclf.extraction.lexicon.concepts import MARKS, NEEDS_CONTEXT, NEEDS_PLACE, Lexicon, plain, terms
from semclf.extraction.lexicon.ontologies import read_concepts
from semclf.extraction.lexicon.variants import forms, spellings, words_of
from semclf.extraction.scan.glossary import Glossary
from semclf.extraction.scan.grammar import KINDS
from semclf.extraction.scan.knowledge import Entry
from semclf.extraction.tables import DATA, items, shipped
from semclf.files import FileCopy
from semclf.notes import Concept, ConceptKind

NAME = KINDS["problem"]
"""The class of a name. In a scan for medications, they are what the lexicon names."""
SHORTEST_RESPELT = 8
"""A shorter name is too often one slip away from an ordinary word."""


def read_lexicon(kind: ConceptKind, added: Iterable[Concept]) -> Lexicon:
    files = map(FileCopy.read, sorted((DATA / f"{kind}s/names").glob("*.tsv")))
    return Lexicon(concept for file in files for concept in read_concepts(file)).extended(added)


def glossary(kind: ConceptKind, lexicon: Lexicon, more: Mapping[str, Entry]) -> Glossary:
    """The lexicon's terms with their plurals and misspellings, and `more` phrases, which yield to them."""
    names = {plain(t): _entry(c.name, t) for c in lexicon.concepts.values() for t in terms(c)}
    respelt = words_of(phrase for phrase, entry in names.items() if not entry.needs)
    lookalikes = {plain(p): Entry(KINDS["harmless"]) for (p,) in shipped(f"{kind}s/lookalikes", "phrase")}
    listed = {**more, **lookalikes, **names}
    phrases = {
        form: entry for phrase, entry in listed.items() if entry.needs != "capitals" for form in forms(phrase)
    }
    phrases |= listed
    endings = {
        ending: Entry(KINDS[word_class])
        for suffixes, word_class, parent in shipped("lexicon/endings", "ending", "class", "parent")
        for ending in items(suffixes)
        if not parent
    }
    endings |= {
        ending: Entry(NAME, problem=parent, needs="ending")
        for suffixes, parent in shipped(f"{kind}s/endings", "endings", "parent")
        for ending in items(suffixes)
    }
    ordinary = set((DATA / "lexicon/ordinary-words.txt").read_text(encoding="utf-8").split())
    long_words = {word for word in respelt if len(word) >= SHORTEST_RESPELT}
    return Glossary(lexicon, phrases, endings, spellings(long_words, ordinary | words_of(phrases)))


def _entry(name: str, term: str) -> Entry:
    needs = ""
    if term.endswith(NEEDS_PLACE):
        needs = "place"
    elif term.endswith(NEEDS_CONTEXT):
        needs = "capitals" if term.strip(MARKS).isupper() else "context"
    return Entry(NAME, problem=name, needs=needs)
