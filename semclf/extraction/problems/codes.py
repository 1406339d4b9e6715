"""Gathers what the note says of a finding that bears on its ICD-10-CM code."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from semclf.extraction.lexicon.coding import SYMPTOMS, Vagueness
from semclf.extraction.scan.grammar import kinds, pattern
from semclf.extraction.scan.phrases import Scan
from semclf.notes import Modifier, Section

FACTS = {"region", "stage", "measure"}
WORDS_BEFORE = pattern(
    "([word participle problem course degree cue] | (?<= course) [preposition and]){1,3} $"
)
WORDS_AFTER = pattern("[comma dash open] course | comma? cause [^ comma and or contrast end]{1,4}")
SUBJECT = pattern("article? region{0,2} place{1,2} (?! [problem measure place])")
PLACE_AFTER = pattern("[^ place problem comma and or contrast end]{0,6} place")
PLACE, CONTRAST = kinds("place contrast")
LOOK_BACK, REACH = 4, 40
"""In phrases: for a course or a cause, and for a place."""


class NoteCoder:
    """Codes the mentions of one note, in the order of the text."""

    def __init__(self, scan: Scan, sections: Sequence[Section]) -> None:
        self._scan, self._sections = scan, sections
        self._coder = scan.scanner.problems.lexicon.coder
        self._last_place: dict[str, str] = {}

    def code(
        self, lineage: tuple[str, ...], modifiers: Sequence[Modifier], start: int, end: int
    ) -> str | None:
        """`lineage` is the problem with its ancestors, and the offsets are those of its mention."""
        coder = self._coder
        places: tuple[str, ...] = ()
        facts: tuple[str, ...] = ()
        for modifier in modifiers:
            if modifier.name == "bodyloc":
                places += (modifier.value,)
            elif modifier.name in FACTS:
                facts += (modifier.value,)
        code, qualified, vagueness = coder.first_choice(lineage, places, facts)
        if qualified and (qualifiers := tuple(coder.qualifiers(self._description(start, end)))):
            facts += qualifiers
            code = coder.code(lineage, places, facts)
        if vagueness:
            # A patient may have pain in many places, so "the pain" need not be the last one named.
            roving = vagueness == Vagueness.GENERAL and (code or "").startswith(SYMPTOMS)
            earlier = None if roving else self._last_place.get(lineage[0])
            for place in self._places_around(start, end, vagueness, earlier):
                if coder.tells(lineage, place):
                    return coder.code(lineage, (place,), facts)
        elif places:
            self._last_place.update(dict.fromkeys(lineage, places[-1]))
        return code

    def _places_around(
        self, start: int, end: int, vagueness: Vagueness, earlier: str | None
    ) -> Iterator[str]:
        """Where a mention without a place may be, the likeliest first. `earlier` is its problem's last."""
        scan, vague = self._scan, vagueness >= Vagueness.VAGUE
        phrases = scan.phrases_at(start, end)
        first, lo = phrases.start, scan.bounds[bisect_right(scan.bounds, phrases.start) - 1]
        clause = max(lo, first - REACH, scan.kinds.rfind(CONTRAST, max(lo, first - REACH), first))
        if vague:  # "the circumflex artery has a 70% stenosis", "a lesion was seen in the stomach"
            yield from self._places(clause, first)
            if after := PLACE_AFTER.match(scan.kinds, phrases.stop):
                yield scan.entry(after.end() - 1).value
        elif clause == lo and (subject := SUBJECT.match(scan.kinds, lo, first)):
            yield from self._places(*subject.span())  # "the knee shows no swelling"
        index = bisect_right(self._sections, start, key=lambda section: section.start)
        section = self._sections[index - 1] if index else None
        if section and start < section.end:
            heading = scan.phrases_at(section.start, section.body)
            yield from self._places(heading.start, heading.stop)
        if earlier and (vagueness == Vagueness.UNCODED or scan.has(first - 1, "known")):
            yield earlier  # "the fracture was reduced"
        if vague:
            paragraph = scan.text.rfind("\n", scan.starts[max(0, first - REACH)], start)
            opening = max(paragraph, section.body if section else 0)
            yield from self._places(max(first - REACH, scan.phrases_at(opening, start).start), lo)

    def _places(self, lo: int, hi: int) -> Iterator[str]:
        """Those among these phrases, from the last to the first."""
        while (hi := self._scan.kinds.rfind(PLACE, lo, hi)) >= 0:
            yield self._scan.entry(hi).value

    def _description(self, start: int, end: int) -> str:
        """The mention, with the words that lead to it and the cause that follows it."""
        scan = self._scan
        phrases = scan.phrases_at(start, end)
        if before := WORDS_BEFORE.search(scan.kinds, max(0, phrases.start - LOOK_BACK), phrases.start):
            start = scan.starts[before.start()]
        if after := WORDS_AFTER.match(scan.kinds, phrases.stop):
            end = scan.ends[after.end() - 1]
        return scan.text[start:end]
