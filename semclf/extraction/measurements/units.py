"""Units of measure: how they are spelt, put together and converted."""

from functools import cache, cached_property, lru_cache

from msgspec import Struct

from semclf.extraction.tables import items, shipped

OF_TESTS = {"pressure", "length/time", "mass/mass", "amount/amount", "/field", "titer"}
OF_DOSES = {"mg/mL", "g/mL", "mg/kg", "µg/kg", "g/kg", "mEq/mL"}


class Unit(Struct, frozen=True, dict=True):
    name: str
    measures: str
    """Such as `mass/volume`. It is empty for a count, such as "cells" or "thousand"."""
    size: float
    then: str = ""
    """The smaller unit that may follow: inches after feet."""
    implies: str = ""
    """The test that the unit names by itself."""

    @cached_property
    def of_laboratory(self) -> bool:
        """Whether it is a concentration, as few things are but results."""
        return self.measures.endswith("/volume")

    @cached_property
    def of_test(self) -> bool:
        """Whether it shows that an unknown word before it is a test, and no drug or wound."""
        return (self.of_laboratory or self.measures in OF_TESTS) and self.name not in OF_DOSES


@cache
def spelt_units() -> dict[str, Unit]:
    """The listed units, by each of their spellings in lower case, and by their exact names."""
    table = shipped("measurements/units", "unit", "measures", "size", "then", "implies", "spellings")
    return {
        spelling: Unit(name, measures, float(size), then, implies)
        for name, measures, size, then, implies, spellings in table
        for spelling in (name, name.lower(), *items(spellings))
    }


@lru_cache(4096)
def unit_named(name: str) -> Unit:
    """A listed unit, or one that is put together with slashes. An unknown one converts only to itself."""
    if listed := spelt_units().get(name) or spelt_units().get(name.lower()):
        return listed
    above, slash, below = (part.strip() for part in name.rpartition("/"))
    if not slash:
        return Unit(name, name.lower(), 1)
    top, bottom = unit_named(above), unit_named(below)
    return Unit(f"{top.name}/{bottom.name}", f"{top.measures}/{bottom.measures}", top.size / bottom.size)
