"""The names that a rule file may use, which come from the lexicon that will extract its notes."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Protocol

from semclf.notes import Concept
from semclf.query.diagnostics import unknown


class Lexicon(Protocol):
    @property
    def concepts(self) -> Mapping[str, Concept]: ...
    @property
    def places(self) -> Collection[str]: ...
    @property
    def section_names(self) -> Collection[str]: ...
    @property
    def regions(self) -> Collection[str]: ...
    @property
    def measures(self) -> Collection[str]: ...
    @property
    def units(self) -> Collection[str]: ...
    def kinds_of(self, names: Iterable[str]) -> set[str]: ...
    def wholes(self, place: str) -> Iterable[str]: ...
    def lookup(self, phrase: str) -> Concept | None: ...


Lexicons = Callable[[tuple[Concept, ...]], Lexicon]
"""Gives the lexicon that has a file's own terms added."""


def concept_fault(name: str, lexicon: Lexicon, within: Collection[str] = ()) -> str | None:
    """Why no finding can be this concept, among those of the concepts `within`; None if one can."""
    if name not in lexicon.concepts:
        if concept := lexicon.lookup(name):
            return f"'{name}' is not a normal name. Did you mean '{concept.name}'?"
        remedy = "Look it up with `semclf terms`, or add it under `terms`."
        return f"{unknown('concept', name, lexicon.concepts)} {remedy}"
    return filter_fault(name, lexicon.kinds_of([name]), lexicon, within)


def filter_fault(value: str, concepts: set[str], lexicon: Lexicon, within: Collection[str]) -> str | None:
    """`concepts` are those whose findings have the value."""
    if within and concepts.isdisjoint(lexicon.kinds_of(within)):
        return f"'{value}' can never match, since `concepts` leaves it out. Add it there."
    return None
