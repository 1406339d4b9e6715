"""XPath's comparisons, with one difference: text that is no number makes a numeric comparison false."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from decimal import Decimal
from math import nan
from operator import eq, ge, gt, le, lt, ne
from typing import Any

from elementpath.datatypes import UntypedAtomic

GENERAL = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
OF_VALUES = {comparison.__name__: comparison for comparison in GENERAL.values()}
NUMERIC_TYPES = (int, float, Decimal)


def as_double(text: str) -> float:
    with suppress(ValueError):
        return nan if "_" in text or "inf" in text else float(text)
    return nan


def compare(self: Any, context: Any = None) -> bool:
    holds, rights = GENERAL[self.symbol], list(self[1].atomization(copy(context)))
    try:
        return any(_holds(holds, a, b) for a in self[0].atomization(copy(context)) for b in rights)
    except TypeError:
        raise self.error("XPTY0004") from None


def _holds(comparison: Callable[[Any, Any], bool], left: Any, right: Any) -> bool:
    a, b = like(left, right), like(right, left)
    if a is None or b is None:
        return False
    if isinstance(a, str) != isinstance(b, str) or isinstance(a, bool) != isinstance(b, bool):
        raise TypeError
    return comparison(float(a), float(b)) if float in (type(a), type(b)) else comparison(a, b)


def like(value: Any, other: Any) -> Any:
    """A node's text as the type of what it is compared with, or None if it is no such value."""
    if not isinstance(value, UntypedAtomic):
        return value
    if isinstance(other, str | UntypedAtomic):
        return value.value
    if isinstance(other, bool):
        return {"true": True, "1": True, "false": False, "0": False}.get(value.value.strip().lower())
    if isinstance(other, NUMERIC_TYPES):
        number = as_double(value.value)
        return number if number == number or value.value == "NaN" else None
    return type(other).make(value.value) if value.value.strip() else None


def compare_values(self: Any, context: Any = None) -> Any:
    """`eq` and its like, which take one value on each side, and a node as its text."""
    left, right = (untyped_as_string(operand.get_atomized_operand(copy(context))) for operand in self)
    return [] if left is None or right is None else _holds(OF_VALUES[self.symbol], left, right)


def untyped_as_string(value: Any) -> Any:
    return value.value if isinstance(value, UntypedAtomic) else value


def index_of(self: Any, context: Any = None) -> list[int]:
    sought, found = untyped_as_string(self[1].get_atomized_operand(copy(context))), []
    for n, value in enumerate(self[0].atomization(copy(context)), 1):
        with suppress(TypeError):
            found += [n] * _holds(eq, untyped_as_string(value), sought)
    return found
