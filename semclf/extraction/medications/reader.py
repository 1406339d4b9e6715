"""Reads the medications of a note."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import permutations, product
from typing import get_args

from msgspec.structs import replace

from semclf.extraction.assertion.context import Context
from semclf.extraction.interventions.names import NAME, glossary, shipped_lexicon
from semclf.extraction.interventions.reader import DraftSentence, InterventionReader
from semclf.extraction.interventions.states import BOUNDS, DraftMention, States, StateVerdict
from semclf.extraction.lexicon.concepts import Lexicon, plain, terms
from semclf.extraction.medications.dosage import read_dosages
from semclf.extraction.medications.grammar import GRAMMAR, kinds, pattern
from semclf.extraction.medications.mentions import find_drugs
from semclf.extraction.medications.revisions import revise
from semclf.extraction.medications.unlisted import unlisted
from semclf.extraction.scan.glossary import Glossary
from semclf.extraction.scan.knowledge import Entry, Knowledge
from semclf.extraction.scan.phrases import Said, Scan
from semclf.extraction.tables import shipped
from semclf.notes import Concept, Medication, MedicationState, Section

INGREDIENTS = " / "
MOST_INGREDIENTS = 3
ACTIONS = {("current", "start"), ("current", "change"), ("past", "stop")}
"""Each state with the actions that lead to it."""
PAST_REACH = pattern(f"[^ {BOUNDS} to]{{0,20}} $")


class MedicationLexicon(Lexicon):
    """With the routes and the units that a mention can have, against which rules are checked."""

    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge.concepts)
        self.routes, self.units = (
            sorted({entry.value for entry in knowledge.entries if entry.kind == letter})
            for letter in kinds("route strength")
        )


class MedicationReader(InterventionReader[Medication]):
    kind, mention, grammar = "medication", Medication, GRAMMAR
    sought = pattern("[problem word]")  # an unknown word may be an unlisted drug
    states = States(
        names=get_args(MedicationState),
        default="current",
        governed={
            ("no", "stop"): "current",
            ("no", "change"): "current",
            ("no", "allergy"): "considered",
            ("considered", "stop"): "current",
            ("considered", "change"): "current",
            ("considered", "no"): "no",
            ("considered", "allergy"): "allergy",
            ("past", "no"): "no",
            ("past", "allergy"): "allergy",
        },
        sections={"allergies": "allergy"},
        own_section="medications",
    )
    heeded = InterventionReader.heeded | {("status", "previous")}

    @cached_property
    def lexicon(self) -> MedicationLexicon:
        return MedicationLexicon(self.scanner.knowledge)

    def glossary(self) -> Glossary:
        ours = shipped_lexicon(self.kind)
        listed = glossary(self.kind, ours, self.sources.added(self.kind), {})
        return listed._replace(names={**dict(_combinations(ours)), **listed.names})

    def heads(self, scan: Scan, context: Context) -> Sequence[int]:
        more = unlisted(scan, context)
        return sorted({*scan.heads, *more}) if more else scan.heads

    def drafts(self, scan: Scan, heads: Sequence[int], section: Section | None) -> list[DraftMention]:
        return find_drugs(scan, heads, section, self.lexicon)

    def reach(self, sentence: DraftSentence) -> None:
        scan, drafts, lo, hi = sentence.scan, sentence.drafts, sentence.lo, sentence.hi
        self.states.reach(scan, drafts, lo, hi)
        revise(scan, drafts, lo, hi)

    def shared_verdict(self, scan: Scan, draft: DraftMention, said: Said) -> StateVerdict | None:
        """What was so "in college" is past. A cue that is a `halt` here, as "resolved" is, has no say."""
        value, start, end = said.get("status", ("", 0, 0))
        if value == "previous" and not self.is_settled(draft) and "certainty" not in said:
            words = scan.phrases_at(start, end)
            reaches = PAST_REACH.match(scan.kinds, min(words.start, draft.last), max(words.stop, draft.first))
            return StateVerdict("past", "", start, end) if reaches else None
        return super().shared_verdict(scan, draft, said)

    def describe(self, sentence: DraftSentence) -> None:
        scan, drafts, mentions = sentence.scan, sentence.drafts, sentence.mentions
        for i, dosage in enumerate(read_dosages(scan, drafts, sentence.lo, sentence.hi)):
            if dosage.fields:
                drug, verdict = mentions[i], drafts[i].verdict
                headed = verdict and verdict.end <= scan.starts[sentence.lo]
                if headed and drug.state == "allergy" and "frequency" in dosage.fields:
                    # A list of prescriptions has followed the allergies without a header of its own.
                    drug = replace(drug, state=self.states.default, cues=drug.cues[1:])
                mentions[i] = replace(drug, cues=(*drug.cues, *dosage.cues), **dosage.fields)
        for i, draft in enumerate(drafts):
            if (verdict := draft.verdict) and (verdict.state, verdict.action) in ACTIONS:
                mentions[i] = replace(mentions[i], action=verdict.action)


def _combinations(lexicon: Lexicon) -> Iterator[tuple[str, Entry]]:
    """Each combination as its ingredients, in any order. Two brands with a slash between are two drugs."""
    joints = [" ", *(f" {joint} " for (joint,) in shipped("medications/joints", "joint"))]
    for name in lexicon.concepts:
        parts, entry = name.split(INGREDIENTS), Entry(NAME, problem=name)
        if 1 < len(parts) <= MOST_INGREDIENTS:
            spelt = [_generic_names(lexicon.concepts[part]) if len(parts) == 2 else [part] for part in parts]
            for order in permutations(spelt):
                for words, joint in product(product(*order), joints):
                    yield joint.join(words), entry


def _generic_names(concept: Concept) -> list[str]:
    """The files give a capital to a brand's first letter only, and none or all to a generic's shorthand."""
    return [plain(term) for term in terms(concept) if term.islower() or term.isupper()]
