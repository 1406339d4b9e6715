"""Operators and functions for which elementpath's answer is not XPath's. Each is a token's `evaluate`."""

from collections.abc import Callable, Iterator
from copy import copy
from decimal import Decimal
from fractions import Fraction
from math import floor, isfinite, isinf, nan
from typing import Any

from elementpath import XPathFunction
from elementpath.datatypes import UntypedAtomic

from semclf.query.xpath.comparisons import NUMERIC_TYPES, like, untyped_as_string

FN = "{http://www.w3.org/2005/xpath-functions}"
MAX_RANGE = 1_000_000


def _idiv(self: Any, context: Any = None) -> Any:
    a, b = self.get_operands(context)
    if a is None or a != a or b != b:
        return []
    if isinf(b):
        return 0
    return int(a / b if isinstance(a, float) or isinstance(b, float) else Fraction(a) / Fraction(b))


def _mod(self: Any, context: Any = None) -> Any:
    a, b = self.get_operands(context)
    if a is None:
        return []
    if b == 0 and float in (type(a), type(b)):
        return nan
    return abs(a) % abs(b) * (-1 if a < 0 else 1)


def _range(self: Any, context: Any = None) -> list[int]:
    first, last = (self.get_argument(context, n, cls=int) for n in (0, 1))
    if first is None or last is None:
        return []
    if last - first > MAX_RANGE:
        raise self.error("XPDY0130")
    return list(range(first, last + 1))


def over_numbers(token: Any, function: Callable[[Any, list[Any]], Any]) -> Callable[..., Any]:
    """Nodes count as their numbers, and those that hold no number are left out."""

    def evaluate(self: Any, context: Any = None) -> Any:
        values = list(self[0].atomization(copy(context)))
        if not values or not all(isinstance(value, (UntypedAtomic, *NUMERIC_TYPES)) for value in values):
            return token.evaluate(self, context)
        numbers = [number for value in values if (number := like(value, 0)) is not None]
        if any(isinstance(number, float) for number in numbers):
            numbers = list(map(float, numbers))
        return function(self, numbers) if numbers or self.symbol == "sum" else []

    return evaluate


def _sum(token: Any, numbers: list[Any]) -> Any:
    return sum(numbers)


def _avg(token: Any, numbers: list[Any]) -> Any:
    return sum(numbers) / (len(numbers) if isinstance(numbers[0], float) else Decimal(len(numbers)))


def _extreme(token: Any, numbers: list[Any]) -> Any:
    return nan if any(n != n for n in numbers) else (min if token.symbol == "min" else max)(numbers)


def _sort(self: Any, context: Any = None) -> list[Any]:
    """By each item's key, in which a node counts as its text, and NaN comes first."""
    function = self.get_argument(context, 2, cls=XPathFunction) if len(self) == 3 else None

    def key(item: Any) -> list[tuple[bool, Any]]:
        given = function(item, context=context) if function else item
        values = (self.data_value(each) for each in (given if isinstance(given, list) else [given]))
        return [(v == v, untyped_as_string(v) if v == v else 0) for v in values]

    return sorted(self[0].select(copy(context)), key=key)


def _round(self: Any, context: Any = None) -> Any:
    """Halves go up."""
    number, places = self.get_argument(context), self.get_argument(context, 1, default=0, cls=int)
    if number is None or not isfinite(number):
        return [] if number is None else number
    whole = floor(Fraction(number) * Fraction(10) ** places + Fraction(1, 2))
    return type(number)(Decimal(whole).scaleb(-places))


def _contains_token(self: Any, context: Any = None) -> bool:
    token = self.get_argument(context, 1, required=True, cls=str).strip()
    return any(token in self.string_value(item).split() for item in self[0].select(copy(context)))


def _bindings(token: Any, context: Any, at: int = 0) -> Iterator[Any]:
    """A context for each combination of the variables of `for`, `some` or `every`."""
    if at == len(token) - 1:
        yield context
        return
    for item in list(token[at + 1].select(copy(context))):
        inner = copy(context)
        inner.variables = context.variables | {token[at][0].value: item}
        yield from _bindings(token, inner, at + 2)


def _for(self: Any, context: Any = None) -> list[Any]:
    return [item for inner in _bindings(self, context) for item in self[-1].select(inner)]


def _quantify(self: Any, context: Any = None) -> bool:
    truths = (self.boolean_value(list(self[-1].select(inner))) for inner in _bindings(self, context))
    return any(truths) if self.symbol == "some" else all(truths)


REPLACEMENTS = {
    "idiv": _idiv,
    "mod": _mod,
    "to": _range,
    "round": _round,
    "contains-token": _contains_token,
    f"{FN}sort": _sort,
    "for": _for,
    "some": _quantify,
    "every": _quantify,
}
AGGREGATES = {"sum": _sum, "avg": _avg, "min": _extreme, "max": _extreme}
