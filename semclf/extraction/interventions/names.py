"""Turns the files of names of medications or procedures into the phrases that their scan looks for."""

from collections.abc import Iterable, Mapping

from semclf.extraction.interventions.states import pattern
from semclf.extraction.lexicon.additions import extend
from semclf.extraction.lexicon.concepts import MARKS, NEEDS_CONTEXT, NEEDS_PLACE, Lexicon, plain, terms
from semclf.extraction.lexicon.ontologies import read_concepts
from semclf.extraction.lexicon.variants import forms, plural, slips, words_of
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
"""How many characters to each side show whether a text is all in capitals."""
STATED = pattern("ahead problem | problem [behind either]")
SHORTEST_RESPELT = 8
"""A shorter name is too often one slip away from an ordinary word."""


def shipped_lexicon(kind: ConceptKind) -> Lexicon:
    files = map(FileCopy.read, sorted((DATA / f"{kind}s/names").glob("*.tsv")))
    return Lexicon(concept for file in files for concept in read_concepts(file))


def glossary(
    kind: ConceptKind, ours: Lexicon, added: Iterable[Concept], more: Mapping[str, Entry]
) -> Glossary:
    """All terms with their plurals, the misspellings of ours, and `more` phrases, which yield to them."""
    lexicon = extend(ours, added)
    lookalikes = {plain(p): Entry(KINDS["harmless"]) for (p,) in shipped(f"{kind}s/lookalikes", "phrase")}
    names = {plain(t): _entry(c.name, t) for c in lexicon.concepts.values() for t in terms(c)}
    listed = {**more, **lookalikes, **names}
    made = {form: e for phrase, e in listed.items() if e.needs != "capitals" for form in forms(phrase)}
    return Glossary(lexicon, made | listed, _endings(kind)).with_variants(_misspellable(ours, names))


def _misspellable(ours: Lexicon, names: Mapping[str, Entry]) -> set[str]:
    """A listed variant, such as "amoxycillin", would make the slips that it shares with a name ambiguous."""
    phrases = (plain(term) for concept in ours.concepts.values() for term in terms(concept))
    words = words_of(phrase for phrase in phrases if not names[phrase].needs)
    variants = {slip for name in ours.concepts for slip in slips(name)}.difference(ours.concepts)
    return {word for word in words - variants if len(word) >= SHORTEST_RESPELT}


def name_at(scan: Scan, head: int, entry: Entry) -> str:
    """The concept's name, or else the word itself, in the singular."""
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
    """Those that mark a name of this kind. Each one's value is the ending and its singular."""
    return {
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
