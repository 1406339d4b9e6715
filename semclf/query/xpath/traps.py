"""Tests that are valid XPath but cannot mean what their author meant."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from semclf import markup
from semclf.markup.vocabulary import ALWAYS, NUMBERS
from semclf.query.diagnostics import Diagnostic, Position
from semclf.query.known_names import KnownNames
from semclf.query.reach import Requests
from semclf.query.tasks import regex_fault
from semclf.query.xpath.literals import EQUALITIES, NAMES, VALUE_COMPARISONS, Literals
from semclf.query.xpath.shapes import CHILDREN, MENTIONS, Literal, Shape, short

COMPARISONS = {*VALUE_COMPARISONS, *VALUE_COMPARISONS.values()}
_TEXT_OF = {
    **dict.fromkeys(MENTIONS, "@name or @text"),
    "measurement": "@value or @name",
    "patient": "@age or @sex",
    "sentence": "@text or says()",
    "section": "@name",
}


class Traps:
    def __init__(self, names: KnownNames, requests: Requests) -> None:
        self.names, self.requests, self.literals = names, requests, Literals(names, requests)

    def comparison(self, symbol: str, left: Shape, right: Shape, place: Position) -> Iterator[Diagnostic]:
        kinds = left.kinds | right.kinds
        if left.kinds and right.kinds and kinds - {"meta"} <= NUMBERS:
            if symbol not in EQUALITIES:
                remedy = "Put one in number() or, for dates, in string()."
                yield Diagnostic(place, f"Two nodes are compared as text, so 10 < 9. {remedy}")
            return
        for nodes, other in (left, right), (right, left):
            yield from self.text(nodes, place)
            several = not other.opaque and len({literal.value for literal in other.literals}) > 1
            if several and symbol == "!=":
                message = "!= with several values is always true, since one of them always differs."
                yield Diagnostic(place, f"{message} Write not(... = (...)).")
            elif several and symbol in VALUE_COMPARISONS:
                yield Diagnostic(place, f"'{symbol}' takes one value. For several, use = or not(... = ...).")
            if nodes.kinds == {"meta/@name"}:
                self.requests.columns |= dict.fromkeys(str(literal.value) for literal in other.literals)
            if nodes.kinds and not nodes.opaque:
                for literal in other.literals:
                    yield from self.literals.faults(nodes.kinds, symbol, literal)
            yield from self.results(replace(nodes, results=_results(nodes, other)))

    def results(self, shape: Shape) -> Iterator[Diagnostic]:
        """A measurement's values, once its name is known."""
        if shape.results:
            yield from self.literals.results(shape.limits.get("measurement/@name", ()), shape.results)

    def text(self, shape: Shape, place: Position) -> Iterator[Diagnostic]:
        """`shape` is used for its value."""
        if containers := shape.kinds & CHILDREN.keys():
            kind = "problem" if "problem" in containers else max(containers)
            remedy = _TEXT_OF.get(kind, "//note/text")
            yield Diagnostic(place, f"<{kind.strip('/') or 'note'}> has no text of its own. Use {remedy}.")

    def condition(self, shape: Shape, place: Position) -> Iterator[Diagnostic]:
        """`shape` is used as true or false."""
        if not shape.kinds and any(isinstance(literal.value, str) for literal in shape.literals):
            message = "Text in quotes is always true. Compare it, as in @status = ('now', 'unk')."
            yield Diagnostic(place, message)
        elif shape.kinds and shape.kinds <= ALWAYS:
            tag, name = min(shape.kinds).split("/")
            yield Diagnostic(place, f"Every {tag} has {name}. Compare it with a value.")

    def limits(self, shape: Shape, place: Position) -> Iterator[Diagnostic]:
        for field, values in shape.limits.items():
            name = short(field)
            if values and field in NAMES:
                self.requests.confine(NAMES[field], values, place)
            if not values and field in NAMES:
                both = f"[../{NAMES[field]}[...]]"
                remedy = f"For either, write is-a('a', 'b'); for both in a sentence, add {both}."
                yield Diagnostic(place, f"This is never true: no concept passes all of its tests. {remedy}")
            elif not values:
                message = f"This is never true: no {name} passes all of its tests. For either, use or."
                yield Diagnostic(place, message)
            elif shape.exact and len(shape.limits) == 1 and values == set(self._values(field)):
                message = f"This is true for every {name}. To leave values out, write not({name} = (...))."
                yield Diagnostic(place, message)

    def argument(self, function: str, literal: Literal, tags: Collection[str]) -> Iterator[Diagnostic]:
        """A literal given to one of our own tests, whose subject is one of these kinds of mention."""
        if function in ("at", "in-section"):
            yield from self.literals.faults(
                ["bodyloc" if function == "at" else "section/@name"], "=", literal
            )
            return
        value = str(literal.value)
        if message := regex_fault(value) if function == "says" else self.literals.concept(tags, literal):
            yield Diagnostic(literal.place, message)

    def field_test(self, symbol: str, nodes: Shape, other: Shape) -> Shape:
        """What a comparison of the context's own attribute with literals accepts."""
        field, equal = min(nodes.kinds, default=""), symbol in ("=", "eq")
        concepts = _spelt(other) if equal and field in NAMES else None
        if len(nodes.kinds) != 1 or not (values := self._known(field, other)):
            return Shape(concepts=concepts, results=_results(nodes, other))
        test = Shape(limits={field: values}, exact=field in ALWAYS, concepts=concepts)
        if equal:
            return test
        if symbol not in ("!=", "ne") or len(values) != 1:
            return Shape()
        # A mention may have a name that no concept has, so a list of the other names is not exact.
        return (
            replace(self.negation(replace(test, exact=True)), exact=test.exact)
            if field in NAMES
            else self.negation(test)
        )

    def kind_test(self, concepts: Shape, tags: Collection[str]) -> Shape:
        """What is-a() accepts of the context."""
        field = f"{min(tags)}/@name"
        if len(tags) != 1 or not (names := self._known(field, concepts)):
            return Shape(concepts=_spelt(concepts))
        kinds = frozenset(self.names[min(tags)].kinds_of(names))
        return Shape(limits={field: kinds}, exact=True, concepts=names)

    def negation(self, test: Shape) -> Shape:
        if not test.exact or len(test.limits) != 1:
            return Shape(results=test.results)
        return Shape(limits={f: frozenset(self._values(f)) - v for f, v in test.limits.items()}, exact=True)

    def _values(self, field: str) -> Collection[str]:
        """All that an attribute can hold, for those that a shape's `limits` follow."""
        if field in NAMES:
            return self.names[NAMES[field]].concepts
        return markup.VALUES[field] if field in ALWAYS else ()

    def _known(self, field: str, shape: Shape) -> frozenset[str]:
        """The values, if the shape is nothing but values of this field."""
        values = _spelt(shape) or frozenset()
        return values if all(value in self._values(field) for value in values) else frozenset()


