"""Reads the procedures of a note."""

from collections.abc import Iterable, Iterator
from typing import get_args

from semclf.extraction.interventions.names import glossary, shipped_lexicon
from semclf.extraction.interventions.reader import Fields, InterventionReader, cue
from semclf.extraction.interventions.states import BOUNDS, DraftMention, States
from semclf.extraction.lexicon.concepts import plain
from semclf.extraction.problems.quantities import quantities
from semclf.extraction.procedures.grammar import GRAMMAR, kinds, pattern
from semclf.extraction.procedures.mentions import find_procedures, place_of
from semclf.extraction.scan.glossary import Glossary
from semclf.extraction.scan.grammar import KINDS
from semclf.extraction.scan.knowledge import Entry
from semclf.extraction.scan.phrases import Scan
from semclf.extraction.tables import items, shipped
from semclf.notes import Procedure, ProcedureState, Section

DATED = pattern("year | month | slash number slash")
DATE_REACH = pattern(f"([^ {BOUNDS} and or comma pronoun] | with | comma preposition){{0,14}} comma? $")
REGION = kinds("region")
SIDES = "left", "right", "bilateral"


class ProcedureReader(InterventionReader[Procedure]):
    kind, grammar = "procedure", GRAMMAR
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

    def drafts(self, scan: Scan, heads: Iterable[int], section: Section | None) -> list[DraftMention]:
        return find_procedures(scan, heads, section, self.lexicon)

    def described(
        self, scan: Scan, drafts: list[DraftMention], begun: list[Fields], lo: int, hi: int
    ) -> Iterator[Procedure]:
        dates = _dates(scan, drafts, lo, hi) if DATED.search(scan.kinds, lo, hi) else {}
        for index, (draft, fields) in enumerate(zip(drafts, begun, strict=True)):
            cues = fields.pop("cues")
            fields["bodyloc"] = self.lexicon.concepts[draft.concept].place
            for field, i in (("bodyloc", place_of(scan, draft)), ("region", _side(scan, draft))):
                if i is not None:
                    fields[field] = scan.entry(i).value
                    cues.append(cue(scan.text, field, scan.starts[i], scan.ends[i]))
            if index in dates:
                fields["date"], start, end = dates[index]
                cues.append(cue(scan.text, "date", start, end))
            yield Procedure(**fields, cues=tuple(cues))


def _side(scan: Scan, draft: DraftMention) -> int | None:
    """A side counts before a position such as "upper"."""
    regions = [i for i in range(draft.first, draft.last) if scan.kinds[i] == REGION]
    return min(regions, key=lambda i: scan.entry(i).value not in SIDES, default=None)


def _dates(scan: Scan, drafts: list[DraftMention], lo: int, hi: int) -> dict[int, tuple[str, int, int]]:
    """For each procedure, the date that follows it in its clause, or else one that opens the sentence."""
    dated: dict[int, tuple[str, int, int]] = {}
    opening, index = None, -1
    for first, _, (when, *_) in quantities(scan, lo, hi):
        if when.name != "date":
            continue
        while index + 1 < len(drafts) and drafts[index + 1].last <= first:
            index += 1
        if index < 0 and first <= lo + 1:
            opening = when.value, when.start, when.end
        elif index >= 0 and DATE_REACH.match(scan.kinds, drafts[index].last, first):
            dated.setdefault(index, (when.value, when.start, when.end))
    return dict.fromkeys(range(len(drafts)), opening) | dated if opening else dated
