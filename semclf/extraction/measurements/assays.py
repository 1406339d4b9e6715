"""What is known of each test: its names, its one unit, and which numbers are plausible for it."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from semclf.extraction.lexicon.additions import extend
from semclf.extraction.lexicon.concepts import MARKS, Lexicon, plain, terms
from semclf.extraction.lexicon.variants import forms, words_of
from semclf.extraction.measurements.grammar import GRAMMAR
from semclf.extraction.measurements.units import Unit, spelt_units, unit_named
from semclf.extraction.scan.glossary import Glossary
from semclf.extraction.scan.knowledge import Entry, read_words
from semclf.extraction.tables import DATA, items, own, shipped
from semclf.notes import Code, Concept

NEEDS = {"??": "company", "?": "context", "@": "unit"}
"""The marks that end a name which is often something else, and what each asks of a result."""
LABORATORY = "laboratory test"
COLUMNS = (
    "name", "unit", "range", "other units", "bare numbers", "parents", "stands for", "otherwise",
    "loinc", "synonyms",
)  # fmt: skip


class Bounds(NamedTuple):
    low: float = -math.inf
    high: float = math.inf


class Assay(Struct, dict=True):
    """A vital sign, test or score."""

    name: str
    unit: str | None = None
    plausible: Bounds | None = None
    """In `unit`. None for a test whose results are only words."""
    scales: dict[str, tuple[float, float]] = {}
    """For each thing that a unit can measure, the factor and the offset that convert it to `unit`."""
    bare: tuple[tuple[Unit, Bounds], ...] = ()
    """The units that a number without one may be in, each with its usual numbers."""
    stands_for: tuple[str, ...] = ()
    """The tests whose results are written after this name, in their order."""
    otherwise: str = ""
    """The test that is meant where the unit is not this one's: a count in place of a percentage."""
    in_words: bool = True
    """Whether it can be positive or negative, as a vital sign or a score cannot."""

    def converted(self, number: float, unit: Unit) -> float | None:
        """The number in this test's unit, if it converts and is plausible."""
        if not self.plausible or not (scale := self.scales.get(unit.measures)):
            return None
        value = float(f"{number * unit.size * scale[0] + scale[1]:.{4 if scale[1] else 6}g}")
        return value if self.plausible.low <= value <= self.plausible.high else None

    def units_of(self, number: float) -> list[Unit]:
        """The units in which this is a usual number."""
        return [unit for unit, (low, high) in self.bare if low <= number <= high]

    @cached_property
    def weighed_or_counted(self) -> bool:
        """Whether a bare number can be a weight or a count of moles, as laboratories differ."""
        return {unit.measures for unit, _ in self.bare} == {"mass/volume", "amount/volume"}

    @property
    def unmistakable(self) -> Bounds:
        """The plausible numbers in `unit`, less those at either end that are usual only in another unit."""
        low, high = self.plausible or Bounds()
        others = [usual for unit, usual in self.bare if unit.name != self.unit]
        if ours := [number for unit, usual in self.bare if unit.name == self.unit for number in usual]:
            low = max([low, *(min(*ours, each.high) for each in others if each.low < min(ours))])
            high = min([high, *(max(*ours, each.low) for each in others if each.high > max(ours))])
        return Bounds(low, high)

    def in_specimen(self, specimen: str) -> "Assay":
        """This test of the blood, when it is run on something else."""
        return replace(self, name=f"{specimen} {self.name}", plausible=Bounds(0), otherwise="")

    @cached_property
    def narrow(self) -> bool:
        """Whether few numbers are plausible, so that a dose or a change is not taken for a result."""
        return bool(self.plausible and self.plausible.high < 2.5 * self.plausible.low)


