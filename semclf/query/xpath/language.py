"""XPath 3.1 as rules speak it: with functions for findings, and none that reach outside the note."""

import re
from collections.abc import Callable, Iterator
from copy import copy
from functools import lru_cache
from typing import Any

from elementpath import ElementNode, ElementPathError, XPathContext, XPathToken
from elementpath.collations import UNICODE_CODEPOINT_COLLATION
from elementpath.tdop import Parser
from elementpath.xpath31 import XPath31Parser
from lxml.etree import _Element as Element

from semclf.query.diagnostics import Located, RuleError, unknown

MAX_DEPTH = 100
BARRED = {
    "a rule cannot read files, the environment or the network": [
        "doc",
        "doc-available",
        "collection",
        "uri-collection",
        "unparsed-text",
        "unparsed-text-lines",
        "unparsed-text-available",
        "json-doc",
        "transform",
        "load-xquery-module",
        "environment-variable",
        "available-environment-variables",
        "parse-xml",
        "parse-xml-fragment",
        "function-lookup",
    ],
    "a note must always get the same label": [
        "current-date",
        "current-dateTime",
        "current-time",
        "implicit-timezone",
        "random-number-generator",
    ],
    "it would copy the note into a log": ["trace"],
}


class RuleParser(XPath31Parser):
    pass


def _is_a(problem: Element, concepts: list[str]) -> bool:
    return problem.get("name") in concepts or any(
        kind.text in concepts for kind in problem.iterchildren("kind-of")
    )


def _in_section(element: Element, names: list[str]) -> bool:
    return element.get("section") in names or any(
        section.get("name") in names for section in element.iterancestors("section")
    )


def _says(element: Element, patterns: list[str]) -> bool:
    sentences = [element] if element.tag == "sentence" else element.iterancestors("sentence")
    return any(re.search(pattern, each.attrib["text"], re.I) for each in sentences for pattern in patterns)


def _define(name: str, test: Callable[[Element, list[str]], bool]) -> None:
    """A function that tests the elements among its arguments, or else the context, against the rest."""

    def evaluate(self: XPathToken, context: XPathContext | None = None) -> bool:
        if context is None:
            raise self.missing_context()
        first, *rest = (list(argument.select(copy(context))) for argument in self)
        if rest and all(isinstance(item, ElementNode) for item in first):
            subjects, arguments = first, rest
        else:
            subjects, arguments = [context.item], [first, *rest]
        if not all(isinstance(subject, ElementNode) for subject in subjects):
            raise self.error("XPTY0004")
        strings = [self.string_value(item) for argument in arguments for item in argument]
        return any(test(subject.value, strings) for subject in subjects)

    token: Any = RuleParser.function(name, nargs=(1, None))
    token.evaluate = evaluate


_define("is-a", _is_a)
_define("in-section", _in_section)
_define("says", _says)
for _names in BARRED.values():
    for _name in _names:
        RuleParser.unregister(_name)
RuleParser.build()


def parse(expression: Located) -> XPathToken:
    if curly := re.search("[‘’“”]", re.sub(r"""'[^']*'|"[^"]*\"""", lambda m: " " * len(m[0]), expression)):
        raise RuleError([expression.fault("Use straight quotes (') in place of curly ones.", curly.start())])
    try:
        root = compiled(str(expression))
        if _depth(root) <= MAX_DEPTH:
            return root
    except ElementPathError as error:
        offset = error.token.span[0] if error.token else 0
        raise RuleError([expression.fault(_explain(error), offset)]) from None
    except RecursionError:
        pass
    raise RuleError([expression.fault(f"Nested more than {MAX_DEPTH} deep. Name its parts under `let`.")])


@lru_cache(maxsize=1024)
def compiled(expression: str) -> XPathToken:
    # The base class's method only parses. XPath31Parser's would also evaluate whatever needs no note.
    return Parser.parse(RuleParser(default_collation=UNICODE_CODEPOINT_COLLATION), expression)


def parts(token: XPathToken) -> Iterator[XPathToken]:
    """A token's operands, with the two kinds that elementpath keeps apart."""
    yield from token._items
    yield from getattr(token, "_values", ())
    if (body := getattr(token, "body", None)) is not None:
        yield body


def _depth(token: XPathToken) -> int:
    return 1 + max(map(_depth, parts(token)), default=0)


def _explain(error: ElementPathError) -> str:
    token = error.token
    name = str(token.value) if token is not None else ""
    if "unknown function" in error.message:
        return function_fault(name)
    if name in ("where", "order", "group"):
        return f"XPath has no '{name}'. Filter with [ ], or write the rules in XQuery, as an .xq file."
    if token is not None and token.symbol == "(end)":
        return "The expression ends too soon. Close every bracket, parenthesis and quote."
    return f"Not valid XPath: {error.message}. Check brackets and quotes, and use =, !=, and, or, not()."


def function_fault(name: str) -> str:
    for reason, names in BARRED.items():
        if name.rpartition(":")[2] in names:
            return f"{name}() is not available: {reason}."
    known = (key for key, token in RuleParser.symbol_table.items() if "function" in str(token.label))
    return unknown("function", name, known)
