"""Chooses a mention's ICD-10-CM code from its problem and from what the note says of it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache

from semclf.extraction.tables import items, shipped
from semclf.notes import Concept

SYMPTOMS = "R"
"""How the codes of symptoms and signs begin."""
ALONE, ELSEWHERE = "alone", "a place that has no row"
SIDES = "right", "left", "bilateral"
COURSES = {"acute", "subacute", "chronic"}
CodesByFacts = dict[frozenset[str], str]
"""A problem's codes, each by the facts that it needs."""


class Vagueness(IntEnum):
    """How much a mention's code needs a place from the text around it."""

    NONE = 0
    GENERAL = 1
    """It has a code that holds anywhere, as pain has."""
    VAGUE = 2
    """Its code is only a last resort, as that of a mass is."""
    UNCODED = 3


class Coder:
    """`wholes` gives the places that a place is part of, nearest first."""

    def __init__(
        self,
        concepts: Mapping[str, Concept],
        places: Iterable[str],
        wholes: Callable[[str], tuple[str, ...]],
    ) -> None:
        self._concepts, self._places, self._wholes = concepts, frozenset(places), wholes
        self._rows: dict[str, CodesByFacts] = {}
        table = shipped("lexicon/codes", "problem", "with", "code", "like")
        for problem, facts, code, _ in table:
            if code:
                self._rows.setdefault(problem, {})[frozenset(items(facts))] = code
        for problem, _, _, like in table:
            if like:
                borrowed = {facts: code for facts, code in self._rows[like].items() if ALONE not in facts}
                self._rows[problem] = borrowed | self._rows.get(problem, {})
        self._sides = {code: sided for code, *sided in shipped("lexicon/sides", "code", *SIDES)}
        self._qualifiers = {row[0]: row[1] for row in shipped("lexicon/qualifiers", "word", "qualifier")}
        words = "|".join(sorted(self._qualifiers, key=len, reverse=True)).replace(" ", "[ -]")
        self._qualifier = re.compile(rf"\b(?:{words})\b")
        self._known = frozenset(self._qualifiers.values())
        self._needs = lru_cache(10_000)(self._find_needs)
        self.code, self.first_choice = lru_cache(50_000)(self._code), lru_cache(50_000)(self._first_choice)

    def qualifiers(self, text: str) -> Iterator[str]:
        """The courses and causes that the text names."""
        return (self._qualifiers[word.replace("-", " ")] for word in self._qualifier.findall(text.lower()))

    def _first_choice(
        self, lineage: tuple[str, ...], places: tuple[str, ...], facts: tuple[str, ...]
    ) -> tuple[str | None, bool, Vagueness]:
        """The mention's own code, whether a course or a cause can change it, and whether a place can."""
        code = self.code(lineage, places, facts)
        qualified, vagueness, home = self._needs(lineage)
        if places == (home,):  # a herniated disc is in the spine, but its code needs the level
            return code, qualified, Vagueness.VAGUE
        if places:
            return code, qualified, Vagueness.NONE
        return code, qualified, vagueness if code else Vagueness.UNCODED

    def _find_needs(self, lineage: tuple[str, ...]) -> tuple[bool, Vagueness, str | None]:
        """Whether qualifiers count, how much a place does, and its own place if its codes divide that."""
        needed: set[str] = set()
        vagueness, home = Vagueness.VAGUE, None
        for name in lineage:
            concept, rows = self._concepts.get(name), self._rows.get(name, {})
            needed.update(*rows)
            if concept and concept.place and name == lineage[0]:
                home = concept.place if any(concept.place in self._wholes(fact) for fact in needed) else None
            if (concept and concept.code) or frozenset() in rows:
                vagueness = Vagueness.NONE if self._places.isdisjoint(needed) else Vagueness.GENERAL
                break
        return not self._known.isdisjoint(needed), vagueness, home

    def tells(self, lineage: tuple[str, ...], place: str) -> bool:
        """Whether the problem has a code for this place, beyond the one that holds anywhere."""
        return self.code(lineage, (place,), ()) != self.code(lineage, (ELSEWHERE,), ())

    def _code(
        self, lineage: tuple[str, ...], places: tuple[str, ...] = (), facts: tuple[str, ...] = ()
    ) -> str | None:
        """The code of the problem, or else of its nearest ancestor that has one.

        `facts` are its sides and positions, its stage, its test, and its qualifiers.
        """
        chain = self._chain(places)
        for name in lineage:
            given = {*facts, *chain, *[ALONE] * (name == lineage[0] and not places)}
            code = concept.code if (concept := self._concepts.get(name)) else None
            if fitting := [needs for needs in self._rows.get(name, ()) if needs <= given]:
                best = max(fitting, key=lambda needs: self._rank(needs, chain))
                if not code or best - {ALONE}:  # a user's code for the concept wins over our general one
                    code = self._rows[name][best]
            if code:
                return self._sided(code, [side for side in SIDES if side in facts])
        return None

    def _chain(self, places: Sequence[str]) -> tuple[str, ...]:
        """The first place that holds none of the others, and then each that it is part of."""
        holding = {whole for place in places for whole in self._wholes(place)}
        return next(((place, *self._wholes(place)) for place in places if place not in holding), ())

    def _rank(self, needs: frozenset[str], chain: tuple[str, ...]) -> tuple[int, ...]:
        """A cause counts most, then the nearest place, then the number of facts."""
        distance = min((i for i, place in enumerate(chain) if place in needs), default=len(chain))
        return len(needs & self._known - COURSES), -distance, len(needs)

    def _sided(self, code: str, sides: list[str]) -> str:
        if not sides or code not in self._sides:
            return code
        return self._sides[code][SIDES.index(sides[0]) if len(sides) == 1 else -1] or code

    def problems_by_code(self) -> dict[str, set[str]]:
        """Every code that a finding can have, with the concepts from which it can come."""
        pairs = [(concept.name, concept.code) for concept in self._concepts.values() if concept.code]
        pairs += [(name, code) for name, rows in self._rows.items() for code in rows.values()]
        found: dict[str, set[str]] = {}
        for name, code in pairs:
            for each in filter(None, (code, *self._sides.get(code, ()))):
                found.setdefault(each, set()).update({name} & self._concepts.keys())
        return found