def _spelt(shape: Shape) -> frozenset[str] | None:
    """The shape's values, if it is nothing but literals."""
    if shape.kinds or shape.opaque or not shape.literals:
        return None
    return frozenset(str(literal.value) for literal in shape.literals)


def _results(nodes: Shape, other: Shape) -> tuple[Literal, ...]:
    is_unit = nodes.kinds == {"measurement/@unit"}
    if not (is_unit or nodes.is_result):
        return ()
    return tuple(literal for literal in other.literals if isinstance(literal.value, str) == is_unit)


def conjunction(left: Shape, right: Shape) -> Shape:
    both = {field: left.limits[field] & right.limits[field] for field in left.limits.keys() & right.limits}
    return Shape(
        limits=left.limits | right.limits | both,
        exact=left.exact and right.exact,
        concepts=left.concepts or right.concepts,
        results=left.results + right.results,
    )


def disjunction(left: Shape, right: Shape) -> Shape:
    either = {field: left.limits[field] | right.limits[field] for field in left.limits.keys() & right.limits}
    single = len(either) == len(left.limits) == len(right.limits) == 1
    return Shape(
        limits=either,
        exact=single and left.exact and right.exact,
        concepts=left.concepts | right.concepts if left.concepts and right.concepts else None,
        results=left.results + right.results,
    )
