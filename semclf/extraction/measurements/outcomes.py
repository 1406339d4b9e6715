"""Finds results in words: "RPR nonreactive", "tested positive for influenza", "urine protein 2+"."""

from collections.abc import Sequence

from semclf.extraction.measurements.assays import Assay
from semclf.extraction.measurements.grammar import NAME, kinds, pattern
from semclf.extraction.measurements.observations import Observation, Observer

WHEN = "([preposition purpose] article? [word month number year slash lately]{1,5})"
AFTER = pattern(
    f"""(?P<method> [method filler specimen]{{0,3}}) (open [{NAME} word method]{{1,3}} close)? {WHEN}?
        ([link filler copula adverb colon dash bar close] | span number | open (?= outcome)){{0,4}}
        (?P<result> outcome (?! [{NAME}] (?! [colon link copula dash]{{0,2}}
        [outcome normal number])) | normal | number? sign (?! [word number {NAME}]))"""
)
BEFORE = pattern(
    f"""(?P<method> method [link copula filler adverb]{{0,3}})? (?P<result> outcome | (number | (?<!
        [word {NAME}])) sign)
        (?P<gap> ([preposition purpose] article?)?) [specimen method]{{0,2}} $"""
)
BETWEEN_NAMES = pattern("[and or slash]")
METHOD, OUTCOME, NORMAL, SPECIMEN, WORD = kinds("method outcome normal specimen word")
URINE = "urine"
LOOK_BACK = 8


def outcomes(
    observer: Observer, heads: Sequence[int], tests: Sequence[Assay], free: int
) -> list[Observation]:
    """The result of names that are listed together. The phrases before `free` have been used."""
    scan, kinds = observer.scan, observer.scan.kinds
    if found := AFTER.match(kinds, heads[-1] + 1):
        if scan.entry(heads[-1]).needs == "unit" and found.start("result") > heads[-1] + 1:
            return []  # "ER positive", but not "the ER was negative"
        # In "hepatitis C, HIV negative" the first is a diagnosis.
        listed = BETWEEN_NAMES.search(kinds, heads[0], heads[-1]) or not scan.entry(heads[0]).needs
        start = 0 if listed else len(heads) - 1
        return _observed(observer, heads[start:], tests[start:], *found.span("result"))
    if found := BEFORE.search(kinds, max(free, heads[0] - LOOK_BACK), heads[0]):
        # "Positive for hepatitis C" may be a history, unless something says that it was tested for.
        tested = found["method"] or METHOD in kinds[heads[0] - 1] + kinds[heads[-1] + 1]
        whole = kinds[heads[-1] + 1] != WORD  # not "hepatitis B vaccine"
        if not scan.entry(heads[0]).needs or (whole and (tested or not found["gap"])):
            return _observed(observer, heads, tests, *found.span("result"))
    return []


def _observed(
    observer: Observer, heads: Sequence[int], tests: Sequence[Assay], first: int, last: int
) -> list[Observation]:
    scan, found = observer.scan, []
    kind = scan.kinds[first]
    result = scan.entry(first).value if kind in (OUTCOME, NORMAL) else "positive"
    for head, test in zip(heads, tests, strict=True):
        # "Normal" is left to the problems where a test has numbers, and says nothing of a disease's name.
        if test.in_words and (kind != NORMAL or not (test.plausible or scan.entry(head).needs)):
            # Glucose is never "negative" in the blood.
            dipstick = None if scan.kinds[head - 1] == SPECIMEN else observer.assays.listed_in(URINE, test)
            found.append(Observation(dipstick or test, head, first, last, result=result))
    return found
