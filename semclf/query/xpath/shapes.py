"""What an expression can select, worked out from the XML's vocabulary alone.

A kind is an element's name, an attribute as `problem/@name`, or `DOCUMENT`.
"""

from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from semclf import markup
from semclf.query.diagnostics import Position, unknown

DOCUMENT = "/"
CHILDREN = {DOCUMENT: ("record", "note"), **markup.CHILDREN}
ELEMENTS = frozenset(markup.ATTRIBUTES)
MENTIONS = frozenset(markup.MENTIONS)


class Literal(Struct, frozen=True):
    value: object
    place: Position


class Shape(Struct, frozen=True):
    kinds: frozenset[str] = frozenset()
    literals: tuple[Literal, ...] = ()
    opaque: bool = False
    """It may be anything else too, so nothing can be called a mistake."""
    limits: dict[str, frozenset[str]] = {}
    """For attributes such as `problem/@status`, the values that the selection can have, or a test accepts."""
    exact: bool = False
    """This is a test, and `limits` says all that it asks."""
    concepts: frozenset[str] | None = None
    """This is a test, and it accepts only mentions of these concepts and their kinds."""
    loose: frozenset[str] = frozenset()
    """The kinds of mention that this selects whatever their concept."""
    results: tuple[Literal, ...] = ()
    """The numbers and units that a test asks of a measurement, until its name is known."""
    measured: bool = False
    """This is a number in the unit of the measurements that it was taken from, such as their maximum."""

    @property
    def is_result(self) -> bool:
        return self.measured or self.kinds == {"measurement/@value"}

    def __or__(self, other: "Shape") -> "Shape":
        literals = tuple(dict.fromkeys(self.literals + other.literals))
        kinds, loose = self.kinds | other.kinds, self.loose | other.loose
        return Shape(kinds, literals, self.opaque or other.opaque, loose=loose)

    def part(self) -> "Shape":
        """Some of what this selects, so that several literals are no longer known to stand together."""
        return replace(self, opaque=True) if self.literals else self


ROOT = Shape(frozenset([DOCUMENT]))
ATOMIC = Shape()
OPAQUE = Shape(opaque=True)


def along(axis: str, kinds: Iterable[str]) -> frozenset[str]:
    """The kinds that lie on an axis from any of `kinds`."""
    return _along(axis, frozenset(kinds))


@lru_cache(4096)
def _along(axis: str, kinds: frozenset[str]) -> frozenset[str]:
    match axis:
        case "self":
            return kinds
        case "child":
            return frozenset(child for kind in kinds for child in CHILDREN.get(kind, ()))
        case "attribute":
            return frozenset(f"{kind}/@{name}" for kind in kinds for name in markup.ATTRIBUTES.get(kind, ()))
        case "parent":
            holders = {kind.partition("/@")[0] for kind in kinds if "/@" in kind}
            return frozenset(
                holders | {kind for kind, below in CHILDREN.items() if kinds.intersection(below)}
            )
        case "descendant" | "ancestor":
            step = "child" if axis == "descendant" else "parent"
            reached = along(step, kinds)
            while further := along(step, reached) - reached:
                reached |= further
            return reached
        case "descendant-or-self" | "ancestor-or-self":
            return kinds | along(axis.removesuffix("-or-self"), kinds)
        case "following-sibling" | "preceding-sibling":
            return along("child", along("parent", kinds))
    return ELEMENTS


def owners(kinds: Iterable[str]) -> frozenset[str]:
    """The kinds of mention that these are, or are parts of."""
    return along("ancestor-or-self", kinds) & MENTIONS


def short(kind: str) -> str:
    """A kind as an expression names it."""
    return kind.rpartition("/")[2]


def step_fault(axis: str, name: str, context: Shape) -> str:
    """Why a step to `name` (`@name` for an attribute) selects nothing."""
    start = ELEMENTS if context.opaque else context.kinds
    elements = along("child", start)
    attributes = {short(kind) for kind in along("attribute", start)}
    if f"@{name}" in attributes:
        return f"'{name}' is an attribute. Did you mean '@{name}'?"
    if name.startswith("@") and name[1:] in elements:
        return f"'{name[1:]}' is an element. Did you mean '{name[1:]}', without the @?"
    if axis == "child" and name in along("descendant", start):
        path = "//" if DOCUMENT in start else ".//"
        return f"<{name}> is not a direct child here. Did you mean '{path}{name}'?"
    holders = [f"<{tag}>" for tag, names in markup.ATTRIBUTES.items() if name in map("@{}".format, names)]
    if holders:
        return f"There is no {name} here. It belongs to {', '.join(holders[:4])}."
    if name.startswith("@"):
        return unknown("attribute", name, attributes)
    if name in ELEMENTS:
        parents = " or ".join(f"<{kind}>" for kind in sorted(along("parent", [name]) - {DOCUMENT}))
        return f"There is no <{name}> here. It lies in {parents or 'the root'}."
    return f"{unknown('element', name, ELEMENTS | attributes)} Text needs quotes, and a variable needs $."
