"""Reads the procedures of a note."""

from collections.abc import Iterable, Iterator
from typing import Any

from semclf.extraction.interventions.names import glossary, read_lexicon
from semclf.extraction.interventions.reader import InterventionReader
from semclf.extraction.interventions.states import BOUNDS, STATE_CLASSES, Draft, States
from semclf.extraction.lexicon.concepts import plain
from semclf.extraction.problems.quantities import quantities
from semclf.extraction.scan.glossary import Glossary
from semclf.extraction.scan.grammar import KINDS, Grammar
from semclf.extraction.scan.knowledge import Entry
from semclf.extraction.scan.phrases import Scan
from semclf.extraction.tables import items, shipped
from semclf.notes import Cue, Procedure

GRAMMAR = Grammar(f"{STATE_CLASSES} manner generic thing")
pattern = GRAMMAR.pattern
PREFIX = pattern("[region place manner] ([region place manner] | [and slash] (?= [region place])){0,5} $")
SUFFIX = pattern(
    """[generic manner]{0,3}
       (?P<site> ([of preposition to comma] article?)? [region manner]{0,3} place [place generic]{0,2}
            (?! problem | word)
        | [of preposition comma]? article? region (?= [end comma close]))?"""
)
THING = pattern("thing")
"""As in "colostomy bag" and "biopsy site"."""
VOUCHED = pattern("([ahead either near] article? | [region place manner]) $")
RESULT = pattern("[copula colon]? [behind either] | of article? region* place | [place generic]")
DATED = pattern("year | month | slash number slash")
DATE_REACH = pattern(
    f"([^ {BOUNDS} and or comma pronoun] | with | comma (?= [number year month preposition])){{0,14}}"
)
PLACE, REGION, END = GRAMMAR.kinds("place region end")
SIDES = "left", "right", "bilateral"
LONGEST_PREFIX = 6


class ProcedureReader(InterventionReader[Procedure]):
    kind, grammar = "procedure", GRAMMAR
    states = States(
        default="done",
        governed={("planned", "no"): "no"},
        sections={"plan": "planned", "instructions": "planned"},
        shared={("certainty", "no"): "no"},
    )

    def glossary(self) -> Glossary:
        places = {
            plain(phrase): Entry(KINDS["place"], name)
            for name, synonyms in shipped("lexicon/places", "name", "synonyms")
            for phrase in (*items(synonyms), name)
        }
        return glossary(self.kind, read_lexicon(self.kind, self.sources.added(self.kind)), places)

    def drafts(self, scan: Scan, heads: Iterable[int], section: str | None) -> list[Draft]:
        found: list[Draft] = []
        for head in heads:
            after = found[-1].last if found else 0
            if draft := self._draft(scan, head, after):
                if draft.first == after and found and draft.concept in self._lineage(found[-1]):
                    found[-1].last = draft.last  # "bypass surgery"
                else:
                    found.append(draft)
        return found

    def _lineage(self, draft: Draft) -> tuple[str, ...]:
        return draft.concept, *self.lexicon.ancestors(draft.concept)

    def _draft(self, scan: Scan, head: int, after: int) -> Draft | None:
        """The head with the words that say where and how: "open repair of the left wrist"."""
        kinds, entry = scan.kinds, scan.entry(head)
        if THING.match(kinds, head + 1) or (entry.needs == "capitals" and not scan.words(head).isupper()):
            return None
        prefix = PREFIX.search(kinds, max(after, head - LONGEST_PREFIX), head)
        first, last = prefix.start() if prefix else head, SUFFIX.match(kinds, head + 1).end()  # type: ignore[union-attr]
        place = _place(scan, first, last)
        if entry.needs == "place" and place is None:
            return None
        if entry.needs in ("context", "capitals") and not (
            VOUCHED.search(kinds, max(0, head - 2), head) or RESULT.match(kinds, head + 1)
        ):
            return None
        if entry.needs == "ending":
            return Draft(_singular(scan.words(head).lower()), entry.problem, first, last)
        whole = place is not None and self.lexicon.lookup(f"{scan.entry(place).value} {entry.problem}")
        name = whole.name if whole else entry.problem
        return Draft(name, name, first, last)

    def described(
        self, scan: Scan, drafts: list[Draft], basics: list[dict[str, Any]], lo: int, hi: int
    ) -> Iterator[Procedure]:
        dates = _dates(scan, drafts, lo, hi) if DATED.search(scan.kinds, lo, hi) else {}
        for index, (draft, fields) in enumerate(zip(drafts, basics, strict=True)):
            cues = fields.pop("cues")
            fields["bodyloc"] = self.lexicon.concepts[draft.concept].place
            for field, i in (
                ("bodyloc", _place(scan, draft.first, draft.last)),
                ("region", _side(scan, draft)),
            ):
                if i is not None:
                    fields[field] = scan.entry(i).value
                    cues.append(Cue(field, scan.starts[i], scan.ends[i], scan.words(i)))
            if index in dates:
                fields["date"], start, end = dates[index]
                cues.append(Cue("date", start, end, scan.text[start:end]))
            yield Procedure(**fields, cues=tuple(cues))


def _place(scan: Scan, first: int, last: int) -> int | None:
    return found if (found := scan.kinds.find(PLACE, first, last)) >= 0 else None


def _side(scan: Scan, draft: Draft) -> int | None:
    """A side counts before a position such as "upper"."""
    regions = [i for i in range(draft.first, draft.last) if scan.kinds[i] == REGION]
    return min(regions, key=lambda i: scan.entry(i).value not in SIDES, default=None)


def _singular(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") else word[:-1] if word.endswith("ms") else word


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