class Assays(dict[str, Assay]):
    """The shipped tests and a user's, by name."""

    def __init__(self, added: Iterable[Concept] = ()) -> None:
        groups = [
            Concept(name, parents=items(parents), kind="measurement")
            for name, parents in shipped("measurements/groups", "name", "parents")
        ]
        files = sorted((DATA / "measurements/names").glob("*.tsv"))
        rows = [_row(*row) for file in files for row in shipped(f"measurements/names/{file.stem}", *COLUMNS)]
        self.update((assay.name, assay) for assay, _ in rows)
        self._shorthand = [concept for assay, concept in rows if assay.stands_for]
        self._groups = {group.name for group in groups}
        tests = [concept for assay, concept in rows if not assay.stands_for]
        self.lexicon = extend(Lexicon([*groups, *tests]), added)
        for name, concept in self.lexicon.concepts.items():
            if name not in self and name not in self._groups:
                self[name] = _assay(name, concept.unit or "", Bounds(), "", "")
            elif name in self and LABORATORY not in self.lexicon.ancestors(name):
                self[name].in_words = False
        self.lexicon.ranges = {name: assay.unmistakable for name, assay in self.items() if assay.plausible}

    def listed_in(self, specimen: str, assay: Assay) -> Assay | None:
        """The form of a test for a specimen: "urine protein" for "total protein"."""
        concept = self.lexicon.lookup(f"{specimen} {assay.name}")
        return self.get(concept.name) if concept else None

    def of_blood(self, assay: Assay) -> bool:
        """Whether its name means the blood's, unless the note says otherwise."""
        return assay.in_words and bool(assay.unit)

    def glossary(self) -> Glossary:
        """The phrases for the scan. A word that is also a unit or a name keeps all its meanings."""
        words = read_words([own("measurements/words")], GRAMMAR)
        units = {
            spelling: unit.name for spelling, unit in spelt_units().items() if spelling == spelling.lower()
        }
        for assay in self.values():
            units |= {
                p.lower(): p
                for p in (assay.unit or "").split("/")
                if p[:1].isalpha() and p.lower() not in units
            }
        scale = Entry(GRAMMAR.letters["scale"])
        phrases = {phrase: Entry(words.get(phrase, scale).kind, name) for phrase, name in units.items()}
        phrases["|"] = Entry(GRAMMAR.letters["bar"])  # which a data file would take for its own separator
        names = {phrase: replace(entry, value=units.get(phrase, "")) for phrase, entry in self._names()}
        made = {
            form: e
            for phrase, e in names.items()
            if not e.needs
            for form in forms(phrase)
            if form not in words
        }
        return Glossary(self.lexicon, made | phrases | names).with_variants(words_of(names), words)

    def _names(self) -> Iterator[tuple[str, Entry]]:
        listed = [c for c in self.lexicon.concepts.values() if c.name not in self._groups]
        for concept in [*self._shorthand, *listed]:
            for term in terms(concept):
                needs = NEEDS.get(term[len(term.rstrip(MARKS)) :], "")
                kind = GRAMMAR.letters["initial" if needs in ("company", "context") else "measure"]
                yield plain(term), Entry(kind, problem=concept.name, needs=needs)


def _row(*cells: str) -> tuple[Assay, Concept]:
    name, unit, plausible, others, bare, parents, stands_for, otherwise, loinc, synonyms = cells
    assay = _assay(name, unit, _bounds(plausible) if plausible else None, others, bare)
    assay.stands_for, assay.otherwise = items(stands_for), otherwise
    assay.in_words = not stands_for
    codes = (Code("LOINC", loinc),) if loinc else ()
    return assay, Concept(
        name, items(synonyms), items(parents), kind="measurement", unit=assay.unit, codes=codes
    )


def _bounds(text: str) -> Bounds:
    return Bounds(*map(float, text.split("..")))


def _assay(name: str, unit: str, plausible: Bounds | None, others: str, bare: str) -> Assay:
    own_unit = unit_named(unit)
    scales = {own_unit.measures: (1 / own_unit.size, 0.0)}
    for other, factor, *offset in map(str.split, items(others)):
        scales[unit_named(other).measures] = float(factor) / unit_named(other).size, sum(map(float, offset))
    usual = [(unit_named(other), _bounds(numbers)) for other, numbers in map(str.split, items(bare))]
    if plausible and not usual:
        usual = [(own_unit, plausible)]
    return Assay(name, unit or None, plausible, scales, tuple(usual))
