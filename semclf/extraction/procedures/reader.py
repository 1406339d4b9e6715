"""Reads the procedures of a note."""

from collections.abc import Iterable, Iterator

from semclf.extraction.interventions.names import glossary, is_short_form, name_at, read_lexicon
from semclf.extraction.interventions.reader import Fields, InterventionReader, cue
from semclf.extraction.interventions.states import BOUNDS, STATE_CLASSES, Draft, States
from semclf.extraction.lexicon.concepts import plain
from semclf.extraction.problems.quantities import quantities
from semclf.extraction.scan.glossary import Glossary
from semclf.extraction.scan.grammar import KINDS, Grammar
from semclf.extraction.scan.knowledge import Entry
from semclf.extraction.scan.phrases import Scan
from semclf.extraction.tables import items, shipped
from semclf.notes import Procedure, Section

GRAMMAR = Grammar(f"{STATE_CLASSES} manner generic thing voucher")
pattern = GRAMMAR.pattern
PREFIX = pattern("[region place manner] ([region place manner] | [and slash] (?= [region place])){0,5} $")
SUFFIX = pattern(
    """[generic manner]{0,3}
       (?P<site> ([of preposition near to] article? | comma)? [region manner]{0,3} place [place generic]{0,2}
            (?! problem | word)
        | [of preposition comma]? article? region (?= [end comma close]))?"""
)
THING = pattern("thing")
"""As in "colostomy bag" and "biopsy site"."""
VOUCHED = pattern("([ahead either near] article? word? | [region place manner voucher]) $")
JOINED = pattern("[comma and or]{1,2} $")
RESULT = pattern(
    "(?<! word problem) ([copula colon]? [behind either] | (of article?)? region? place | generic)"
)
"""With either of these, a name such as "US" or "repair" is a procedure."""
DATED = pattern("year | month | slash number slash")
DATE_REACH = pattern(
    f"([^ {BOUNDS} and or comma pronoun] | with | comma (?= [number year month preposition])){{0,14}}"
)
PLACE, REGION, END = GRAMMAR.kinds("place region end")
HISTORY = "past surgical history"
"""The section in which a word such as "repair" needs nothing else to vouch for it."""
SIDES = "left", "right", "bilateral"
LONGEST_PREFIX = 6


class ProcedureReader(InterventionReader[Procedure]):
    kind, grammar = "procedure", GRAMMAR
    states = States(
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
        return glossary(self.kind, read_lexicon(self.kind, self.sources.added(self.kind)), places)

    def origins(self, concepts: tuple[str, ...]) -> tuple[str, ...]:
        """A place can turn one concept into another."""
        return ()

    def drafts(self, scan: Scan, heads: Iterable[int], section: Section | None) -> list[Draft]:
        found: list[Draft] = []
        in_history = section is not None and section.name == HISTORY
        for head in heads:
            after = found[-1].last if found else 0
            listed = in_history or bool(found and JOINED.match(scan.kinds, after, head))
            if found and head == after and self._absorbs(found[-1], scan.entry(head)):
                found[-1].last = SUFFIX.match(scan.kinds, head + 1).end()  # type: ignore[union-attr]
            elif (draft := self._draft(scan, head, after, listed)) and not self._is_header(
                scan, draft, section
            ):
                found.append(draft)
        for draft in found:  # "replacement of the hip" is a hip replacement
            place = _place(scan, draft.first, draft.last)
            if place is not None and (
                whole := self.lexicon.lookup(f"{scan.entry(place).value} {draft.name}")
            ):
                draft.name = draft.concept = whole.name
        return found

    def _absorbs(self, before: Draft, entry: Entry) -> bool:
        """Whether a name only says more of the one that it touches: "bypass surgery", "CT scan"."""
        return entry.needs == "place" or entry.problem in (
            before.name,
            *self.lexicon.ancestors(before.concept),
        )

    def _is_header(self, scan: Scan, draft: Draft, section: Section | None) -> bool:
        """The header "Imaging" tells of no study, as "EKG" does."""
        in_header = section and scan.starts[draft.first] < section.body
        return bool(in_header and draft.name == draft.concept and not self.lexicon.ancestors(draft.name))

    def _draft(self, scan: Scan, head: int, after: int, listed: bool) -> Draft | None:
        """The head with the words that say where and how: "open repair of the left wrist"."""
        kinds, entry = scan.kinds, scan.entry(head)
        if THING.match(kinds, head + 1) or (entry.needs == "capitals" and not is_short_form(scan, head)):
            return None
        prefix = PREFIX.search(kinds, max(after, head - LONGEST_PREFIX), head)
        first, last = prefix.start() if prefix else head, SUFFIX.match(kinds, head + 1).end()  # type: ignore[union-attr]
        if entry.needs == "place" and _place(scan, first, last) is None:
            return None
        if entry.needs in ("context", "capitals") and not (
            listed or VOUCHED.search(kinds, max(0, head - 3), head) or RESULT.match(kinds, head + 1)
        ):
            return None
        return Draft(name_at(scan, head), entry.problem, first, last)

    def described(
        self, scan: Scan, drafts: list[Draft], begun: list[Fields], lo: int, hi: int
    ) -> Iterator[Procedure]:
        dates = _dates(scan, drafts, lo, hi) if DATED.search(scan.kinds, lo, hi) else {}
        for index, (draft, fields) in enumerate(zip(drafts, begun, strict=True)):
            cues = fields.pop("cues")
            fields["bodyloc"] = self.lexicon.concepts[draft.concept].place
            for field, i in (
                ("bodyloc", _place(scan, draft.first, draft.last)),
                ("region", _side(scan, draft)),
            ):
                if i is not None:
                    fields[field] = scan.entry(i).value
                    cues.append(cue(scan.text, field, scan.starts[i], scan.ends[i]))
            if index in dates:
                fields["date"], start, end = dates[index]
                cues.append(cue(scan.text, "date", start, end))
            yield Procedure(**fields, cues=tuple(cues))


def _place(scan: Scan, first: int, last: int) -> int | None:
    return found if (found := scan.kinds.find(PLACE, first, last)) >= 0 else None


def _side(scan: Scan, draft: Draft) -> int | None:
    """A side counts before a position such as "upper"."""
    regions = [i for i in range(draft.first, draft.last) if scan.kinds[i] == REGION]
    return min(regions, key=lambda i: scan.entry(i).value not in SIDES, default=None)


def _dates(scan: Scan, drafts: list[Draft], lo: int, hi: int) -> dict[int, tuple[str, int, int]]:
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
        elif index >= 0 and DATE_REACH.match(scan.kinds, drafts[index].last).end() > first:  # type: ignore[union-attr]
            dated.setdefault(index, (when.value, when.start, when.end))
    return dict.fromkeys(range(len(drafts)), opening) | dated if opening else dated
