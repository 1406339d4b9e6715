"""What the words between a test's name and a number show. Their classes alone decide it."""

from functools import lru_cache

from semclf.extraction.measurements.grammar import JOINT, NAME, QUIET, kinds, pattern
from semclf.extraction.measurements.numerals import JOINS

DIRECT = pattern(f"[{QUIET} {JOINT}]*")
TIGHT = pattern("[colon dash link bar]? [compare about]?")
NEAR = pattern(f"comma? [{QUIET} {JOINT} preposition purpose month span ago unit scale slash onset]*")
"""With dates and times between: "fever on Monday up to 103"."""
LINKED = pattern(
    f"""(?! [word aspect])
        ([^ comma and or who with cause dosing {NAME}] | and (?= [link pronoun copula trend]))*
        [link copula trend colon to ranging from] [{QUIET} compare over]*"""
)
"""With any words of one clause between: "pulse in the office was 70"."""
LOOSE = pattern("(?! aspect) [^ comma and or dosing]* comma?")
"""Enough for a number whose unit shows what it is."""
CHANGED_BY = pattern("by [about compare over]? $")
FROM, RANGING, TREND, TO, AND, DASH, COMMA, OPEN = kinds("from ranging trend to and dash comma open")


class Gap:
    def __init__(self, classes: str) -> None:
        self.classes = classes
        self.is_tight, self.is_direct, self.is_loose = (
            bool(rule.fullmatch(classes)) for rule in (TIGHT, DIRECT, LOOSE)
        )
        self.links = self.is_direct or bool(NEAR.fullmatch(classes) or LINKED.fullmatch(classes))
        """Whether it gives the test any number that is plausible."""
        self.has_from, self.opens_item = FROM in classes, classes.startswith(COMMA)
        self.ends_in_by, self.ends_in_trend = bool(CHANGED_BY.search(classes)), classes.endswith(TREND)
        self.leads_to_level = not {TO, FROM, OPEN}.isdisjoint(classes)
        """Whether, after a word such as "drop", the number is a result and not the change."""
        self.joins = JOINS + AND if RANGING in classes else DASH if self.has_from else JOINS
        """What makes a range: "from 1.2 to 2.4" is two results, and "ranging from 1.2 to 2.4" is one."""


gap_of = lru_cache(4096)(Gap)
