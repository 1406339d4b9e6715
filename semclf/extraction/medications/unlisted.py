"""Finds the drugs that no file lists and no stem betrays, by their dose or their place in a list."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from semclf.extraction.assertion.context import Context
from semclf.extraction.medications.grammar import COUNT, kinds, pattern
from semclf.extraction.medications.mentions import DOSED, is_ordered
from semclf.extraction.scan.phrases import Scan

WITH_DOSE = pattern(
    f"""word (?<! [word article] word) (?= [salt form route open]{{0,3}} {COUNT}
        (?P<unit> strength) (number? form)? (?P<directions> [route often needed per times form])?)"""
)
ITEM = pattern(
    """(?<= [end colon comma and dash symbol close number]) (?<! end and) word
       (?= [salt form]{0,2} ([end comma and route often needed] | number [strength often route]))"""
)
WORD, STRENGTH = kinds("word strength")
DRUG_UNITS = "mg", "mcg", "mg/kg", "mg/m2"
SHORTEST = 4


def unlisted(scan: Scan, context: Context) -> list[int]:
    """Their phrases, in no order."""
    words = list(_items(scan, context)) if context.note.sections else []
    if STRENGTH in scan.kinds:
        words += [found.start() for found in WITH_DOSE.finditer(scan.kinds) if _is_dosed(scan, found)]
    return words and [
        i for i in words if len(scan.words(i)) >= SHORTEST and _is_unknown(context.scan, scan.starts[i])
    ]


def _items(scan: Scan, context: Context) -> Iterator[int]:
    """Without a dose, only a capital tells a brand from the words of a remark."""
    for section in context.note.sections:
        if section.name == "medications":
            body = scan.phrases_at(section.body, section.end)
            for item in ITEM.finditer(scan.kinds, body.start, body.stop + 1):
                if scan.words(item.start())[0].isupper() or DOSED.match(scan.kinds, item.end()):
                    yield item.start()


def _is_dosed(scan: Scan, found: re.Match[str]) -> bool:
    """Much that is no drug is measured in grams or millilitres, so those need directions too."""
    word, unit = found.start(), scan.entry(found.start("unit")).value
    named = scan.words(word).istitle() or is_ordered(scan, word)
    return bool(found["directions"]) or (unit in DRUG_UNITS and named)


def _is_unknown(shared: Scan, offset: int) -> bool:
    """Whether the word there is no problem, place or test either."""
    i = bisect_left(shared.ends, offset + 1)
    return shared.kinds[i : i + 1] == WORD
