"""A test with one result, and whether a number can be that result."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from semclf.extraction.measurements.assays import Assay, Assays, Bounds
from semclf.extraction.measurements.grammar import FIGURE, FLAG, NAME, UNIT, pattern
from semclf.extraction.measurements.numerals import Numeral, read_numeral, read_unit
from semclf.extraction.measurements.units import Unit
from semclf.extraction.scan.phrases import Scan

AFTER_NAME = pattern(
    f"""[filler method]{{0,2}} (?P<aspect> aspect)?
        (open [{NAME} word filler specimen method] [{NAME} word filler comma symbol]{{0,3}} close)?
        (?P<unit> [open comma bar]? (?= {UNIT} | (?<= open) [word low] close))?"""
)
"""What may lengthen a name: "hemoglobin level (Hb), g/dL"."""
NEXT_PART = pattern(f"[{FLAG}]? [slash over and] compare? [{FIGURE}]")
NEXT_IN_LIST = pattern(f"""[{FLAG}]? (open [^ close end]{{0,12}} close)? ([slash and]
        | comma and?) compare? [{FIGURE}]""")
NO_RESULT_AFTER = pattern(f"[slash outof] [{FIGURE}] | [dosing goal ago] | delta (?! article? [{NAME}])")
OUT_OF, ADDED = pattern("[slash outof over] number"), pattern("sign number (colon number)?")
MINUS = "-−–"


class Observation(Struct, gc=False):
    """A measurement in the making.

    Its name is the phrase `head`, and its result runs from the phrase `first` to before `last`.
    """

    assay: Assay
    head: int
    first: int
    last: int
    value: float | None = None
    unit: Unit | None = None
    """The one that the note wrote, or that the size of the number shows."""
    marked: bool = False
    """Whether a unit or a denominator shows that the number is this test's."""
    ranged: bool = False
    rivals: tuple[tuple[Unit, float | None], ...] = ()
    """Where a bare number could be in several units, each with the value that it would give."""
    result: str | None = None
    specimen: str | None = None
    date: tuple[str, int, int] | None = None
    """With its offsets."""
    followed: bool = False
    """Whether another result of its test comes next."""
    in_column: bool = False
    """Whether its name stands above it, in the heading of a table."""

    @property
    def as_usual(self) -> bool:
        """Whether it was written in its name's own unit."""
        return bool(self.unit and self.unit.name == self.assay.unit)


