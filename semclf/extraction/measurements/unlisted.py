"""Finds the results of tests that no file lists, and those whose unit alone names the test."""

from collections.abc import Iterator, Sequence

from semclf.extraction.measurements.assays import Assay
from semclf.extraction.measurements.grammar import FIGURE, FLAG, NAME, UNIT, pattern
from semclf.extraction.measurements.numerals import Numeral, read_numeral, read_unit
from semclf.extraction.measurements.observations import NO_RESULT_AFTER, Observation, Observer
from semclf.extraction.measurements.prose import NO_RESULT
from semclf.extraction.measurements.units import Unit
from semclf.extraction.scan.phrases import Scan

CANDIDATE = pattern(
    f"""[{FIGURE} aspect]
        ((?<! aspect) (comma number | [to dash]? [{FIGURE}])? (?= {UNIT})
         | (?<= aspect) [link copula colon about trend to compare]{{0,4}} (?P<described> [{FIGURE}]))"""
)
"""A number before a unit, or after a word such as "diameter"."""
PART = f"[word {NAME} participle gerund region harmless aspect specimen panel]"
UNKNOWN_NAME = pattern(
    f"""(?P<name> (?= {PART}{{0,3}} [word {NAME}]) {PART} (slash? {PART}){{0,3}} (?<! participle)
        (number word?)?? method?)
        filler{{0,2}} (open [word number {NAME}]{{1,3}} close)? filler?
        [link participle copula colon dash bar trend to about adverb degree normal filler {FLAG}]{{0,5}}
        [comma open]? [compare over]? $"""
)
DOSE = pattern("[link article word]? dosing")
DOSED = pattern(f"dosing [^ {FIGURE} comma end]{{0,2}} $")
LISTED_NAME = pattern(f"[specimen panel]* [{NAME}] method?")
LOOK_BACK = 14


def unlisted(observer: Observer, named: Sequence[Observation]) -> Iterator[Observation]:
    """The results among the phrases that the `named` ones have left."""
    scan, taken, free = observer.scan, None, 0
    for found in CANDIDATE.finditer(scan.kinds):
        if not (found["described"] or _is_telling(read_unit(scan, found.end())[0])):
            continue
        if taken is None:
            taken = {i for one in named for i in (one.head, *range(one.first, one.last))}
        first = found.start(found.lastgroup or 0)
        if first in taken or first < free or (numeral := read_numeral(scan, first)).alien:
            continue
        if numeral.unit and numeral.unit.implies:
            one = observer.one(first, observer.assays[numeral.unit.implies], numeral)
        elif found["described"] or (numeral.unit and numeral.unit.of_test):
            start = max(free, first - LOOK_BACK)
            one = _under_own_name(scan, numeral, max(taken & {*range(start, first)}, default=start - 1) + 1)
        else:
            continue
        if one and not NO_RESULT.search(scan.kinds, max(0, one.head - 6), one.head):
            free = one.last
            yield one


def _is_telling(unit: Unit | None) -> bool:
    """Whether it shows a result by itself, as "days" and "cm" do not."""
    return unit is not None and (unit.of_test or bool(unit.implies))


def _under_own_name(scan: Scan, numeral: Numeral, free: int) -> Observation | None:
    kinds, unit = scan.kinds, numeral.unit
    name = UNKNOWN_NAME.search(kinds, free, numeral.first)
    if not name or DOSE.match(kinds, numeral.last) or NO_RESULT_AFTER.match(kinds, numeral.last):
        return None
    first, last = name.span("name")
    if DOSED.search(kinds, max(0, first - 3), first) or LISTED_NAME.fullmatch(kinds, first, last):
        return None  # a listed test has turned the number down already
    if not (unit and unit.of_test) and not _is_its_unit(scan.entry(last - 1).value, numeral):
        return None
    assay = Assay(" ".join(scan.words(first, last).lower().split()), unit.name if unit else None)
    return Observation(assay, first, numeral.first, numeral.last, numeral.number, unit, True)


def _is_its_unit(measures: str, numeral: Numeral) -> bool:
    """Whether the last word of the name, such as "diameter" or "score", takes the number's unit."""
    unit = numeral.unit
    return measures == (unit.measures if unit else "none") and not (unit and unit.size > 1)  # not in days
