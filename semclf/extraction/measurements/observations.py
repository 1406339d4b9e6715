"""A test with one result, and whether a number can be that result."""

from msgspec import Struct

from semclf.extraction.measurements.assays import Assay, Assays
from semclf.extraction.measurements.grammar import kinds
from semclf.extraction.measurements.numerals import FIGURES, Numeral, read_numeral
from semclf.extraction.measurements.units import Unit
from semclf.extraction.scan.phrases import Scan

OUT_OF, DASH = kinds("slash outof over"), kinds("dash")
SLASH = kinds("slash")
MINUS = "-−–"


class Observation(Struct, gc=False):
    """A measurement in the making. Its name is at `head`; its result from `first` to before `last`."""

    assay: Assay
    head: int
    first: int
    last: int
    value: float | None = None
    unit: Unit | None = None
    """The one that the note wrote or that the number shows."""
    marked: bool = False
    """Whether a unit or a denominator shows that the number is this test's."""
    rivals: tuple[tuple[Unit, float | None], ...] = ()
    """Each unit that a bare number could be in, with the value that it would give."""
    result: str | None = None
    specimen: str | None = None
    date: tuple[str, int, int] | None = None
    """With its offsets."""

    @property
    def as_usual(self) -> bool:
        """Whether it was written in its name's own unit."""
        return bool(self.unit and self.unit.name == self.assay.unit)


def observe(
    assays: Assays, scan: Scan, assay: Assay, head: int, numeral: Numeral, unit: Unit | None = None
) -> Observation | None:
    """The numeral as a result of the test, unless it cannot be one. `unit` is one that a heading gives."""
    if numeral.alien or not assay.plausible:
        return None
    number, last, unit = numeral.number, numeral.last, numeral.unit or unit
    if assay.plausible.low < 0 and _negative(scan, numeral.first):
        number = -number
    if numeral.doubtful and not numeral.unit and numeral.doubtful.measures in assay.scales:
        if numeral.doubtful.measures:
            unit, last = numeral.doubtful, last + 1
    elif numeral.doubtful and not numeral.doubtful.measures and _usual(assay, number * numeral.doubtful.size):
        unit, last = numeral.doubtful, last + 1
    marked = bool(unit and unit.measures)
    if not assay.unit and scan.kinds[last] in OUT_OF and scan.kinds[last + 1] in FIGURES:
        whole = read_numeral(scan, last + 1)
        if whole.number == assay.plausible.high and not whole.alien:
            last, marked = whole.last, True
    if not marked and scan.text[scan.starts[numeral.first]].isalpha():
        return None  # "one" and "several" are seldom results
    if unit and unit.measures:
        units = [unit]
    else:
        number *= unit.size if unit else 1
        units = _usual(assay, number)
    if len(units) > 1:
        rivals = tuple((unit, assay.converted(number, unit)) for unit in units)
        return Observation(assay, head, numeral.first, last, rivals=rivals)
    for candidate in (assay, assays[assay.otherwise]) if assay.otherwise else (assay,):
        if units and (value := candidate.converted(number, units[0])) is not None:
            return Observation(candidate, head, numeral.first, last, value, units[0], marked)
    if unit and unit.of_laboratory and assay.bare[0][0].of_laboratory:
        return Observation(
            assay, head, numeral.first, last
        )  # a unit that does not convert, or a slip of the pen
    return None


def _usual(assay: Assay, number: float) -> list[Unit]:
    return [unit for unit, (low, high) in assay.bare if low <= number <= high]


def _negative(scan: Scan, i: int) -> bool:
    start = scan.starts[i]
    return start > 1 and scan.text[start - 1] in MINUS and not scan.text[start - 2].isalnum()
