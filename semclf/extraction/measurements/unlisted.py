"""Finds results whose test is not named, or is named by words that no file lists."""

from collections.abc import Iterator

from semclf.extraction.measurements.assays import Assay, Assays
from semclf.extraction.measurements.grammar import FIGURE, FLAG, NAME, kinds, pattern
from semclf.extraction.measurements.numerals import read_numeral
from semclf.extraction.measurements.observations import Observation, observe
from semclf.extraction.scan.phrases import Scan

WITH_UNIT = pattern(f"[{FIGURE}] (comma number | [to dash]? [{FIGURE}])? (scale | slash scale)")
PART = f"[word {NAME} participle gerund region high low harmless]"
UNKNOWN_NAME = pattern(
    f"""(?P<name> (?= {PART}{{0,3}} [word {NAME}]) [word {NAME} participle gerund] {PART}{{0,3}}
        (number word?)?? method?)
        filler{{0,2}} (open [word number {NAME}]{{1,3}} close)? filler?
        (?P<link> [link copula colon dash trend to about adverb degree normal filler {FLAG}]{{0,5}})
        [comma open]? [compare over]? $"""
)
DOSE = pattern("[link article word]? dosing")
DOSED = pattern(f"[dosing with] [^ {FIGURE} comma end]{{0,2}} $")
TELLING = {"pressure", "volume/time", "length/time", "mass/mass", "mass/time", "/field", "titer"}
"""What the units measure that show an unknown word to be a test, beside the concentrations."""
NEEDS_LINK = {"percent"}
DOSES = {
    "mg/mL",
    "g/mL",
    "mg/kg",
    "µg/kg",
    "g/kg",
    "mg/day",
    "g/day",
    "µg/day",
    "mg/h",
    "µg/h",
    "µg/min",
    "mg/week",
    "mL/h",
    "L/min",
}
COLON = kinds("colon")
LOOK_BACK = 14


def unlisted(assays: Assays, scan: Scan, first: int, last: int) -> Iterator[Observation]:
    """The results among the phrases from `first` to before `last`, which no listed name has taken."""
    kinds = scan.kinds
    for found in WITH_UNIT.finditer(kinds, first, last):
        numeral = read_numeral(scan, found.start())
        if not (unit := numeral.unit) or numeral.first < first:
            continue
        if unit.implies and (known := observe(assays, scan, assays[unit.implies], numeral.first, numeral)):
            first = known.last
            yield known
        elif (unit.of_laboratory or unit.measures in TELLING) and unit.name not in DOSES:
            name = UNKNOWN_NAME.search(kinds, max(first, numeral.first - LOOK_BACK), numeral.first)
            if (
                name
                and not DOSE.match(kinds, numeral.last)
                and not DOSED.search(kinds, max(0, name.start() - 3), name.start())
            ):
                assay = Assay(" ".join(scan.words(*name.span("name")).lower().split()), unit.name)
                first = numeral.last
                yield Observation(assay, name.start(), numeral.first, first, numeral.number, unit, True)
