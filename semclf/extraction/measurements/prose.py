"""Finds the numbers that belong to each name, in running text and in a table that has a test on each line."""

from collections.abc import Sequence

from semclf.extraction.measurements.assays import Assay
from semclf.extraction.measurements.gaps import Gap, gap_of
from semclf.extraction.measurements.grammar import FIGURE, FLAG, NAME, UNIT, kinds, pattern
from semclf.extraction.measurements.numerals import Numeral, read_numeral, read_unit
from semclf.extraction.measurements.observations import Observation, Observer
from semclf.extraction.measurements.series import ANOTHERS, series
from semclf.extraction.measurements.units import Unit

TO_NUMBER = pattern(
    f"""(?P<gap> colon? end (?= compare? [{FIGURE}] [^ word])
          | ([^ {NAME} {FIGURE} end contrast goal reference delta outcome panel]
             | initial (?! [colon link]? [{FIGURE}])){{0,16}})
        [{FIGURE}]"""
)
NO_RESULT = pattern(
    f"(goal [^ {FIGURE} contrast end comma]{{0,5}} | reference [link article specimen]{{0,2}}) $"
)
LIMIT_BEFORE = pattern("([word scale dosing] purpose article? | normal specimen?) $")
"""As in "Tylenol for a temperature over 101" and "a normal sodium is 135 to 145"."""
ORDER = pattern("[comma colon]? order")
CHANGE_OF = pattern("delta [article specimen]{0,2} $")
BEFORE_NAME = pattern(
    f"""(?<! [slash {FIGURE}]) [{FIGURE}] ([to dash]? [{FIGURE}])?
        ([slash outof] number | [scale word tick] ([and comma]? number scale?)?)?
        ((?P<onscale> preposition article) |
        [word region degree course preposition filler link {FLAG}]{{0,2}}) $"""
)
RESULT_AFTER_RANGE = pattern(f"bar? compare? [{FIGURE}]")
UNIT_AFTER_RANGE = pattern(
    f"""[{FLAG} bar]{{0,3}} (open? [reference normal colon comma]{{0,3}} compare?
        [{FIGURE}] ([to dash]? [{FIGURE}])? close? [{FLAG} bar]{{0,3}})? open? (?= {UNIT})"""
)
COMPARE, COMPARATORS = kinds("compare"), kinds("compare over")
IN_LIST = kinds("comma and with")
NO_RESULT_BEHIND = kinds("slash outof span")
"""A number behind these is a denominator or a count: "troponin x3"."""
MOST_SKIPPED, LOOK_BACK = 4, 8


def results(observer: Observer, heads: Sequence[int], tests: Sequence[Assay], free: int) -> list[Observation]:
    """The results of names that are listed together. The phrases before `free` have been used."""
    kinds = observer.scan.kinds
    after, direct = _after(observer, heads, tests)
    if not direct or ANOTHERS.match(kinds, after[-1].last):
        after = _before(observer, heads[-1], tests[-1], free) or after
    return after if after and not _is_limit(kinds, after[0], min(heads[0], after[0].first), free) else []


def _is_limit(kinds: str, found: Observation, first: int, free: int) -> bool:
    """Whether it is a goal, a threshold or a reference range. `first` is its first phrase."""
    before = kinds[max(free, first - LOOK_BACK) : first]
    if NO_RESULT.search(before):
        return True
    bounded = found.ranged or kinds[found.first - 1] in COMPARATORS
    return bounded and bool(LIMIT_BEFORE.search(before) or ORDER.match(kinds, found.last))


def _after(
    observer: Observer, heads: Sequence[int], tests: Sequence[Assay]
) -> tuple[list[Observation], bool]:
    """The results that follow the names, and whether they follow directly."""
    scan, kinds, between = observer.scan, observer.scan.kinds, ""
    needs = scan.entry(heads[-1]).needs
    unit, at = observer.heading(heads[-1], tests[-1])
    for _ in range(MOST_SKIPPED):
        if not (step := TO_NUMBER.match(kinds, at)):
            break
        between += step["gap"]
        gap = gap_of(between)
        if (needs == "context" and not gap.is_direct) or (needs == "company" and not gap.is_tight):
            break
        numeral = read_numeral(scan, step.end() - 1, gap.joins)
        if gap.is_direct:
            numeral, unit = _beside_range(observer, numeral, unit)
        if kinds[numeral.first - 1] not in NO_RESULT_BEHIND:
            found = observer.row(heads, tests, numeral, unit)
            if len(found) == 1 and needs == "company" and tests[-1].stands_for:
                break  # a "pressure" is the blood pressure only with two numbers
            if found and _belongs(kinds, found, gap, needs):
                return series(observer, found, tests[-1], unit, gap.has_from), gap.is_direct
        at = numeral.last
    return [], False


def _beside_range(observer: Observer, numeral: Numeral, unit: Unit | None) -> tuple[Numeral, Unit | None]:
    """In a table the reference range may come first, and may be the one to have the unit."""
    scan = observer.scan
    if (numeral.ranged or scan.kinds[numeral.first - 1] == COMPARE) and (
        found := RESULT_AFTER_RANGE.match(scan.kinds, numeral.last)
    ):
        result = read_numeral(scan, found.end() - 1)
        if not (result.alien or result.ranged or found[0].count(COMPARE)) and numeral.unit:
            return result, numeral.unit
    if not (numeral.unit or unit) and (found := UNIT_AFTER_RANGE.match(scan.kinds, numeral.last)):
        later = read_unit(scan, found.end())[0]
        return numeral, later if later and later.of_laboratory else None
    return numeral, unit


def _belongs(kinds: str, found: list[Observation], gap: Gap, needs: str) -> bool:
    first = found[0]
    marked = first.marked or len(found) > 1
    if (needs == "unit" and not marked) or gap.ends_in_by:
        return False
    if gap.opens_item and not marked and ANOTHERS.match(kinds, first.last):
        return False  # "7 lymphocytes, 1 monocyte"
    if not first.assay.narrow and len(found) == 1:
        changed = CHANGE_OF.search(kinds, max(0, first.head - 3), first.head)
        if gap.ends_in_trend or (changed and not gap.leads_to_level):
            return False  # "weight is down 5 pounds"
    if gap.links:
        return True
    return gap.is_loose and (marked or (first.assay.narrow and not ANOTHERS.match(kinds, first.last)))


def _before(observer: Observer, head: int, test: Assay, free: int) -> list[Observation]:
    """A result that leads to its name: "95% on room air", "8/10 chest pain", "24 on the MMSE"."""
    scan, needs = observer.scan, observer.scan.entry(head).needs
    if needs == "company" or not (found := BEFORE_NAME.search(scan.kinds, max(free, head - LOOK_BACK), head)):
        return []
    row = observer.row([head], [test], read_numeral(scan, found.start()))
    if not row or row[-1].last > head:
        return []
    between = head - row[-1].last
    if found["onscale"] and not test.unit and not needs:
        return row
    if row[0].marked or len(row) > 1:
        size = row[0].unit and row[0].unit.measures in ("mass", "length")  # "a 10 lb weight" is a thing
        return row if needs == "unit" or (between <= 1 and not size) else []
    counted = test.otherwise and scan.kinds[found.start() - 1] in IN_LIST  # "with 80 segs and 5 bands"
    return row if not between and (test.narrow or counted) and not needs else []
