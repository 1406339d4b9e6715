"""Brings elementpath into line with the XPath specification where it would give a wrong answer silently.

The XQuery plugin's tests compare the result with Saxon.
"""

from collections.abc import Iterator
from copy import copy
from operator import attrgetter
from typing import Any

from elementpath import XPathNode

_PATHS = ("/", "//")
_EARLY_EXITS = ("not", "exists", "empty", "{http://www.w3.org/2005/xpath-functions}head", "boolean")


def correct(tokens: Any) -> None:
    """Replaces entries of a parser's symbol table."""
    for symbol in (*_PATHS, *_EARLY_EXITS):
        tokens[symbol] = _keeping_focus(tokens[symbol], ordered=symbol in _PATHS)


def _keeping_focus(token: Any, ordered: bool) -> Any:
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

    return type(token)(token.__name__, (token,), {"evaluate": evaluate, "select": select})
