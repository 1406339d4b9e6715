"""Follows the steps of a path, and notes what of a note each asks to see."""

from elementpath import XPathToken
from msgspec.structs import replace

from semclf.query.xpath.operations import Operations
from semclf.query.xpath.shapes import (
    DOCUMENT,
    ELEMENTS,
    MENTIONS,
    OPAQUE,
    ROOT,
    Shape,
    along,
    owners,
    short,
    step_fault,
)
from semclf.query.xpath.traps import Traps

BEYOND = "more than mentions"
_OUTLINE = frozenset({DOCUMENT, "record", "note", "section", "sentence"})
_UPWARD = ("self", "parent", "ancestor", "ancestor-or-self")


class PathSteps(Operations):
    def __init__(self, checks: Traps) -> None:
        super().__init__(checks)
        self.requests = checks.requests
        self.uses: set[str] = set()
        """The variables that the expression in hand needs, and BEYOND if it reads more than mentions."""

    def _step(self, axis: str, test: XPathToken, context: Shape) -> Shape:
        kinds = along(axis, ELEMENTS | ROOT.kinds if context.opaque else context.kinds)
        if axis in ("following", "preceding") and any("@" in kind for kind in context.kinds):
            return self._fault(test, f"Take {axis}:: from an element, not from one of its attributes.")
        if test.symbol == "(name)":
            name = f"@{test.value}" if axis == "attribute" else str(test.value)
            if not (kinds := frozenset(kind for kind in kinds if short(kind) == name)):
                return self._fault(test, step_fault(axis, name, context))
            if axis == "child" and name == "sentence" and context.kinds == {"note"}:
                return self._fault(test, "This misses the sentences in sections. Did you mean '//sentence'?")
            if name == "record" or (name == "note" and axis == "child" and context == ROOT):
                self.requests.root(name, self._place(test))
        self.names.update(name for kind in kinds for name in kind.split("/"))
        from_elsewhere = context.kinds - MENTIONS or (context.opaque and "note/@date" not in kinds)
        if from_elsewhere and "problem" not in (tags := owners(kinds)):
            self.requests.touched |= tags
        loose: frozenset[str] = frozenset()
        if axis in _UPWARD:
            self.requests.patient |= kinds == {"patient"}
        elif len(kinds) == 1 and kinds <= MENTIONS:
            loose = kinds
        elif axis != "attribute":
            self._descend(context if axis.startswith(("child", "descendant")) else ROOT, kinds)
        if test.symbol not in ("(name)", "*", ".."):
            self.whole = True
            return OPAQUE
        return Shape(kinds, limits=context.limits if axis == "attribute" else {}, loose=loose)

    def _descend(self, start: Shape, kinds: frozenset[str]) -> None:
        """A step reaches these kinds, and names no one kind of mention."""
        if start.kinds.isdisjoint(_OUTLINE) and not start.opaque:
            return
        tags = owners(kinds) if start.kinds & _OUTLINE else frozenset()
        self.requests.vague |= len(tags) > 1
        self.requests.loose |= tags if len(tags) == 1 else set()
        self.requests.every_sentence |= "sentence" in kinds
        self.requests.patient |= "patient" in kinds
        if any(not owners([kind]) for kind in kinds):
            self.uses.add(BEYOND)

    def _use(self, shape: Shape) -> Shape:
        """Whatever the shape selects matters, of any concept."""
        self.requests.loose |= shape.loose
        return replace(shape, loose=frozenset()) if shape.loose else shape

    def _narrow(self, shape: Shape, concepts: frozenset[str]) -> Shape:
        """Of what the shape selects, only mentions of these concepts matter."""
        for tag in shape.loose:
            self.requests.narrowed[tag] |= concepts & self.traps.names[tag].concepts.keys()
        return replace(shape, loose=frozenset())
