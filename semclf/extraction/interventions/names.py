"""Turns the files of names of medications or procedures into the phrases that their scan looks for."""

from collections.abc import Iterable, Mapping

from semclf.extraction.interventions.states import pattern
from semclf.extraction.lexicon.concepts import MARKS, NEEDS_CONTEXT, NEEDS_PLACE, Lexicon, plain, terms
from semclf.extraction.lexicon.ontologies import read_concepts
from semclf.extraction.lexicon.variants import forms, plural, slips, spellings, words_of
from semclf.extraction.scan.glossary import Glossary
from semclf.extraction.scan.grammar import KINDS
from semclf.extraction.scan.knowledge import Entry
from semclf.extraction.scan.phrases import Scan
from semclf.extraction.tables import DATA, shipped
from semclf.files import FileCopy
from semclf.notes import Concept, ConceptKind

NAME = KINDS["problem"]
"""The class of a name. In a scan for medications, they are what the lexicon names."""
NEARBY = 20
STATED = pattern("ahead problem | problem [behind either]")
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
    ordinary = set((DATA / "lexicon/ordinary-words.txt").read_text(encoding="utf-8").split())
    # A listed variant, such as "amoxycillin", would make the slips that it shares with the name ambiguous.
    variants = {slip for name in lexicon.concepts for slip in slips(name)}.difference(lexicon.concepts)
    long_words = {word for word in respelt - variants if len(word) >= SHORTEST_RESPELT}
    return Glossary(lexicon, phrases, _endings(kind), spellings(long_words, ordinary | words_of(phrases)))


def name_at(scan: Scan, head: int) -> str:
    """The concept's name, or else the word itself, in the singular."""
    entry = scan.entry(head)
    if entry.problem and entry.needs != "ending":
        return entry.problem
    written, _, singular = entry.value.partition(" ")
    return scan.words(head).lower().removesuffix(written) + singular


def is_short_form(scan: Scan, head: int) -> bool:
    """Whether "US" is in capitals. Among others in capitals, only a state word beside it shows it."""
    start, end = scan.starts[head], scan.ends[head]
    if not scan.text[start:end].isupper():
        return False
    around = scan.text[max(0, start - NEARBY) : end + NEARBY]
    return not around.isupper() or bool(STATED.search(scan.kinds, max(0, head - 1), head + 2))


def _endings(kind: ConceptKind) -> dict[str, Entry]:
    """Those that mark a word class, and the kind's own, whose value is the ending and its singular."""
    classes = shipped("lexicon/endings", "ending", "class", "parent")
    return {ending: Entry(KINDS[name]) for ending, name, parent in classes if not parent} | {
        written: Entry(NAME, f"{written} {ending}", parent, "ending")
        for ending, parent in shipped(f"{kind}s/endings", "ending", "parent")
        for written in (ending, plural(ending))
    }


def _entry(name: str, term: str) -> Entry:
    needs = ""
    if term.endswith(NEEDS_PLACE):
        needs = "place"
    elif term.endswith(NEEDS_CONTEXT):
        needs = "capitals" if term.strip(MARKS).isupper() else "context"
    return Entry(NAME, problem=name, needs=needs)
