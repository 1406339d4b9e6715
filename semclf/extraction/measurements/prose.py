"""Finds the numbers that belong to each name in running text and in the rows of a table."""

from collections.abc import Sequence

from semclf.extraction.measurements.assays import Assay, Assays
from semclf.extraction.measurements.grammar import FIGURE, FLAG, NAME, QUIET, kinds, pattern
from semclf.extraction.measurements.numerals import FIGURES, JOINS, Numeral, read_numeral, read_unit
from semclf.extraction.measurements.observations import Observation, observe
from semclf.extraction.measurements.units import Unit
from semclf.extraction.scan.phrases import Scan

ASIDE = f"""(open [{NAME} word filler specimen method slash]
        [{NAME} word filler {FIGURE} comma]{{0,3}} close)"""
"""Another name for the test, or how it was taken: "hemoglobin (Hb)"."""
AFTER_NAME = pattern(f"[filler method]{{0,2}} {ASIDE}?")
HEADED_UNIT = pattern("[open comma] (?= [scale slash])")
TO_NUMBER = pattern(
    f"""(?P<gap> ([^ measure initial end contrast goal reference by outcome panel {FIGURE}]
                  | initial (?! [colon link]? [{FIGURE}])){{0,12}} | colon? end (?= compare? [{FIGURE}]
        [^ word]))
        [{FIGURE}]"""
)
JOINT = "colon dash compare over sign from ranging to"
DIRECT = pattern(f"[{QUIET} {JOINT} open close end]*")
NEAR = pattern(f"comma? [{QUIET} {JOINT} open close end preposition month span ago unit slash onset]*")
LINKED = pattern(
    f"""(?! word) ([^ comma and or who with cause dosing {NAME}] | and (?= link | pronoun | copula | trend))*
        [link copula trend colon to ranging from] [{QUIET} compare over]*"""
)
LOOSE = pattern("[^ comma and or dosing]*")
ANOTHER = pattern(
    f"""[{FLAG} filler close]{{0,3}} ([preposition link]? article? (lately | month? number slash number
        (slash [{FIGURE}])?))?
        (?P<joint> (comma | open (?= [trend link from filler]))? [and contrast]? pronoun?
        ([{QUIET} from to] | preposition (?= link)){{0,5}})
        compare? [{FIGURE}]"""
)
"""The way to a further result of the same test."""
NO_RESULT_AFTER = pattern(f"[slash outof] [{FIGURE}] | [dosing goal by ago]")
ANOTHERS = pattern(
    f"[word gerund participle] | (preposition? [{NAME}] (?! [{QUIET} colon dash open]{{0,4}} [{FIGURE}]))"
)
"""What shows a number to belong to the words after it."""
NO_RESULT_BEFORE = pattern(
    f"(goal [^ {FIGURE} contrast end comma]{{0,5}} | reference [link article specimen]{{0,2}}) $"
)
CHANGE_OF = pattern("delta [article specimen]{0,2} $")
BEFORE_NAME = pattern(
    f"""(?<! [slash {FIGURE}]) (?P<figure> [{FIGURE}]) ([to dash]? [{FIGURE}])? ([slash outof] number |
        [scale word tick] (number scale?)?)?
        (?P<gap> [word region degree course preposition filler {FLAG}]{{0,2}}) $"""
)
NEXT_PART = pattern(f"[{FLAG}]? ([slash over and] | comma and?) compare? [{FIGURE}]")
FROM, RANGING, TREND, TO, AND, DASH, SLASH, OUT_OF = kinds("from ranging trend to and dash slash outof")
NAMES, CLOSE = kinds(NAME), kinds("close")
MOST_SKIPPED, MOST_RESULTS, LOOK_BACK = 3, 24, 8


