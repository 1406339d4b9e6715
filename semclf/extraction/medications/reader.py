"""Reads the medications of a note."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, permutations, product
from typing import Any

from msgspec.structs import replace

from semclf.extraction.assertion.context import Context
from semclf.extraction.interventions.names import NAME, glossary, read_lexicon
from semclf.extraction.interventions.reader import InterventionReader
from semclf.extraction.interventions.states import Draft, States, Verdict
from semclf.extraction.lexicon.concepts import MARKS, Lexicon, plain, terms
from semclf.extraction.medications import mentions
from semclf.extraction.medications.dosage import DETAILS, LEADING, Dosage
from semclf.extraction.medications.grammar import GRAMMAR, kinds, pattern
from semclf.extraction.scan.glossary import Glossary
from semclf.extraction.scan.knowledge import Entry
from semclf.extraction.scan.phrases import Scan
from semclf.notes import Cue, Medication

INGREDIENTS = " / "
SWITCHED = pattern("[^ comma and or contrast]{0,16} [to with] [article route]{0,2} $")
SWITCHED_FROM = pattern("[^ comma and or contrast]{0,12} from [article route]{0,2} $")
LONGEST_LEAD = 10
CONDITION = kinds("condition")


class MedicationReader(InterventionReader[Medication]):
    kind, grammar = "medication", GRAMMAR
    states = States(
        default="current",
        governed={
            ("no", "past"): "current",
            ("no", "allergy"): "considered",
            ("considered", "past"): "current",
            ("considered", "no"): "no",
            ("considered", "allergy"): "allergy",
            ("past", "allergy"): "allergy",
            ("past", "no"): "no",
        },
        sections={"allergies": "allergy"},
        shared={("certainty", "no"): "no", ("status", "previous"): "past"},
    )

    def glossary(self) -> Glossary:
        lexicon = read_lexicon(self.kind, self.sources.added(self.kind))
        return glossary(self.kind, lexicon, dict(_combinations(lexicon)))

    def heads(self, scan: Scan, context: Context, concepts: tuple[str, ...]) -> Sequence[int]:
        unlisted = mentions.unlisted(scan, context)
        return sorted({*scan.heads, *unlisted}) if unlisted else scan.heads

    def drafts(self, scan: Scan, heads: Iterable[int], section: str | None) -> list[Draft]:
        return mentions.drafts(scan, heads, section)

    def reach(self, scan: Scan, drafts: list[Draft], lo: int, hi: int) -> None:
        """A switch stops one drug and starts another, and a start on a condition is only an option."""
        super().reach(scan, drafts, lo, hi)
        for one, other in pairwise(drafts):
            if (verdict := one.verdict) and verdict.action == "change" and one.name != other.name:
                if SWITCHED.match(scan.kinds, one.last, other.first):
                    _switch(verdict, one, other)
                elif SWITCHED_FROM.match(scan.kinds, one.last, other.first):
                    _switch(verdict, other, one)
        if scan.kinds.find(CONDITION, lo, hi) >= 0:
            for draft in drafts:
                if draft.verdict and draft.verdict.action == "start":
                    draft.verdict = replace(draft.verdict, state="considered", action="")

    def described(
        self, scan: Scan, drafts: list[Draft], basics: list[dict[str, Any]], lo: int, hi: int
    ) -> Iterator[Medication]:
        starts = [_lead(scan, lo, drafts[0], True)]
        starts += [_lead(scan, one.last, other, False) for one, other in pairwise(drafts)]
        for draft, fields, start, limit in zip(drafts, basics, starts, [*starts[1:], hi], strict=True):
            cues: list[Cue] = fields.pop("cues")
            dosage = Dosage(scan, cues)
            if start < draft.first:
                dosage.read(start, draft.first)
            if draft.last < limit:
                dosage.read(draft.last, DETAILS.match(scan.kinds, draft.last, limit).end())  # type: ignore[union-attr]
            action: Any = (draft.verdict and draft.verdict.action) or None
            yield Medication(**fields, **dosage.fields, action=action, cues=tuple(cues))


def _switch(verdict: Verdict, old: Draft, new: Draft) -> None:
    old.verdict = replace(verdict, state="past", action="stop")
    new.verdict = replace(verdict, action="start")


def _lead(scan: Scan, after: int, draft: Draft, is_first: bool) -> int:
    """Where the directions before a drug begin. Those that directly follow another drug are the other's."""
    lead = LEADING.search(scan.kinds, max(after, draft.first - LONGEST_LEAD), draft.first)
    if lead and (is_first or SEPARATED.search(scan.kinds, after, lead.start())):
        return lead.start()
    return draft.first


SEPARATED = pattern("[comma and or to with from contrast ahead either cause] article? $")


def _combinations(lexicon: Lexicon) -> Iterator[tuple[str, Entry]]:
    """Each combination as its ingredients, in any order. Two brands with a slash between are two drugs."""
    for name in lexicon.concepts:
        ingredients = [lexicon.concepts.get(part) for part in name.split(INGREDIENTS)]
        if not 2 <= len(ingredients) <= 3 or not all(ingredients):
            continue
        generics = [
            {plain(term) for term in terms(concept) if term.islower() or term.strip(MARKS).isupper()}
            for concept in ingredients
            if concept
        ]
        for order in permutations(generics):
            for words, joint in product(product(*order), ("/", " ", " with ")):
                yield joint.join(words), Entry(NAME, problem=name)
