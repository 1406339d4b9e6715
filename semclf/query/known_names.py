"""The names that a rule file may use, which come from the lexicons that will extract its notes."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Protocol

from semclf.markup import MENTIONS
from semclf.notes import Concept
from semclf.query.diagnostics import unknown


class ConceptIndex(Protocol):
    """What every lexicon offers. Each also lists the values of its own kind, such as `places` or `routes`."""

    @property
    def concepts(self) -> Mapping[str, Concept]: ...
    def kinds_of(self, names: Iterable[str]) -> set[str]: ...
    def lookup(self, phrase: str) -> Concept | None: ...
    def __getattr__(self, name: str) -> Any: ...


class KnownNames:
    """The lexicon of each kind of mention, by its element. One is loaded only when it is asked for."""

    def __init__(self, lexicon_of: Callable[[str], Any]) -> None:
        """`lexicon_of` takes a field of a Note, such as `medications`."""
        self._lexicon_of = lexicon_of

    def __getitem__(self, tag: str) -> ConceptIndex:
        return self._lexicon_of(MENTIONS[tag])

    def tags_of(self, name: str, among: Collection[str] = MENTIONS) -> list[str]:
        """The kinds of mention that have this concept. The name of a problem is looked for no further."""
        if "problem" in among and name in self["problem"].concepts:
            return ["problem"]
        return [tag for tag in MENTIONS if tag in among and name in self[tag].concepts]

    def fault(self, name: str, among: Collection[str] = MENTIONS, remedy: str = "Write //{}.") -> str | None:
        """Why no mention of these kinds can be this concept; None if one can.

        `remedy` is for a concept of another kind, whose element fills its braces.
        """
        if self.tags_of(name, among):
            return None
        tags = [tag for tag in MENTIONS if tag in among]
        for tag in tags:
            if concept := self[tag].lookup(name):
                return f"'{name}' is not a normal name. Did you mean '{concept.name}'?"
        for tag in MENTIONS:
            if concept := self[tag].lookup(name):
                return f"'{concept.name}' is a {tag}, not a {' or '.join(tags)}. {remedy.format(tag)}"
        known = (known for tag in tags for known in self[tag].concepts)
        return f"{unknown('concept', name, known)} Look it up with `semclf terms`, or add it under `terms`."


Lexicons = Callable[[tuple[Concept, ...]], KnownNames]
"""Gives the lexicons that have a file's own terms added."""