class Prose:
    """Each method takes the phrase of a name, and gives the results that it finds for it."""

    def __init__(self, assays: Assays, scan: Scan) -> None:
        self.assays, self.scan, self.kinds = assays, scan, scan.kinds

    def results(self, heads: Sequence[int], tests: Sequence[Assay], free: int) -> list[Observation]:
        """The results of names that are listed together. The phrases before `free` have been used."""
        head = heads[-1]
        if NO_RESULT_BEFORE.search(self.kinds, max(free, heads[0] - LOOK_BACK), heads[0]):
            return []
        after, direct = self._after(heads, tests)
        before = self._before(head, tests[-1], free)
        if before and not (direct and not ANOTHERS.match(self.kinds, after[-1].last)):
            return before
        return after

    def _after(self, heads: Sequence[int], tests: Sequence[Assay]) -> tuple[list[Observation], bool]:
        """The results that follow the names, and whether they follow directly."""
        scan, kinds, head = self.scan, self.kinds, heads[-1]
        needs, gap, unit = scan.entry(head).needs, "", None
        at = AFTER_NAME.match(kinds, head + 1).end()  # type: ignore[union-attr]
        if HEADED_UNIT.match(kinds, at):
            unit, at = read_unit(scan, at + 1)
        for _ in range(MOST_SKIPPED):
            if not (step := TO_NUMBER.match(kinds, at)):
                break
            gap += step["gap"]
            first = step.end() - 1
            numeral = read_numeral(scan, first, _joins(gap))
            direct = bool(DIRECT.fullmatch(gap))
            if needs in ("company", "context") and not direct:
                break
            found = [] if kinds[first - 1] in (SLASH, OUT_OF) else self._row(heads, tests, numeral, unit)
            if found and self._belongs(found, gap, direct, needs):
                return self._series(found, tests, unit), direct
            at = numeral.last
        return [], False

    def _belongs(self, found: list[Observation], gap: str, direct: bool, needs: str) -> bool:
        marked, first = found[0].marked or len(found) > 1, found[0]
        if needs == "unit" and not marked:
            return False
        if not first.assay.narrow and len(found) == 1:
            changed = CHANGE_OF.search(self.kinds, max(0, first.head - 3), first.head)
            if gap.endswith(TREND) or (changed and TO not in gap and FROM not in gap):
                return False  # "weight is down 5 pounds"
        return bool(
            direct or NEAR.fullmatch(gap) or LINKED.fullmatch(gap) or (marked and LOOSE.fullmatch(gap))
        )

    def _row(
        self, heads: Sequence[int], tests: Sequence[Assay], numeral: Numeral, unit: Unit | None = None
    ) -> list[Observation]:
        """One result for each name, as in "AST/ALT 45/60" and "BP 120/80", or else one for the last."""
        parts = [(head, part) for head, test in zip(heads, tests, strict=True) for part in self._parts(test)]
        numerals = [numeral]
        while len(numerals) < len(parts) and (step := NEXT_PART.match(self.kinds, numerals[-1].last)):
            numerals.append(read_numeral(self.scan, step.end() - 1))
        if len(numerals) > 1:
            if len(heads) > 1:
                parts = parts[-len(numerals) :]
            found = [self.observed(h, part, n, unit) for (h, part), n in zip(parts, numerals, strict=False)]
            if len(heads) == 1 and len(parts) == 2 and not all(one and one.as_usual for one in found):
                swapped = [
                    self.observed(h, p, n, unit) for (h, p), n in zip(parts[::-1], numerals, strict=True)
                ]
                found = swapped if all(one and one.as_usual for one in swapped) else found  # "H&H 32/11"
            if all(found):
                return [one for one in found if one]
        one = self.observed(heads[-1], self._parts(tests[-1])[0], numeral, unit)
        return [one] if one and not NO_RESULT_AFTER.match(self.kinds, one.last) else []

    def _parts(self, test: Assay) -> list[Assay]:
        return [self.assays[name] for name in test.stands_for] if len(test.stands_for) > 1 else [test]

    def observed(
        self, head: int, test: Assay, numeral: Numeral, unit: Unit | None = None
    ) -> Observation | None:
        return observe(self.assays, self.scan, test, head, numeral, unit)

    def _series(
        self, found: list[Observation], tests: Sequence[Assay], unit: Unit | None
    ) -> list[Observation]:
        """Adds the further results of the same test: "sugars 83, 84, 87", "rose from 1.2 to 2.4"."""
        kinds, head, size = self.kinds, found[0].head, len(found)
        if found[-1].head != head:
            return found
        while len(found) < MOST_RESULTS and (step := ANOTHER.match(kinds, found[-1].last)):
            numeral = read_numeral(self.scan, step.end() - 1)
            if not step["joint"] and (
                numeral.ranged or kinds[numeral.first - 1] not in FIGURES + kinds[found[-1].last - 1]
            ):
                break  # the reference range in a table's next column
            more = self._row(
                [head], tests[-1:], numeral, unit or (found[-1].unit if found[-1].marked else None)
            )
            if len(more) != size or step["joint"].endswith(TREND) or ANOTHERS.match(kinds, more[-1].last):
                break
            if more[-1].marked and not found[-1].marked and size == 1 and more[-1].unit:
                earlier = read_numeral(self.scan, found[-1].first, DASH)
                found[-1] = self.observed(head, tests[-1], earlier, more[-1].unit) or found[-1]
            found += more
        return found

    def _before(self, head: int, test: Assay, free: int) -> list[Observation]:
        """A result that leads to its name: "95% on room air", "8/10 chest pain"."""
        if not (found := BEFORE_NAME.search(self.kinds, max(free, head - LOOK_BACK), head)):
            return []
        row = self._row([head], [test], read_numeral(self.scan, found.start()))
        if (
            not row
            or row[-1].last > head
            or NO_RESULT_BEFORE.search(self.kinds, max(free, found.start() - LOOK_BACK), found.start())
        ):
            return []
        needs, adjacent = self.scan.entry(head).needs, row[-1].last == head
        if row[0].marked or len(row) > 1:
            return row if needs == "unit" or (adjacent and needs != "company") else []
        return row if adjacent and test.narrow and not needs else []


def _joins(gap: str) -> str:
    """The classes that make a range here. "From 1.2 to 2.4" is two results."""
    return JOINS + AND if RANGING in gap else DASH if FROM in gap else JOINS
