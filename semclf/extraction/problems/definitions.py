"""The short forms that a note defines: after "cerebral palsy (CP)", CP is no chest pain."""

import re

from semclf.extraction.scan.grammar import kinds
from semclf.extraction.scan.phrases import Scan

BRACKETED = re.compile(r"\( ?([A-Za-z]{2,6}) ?\)")
WORD = re.compile(r"[^\W\d_]+")
LONGEST_DEFINITION = 100
SMALL = kinds("of and preposition to span")
"""The classes of the words that a short form may leave out."""


def definitions(scan: Scan) -> dict[str, str]:
    """For each, in lower case, the problem that it stands for here, or nothing if it stands for none."""
    defined: dict[str, str] = {}
    for found in BRACKETED.finditer(scan.text):
        short = scan.phrases_at(*found.span(1))
        known = len(short) == 1 and scan.entry(short[0]).problem
        if known and (spelt := _spelt_out(scan, found[1].lower(), found.start())):
            named = [entry for i in spelt if (entry := scan.entry(i)).problem]
            if not named or (len(spelt) == 1 and not named[0].needs):
                defined.setdefault(found[1].lower(), named[0].problem if named else "")
    return defined


def _spelt_out(scan: Scan, letters: str, end: int) -> range | None:
    """The phrases before `end`, if their words have these initials."""
    for word in reversed(list(WORD.finditer(scan.text, max(0, end - LONGEST_DEFINITION), end))):
        phrases = scan.phrases_at(word.start(), end)
        if letters.endswith(word[0][0].lower()):
            if not (letters := letters[:-1]):
                return phrases
        elif not phrases or scan.kinds[phrases[0]] not in SMALL:
            break
    return None
