"""The problems that can be named: their synonyms, and which is a kind of which."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec.structs import replace

from semclf.extraction.lexicon.coding import Coder
from semclf.extraction.lexicon.variants import forms
from semclf.extraction.tables import shipped
from semclf.notes import Concept

DENIES, NEEDS_CONTEXT, NEEDS_PLACE = "!?@"
MARKS = DENIES + NEEDS_CONTEXT + NEEDS_PLACE
UNSPOKEN = "~"
"""Before a concept's own name, as a synonym, it says that the name is no phrase to look for."""
LAST_PARENT = "^"
"""Before a parent, it says that the parent's own ancestors are not inherited."""
PERIODS = {"packs": ("day", 365.25), "drinks": ("week", 365.25 / 7)}
"""Each amount is given for one period, of which a year has so many."""


def terms(concept: Concept) -> Iterator[str]:
    """The phrases for a concept, with their marks. The name comes first, so that a synonym can mark it."""
    unspoken = UNSPOKEN + concept.name
    if unspoken not in concept.synonyms:
        yield concept.name
    yield from (synonym for synonym in concept.synonyms if synonym != unspoken)


def plain(phrase: str) -> str:
    return " ".join(phrase.strip(MARKS).lower().replace("-", " ").split())


def _values(table: str, *classes: str) -> list[str]:
    return sorted({value for kind, value in shipped(table, "class", "value") if kind in classes})


class Lexicon:
    def __init__(self, concepts: Iterable[Concept]) -> None:
        """A concept that is given twice has the synonyms and parents of both, and one code a vocabulary."""
        self.concepts: dict[str, Concept] = {}
        self.ranges: dict[str, tuple[float, float]] = {}
        """For a measurement, the numbers that can be meant in its standard unit."""
        self._ancestors: dict[str, tuple[str, ...]] = {}
        for concept in concepts:
            if old := self.concepts.pop(concept.name, None):
                concept = replace(
                    old,
                    synonyms=tuple(dict.fromkeys(old.synonyms + concept.synonyms)),
                    parents=tuple(dict.fromkeys(old.parents + concept.parents)),
                    code=old.code or concept.code,
                    place=concept.place or old.place,
                    codes=tuple({c.vocabulary: c for c in concept.codes + old.codes}.values()),
                )
            self.concepts[concept.name] = concept

    def ancestors(self, name: str) -> tuple[str, ...]:
        """Every concept that this one is a kind of, nearest first."""
        if name not in self._ancestors:
            lineage = [name]
            for member in lineage:
                parents = () if member.startswith(LAST_PARENT) else self.concepts[member].parents
                lineage += [parent for parent in parents if parent not in lineage]
            self._ancestors[name] = tuple({member.lstrip(LAST_PARENT): None for member in lineage})[1:]
        return self._ancestors[name]

    def kinds_of(self, names: Iterable[str]) -> set[str]:
        """These concepts, and all that are kinds of them."""
        children: dict[str, list[str]] = {}
        for concept in self.concepts.values():
            for parent in concept.parents:
                children.setdefault(parent.lstrip(LAST_PARENT), []).append(concept.name)
        found = [name for name in names if name in self.concepts]
        for name in found:
            found += children.pop(name, ())
        return set(found)

    def lookup(self, phrase: str) -> Concept | None:
        """The concept that has this name or synonym, in any case or number."""
        return self.concepts.get(phrase) or self._by_phrase.get(plain(phrase))

    @cached_property
    def _by_phrase(self) -> dict[str, Concept]:
        listed = {plain(term): concept for concept in self.concepts.values() for term in terms(concept)}
        return {form: concept for term, concept in listed.items() for form in forms(term)} | listed

    @cached_property
    def coder(self) -> Coder:
        return Coder(self.concepts, self.places, self.wholes)

    @cached_property
    def places(self) -> dict[str, str]:
        """The names of the body parts, each with the one that it lies in."""
        return {row[0]: row[1] for row in shipped("lexicon/places", "name", "parent")}

    def wholes(self, place: str) -> tuple[str, ...]:
        """The places that this one is part of, nearest first."""
        whole = self.places.get(place)
        return (whole, *self.wholes(whole)) if whole else ()

    @cached_property
    def section_names(self) -> list[str]:
        return list({name: None for (name,) in shipped("layout/sections", "section") if name != "part"})

    @cached_property
    def regions(self) -> list[str]:
        return list(
            {value: None for kind, value in shipped("scan/words", "class", "value") if kind == "region"}
        )

    @cached_property
    def measures(self) -> list[str]:
        return [name for (name,) in shipped("lexicon/measures", "name")]

    @cached_property
    def routes(self) -> list[str]:
        return _values("medications/words", "route")

    @cached_property
    def dose_units(self) -> list[str]:
        return _values("medications/words", "strength")

    @cached_property
    def results(self) -> list[str]:
        return [*_values("measurements/words", "outcome"), "normal", "abnormal"]

    @cached_property
    def specimens(self) -> list[str]:
        return _values("measurements/words", "specimen", "panel")

    @cached_property
    def units(self) -> list[str]:
        """Those of an amount."""
        sizes = (value for kind, value in shipped("scan/words", "class", "value") if kind in ("dose", "rate"))
        rates = {f"{unit}/{period}" for unit, (period, _) in PERIODS.items()}
        return sorted({size.partition(" ")[2] for size in sizes if size} | rates)
