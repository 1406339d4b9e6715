"""Gathers what the note says of a finding that bears on its ICD-10-CM code."""

from collections.abc import Sequence

from semclf.extraction.scan.grammar import pattern
from semclf.extraction.scan.phrases import Scan
from semclf.notes import Modifier

FACTS = {"region", "stage", "measure"}
WORDS_BEFORE = pattern(
    "([word participle problem course degree cue] | (?<= course) [preposition and]){1,3} $"
)
WORDS_AFTER = pattern("[comma dash open] course | comma? cause [^ comma and or contrast end]{1,4}")
PLACE_BEFORE = pattern("place [^ place contrast end]* $")
LOOK_BACK, CLAUSE = 4, 20


def code_of(
    scan: Scan, lineage: tuple[str, ...], modifiers: Sequence[Modifier], start: int, end: int
) -> str | None:
    """`lineage` is the problem with its ancestors, and the offsets are those of its mention."""
    coder = scan.scanner.problems.lexicon.coder
    places: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    for modifier in modifiers:
        if modifier.name == "bodyloc":
            places += (modifier.value,)
        elif modifier.name in FACTS:
            facts += (modifier.value,)
    if coder.is_qualified(lineage):
        facts += tuple(coder.qualifiers(_description(scan, start, end)))
    if not places and coder.needs_place(lineage) and (place := _place_nearby(scan, start)):
        return coder.code(lineage, (place,), facts) or coder.code(lineage, places, facts)
    return coder.code(lineage, places, facts)


def _place_nearby(scan: Scan, start: int) -> str | None:
    """The last place before the mention in its clause: "the circumflex artery has a 70% stenosis"."""
    first = scan.phrases_at(start, start + 1).start
    found = PLACE_BEFORE.search(scan.kinds, max(0, first - CLAUSE), first)
    return scan.entry(found.start()).value if found else None


def _description(scan: Scan, start: int, end: int) -> str:
    """The mention, with the words that lead to it and the cause that follows it."""
    phrases = scan.phrases_at(start, end)
    if before := WORDS_BEFORE.search(scan.kinds, max(0, phrases.start - LOOK_BACK), phrases.start):
        start = scan.starts[before.start()]
    if after := WORDS_AFTER.match(scan.kinds, phrases.stop):
        end = scan.ends[after.end() - 1]
    return scan.text[start:end]
