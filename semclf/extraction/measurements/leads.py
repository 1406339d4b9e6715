"""Picks out the names that may have a result. Most have none: "pt" is seldom a prothrombin time.

These patterns are quick, and looser than those that read a result. They must miss none that those would find.
"""

from semclf.extraction.measurements.grammar import FIGURE, FLAG, JOINT, NAME, QUIET, UNIT, pattern

IN_WORDS = "outcome normal sign"
ANY_RESULT = pattern(f"[{FIGURE} {IN_WORDS}]")
"""A note without one of these has no measurement."""
TO_NEXT_NAME = f"""[filler method]{{0,2}} (open [{NAME} word]{{1,3}} close)?
    (comma [and or]? | [and or slash]) [article specimen]? [{NAME}]"""
"""From one name of a list to the next."""
BEFORE_RESULT = pattern(
    f"""[{NAME}] (?= {TO_NEXT_NAME} | [^ end {IN_WORDS}]{{0,20}}+ [{IN_WORDS}]
        | (?<= measure) [^ measure end open {FIGURE}]{{0,32}}+ ([{FIGURE} open] | end compare? [{FIGURE}])
        | (?<= initial) ([{QUIET} {JOINT} aspect]{{0,20}} ([{FIGURE} open] | comma? {UNIT})
                         | [comma contrast word preposition colon dash link filler bar]{{1,2}} [{FIGURE}]))"""
)
AFTER_RESULT = pattern(
    f"""[{FIGURE} outcome sign] [scale word tick]?
        [word region degree course preposition purpose article filler link specimen method {FLAG}]{{0,4}}+
        [{NAME}]"""
)


def leads(kinds: str) -> set[int]:
    """Their phrases, among the classes of one note."""
    return {found.end() - 1 for rule in (BEFORE_RESULT, AFTER_RESULT) for found in rule.finditer(kinds)}
