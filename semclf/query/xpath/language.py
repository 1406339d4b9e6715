"""XPath 3.1 as rules speak it: with our own functions, and none that reach outside the note."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

from elementpath import ElementPathError, XPathFunction, XPathToken
from elementpath.collations import UNICODE_CODEPOINT_COLLATION
from elementpath.tdop import Parser
from elementpath.xpath31 import XPath31Parser

from semclf.query.diagnostics import Diagnostic, Located, RuleError, unknown
from semclf.query.xpath.corrections import correct
from semclf.query.xpath.functions import define_functions

MAX_LENGTH, MAX_DEPTH = 20_000, 200
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_MARKS = re.compile(r"""\(:.*?:\)|'[^'\n]*'|"[^"\n]*"|['"()\[\]{}]""")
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
UNRELIABLE = [
    *("format-date", "format-dateTime", "format-time", "format-integer", "format-number", "collation-key"),
    *("adjust-date-to-timezone", "adjust-dateTime-to-timezone", "adjust-time-to-timezone"),
    *("id", "idref", "element-with-id", "lang", "resolve-uri", "unordered", "codepoints-to-string"),
]
"""Functions that rules hardly need, and for which elementpath's answer can differ from XPath's."""


class RuleParser(XPath31Parser):
    pass


correct(RuleParser.symbol_table)
define_functions(RuleParser)
for _names in (*BARRED.values(), UNRELIABLE):
    for _name in _names:
        RuleParser.unregister(_name)
RuleParser.build()


def parse(expression: Located) -> XPathToken:
    if len(expression) > MAX_LENGTH:
        raise RuleError(
            [expression.fault(f"Longer than {MAX_LENGTH:,} characters. Name its parts under `let`.")]
        )
    outside_strings = re.sub(r"""'[^']*'|"[^"]*\"""", lambda string: " " * len(string[0]), expression)
    if curly := re.search("[‘’“”]", outside_strings):
        raise RuleError([expression.fault("Use straight quotes (') in place of curly ones.", curly.start())])
    try:
        root = compiled(str(expression))
        if _depth(root) <= MAX_DEPTH:
            return root
    except ElementPathError as error:
        fault = _unpaired(expression) or expression.fault(_explain(error), offset(error.token))
        raise RuleError([fault]) from None
    except RecursionError:
        pass
    raise RuleError(
        [expression.fault(f"Nested or listed more than {MAX_DEPTH} deep. Name its parts under `let`.")]
    )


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


def offset(token: Any) -> int:
    """Where a token starts. For some functions, elementpath gives the place of their parenthesis."""
    if token is None:
        return 0
    source, (start, end) = token.parser.source, token.span
    return max(0, source.rfind(token.symbol, 0, end)) if isinstance(token, XPathFunction) else start


def _depth(token: XPathToken) -> int:
    return 1 + max(map(_depth, parts(token)), default=0)


def _unpaired(expression: Located) -> Diagnostic | None:
    """The quote or bracket that lacks its partner, which may be lines before where the parser stops."""
    opened: list[re.Match[str]] = []
    for mark in _MARKS.finditer(expression):
        if mark[0] in "'\"":
            quotes = [found.start() for found in re.finditer(mark[0], expression)]
            lines = (list(own) for _, own in groupby(quotes, lambda at: expression.place(at).line))
            odd = next((own[-1] for own in lines if len(own) % 2), mark.start())
            return expression.fault(f"A {mark[0]} is missing on this line.", odd)
        if mark[0] in _CLOSING:
            opened.append(mark)
        elif mark[0] in _CLOSING.values():
            if not any(_CLOSING[each[0]] == mark[0] for each in opened):
                return expression.fault(
                    f"This {mark[0]} closes nothing. Open it, or remove it.", mark.start()
                )
            if _CLOSING[opened[-1][0]] != mark[0]:
                break
            opened.pop()
    if not opened:
        return None
    return expression.fault(
        f"This {opened[-1][0]} is not closed. Add a {_CLOSING[opened[-1][0]]}.", opened[-1].start()
    )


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
    if name.rpartition(":")[2] in UNRELIABLE:
        return f"{name}() is not available in YAML files. Write the rules in XQuery, as an .xq file."
    for reason, names in BARRED.items():
        if name.rpartition(":")[2] in names:
            return f"{name}() is not available: {reason}."
    known = (key for key, token in RuleParser.symbol_table.items() if "function" in str(token.label))
    return unknown("function", name, known)
