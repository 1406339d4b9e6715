"""Goes through a scan, and gives each result to one test."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from semclf.extraction.measurements import prose
from semclf.extraction.measurements.assays import Assay, Assays
from semclf.extraction.measurements.flowsheets import columns, unnamed_vitals
from semclf.extraction.measurements.grammar import FIGURE, pattern
from semclf.extraction.measurements.leads import IN_WORDS, TO_NEXT_NAME, leads
from semclf.extraction.measurements.numerals import FIGURES
from semclf.extraction.measurements.observations import Observation, Observer
from semclf.extraction.measurements.outcomes import outcomes
from semclf.extraction.measurements.specimens import Specimens
from semclf.extraction.measurements.unlisted import unlisted
from semclf.extraction.scan.phrases import Scan

LISTED, NUMBER, WORDS = map(pattern, (TO_NEXT_NAME, f"[{FIGURE}]", f"[{IN_WORDS}]"))
LONGEST_LIST, LOOK_BACK, LOOK_AHEAD = 12, 7, 20


def observations(assays: Assays, scan: Scan) -> list[Observation]:
    """In the order of their results."""
    observer, heads = Observer(assays, scan), scan.heads
    found: list[Observation] = []
    if len(heads) > 1 and "\n" in scan.text and (tables := list(columns(observer))):
        headings = {head for above, _ in tables for head in above}
        heads = [head for head in heads if head not in headings]
        found = [one for _, results in tables for one in results]
    if heads and (promising := leads(scan)):
        found += _named(observer, heads, promising)
    found += unlisted(observer, found)
    if found:
        found = _in_company(scan, sorted(found, key=attrgetter("first")))
        _settle_units(found)
    return found


def _named(observer: Observer, heads: list[int], promising: set[int]) -> list[Observation]:
    kinds, specimens = observer.scan.kinds, Specimens(observer.assays, observer.scan)
    found: list[Observation] = []
    names: list[int] = []
    free = 0
    for head in heads:
        if not (names or head in promising):
            continue
        if head < free or (head > free and observer.scan.entry(head).value and kinds[head - 1] in FIGURES):
            continue  # the second is a unit: "40 mg 2 tablets"
        names.append(head)
        listed = len(names) < LONGEST_LIST and LISTED.match(kinds, head + 1)
        if listed and (len(names) > 1 or not NUMBER.search(kinds, max(free, head - LOOK_BACK), head)):
            continue  # a name in a list waits for the last, unless a number leads to it
        near = max(free, names[0] - LOOK_BACK), head + LOOK_AHEAD
        numbered, worded = NUMBER.search(kinds, *near), not listed and WORDS.search(kinds, *near)
        results: list[Observation] = []
        if numbered or worded:
            tests, sources = zip(*map(specimens.test_at, names), strict=True)
            words = outcomes(observer, names, tests, free) if worded else []
            results = _either(words, _numbers(observer, names, tests, free) if numbered else [])
            for one in results:
                one.specimen = sources[names.index(one.head)] or one.specimen
                free = max(free, one.head + 1, one.last)
            found += results
        if results or not listed:
            names = []
    return found


def _numbers(observer: Observer, heads: list[int], tests: Sequence[Assay], free: int) -> list[Observation]:
    if tests[-1].stands_for:
        parts = [observer.assays[name] for name in tests[-1].stands_for]
        if any(part.stands_for for part in parts):
            return unnamed_vitals(observer, heads[-1], parts)
    return prose.results(observer, heads, tests, free)


def _either(words: list[Observation], numbers: list[Observation]) -> list[Observation]:
    """A number wins, and keeps the word: "troponin was negative at 0.01". But "2+" is no number."""
    if not words or not numbers:
        return words or numbers
    if numbers[0].first == words[0].first:
        return words
    if numbers[0].head < words[0].first:
        numbers[0].result = words[0].result
    return numbers


def _in_company(scan: Scan, found: list[Observation]) -> list[Observation]:
    """A name such as "P" or "R" counts only with another measurement in its sentence or the one beside it."""
    needy = {one.head for one in found if scan.entry(one.head).needs == "company"}
    if not needy:
        return found
    sentences = {one.head: bisect_right(scan.bounds, one.head) for one in found}
    names = Counter(sentences.values())
    lonely = {head for head in needy if sum(names[sentences[head] + step] for step in (-1, 0, 1)) == 1}
    return [one for one in found if one.head not in lonely]


def _settle_units(found: list[Observation]) -> None:
    """A laboratory reports by weight or in moles. Where a note's clear results agree, the rest follow."""
    if unclear := [one for one in found if one.rivals]:
        ways = {one.unit.measures for one in found if one.unit and one.assay.weighed_or_counted}
        for one in unclear if len(ways) == 1 else ():
            fitting = [(unit, value) for unit, value in one.rivals if unit.measures in ways]
            if len(fitting) == 1 and one.assay.weighed_or_counted:
                one.unit, one.value = fitting[0]
