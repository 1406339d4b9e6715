"""What stands around a result: its comparator, the note's own flag, and its date."""

from typing import Any

from semclf.extraction.measurements.grammar import FIGURE, FLAG, NAME, kinds, pattern
from semclf.extraction.measurements.observations import Observation
from semclf.extraction.problems.quantities import quantities
from semclf.extraction.scan.phrases import Scan

COMPARATORS = kinds("compare over")
FLAGS = dict(zip(kinds(FLAG), FLAG.split(), strict=True))
FLAG_AFTER = pattern(
    f"""(open | comma? link adverb? degree?)? (?P<flag> [{FLAG}]) (?! [word specimen filler] | [{NAME}]
        [link filler])"""
)
FLAG_BEFORE = pattern(f"(?P<flag> [{FLAG}]) [link filler about compare over to comma open]{{0,3}} $")
FLAG_BEFORE_NAME = pattern(f"(?<! [{FIGURE} scale]) (?P<flag> [{FLAG}]) [specimen filler]{{0,2}} $")
DATED = pattern("year | month | slash number slash")
DATE_AFTER = 3
"""How many words may lie between a result and the date that follows it."""


def comparator_of(scan: Scan, one: Observation) -> tuple[Any, int]:
    """The comparator, and the phrase at which the written result begins."""
    if (
        not one.result
        and scan.kinds[one.first - 1] in COMPARATORS
        and scan.kinds[one.first - 2] not in kinds(FIGURE)
    ):
        return scan.entry(one.first - 1).value, one.first - 1
    return None, one.first


def flag_of(scan: Scan, one: Observation) -> tuple[str, int, int] | None:
    kinds = scan.kinds
    found = (
        FLAG_AFTER.match(kinds, one.last)
        or FLAG_BEFORE.search(kinds, max(one.head, one.first - 4), one.first)
        or FLAG_BEFORE_NAME.search(kinds, max(0, one.head - 3), one.head)
    )
    if not found:
        return None
    i = found.start("flag")
    return FLAGS[kinds[i]], scan.starts[i], scan.ends[i]


def dates_of(shared: Scan, scan: Scan, sentence: int, found: list[Observation]) -> None:
    """Gives each result of a sentence the date that follows it, or else the last one before it."""
    lo, hi = shared.sentence(sentence)
    if not DATED.search(shared.kinds, lo, hi):
        return
    dates = [
        (when.value, when.start, when.end)
        for _, _, (when, *_) in quantities(shared, lo, hi)
        if when.name == "date"
    ]
    index, leading = 0, None
    for one in found:
        while index < len(dates) and dates[index][2] <= scan.starts[one.first]:
            leading, index = dates[index], index + 1
        while index < len(dates) and dates[index][1] < scan.ends[one.last - 1]:
            index += 1  # the result itself, such as "CK 2000"
        step = DATE_LINK.match(scan.kinds, one.last)
        if step and index < len(dates) and dates[index][1] == scan.starts[step.end()]:
            one.date, index = dates[index], index + 1
        else:
            one.date = one.date or leading


DATE_LINK = pattern(f"[{FLAG} filler close]{{0,2}} (word? [preposition link from open])?")
