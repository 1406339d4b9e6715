"""The functions that rules have beside XPath's own: tests of a mention, and functions of time."""

import datetime
import re
from collections.abc import Callable, Mapping
from copy import copy
from itertools import product
from math import isnan, nan
from typing import Any

from elementpath import AttributeNode, ElementNode, XPathContext, XPathNode, XPathToken
from lxml.etree import _Element as Element

from semclf.markup.tree import ENCLOSING


class RuleContext(XPathContext):
    wholes: Mapping[str, tuple[str, ...]]
    """Each body part, with those that it is part of."""


def _is_a(mention: Element, concepts: list[str], context: RuleContext) -> bool:
    kinds = (mention.get("name"), *(kind.text for kind in mention.iterchildren("kind-of")))
    return any(kind in concepts for kind in kinds)


def _at(mention: Element, places: list[str], context: RuleContext) -> bool:
    parts = (mention.get("bodyloc"), *(bodyloc.text for bodyloc in mention.iterchildren("bodyloc")))
    return any(place in places for part in parts if part for place in (part, *context.wholes.get(part, ())))


def _in_section(element: Element, names: list[str], context: RuleContext) -> bool:
    sections = (element.get("section"), *(each.get("name") for each in element.iterancestors("section")))
    return any(section in names for section in sections)


def _says(element: Element, patterns: list[str], context: RuleContext) -> bool:
    sentences = [element] if element.tag == "sentence" else element.iterancestors("sentence")
    return any(re.search(pattern, each.attrib["text"], re.I) for each in sentences for pattern in patterns)


def _attribute(node: Any, name: str) -> str:
    element: Any = node.value if isinstance(node, ElementNode) else {}
    return element.get(name, "")


def _note_of(node: Any) -> Any:
    """For a node that lies in no note, the root."""
    while node.parent is not None and getattr(node.value, "tag", None) != "note":
        node = node.parent
    return node


def _note_date(node: Any) -> str:
    note = _note_of(node)
    return _attribute(note, "date")


def _moment(node: Any) -> tuple[str, int]:
    """A result's own date counts before its note's. The tree holds the notes oldest first."""
    element = node.parent if isinstance(node, AttributeNode) else node
    date = _attribute(element, "date")
    return date or _note_date(node) or "9999", node.position


def _number(item: Any) -> float:
    """A measurement's value, a medication's dose, or else what the item holds."""
    if isinstance(item, ElementNode) and item.name in ("measurement", "medication"):
        item = _attribute(item, "value") or _attribute(item, "dose")
    try:
        return float(item.string_value if isinstance(item, XPathNode) else item)
    except ValueError:
        return nan


def _count_days(items: list[Any]) -> int:
    """The items of a single note are of one day, even if it has no date."""
    return 1 if _in_one_note(items) else len(_days(items))


def _in_one_note(items: list[Any]) -> bool:
    return all(isinstance(item, XPathNode) for item in items) and len(set(map(_note_of, items))) == 1


def _days(items: list[Any]) -> set[int]:
    """The day of each node's note. Any other value is itself a date."""
    dates = {_note_date(item) if isinstance(item, XPathNode) else str(item)[:10] for item in items}
    return {datetime.date.fromisoformat(date).toordinal() for date in dates}


def _between(starts: list[Any], ends: list[Any]) -> list[int]:
    if not starts or not ends:
        return []
    if _in_one_note(starts + ends):
        return [0]
    return sorted({end - start for start, end in product(_days(starts), _days(ends))})


def _by_value(pick: Callable[..., Any]) -> Callable[[list[Any]], Any]:
    return lambda items: pick((item for item in items if not isnan(_number(item))), key=_number, default=[])


TESTS = {"is-a": _is_a, "at": _at, "in-section": _in_section, "says": _says}
PICKS: dict[str, Callable[[list[Any]], Any]] = {
    "first": lambda items: min(items, key=_moment, default=[]),
    "latest": lambda items: max(items, key=_moment, default=[]),
    "lowest": _by_value(min),
    "highest": _by_value(max),
}
"""Each gives one of its items."""
READS = {
    "is-a": {"@name", "kind-of"},
    "at": {"bodyloc", "@bodyloc"},
    "in-section": {"@section", ENCLOSING, "@name"},
    "says": {"@text"},
    **dict.fromkeys(("first", "latest", "days", "distinct-days"), frozenset(["@date"])),
    **dict.fromkeys(("lowest", "highest"), frozenset(["@value", "@dose"])),
}
"""The parts of the XML that each function reads."""


def define_functions(parser: Any) -> None:
    for name, test in TESTS.items():
        _define(parser, name, (1, None), _testing(test))
    for name, pick in PICKS.items():
        _define(parser, name, 1, _calling(pick, "XPTY0004"))
    _define(parser, "days", 2, _calling(_between, "FODT0001"))
    _define(parser, "distinct-days", 1, _calling(_count_days, "FODT0001"))


def _define(parser: Any, name: str, arity: object, body: Callable[..., Any]) -> None:
    def evaluate(self: XPathToken, context: RuleContext | None = None) -> Any:
        if context is None:
            raise self.missing_context()
        return body(self, context, *(list(argument.select(copy(context))) for argument in self))

    types = ("item()*",) * (3 if arity == 2 else 2)
    parser.function(name, nargs=arity, sequence_types=types).evaluate = evaluate


def _calling(function: Callable[..., Any], code: str) -> Callable[..., Any]:
    def body(token: XPathToken, context: RuleContext, *arguments: list[Any]) -> Any:
        try:
            return function(*arguments)
        except (ValueError, TypeError, AttributeError):
            raise token.error(code) from None

    return body


def _testing(test: Callable[[Element, list[str], RuleContext], bool]) -> Callable[..., bool]:
    """Tests the elements that come first among the arguments, or else the context, against the rest."""

    def body(token: XPathToken, context: RuleContext, first: list[Any], *rest: list[Any]) -> bool:
        if rest and all(isinstance(item, ElementNode) for item in first):
            subjects, arguments = first, rest
        else:
            subjects, arguments = [context.item], (first, *rest)
        if not all(isinstance(subject, ElementNode) for subject in subjects):
            raise token.error("XPTY0004")
        strings = [token.string_value(item) for argument in arguments for item in argument]
        return any(test(subject.value, strings, context) for subject in subjects)

    return body
