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
LOOK_BACK = 4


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
    return coder.code(lineage, places, facts)


def _description(scan: Scan, start: int, end: int) -> str:
    """The mention, with the words that lead to it and the cause that follows it."""
    phrases = scan.phrases_at(start, end)
    if before := WORDS_BEFORE.search(scan.kinds, max(0, phrases.start - LOOK_BACK), phrases.start):
        start = scan.starts[before.start()]
    if after := WORDS_AFTER.match(scan.kinds, phrases.stop):
        end = scan.ends[after.end() - 1]
    return scan.text[start:end]
