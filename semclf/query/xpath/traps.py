"""Tests that are valid XPath but cannot mean what their author meant."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from semclf import markup
from semclf.notes import FIELDS, MODIFIERS
from semclf.query.diagnostics import Diagnostic, Place, unknown
from semclf.query.tasks import regex_fault
from semclf.query.vocabulary import Lexicon, concept_fault, filter_fault
from semclf.query.xpath.shapes import CHILDREN, DOCUMENT, Literal, Shape, short

VALUE_COMPARISONS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
COMPARISONS = {*VALUE_COMPARISONS, *VALUE_COMPARISONS.values()}
_NUMBERS = {*markup.NUMERIC, "@n", "@start", "@end", "@body", "@sentence", "@number"}
_CONCEPTS = {"problem/@name", "kind-of"}
_EQUALITIES = ("=", "!=", "eq", "ne")
_MEDLEE = {"bodyloc", "region", "measure", "change", "frequency", "@unit", "@code"}
"""The parts in which MedLEE's findings keep values of their own."""


class Traps:
    def __init__(self, lexicon: Lexicon, concepts: Collection[str]) -> None:
        self.lexicon, self.concepts = lexicon, concepts
        self.domains: dict[str, Collection[str]] = {
            **markup.VALUES,
            "bodyloc": lexicon.places,
            "problem/@section": lexicon.section_names,
            "section/@name": lexicon.section_names,
            "region": lexicon.regions,
            "measure": lexicon.measures,
            **{f"{name}/@unit": ["years"] if name in markup.NUMERIC else [] for name in MODIFIERS},
            "amount/@unit": lexicon.units,
        }
        self.fields: dict[str, Collection[str]] = {**FIELDS, "name": lexicon.concepts}
        """The attributes that a shape's `limits` follow, each with all its values."""
        self.columns: dict[str, None] = {}
        """The names by which the expressions ask for `meta` columns."""

    def comparison(self, symbol: str, left: Shape, right: Shape, place: Place) -> Iterator[Diagnostic]:
        if all(side.kinds and _NUMBERS.issuperset(map(short, side.kinds)) for side in (left, right)):
            if symbol not in _EQUALITIES:
                yield Diagnostic(place, "Two nodes are compared as text, so 10 < 9. Put one in number().")
            return
        for nodes, other in (left, right), (right, left):
            yield from self.text(nodes, place)
            several = not other.opaque and len({literal.value for literal in other.literals}) > 1
            if several and symbol == "!=":
                message = "!= with several values is always true, since one of them always differs."
                yield Diagnostic(place, f"{message} Write not(... = (...)).")
            elif several and symbol in VALUE_COMPARISONS:
                yield Diagnostic(place, f"'{symbol}' takes one value. For several, use = or not(... = ...).")
            if "meta/@name" in nodes.kinds:
                self.columns |= dict.fromkeys(str(literal.value) for literal in other.literals)
            if nodes.kinds and not nodes.opaque:
                for literal in other.literals:
                    faults = [self._value_fault(kind, symbol, literal.value) for kind in sorted(nodes.kinds)]
                    if all(faults):
                        yield Diagnostic(literal.place, str(faults[0]))

    def text(self, shape: Shape, place: Place) -> Iterator[Diagnostic]:
        """`shape` is used for its value."""
        if containers := sorted(shape.kinds & CHILDREN.keys()):
            remedies = {"problem": "@name or @text", "sentence": "@text or says()", "section": "@name"}
            kind = "note" if containers[0] == DOCUMENT else containers[0]
            yield Diagnostic(
                place, f"<{kind}> has no text of its own. Use {remedies.get(kind, '/note/text')}."
            )

    def condition(self, shape: Shape, place: Place) -> Iterator[Diagnostic]:
        """`shape` is used as true or false."""
        if not shape.kinds and any(isinstance(literal.value, str) for literal in shape.literals):
            yield Diagnostic(
                place, "Text in quotes is always true. Compare it, as in @status = ('now', 'unk')."
            )
        elif shape.kinds and all(kind.removeprefix("problem/@") in FIELDS for kind in shape.kinds):
            yield Diagnostic(place, f"Every problem has {short(min(shape.kinds))}. Compare it with a value.")

    def limits(self, shape: Shape, place: Place) -> Iterator[Diagnostic]:
        for field, values in shape.limits.items():
            if not values and field == "name":
                remedy = "For either, write is-a('a', 'b'); for both in a sentence, add [../problem[...]]."
                yield Diagnostic(place, f"This is never true: no concept passes all of its tests. {remedy}")
            elif not values:
                message = f"This is never true: no @{field} passes all of its tests. For either, use or."
                yield Diagnostic(place, message)
            elif shape.exact and len(shape.limits) == 1 and values == set(self.fields[field]):
                message = (
                    f"This is true for every @{field}. To leave values out, write not(@{field} = (...))."
                )
                yield Diagnostic(place, message)

    def argument(self, function: str, literal: Literal) -> Iterator[Diagnostic]:
        """A literal given to one of our own functions."""
        if function == "says":
            message = regex_fault(str(literal.value))
        else:
            kind = {"is-a": "kind-of", "at": "bodyloc", "in-section": "section/@name"}[function]
            message = self._value_fault(kind, "=", literal.value)
        if message:
            yield Diagnostic(literal.place, message)

    def field_test(self, symbol: str, nodes: Shape, other: Shape) -> Shape:
        """What a comparison of the context's own attribute with literals accepts."""
        field = min(nodes.kinds, default="").removeprefix("problem/@")
        if not (values := self._known(field, other)):
            return Shape()
        # A problem may have a name that no concept has, so other names cannot be listed.
        test = Shape(limits={field: values}, exact=field in FIELDS)
        if symbol in ("=", "eq"):
            return test
        return self.negation(test) if symbol in ("!=", "ne") and len(values) == 1 else Shape()

    def kind_test(self, concepts: Shape) -> Shape:
        """What is-a() accepts of the context."""
        names = self._known("name", concepts)
        return (
            Shape(limits={"name": frozenset(self.lexicon.kinds_of(names))}, exact=True) if names else Shape()
        )

    def negation(self, test: Shape) -> Shape:
        if not test.exact or len(test.limits) != 1:
            return Shape()
        return replace(test, limits={f: frozenset(self.fields[f]) - v for f, v in test.limits.items()})

    def _known(self, field: str, shape: Shape) -> frozenset[str]:
        """The values, if the shape is nothing but values of this field."""
        values = frozenset(str(literal.value) for literal in shape.literals)
        sure = not (shape.kinds or shape.opaque) and all(v in self.fields.get(field, ()) for v in values)
        return values if sure else frozenset()

    def _value_fault(self, kind: str, symbol: str, value: object) -> str | None:
        name = short(kind)
        if name in _NUMBERS:
            if isinstance(value, str) and value != "NaN":
                return f"{name} is a number. Write the number without quotes or a unit."
            if symbol in VALUE_COMPARISONS:
                return f"'{symbol}' would take {name} as text. Did you mean '{VALUE_COMPARISONS[symbol]}'?"
        elif not isinstance(value, str):
            return None if kind == "meta" else f"{name} is text. Put the value in quotes."
        elif kind == "problem/@code" and symbol in _EQUALITIES:
            concepts = self.lexicon.concepts.values()
            if coded := {concept.name for concept in concepts if concept.code == value}:
                return filter_fault(value, coded, self.lexicon, self.concepts)
            return self._unknown(kind, value, {concept.code for concept in concepts if concept.code})
        elif kind in _CONCEPTS or kind in self.domains:
            if symbol not in _EQUALITIES:
                return f"The values of {name} have no order. List them, as in {name} = ('...', '...')."
            if kind in _CONCEPTS:
                return concept_fault(value, self.lexicon, self.concepts)
            if value not in self.domains[kind]:
                return self._unknown(kind, value, self.domains[kind])
        return None

    def _unknown(self, kind: str, value: str, known: Collection[str]) -> str:
        name = short(kind)
        if "section" in kind:
            remedy = "For a header that semclf does not know, test @section with starts-with()."
            return f"{unknown('section', value, known)} {remedy}"
        message = unknown(name.lstrip("@"), value, known)
        if name == "@unit":
            message = (
                f"Unknown unit '{value}'. Amounts are in {', '.join(self.lexicon.units)}; times in years."
            )
        remedy = f" For a value of MedLEE's own, write {name}[string() = '...']."
        return message + remedy * (name in _MEDLEE)


def conjunction(left: Shape, right: Shape) -> Shape:
    both = {field: left.limits[field] & right.limits[field] for field in left.limits.keys() & right.limits}
    return Shape(limits=left.limits | right.limits | both, exact=left.exact and right.exact)


def disjunction(left: Shape, right: Shape) -> Shape:
    either = {field: left.limits[field] | right.limits[field] for field in left.limits.keys() & right.limits}
    single = len(either) == len(left.limits) == len(right.limits) == 1
    return Shape(limits=either, exact=single and left.exact and right.exact)
