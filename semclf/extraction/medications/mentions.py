"""Decides which words of a note are drugs: names that mean one here, and unlisted words that must."""

from bisect import bisect_left
from collections.abc import Iterable

from semclf.extraction.assertion.context import Context
from semclf.extraction.interventions.states import Draft
from semclf.extraction.medications.grammar import kinds, pattern
from semclf.extraction.scan.phrases import Scan

LISTS = "medications", "allergies"
"""The sections in which a word such as "iron" is a drug."""
SHORTEST_UNLISTED = 4
TESTED = pattern(
    """specimen | close? ([colon dash copula of preposition about]{0,3} number ([comma dash]? number)?)? assay
       | ([and or slash comma] problem){1,2} assay"""
)
"""As in "digoxin level", "insulin resistance" and "lithium 1.2 mEq/L"."""
SAMPLED = pattern("specimen $")
DOSED = pattern(
    """[salt form route open colon dash]{0,3} [number year] ([comma to dash slash]? number){0,2}
       [strength form often route] | salt{0,2} [form route often needed dosed]"""
)
ORDERED = pattern("([ahead either near] article? | strength of? | route | dosed of) $")
BARE_NUMBER = pattern("[colon dash copula of about]{0,2} [number high low]")
JOINED = pattern("[comma and or slash with]{1,2} $")
UNLISTED_DOSE = pattern(
    """(?<! [word article]) word (?= [salt form]{0,2} [number year] ([comma to dash slash]? number){0,2}
       strength (number? form)? [route often needed per times form])"""
)
UNLISTED_ITEM = pattern(
    """(^ | (?<= [end colon comma and dash symbol close number])) (?<! end and) word
       (?= [salt form]{0,2} ([end comma and route often needed] | number [strength often route]))"""
)
WORD, SALT = kinds("word salt")


def unlisted(scan: Scan, context: Context) -> list[int]:
    """The unknown words that have a dose and directions, or that are items of a medication list."""
    found = [word.start() for word in UNLISTED_DOSE.finditer(scan.kinds)]
    for section in context.note.sections:
        if section.name == LISTS[0]:
            first, last = bisect_left(scan.starts, section.body), bisect_left(scan.starts, section.end)
            found += [
                word.start()
                for word in UNLISTED_ITEM.finditer(scan.kinds, first, last + 1)
                if _is_item(scan, word.start())
            ]
    return [
        i for i in found if scan.ends[i] - scan.starts[i] >= SHORTEST_UNLISTED and _is_new(context, scan, i)
    ]


def _is_item(scan: Scan, word: int) -> bool:
    """Without a dose, only a capital tells a brand from the words of a remark."""
    return scan.words(word)[0].isupper() or bool(DOSED.match(scan.kinds, word + 1))


def _is_new(context: Context, scan: Scan, word: int) -> bool:
    """Whether the word is no problem, place or test either."""
    shared = context.scan
    i = bisect_left(shared.starts, scan.starts[word])
    return i < len(shared.kinds) and shared.kinds[i] == WORD and shared.starts[i] == scan.starts[word]


def drafts(scan: Scan, heads: Iterable[int], section: str | None) -> list[Draft]:
    found: list[Draft] = []
    for head in heads:
        entry = scan.entry(head)
        if entry.needs and found and found[-1].last == head and entry.needs == "context":
            found[-1].last = _end(scan, head)  # "losartan potassium"
            continue
        last = _end(scan, head)
        if TESTED.match(scan.kinds, last) or SAMPLED.match(scan.kinds, max(head - 1, 0), head):
            continue
        if entry.needs in ("context", "capitals") and not _is_drug_here(scan, head, last, section, found):
            continue
        name = entry.problem if entry.problem and entry.needs != "ending" else scan.words(head).lower()
        if found and found[-1].name == name and found[-1].last == head:
            found[-1].last = last  # "Lantus insulin glargine"
        else:
            found.append(Draft(name, entry.problem, head, last))
    return found


def _end(scan: Scan, head: int) -> int:
    """A mention takes in its salt, and letters such as XL."""
    last = head + 1
    while scan.kinds[last] == SALT:
        last += 1
    return last


def _is_drug_here(scan: Scan, head: int, last: int, section: str | None, before: list[Draft]) -> bool:
    """Potassium is a drug with a dose, after "takes", or in a list of drugs, but not with a result."""
    classes = scan.kinds
    if scan.entry(head).needs == "capitals" and not scan.words(head).isupper():
        return False
    if DOSED.match(classes, last):
        return True
    if BARE_NUMBER.match(classes, last) or classes[last] == WORD:
        return False
    return bool(
        section in LISTS
        or ORDERED.search(classes, max(head - 2, 0), head)
        or (before and JOINED.match(classes, before[-1].last, head))
    )
