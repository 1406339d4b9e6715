"""Reads the procedures of a note."""

from collections.abc import Iterator, Sequence
from typing import get_args

from msgspec.structs import replace

from semclf.extraction.interventions.names import glossary, shipped_lexicon
from semclf.extraction.interventions.reader import DraftSentence, InterventionReader, cue
from semclf.extraction.interventions.states import BOUNDS, DraftMention, States
from semclf.extraction.lexicon.concepts import plain
from semclf.extraction.problems.quantities import dates_in
from semclf.extraction.procedures.grammar import GRAMMAR, kinds, pattern
from semclf.extraction.procedures.mentions import find_procedures, place_of
from semclf.extraction.scan.glossary import Glossary
from semclf.extraction.scan.grammar import KINDS
from semclf.extraction.scan.knowledge import Entry
from semclf.extraction.scan.phrases import Scan
from semclf.extraction.tables import items, shipped
from semclf.notes import Procedure, ProcedureState, Section

DATE_REACH = pattern(f"([^ {BOUNDS} and or comma pronoun] | with | comma preposition){{0,14}} comma? $")
REGION = kinds("region")
SIDES = "left", "right", "bilateral"


class ProcedureReader(InterventionReader[Procedure]):
    kind, mention, grammar, sought = "procedure", Procedure, GRAMMAR, pattern("problem")
    states = States(
        names=get_args(ProcedureState),
        default="done",
        governed={("planned", "no"): "no"},
        sections={"plan": "planned", "instructions": "planned"},
        own_section="procedure",
    )

    def glossary(self) -> Glossary:
        places = {
            plain(phrase): Entry(KINDS["place"], name)
            for name, synonyms in shipped("lexicon/places", "name", "synonyms")
            for phrase in (*items(synonyms), name)
        }
        return glossary(self.kind, shipped_lexicon(self.kind), self.sources.added(self.kind), places)

    def origins(self, concepts: tuple[str, ...]) -> tuple[str, ...]:
        """A place can turn one concept into another."""
        return ()

    def drafts(self, scan: Scan, heads: Sequence[int], section: Section | None) -> list[DraftMention]:
        return find_procedures(scan, heads, section, self.lexicon)

    def describe(self, sentence: DraftSentence) -> None:
        scan, lo, hi, mentions = sentence.scan, sentence.lo, sentence.hi, sentence.mentions
        dates = _dates(scan, sentence.drafts, lo, hi)
        for index, draft in enumerate(sentence.drafts):
            implied = self.lexicon.concepts[draft.concept].place
            fields, cues = {"bodyloc": implied} if implied else {}, []
            for field, i in _modifiers(scan, draft) if draft.last > draft.first + 1 else ():
                fields[field] = scan.entry(i).value
                cues.append(cue(scan.text, field, scan.starts[i], scan.ends[i]))
            if index in dates:
                fields["date"], start, end = dates[index]
                cues.append(cue(scan.text, "date", start, end))
            if fields:
                mentions[index] = replace(mentions[index], cues=(*mentions[index].cues, *cues), **fields)


def _modifiers(scan: Scan, draft: DraftMention) -> Iterator[tuple[str, int]]:
    """The phrases of its place and its region. A side counts before a position such as "upper"."""
    if (place := place_of(scan, draft)) is not None:
        yield "bodyloc", place
    if REGION in scan.kinds[draft.first : draft.last]:
        regions = [i for i in range(draft.first, draft.last) if scan.kinds[i] == REGION]
        yield "region", min(regions, key=lambda i: scan.entry(i).value not in SIDES)


def _dates(scan: Scan, drafts: list[DraftMention], lo: int, hi: int) -> dict[int, tuple[str, int, int]]:
    """For each procedure, the date that follows it in its clause, or else one that opens the sentence."""
    dated: dict[int, tuple[str, int, int]] = {}
    opening, index = None, -1
    for first, when in dates_in(scan, lo, hi).items():
        while index + 1 < len(drafts) and drafts[index + 1].last <= first:
            index += 1
        if index < 0 and first <= lo + 1:
            opening = when
        elif index >= 0 and DATE_REACH.match(scan.kinds, drafts[index].last, first):
            dated.setdefault(index, when)
    return dict.fromkeys(range(len(drafts)), opening) | dated if opening else dated
