"""Fits an imported vocabulary around our own terms, so that it adds mentions and codes and takes none away.

A vocabulary names things such as "Former smoker" and "Severe pain". As terms, they would swallow the words
from which our findings get their status and their degree.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from semclf.extraction.lexicon.coding import SYMPTOMS
from semclf.extraction.lexicon.concepts import LAST_PARENT, MARKS, UNSPOKEN, Lexicon, plain, terms
from semclf.extraction.lexicon.variants import forms
from semclf.extraction.tables import items, shipped
from semclf.notes import Concept

HABITS = "substance use"
DESCRIBING = {"region", "degree", "course", "change", "frequency", "unit", "dose", "rate"}
"""The classes of the words that a finding keeps as its modifiers."""
AFTER_HEAD = {"of", "preposition", "cause", "with"}
LONGEST_PHRASE = 6


class Neighbours:
    """Our own phrases, beside which the imported ones must live."""

    def __init__(self, ours: Lexicon) -> None:
        self._ours, self._habits = ours, ours.kinds_of([HABITS])
        listed = {plain(t): (c.name, t == t.strip(MARKS)) for c in ours.concepts.values() for t in terms(c)}
        self._terms = {form: meaning for term, meaning in listed.items() for form in forms(term)} | listed
        """Each with its concept, and whether it always means that."""
        self._classes = {plain(word): kind for word, kind in shipped("scan/words", "words", "class")}
        cues = {plain(cue) for (cue,) in shipped("assertion/cues", "cue")}
        self._telling = cues | {word for word, kind in self._classes.items() if kind in DESCRIBING}
        self._places = {
            plain(phrase): name
            for name, synonyms in shipped("lexicon/places", "name", "synonyms")
            for phrase in (name, *items(synonyms))
        }
        self._vague = {problem for (problem,) in shipped("lexicon/vague", "problem")}
        lookalikes = {plain(phrase) for (phrase,) in shipped("lexicon/lookalikes", "phrase")}
        self._known = {*self._terms, *self._classes, *cues, *self._places, *lookalikes}

    def fitted(self, imported: Iterable[Concept]) -> list[Concept]:
        """The concepts without the phrases that are ours to read.

        Where one has the name of ours as a synonym, ours gains its codes too, unless it has nearer ones.
        """
        fitted, lent = [], []
        for concept in imported:
            fitted.append(self._without_ours(concept))
            names = self._ours.concepts.keys() & set(map(plain, concept.synonyms))
            lent += [Concept(name, kind=concept.kind, codes=concept.codes) for name in sorted(names)]
        return fitted + lent

    def _without_ours(self, concept: Concept) -> Concept:
        """A new concept becomes a kind of any of ours that its phrases describe, and takes their place."""
        kept, parents, place = [], list(concept.parents), concept.place
        for term in terms(concept):
            parts = list(self._parts(plain(term).split()))
            if not self._is_ours(parts):
                kept.append(term)
                if heads := [self._terms[part][0] for part in parts if self._is_term(part)]:
                    parents += [head for head in heads if self._is_parent(head, concept)]
                    place = place or next(filter(None, map(self._places.get, parts)), None)
        synonyms = tuple(term for term in kept if term != concept.name)
        if concept.name in self._ours.concepts:
            return replace(concept, synonyms=synonyms, code=None, place=None)
        unspoken = () if concept.name in kept else (UNSPOKEN + concept.name,)
        return replace(
            concept, synonyms=unspoken + synonyms, parents=tuple(dict.fromkeys(parents)), place=place
        )

    def _is_parent(self, head: str, concept: Concept) -> bool:
        """Rift Valley fever is no kind of fever, so a symptom is a parent only where none is given."""
        symptom = (self._ours.concepts[head].code or "").startswith(SYMPTOMS)
        return head not in self._vague and not (symptom and concept.parents)

    def _is_term(self, part: str) -> bool:
        return part in self._terms and self._terms[part][1]

    def _parts(self, words: list[str]) -> Iterator[str]:
        """The longest phrase that we know at each word, as the scan would cut them."""
        first = 0
        while first < len(words):
            last = min(len(words), first + LONGEST_PHRASE)
            while last > first + 1 and " ".join(words[first:last]) not in self._known:
                last -= 1
            yield " ".join(words[first:last])
            first = last

    def _is_ours(self, parts: list[str]) -> bool:
        """Whether we read the phrase already, or would lose a mention, a cue or a modifier to it."""
        telling = not self._telling.isdisjoint(parts)
        if self._known.issuperset(parts) and (len(parts) == 1 or telling):
            return True
        for part, following in zip(parts, [*parts[1:], None], strict=True):
            if part in self._terms and telling:
                return True
            if self._is_term(part):
                is_head = following is None or self._classes.get(following) in AFTER_HEAD
                if not is_head or self._terms[part][0] in self._habits:
                    return True
        return False


def keep_hierarchy(lexicon: Lexicon, unimported: Lexicon) -> Lexicon:
    """Our concepts become kinds of the imported ones above them, but not through those of others of ours."""
    concepts = dict(lexicon.concepts)
    for name, before in unimported.concepts.items():
        if concepts[name].parents != before.parents:
            above = (LAST_PARENT + a for a in lexicon.ancestors(name) if a not in unimported.concepts)
            concepts[name] = replace(concepts[name], parents=(*before.parents, *above))
    return Lexicon(concepts.values())
