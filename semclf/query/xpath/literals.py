"""Checks the values that an expression spells out against those that the XML can hold."""

from collections.abc import Collection, Iterator

from semclf import markup
from semclf.markup.vocabulary import NUMBERS
from semclf.notes import MODIFIERS
from semclf.query.diagnostics import Diagnostic, unknown
from semclf.query.known_names import KnownNames
from semclf.query.reach import Requests
from semclf.query.xpath.shapes import MENTIONS, Literal, short

VALUE_COMPARISONS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
EQUALITIES = ("=", "!=", "eq", "ne")
NAMES = {f"{tag}/@name": tag for tag in markup.MENTIONS}
LISTED = {
    **dict.fromkeys(("bodyloc", "procedure/@bodyloc"), ("problem", "places")),
    **dict.fromkeys(("region", "procedure/@region"), ("problem", "regions")),
    **dict.fromkeys(
        ("section/@name", *(f"{tag}/@section" for tag in MENTIONS)), ("problem", "section_names")
    ),
    "measure": ("problem", "measures"),
    "amount/@unit": ("problem", "units"),
    "medication/@route": ("medication", "routes"),
    "medication/@unit": ("medication", "dose_units"),
    "measurement/@result": ("measurement", "results"),
    "measurement/@specimen": ("measurement", "specimens"),
}
"""The parts whose values a lexicon lists, with that lexicon and the name of its list."""
_FIXED = {f"{name}/@unit": ("years",) * (name in markup.NUMERIC) for name in MODIFIERS} | markup.VALUES
_MEDLEE = {"bodyloc", "region", "measure", "change", "frequency", "amount/@unit", "problem/@code"}
"""The parts in which MedLEE's findings keep values of their own."""


class Literals:
    def __init__(self, names: KnownNames, requests: Requests) -> None:
        self.names, self.requests = names, requests

    def faults(self, kinds: Collection[str], symbol: str, literal: Literal) -> Iterator[Diagnostic]:
        """A comparison with parts of the XML is at fault where it cannot hold for any of them."""
        tags = [NAMES[kind] for kind in kinds if kind in NAMES] or [*MENTIONS] * ("kind-of" in kinds)
        others = sorted(kind for kind in kinds if kind not in NAMES and kind != "kind-of")
        messages = [self._fault(kind, symbol, literal) for kind in others]
        if tags:  # This also asks for the concept's mentions, whatever else may have its name.
            messages.insert(0, self._name_fault(tags, symbol, literal))
        if messages and all(messages):
            yield Diagnostic(literal.place, str(messages[0]))

    def concept(self, tags: Collection[str], literal: Literal) -> str | None:
        name = str(literal.value)
        if len(found := self.names.tags_of(name, tags)) == 1:
            self.requests.test(found[0], [name], name, literal.place)
        self.requests.touched.update(found)
        return None if found else self.names.fault(name, tags)

    def results(self, names: Collection[str], literals: Collection[Literal]) -> Iterator[Diagnostic]:
        """Numbers and units that are asked of a measurement which has one of these names."""
        lexicon = self.names["measurement"]
        names = [name for name in names if name in lexicon.ranges] or names  # A group has no unit.
        for literal in literals if names else ():
            name, value = min(names), literal.value
            unit = lexicon.concepts[name].unit
            written = f"{name.capitalize()} is always given {f'in {unit}' if unit else 'without a unit'}"
            if isinstance(value, str):
                if all(lexicon.concepts[each].unit != value for each in names):
                    yield Diagnostic(
                        literal.place, f"{written}, whatever the note wrote. Leave this test out."
                    )
            elif value and all(_outside(value, lexicon.ranges.get(each)) for each in names):
                low, high = lexicon.ranges[name]
                message = f"{written}, from {low:g} to {high:g}, so {value} seems to be in another unit."
                yield Diagnostic(literal.place, f"{message} Convert it.")

    def _name_fault(self, tags: Collection[str], symbol: str, literal: Literal) -> str | None:
        if not isinstance(literal.value, str):
            return "A concept's name is text. Put the value in quotes."
        return self.concept(tags, literal) if symbol in EQUALITIES else _no_order("@name")

    def _fault(self, kind: str, symbol: str, literal: Literal) -> str | None:
        name, value = short(kind), literal.value
        if kind in NUMBERS:
            if isinstance(value, str) and value != "NaN":
                return f"{name} is a number. Write the number without quotes or a unit."
            if symbol in VALUE_COMPARISONS:
                return f"'{symbol}' would take {name} as text. Did you mean '{VALUE_COMPARISONS[symbol]}'?"
        elif not isinstance(value, str):
            return None if kind == "meta" else f"{name} is text. Put the value in quotes."
        elif kind == "problem/@code" and symbol in EQUALITIES:
            coded = self.names["problem"].coder.problems_by_code()
            if value not in coded:
                return self._unknown(kind, value, coded.keys())
            self.requests.test("problem", coded[value], value, literal.place)
        elif kind in LISTED or kind in _FIXED:
            if symbol not in EQUALITIES:
                return _no_order(name)
            known = getattr(self.names[LISTED[kind][0]], LISTED[kind][1]) if kind in LISTED else _FIXED[kind]
            if value not in known:
                return self._unknown(kind, value, known)
        return None

    def _unknown(self, kind: str, value: str, known: Collection[str]) -> str:
        name = short(kind)
        if "section" in kind:
            remedy = "For a header that semclf does not know, test @section with starts-with()."
            return f"{unknown('section', value, known)} {remedy}"
        message = unknown(name.lstrip("@"), value, known)
        if name == "@unit" and kind != "medication/@unit":
            units = ", ".join(self.names["problem"].units)
            message = f"Unknown unit '{value}'. Amounts are in {units}; times in years."
        return message + f" For a value of MedLEE's own, write {name}[string() = '...']." * (kind in _MEDLEE)


def _outside(value: object, limits: tuple[float, float] | None) -> bool:
    return limits is not None and not limits[0] <= float(str(value)) <= limits[1]


def _no_order(name: str) -> str:
    return f"The values of {name} have no order. List them, as in {name} = ('...', '...')."
