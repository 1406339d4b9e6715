"""Brings elementpath into line with the XPath specification where it would give a wrong answer, or fail.

The XQuery plugin's tests compare the result with Saxon. One difference is meant: text that is no number,
such as a blank cell, counts as NaN in arithmetic, and makes a comparison with a number false.
"""

from collections.abc import Callable, Iterator
from copy import copy
from decimal import Decimal
from math import isfinite
from operator import attrgetter
from typing import Any

from elementpath import XPathFunction, XPathNode
from elementpath.datatypes import Date10, DateTime10, Duration, Time, UntypedAtomic

from semclf.query.xpath.comparisons import GENERAL, OF_VALUES, as_double, compare, compare_values, index_of
from semclf.query.xpath.replacements import AGGREGATES, FN, REPLACEMENTS, over_numbers

_PATHS = ("/", "//")
_EARLY_EXITS = ("not", "exists", "empty", f"{FN}head", "boolean")
_ARITHMETIC = ("+", "-", "*", "div", "idiv", "mod")
_CASTS: dict[str, Callable[[str], Any]] = {
    "xs:string": str,
    "xs:double": as_double,
    "xs:numeric": as_double,
    "xs:integer": int,
    "xs:date": Date10.fromstring,
    "xs:dateTime": DateTime10.fromstring,
    "xs:time": Time.fromstring,
    "xs:duration": Duration.fromstring,
}


def correct(tokens: Any) -> None:
    """Replaces entries of a parser's symbol table."""

    def override(symbol: str, **methods: Any) -> None:
        token = tokens[symbol]
        tokens[symbol] = type(token)(token.__name__, (token,), methods)

    for symbol, token in list(tokens.items()):
        declared = getattr(token, "sequence_types", ())[:-1] if token.label == "function" else ()
        if symbol in _ARITHMETIC or any(name.rstrip("?") in _CASTS for name in declared):
            override(symbol, get_argument=_converted_argument)
    replacements: dict[str, Any] = {"index-of": index_of, **REPLACEMENTS}
    replacements |= dict.fromkeys(GENERAL, compare) | dict.fromkeys(OF_VALUES, compare_values)
    replacements |= {symbol: over_numbers(tokens[symbol], each) for symbol, each in AGGREGATES.items()}
    for symbol, function in replacements.items():
        override(symbol, evaluate=function, select=_select)
    for symbol in "string", "concat", "||", "string-join":
        override(symbol, string_value=_string_value)
    for symbol in (*_PATHS, *_EARLY_EXITS):
        override(symbol, **_keeping_focus(tokens[symbol], ordered=symbol in _PATHS))


def _select(self: Any, context: Any = None) -> Iterator[Any]:
    value = self.evaluate(context)
    return iter(value if isinstance(value, list) else [value])


def _string_value(self: Any, item: Any) -> str:
    """A very large or small double is written as 1.0E6."""
    if isinstance(item, float) and isfinite(item) and item and not 1e-6 <= abs(item) < 1e6:
        digits, _, exponent = f"{Decimal(repr(item)).normalize():E}".partition("E")
        return f"{digits if '.' in digits else f'{digits}.0'}E{int(exponent)}"
    return XPathFunction.string_value(self, item)


def _converted_argument(self: Any, context: Any, index: int = 0, *more: Any, **options: Any) -> Any:
    """A node's text is cast to the type that the function or operator declares."""
    cls, promote = options.pop("cls", None), options.pop("promote", None)
    item = XPathFunction.get_argument(self, context, index, *more, **options)
    declared = "xs:double" if self.symbol in _ARITHMETIC else self.sequence_types[:-1][: index + 1][-1]
    if isinstance(item, XPathNode | UntypedAtomic) and (cast := _CASTS.get(declared.rstrip("?"))):
        item = cast(self.string_value(item))
    is_given = item is not None and item is not options.get("default")
    return self.validated_value(item, cls, promote, index) if cls and is_given else item


def _keeping_focus(token: Any, ordered: bool) -> dict[str, Any]:
    """These tokens move their caller's focus, so that `(not(cue), @name)` asks the cue for its name.

    Paths also leave their nodes in the order found, which is not always the document's.
    """

    def evaluate(self: Any, context: Any = None) -> Any:
        return token.evaluate(self, copy(context))

    def select(self: Any, context: Any = None) -> Iterator[Any]:
        items = list(token.select(self, copy(context)))
        if ordered and all(isinstance(item, XPathNode) for item in items):
            items.sort(key=attrgetter("position"))
        return iter(items)

    return {"evaluate": evaluate, "select": select}
