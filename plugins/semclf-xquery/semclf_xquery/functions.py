"""Gives a query the functions of YAML rule files, which functions.xq defines."""

import re
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from semclf.query.known_names import KnownNames
from semclf.query.xpath.functions import READS, TESTS

STRING = r"""'[^']*'|"[^"]*\""""
_OURS = re.compile(r"Q\{urn:semclf\}[\w-]+(?=\()")
_CALL = re.compile(rf"(?<![\w$:@.-])({'|'.join(READS)})\s*\(")
_SETTERS = re.compile(r"(\s*(xquery|import|declare(?!\s+(variable|function|option|context|%)))\b[^;]*;)*")
"""The part of a prolog that must come before any function."""
_BEFORE_A_NUMBER = re.compile(r"(?:[\])]|\$[\w-]++|(?<![\w.])\.)(?=\s*(?:[<>!]?=|[-+*<>]|div\b)\s*-?\.?\d)")
_NO_TEXT_CELLS = "[not(. instance of element(meta)) or . castable as xs:double]"
"""Saxon would fail on a cell that is blank or holds text, which is simply to pass no test of a number."""
_DEFINITIONS = {
    found[0]: " ".join(block.split())
    for block in files(__package__).joinpath("functions.xq").read_text("utf-8").split("\n\n")
    if (found := _OURS.search(block))
}


class Call(NamedTuple):
    name: str
    start: int
    marks: list[int]
    """Where its parentheses, and the commas between its arguments, stand."""


def calls(bare: str) -> Iterator[Call]:
    """`bare` is the query with blanks for its comments and for what its strings hold."""
    for call in _CALL.finditer(bare):
        depth = 0
        marks: list[int] = []
        for mark in re.compile(r"[(\[{}\]),]").finditer(bare, call.end() - 1):
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            if not marks or not depth or (depth == 1 and mark[0] == ","):
                marks.append(mark.start())
            if not depth:
                yield Call(call[1], call.start(), marks)
                break


def with_functions(query: str, bare: str, names: KnownNames) -> str:
    """The query, with each of our functions that it calls. Every line keeps its number."""
    insertions, needed = [], []
    for name, start, marks in calls(bare):
        needed.append(f"Q{{urn:semclf}}{name}")
        insertions.append((start, "Q{urn:semclf}"))
        if name in TESTS:  # They take any number of values, and test the context unless told what else.
            has_subject = len(marks) > 2 and not re.match(r"[\s(]*['\"]", bare[marks[0] + 1 :])
            insertions += [(marks[1] + 1, "(") if has_subject else (marks[0] + 1, "., ("), (marks[-1], ")")]
    if "meta" in bare:
        insertions += [(operand.end(), _NO_TEXT_CELLS) for operand in _BEFORE_A_NUMBER.finditer(bare)]
    for name in needed:
        needed += set(_OURS.findall(_DEFINITIONS[name])).difference(needed)
    prolog = "".join(_DEFINITIONS[name] for name in dict.fromkeys(needed))
    if "Q{urn:semclf}at" in needed:
        prolog += f"declare variable $semclf-parts := {_parts(query, names)};"
    for at, text in sorted(insertions, reverse=True):
        query = query[:at] + text + query[at:]
    at = next(_SETTERS.finditer(bare)).end()
    return query[:at] + prolog + query[at:]


def _parts(query: str, names: KnownNames) -> str:
    """A map from each body part that the query spells out to those that lie in it."""
    problems, strings = names["problem"], {string[1:-1] for string in re.findall(STRING, query)}
    entries = (
        f'"{whole}": ({", ".join(_quoted(p) for p in problems.places if whole in problems.wholes(p))})'
        for whole in strings & set(problems.places)
    )
    return f"map {{ {', '.join(entries)} }}"


def _quoted(text: str) -> str:
    return f'"{text}"'