class Observer:
    """Tries the numbers of one scan as results. A `unit` that it is given comes from a heading or a range."""

    def __init__(self, assays: Assays, scan: Scan) -> None:
        self.assays, self.scan = assays, scan

    def heading(self, head: int, test: Assay) -> tuple[Unit | None, int]:
        """The unit that is written with a name, and the phrase after them."""
        found = AFTER_NAME.match(self.scan.kinds, head + 1)
        assert found
        if found["aspect"] and test.unit:
            return None, found.start("aspect")  # "HDL ratio" is not the HDL, but "GCS score" is the GCS
        if found["unit"] is not None:
            unit, after = read_unit(self.scan, found.end())
            if unit and (unit.of_laboratory or any(unit.measures in p.scales for p in self._parts(test))):
                return unit, after
        return None, found.start("unit") if found["unit"] else found.end()

    def row(
        self, heads: Sequence[int], tests: Sequence[Assay], numeral: Numeral, unit: Unit | None = None
    ) -> list[Observation]:
        """One result for each name, as in "AST/ALT 45/60" and "BP 120/80", or else one for the last."""
        test = tests[-1]
        if len(tests) > 1 or len(test.stands_for) > 1:
            if found := self._several(heads, tests, numeral, unit):
                return found
            test = self._parts(test)[0]
        one = self.one(heads[-1], test, numeral, unit)
        return [one] if one and not NO_RESULT_AFTER.match(self.scan.kinds, one.last) else []

    def _parts(self, test: Assay) -> list[Assay]:
        return [self.assays[name] for name in test.stands_for] if len(test.stands_for) > 1 else [test]

    def _several(
        self, heads: Sequence[int], tests: Sequence[Assay], numeral: Numeral, unit: Unit | None
    ) -> list[Observation]:
        parts = [(head, part) for head, test in zip(heads, tests, strict=True) for part in self._parts(test)]
        numerals, joint = [numeral], NEXT_IN_LIST if len(heads) > 1 else NEXT_PART
        while len(numerals) < len(parts) and (step := joint.match(self.scan.kinds, numerals[-1].last)):
            numerals.append(read_numeral(self.scan, step.end() - 1))

        def paired(order: list[tuple[int, Assay]]) -> list[Observation]:
            shared = unit or numerals[-1].unit  # "45 and 60 U/L"
            found = [
                self.one(head, part, numeral, shared if shared and shared.measures in part.scales else None)
                for (head, part), numeral in zip(order, numerals, strict=False)
            ]
            return [one for one in found if one] if all(found) else []

        if len(numerals) == 1:
            return []
        if len(heads) > 1:
            return paired(parts[-len(numerals) :]) or self._several(heads[-1:], tests[-1:], numeral, unit)
        found = paired(parts)
        if len(parts) == 2 and found and not found[0].as_usual and (swapped := paired(parts[::-1])):
            return swapped if all(one.as_usual for one in swapped) else found  # "H&H 32/11"
        return found

    def one(self, head: int, test: Assay, numeral: Numeral, unit: Unit | None = None) -> Observation | None:
        """The numeral as a result of the test, unless it cannot be one."""
        if numeral.alien or not test.plausible:
            return None
        number, unit, last, marked = self._written(test, numeral, unit)
        if not marked and self.scan.text[self.scan.starts[numeral.first]].isalpha():
            return None  # "one" and "several" are seldom results
        found = Observation(test, head, numeral.first, last, marked=marked, ranged=numeral.ranged)
        if unit and not test.unit and test.plausible == Bounds():  # an added test whose unit was not given
            found.assay, found.value, found.unit = replace(test, unit=unit.name), number, unit
            return found
        units = [unit] if unit else test.units_of(number)
        if len(units) > 1:
            found.rivals = tuple((unit, test.converted(number, unit)) for unit in units)
            return found
        for assay in (test, self.assays[test.otherwise]) if test.otherwise else (test,):
            if units and (value := assay.converted(number, units[0])) is not None:
                found.assay, found.value, found.unit = assay, value, units[0]
                return found
        # A concentration that does not convert, or has a slip in its unit, is a result without a value.
        return found if unit and unit.of_laboratory and test.bare[0][0].of_laboratory else None

    def _written(
        self, test: Assay, numeral: Numeral, unit: Unit | None
    ) -> tuple[float, Unit | None, int, bool]:
        """The number and the unit as this test reads them, where they end, and whether they are marked."""
        scan, number, last, doubtful = self.scan, numeral.number, numeral.last, numeral.doubtful
        assert test.plausible
        unit = numeral.unit or unit
        if doubtful and (
            doubtful.measures in test.scales if doubtful.measures else test.units_of(number * doubtful.size)
        ):
            unit, last = doubtful, last + 1
        if unit and not unit.measures:  # "250 thousand"
            number, unit = number * unit.size, None
        start = scan.starts[numeral.first]
        if test.plausible.low < 0 and start > 1 and scan.text[start - 1] in MINUS:
            number = number if scan.text[start - 2].isalnum() else -number
        if not test.unit:
            if added := ADDED.match(scan.kinds, last):  # "Gleason 3+4"
                number, last = number + read_numeral(scan, last + 1).number, added.end()
            if OUT_OF.match(scan.kinds, last):
                whole = read_numeral(scan, last + 1)
                if whole.number == test.plausible.high and not whole.unit and not whole.alien:
                    return number, unit, whole.last, True
        return number, unit, last, bool(unit)
