"""Decides which words of a note are drugs: names that mean one here, and unlisted words that must."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from semclf.extraction.assertion.context import Context
from semclf.extraction.interventions.names import is_short_form, name_at
from semclf.extraction.interventions.states import Draft
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.medications.grammar import COUNT, kinds, pattern
from semclf.extraction.scan.phrases import Scan
from semclf.notes import Section

LISTS = "medications", "allergies"
"""The sections in which a word such as "iron" is a drug."""
SHORTEST_UNLISTED = 4
NAMED = pattern(". salt{0,4}")
"""A mention takes in its salt, and letters such as XL."""
TESTED = pattern(
    """close? ([colon dash copula of preposition about]{0,3} number ([comma dash]? number)?)? assay
       | ([and or slash comma] [problem word]){1,2} assay"""
)
"""As in "digoxin level", "insulin resistance" and "lithium 1.2 mEq/L"."""
SAMPLED = pattern(
    "(specimen | panel ([comma and]{1,2} | [^ ahead either near with comma contrast cause]{1,4})) $"
)
"""As in "serum lithium", "CBC and vitamin D" and "drug screen was positive for morphine"."""
DOSED = pattern(
    f"""[salt form route open colon dash]{{0,3}} {COUNT} [strength form often route]
        | salt{{0,2}} [form route often needed dosed]"""
)
ORDERED = pattern(
    "([ahead either] article? | (?<! [verb participle gerund]) near article? | strength of? | route | dosed of) $"
)
NO_DRUG = pattern("word | [colon dash copula of about]{0,2} [number high low]")
"""What shows that a word such as "iron" is no drug: another noun, or a result."""
JOINED = pattern("[comma and or slash with]{1,2} $")
UNLISTED_DOSE = pattern(
    f"""(?<! [word article]) word (?= [salt form route open]{{0,3}} {COUNT}
       (?P<unit> strength) (number? form)? (?P<directions> [route often needed per times form])?)"""
)
UNLISTED_ITEM = pattern(
    """(^ | (?<= [end colon comma and dash symbol close number])) (?<! end and) word
       (?= [salt form]{0,2} ([end comma and route often needed] | number [strength often route]))"""
)
WORD, STRENGTH = kinds("word strength")
DRUG_UNITS = "mg", "mcg", "mg/kg", "mg/m2"


def unlisted(scan: Scan, context: Context) -> list[int]:
    """The unknown words that have a dose, or that are items of a medication list."""
    found = (
        [word.start() for word in UNLISTED_DOSE.finditer(scan.kinds) if _is_dosed(scan, word)]
        if STRENGTH in scan.kinds
        else []
    )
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


def _is_dosed(scan: Scan, dosed: re.Match[str]) -> bool:
    """Much that is no drug is measured in grams or millilitres, so those need directions too."""
    word = dosed.start()
    if dosed["directions"]:
        return True
    small = scan.entry(dosed.start("unit")).value in DRUG_UNITS
    return small and (scan.words(word).istitle() or bool(ORDERED.search(scan.kinds, max(word - 2, 0), word)))


def _is_item(scan: Scan, word: int) -> bool:
    """Without a dose, only a capital tells a brand from the words of a remark."""
    return scan.words(word)[0].isupper() or bool(DOSED.match(scan.kinds, word + 1))


def _is_new(context: Context, scan: Scan, word: int) -> bool:
    """Whether the word is no problem, place or test either."""
    shared = context.scan
    i = bisect_left(shared.starts, scan.starts[word])
    return i < len(shared.kinds) and shared.kinds[i] == WORD and shared.starts[i] == scan.starts[word]


def drafts(scan: Scan, heads: Iterable[int], section: Section | None, lexicon: Lexicon) -> list[Draft]:
    """The drugs among the heads of one sentence."""
    classes = scan.kinds
    found: list[Draft] = []
    tested = 0
    for head in heads:
        entry, last = scan.entry(head), NAMED.match(classes, head).end()  # type: ignore[union-attr]
        draft, before = Draft(name_at(scan, head), entry.problem, head, last), found[-1] if found else None
        if before and before.last == head and _absorbs(before, draft, entry.needs, lexicon):
            continue
        if TESTED.match(classes, last) or (
            (
                SAMPLED.search(classes, max(head - 6, 0), head)
                or (tested and JOINED.match(classes, tested, head))
            )
            and not DOSED.match(classes, last)
        ):
            tested = last
        elif entry.needs in ("", "ending") or _is_drug_here(scan, draft, section, before, lexicon):
            found.append(draft)
    return found


def _absorbs(before: Draft, draft: Draft, needs: str, lexicon: Lexicon) -> bool:
    """Joins two names that touch, if one only says more of the other: "losartan potassium", "NPH insulin"."""
    if before.concept and draft.concept and before.concept in lexicon.ancestors(draft.concept):
        before.name, before.concept = draft.name, draft.concept
    elif not (
        needs == "context"
        or (before.concept and draft.concept in (before.concept, *lexicon.ancestors(before.concept)))
    ):
        return False
    before.last = draft.last
    return True


def _is_drug_here(
    scan: Scan, draft: Draft, section: Section | None, before: Draft | None, lexicon: Lexicon
) -> bool:
    """Potassium is a drug with a dose, a salt or "supplements", after "takes", or in a list of drugs, but not with a result."""
    classes, head, needs = scan.kinds, draft.first, scan.entry(draft.first).needs
    if needs == "capitals" and not is_short_form(scan, head):
        return False
    salted = draft.last > head + 1 and needs != "place"
    if (
        salted
        or DOSED.match(classes, draft.last)
        or scan.entry(draft.last).problem in lexicon.ancestors(draft.name)
    ):
        return True
    if needs == "place" or NO_DRUG.match(classes, draft.last):
        return False
    return bool(
        (section and section.name in LISTS)
        or ORDERED.search(classes, max(head - 2, 0), head)
        or (before and JOINED.match(classes, before.last, head))
    )
