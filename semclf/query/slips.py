"""Finds the quote, colon, bracket or dash that a rule file lacks.

A parser stops where it can go no further, which may be many lines after the slip. So each likely repair is
tried, and the slip is where one makes the file read.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from semclf.query.diagnostics import Diagnostic, Position, RuleText

HASH = "A # starts a comment, which cuts this text short. Put the text in double quotes."
DASH = "A dash is missing: each item of a list starts with '- ', under the dash of the one before."
_BUDGET = 3_000_000
"""How many characters may be read again, over all repairs."""
_WORTH_TRYING = re.compile(r"\s*+[^#].{0,2000}")
"""A line that is not blank, a comment or very long."""
_PAIRS = {"[": "]", "{": "}"}


class Repair(NamedTuple):
    column: int
    line: str
    message: str


def find_slip(
    source: RuleText, first: Diagnostic, faults: Callable[[str], list[Diagnostic]]
) -> Diagnostic | None:
    """`first` is the first of the file's `faults`. Failing a cure, the repair that gets furthest wins."""
    lines = source.text.split("\n")
    numbers = [n for n, line in enumerate(lines) if _WORTH_TRYING.fullmatch(line)]
    numbers.sort(key=lambda n: (n >= first.place.line, abs(first.place.line - 1 - n)))
    repairs = ((n, kind, repair) for kind in _KINDS for n in numbers[:200] for repair in kind(lines[n]))
    best, furthest = None, first.place.line
    for n, kind, repair in islice(repairs, min(2000, _BUDGET // len(source.text))):
        left = faults("\n".join([*lines[:n], repair.line, *lines[n + 1 :]]))
        slip = Diagnostic(Position(first.place.file, n + 1, repair.column + 1), repair.message)
        if not left:
            return slip
        if kind in _EVIDENT and n < first.place.line and min(left).place.line > furthest:
            best, furthest = slip, min(left).place.line
    return best


def _put(line: str, at: int, text: str, message: str) -> Repair:
    return Repair(at, line[:at] + text + line[at:], message)


def _ends(line: str) -> list[int]:
    """Where a value may end, the last first."""
    return [found.start() for found in re.finditer(r"[,}\]]|\s+#|\s*$", line)][::-1]


def _starts(line: str) -> list[int]:
    return [found.end() for found in re.finditer(r"^\s*- +|: +|[\[,] *|^\s*", line)]


def _hashes(line: str) -> Iterator[Repair]:
    if found := re.search(r"[{\[][^}\]]*\s#", line):
        yield Repair(found.end() - 1, line.replace("#", "_"), HASH)


def _quotes(line: str) -> Iterator[Repair]:
    for quote in "\"'":
        if re.sub(r"\\.", "", line).count(quote) % 2:
            yield from (
                _put(line, at, quote, f"A closing {quote} is missing on this line.") for at in _ends(line)
            )
            yield from (
                _put(line, at, quote, f"An opening {quote} is missing on this line.") for at in _starts(line)
            )


def _brackets(line: str) -> Iterator[Repair]:
    bare = re.sub(r'"[^"]*"', "", line)
    for opening, closing in _PAIRS.items():
        if (excess := bare.count(opening) - bare.count(closing)) > 0:
            yield from (
                _put(line, at, closing, f"A closing {closing} is missing on this line.") for at in _ends(line)
            )
        elif excess < 0:
            yield from (
                _put(line, at, opening, f"An opening {opening} is missing on this line.")
                for at in _starts(line)
            )


def _colons(line: str) -> Iterator[Repair]:
    for key in re.finditer(r"(?:^\s*(?:- +)?|[{,]\s*)(\w[\w-]*+)(?:(:)(?=\S)|(?!:))", line):
        if key[2]:
            yield _put(line, key.end(), " ", f"A space is missing after '{key[1]}:'.")
        else:
            yield _put(line, key.end(), ": ", f"A colon is missing after '{key[1]}'.")


def _dashes(line: str) -> Iterator[Repair]:
    body = line.lstrip(" ")
    indent = len(line) - len(body)
    if not body.startswith("-"):
        for kept in range(max(0, indent - 2), indent + 1):
            yield Repair(indent, f"{' ' * kept}- {body}", DASH)
    elif not body.startswith("- "):
        yield _put(line, indent + 1, " ", "A space is missing after the dash.")


def _late_brackets(line: str) -> Iterator[Repair]:
    """Those that close what an earlier line opened."""
    for closing in _PAIRS.values():
        yield _put(line, len(line.rstrip()), closing, f"A closing {closing} is missing on this line.")


_EVIDENT = _hashes, _quotes, _brackets, _colons
_KINDS = *_EVIDENT, _dashes, _late_brackets
