"""Goes through a scan once, and gives each result to one test."""

from bisect import bisect_right
from collections import Counter

from semclf.extraction.measurements.assays import Assays
from semclf.extraction.measurements.grammar import FIGURE, NAME, pattern
from semclf.extraction.measurements.observations import Observation
from semclf.extraction.measurements.outcomes import outcomes
from semclf.extraction.measurements.prose import Prose
from semclf.extraction.measurements.specimens import Specimens
from semclf.extraction.measurements.unlisted import WITH_UNIT, unlisted
from semclf.extraction.scan.phrases import Scan

LISTED = pattern(
    f"""[filler method]{{0,2}} (open [{NAME} word]{{1,3}} close)? (comma [and or]? | [and or slash])
        [article specimen]? [{NAME}]"""
)
NUMBER, WORDS = pattern(f"[{FIGURE}]"), pattern("[outcome normal sign]")
LONGEST_LIST, LOOK_BACK, LOOK_AHEAD = 12, 7, 15


def observations(assays: Assays, scan: Scan) -> list[Observation]:
    """In the order of their results."""
    found = _named(assays, scan) if scan.heads else []
    if WITH_UNIT.search(scan.kinds):
        bounds = [0, *(i for one in found for i in _extent(one)), len(scan.kinds)]
        for first, last in zip(bounds[::2], bounds[1::2], strict=True):
            if last - first > 1:
                found += unlisted(assays, scan, first, last)
        found.sort(key=lambda one: one.first)
    return _in_company(scan, found) if found else found


def _extent(one: Observation) -> tuple[int, int]:
    return min(one.head, one.first), max(one.head + 1, one.last)


def _named(assays: Assays, scan: Scan) -> list[Observation]:
    kinds, prose, specimens = scan.kinds, Prose(assays, scan), None
    found: list[Observation] = []
    heads: list[int] = []
    free = 0
    for head in scan.heads:
        if head < free:
            continue
        heads.append(head)
        listed = len(heads) < LONGEST_LIST and LISTED.match(kinds, head + 1)
        if listed and (len(heads) > 1 or not NUMBER.search(kinds, max(free, head - LOOK_BACK), head)):
            continue
        near = max(free, heads[0] - LOOK_BACK), head + LOOK_AHEAD
        numbered, worded = NUMBER.search(kinds, *near), WORDS.search(kinds, *near)
        results: list[Observation] = []
        if numbered or worded:
            specimens = specimens or Specimens(assays, scan)
            tests, specimen = zip(*map(specimens.test_at, heads), strict=True)
            if worded and not listed:
                results = outcomes(scan, heads, tests, free)
            if numbered:
                results = _both(results, prose.results(heads, tests, free))
            for one in results:
                one.specimen = specimen[heads.index(one.head)]
                free = max(free, _extent(one)[1])
            found += results
        if results or not listed:
            heads = []
    return found


def _both(words: list[Observation], numbers: list[Observation]) -> list[Observation]:
    """A number wins, and keeps the word: "troponin was negative at 0.01". But "2+" is no number."""
    if not words or not numbers:
        return words or numbers
    if numbers[0].first == words[0].first:
        return words
    if numbers[0].head < words[0].first:
        numbers[0].result = words[0].result
    return numbers


def _in_company(scan: Scan, found: list[Observation]) -> list[Observation]:
    """A name such as "P" or "R" counts only in a sentence with another measurement."""
    sentences = [bisect_right(scan.bounds, one.head) for one in found]
    names = Counter(
        sentence for sentence, _ in {(s, one.head) for s, one in zip(sentences, found, strict=True)}
    )
    return [
        one
        for sentence, one in zip(sentences, found, strict=True)
        if scan.entry(one.head).needs != "company"
        or one.marked
        or names[sentence - 1] + names[sentence] + names[sentence + 1] > 1
    ]
