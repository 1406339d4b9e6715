"""Picks out the names that may have a result. Most have none: "pt" is seldom a prothrombin time.

These patterns are quick, and looser than those that read a result. They must miss none that those would find.
"""

import re

from semclf.extraction.measurements.grammar import FIGURE, FLAG, JOINT, NAME, QUIET, UNIT, pattern
from semclf.extraction.scan.phrases import Scan

IN_WORDS = "outcome normal sign"
ANY_RESULT = pattern(f"[{FIGURE} {IN_WORDS}]")
"""A note without one of these has no measurement."""
TO_NEXT_NAME = f"""[filler method]{{0,2}} (open [{NAME} word]{{1,3}} close)?
    (comma [and or]? | [and or slash]) [article specimen]? [{NAME}]"""
"""From one name of a list to the next."""
TO_VITAL = f"[colon dash comma contrast link filler bar word preposition]{{0,2}} [{FIGURE}]"
"""From "VS" to a number, or from one to the next."""
BEFORE_RESULT = pattern(
    f"""[{NAME}] (?= {TO_NEXT_NAME} | [^ end {IN_WORDS}]{{0,20}}+ [{IN_WORDS}] | {TO_VITAL}
        | (?<= measure) [^ measure end open {FIGURE}]{{0,32}}+ ([{FIGURE} open] | end compare? [{FIGURE}])
        | [{QUIET} {JOINT} aspect]{{0,20}} ([{FIGURE} open] | comma? {UNIT}))"""
)
AFTER_RESULT = pattern(
    f"""[{FIGURE} outcome sign]
        ((?<= [{FIGURE}]) [scale word tick]?
            (preposition article | [word region degree course preposition filler link {FLAG}]{{0,2}}+)
         | (?<! [{FIGURE}]) (?P<worded> ([preposition purpose] article?)? [specimen method]{{0,2}}))
        [{NAME}]"""
)


def leads(scan: Scan) -> set[int]:
    """Their phrases. A name that needs company, such as "P", never follows its number."""
    found = set(map(re.Match.start, BEFORE_RESULT.finditer(scan.kinds)))
    for result in AFTER_RESULT.finditer(scan.kinds):
        if result["worded"] is not None or scan.entry(result.end() - 1).needs != "company":
            found.add(result.end() - 1)
    return found
