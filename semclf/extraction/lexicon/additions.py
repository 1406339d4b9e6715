"""Joins a user's terms and imported vocabularies to one of our lexicons."""

from collections.abc import Iterable

from msgspec.structs import replace

from semclf.errors import SemclfError, did_you_mean
from semclf.extraction.lexicon.concepts import MARKS, Lexicon, plain, terms
from semclf.extraction.lexicon.imports import Neighbours, keep_hierarchy
from semclf.notes import Code, Concept, ConceptKind

LONGEST_SHORT_FORM = 5
LOCAL = "local"
"""The vocabulary of a code that names none."""


def extend(ours: Lexicon, added: Iterable[Concept]) -> Lexicon:
    """Rules on our concepts must still reach the mentions that an added concept takes over.

    So one that is named by our synonym joins our concept. One that only shares a synonym with ours, or is
    ours in a place ("knee pain"), becomes a kind of it. One that has `codes` was imported, and yields.
    """
    if not (added := list(added)):
        return ours
    named = {plain(t): c.name for c in ours.concepts.values() for t in terms(c) if t == t.strip(MARKS)}

    def name(phrase: str) -> str:
        phrase = " ".join(phrase.lower().split())
        return phrase if phrase in ours.concepts else named.get(plain(phrase), phrase)

    def joined(new: Concept) -> Concept:
        own, parents = name(new.name), list(map(name, new.parents))
        if own not in ours.concepts:
            place, _, head = own.rpartition(" ")
            shared = [plain(synonym) for synonym in new.synonyms if len(synonym) > LONGEST_SHORT_FORM]
            parents += [named[t] for t in [*shared, head * (place in ours.places)] if t in named]
        return replace(new, name=own, parents=tuple(dict.fromkeys(p for p in parents if p != own)))

    written = [joined(concept) for concept in added if not concept.codes]
    # Of the imported concepts that join one of ours, that of the same name gives it its codes.
    imported = sorted((c for c in added if c.codes), key=lambda concept: concept.name not in ours.concepts)
    fitted = Neighbours(ours).fitted(map(joined, imported)) if imported else []
    lexicon = Lexicon([*ours.concepts.values(), *fitted, *written])
    for concept in written:
        if concept.code:
            lexicon.concepts[concept.name] = _recoded(
                lexicon.concepts[concept.name], concept.kind, concept.code
            )
    for concept in lexicon.concepts.values():
        for parent in concept.parents:
            if parent not in lexicon.concepts:
                advice = did_you_mean(parent, ours.concepts) or " Add it as a term of its own."
                raise SemclfError(f"The term '{concept.name}' has an unknown parent '{parent}'.{advice}")
    if not imported:
        return lexicon
    return keep_hierarchy(
        lexicon, Lexicon([*ours.concepts.values(), *(c for c in written if c.name in ours.concepts)])
    )


def _recoded(concept: Concept, kind: ConceptKind, code: str) -> Concept:
    """A user's code replaces ours. Only a problem has a `code`, so other kinds keep it in `codes`."""
    if kind == "problem":
        return replace(concept, code=code)
    vocabulary, _, own = code.rpartition(":")
    new = Code(vocabulary or LOCAL, own)
    return replace(
        concept, code=None, codes=(new, *(c for c in concept.codes if c.vocabulary != new.vocabulary))
    )
