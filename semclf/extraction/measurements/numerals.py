"""Reads a number as it is written, with its range and its unit: `12,500/µL`, `45% to 49%`, `5 ft 6 in`."""

import re

from msgspec import Struct

from semclf.extraction.measurements.grammar import FIGURE, NAME, kinds, pattern
from semclf.extraction.measurements.units import Unit, unit_named
from semclf.extraction.scan.phrases import Scan

DIGITS = re.compile(
    r"""(?P<thousands> [1-9]\d{0,2} (?: [,\u2009\u202f] \d{3} ){1,3} (?: \.\d{1,9} )? (?!\d) )
        | (?P<tens> \d{1,2}0 ) '?s\b | (?P<whole> \d{1,3} ) (?: -1/2 (?![\d/]) | ½ )
        | \d{1,3} [,·] \d{1,2} (?! \d | [,/.:]\d )  # a decimal comma
        | (?P<plain> \d{1,12} (?: \.\d{1,9} )? | \.\d{1,9} ) (?! \.?\d )""",
    re.VERBOSE | re.ASCII,
)
CLOCK_OR_DATE = re.compile(
    r"(?!1:\d)\d\d?:\d\d|[0-3]?\d([/-])[0-3]?\d\1\d\d(?:\d\d)?(?![\d.]\d)|\d{4}-\d\d-\d\d|0\d{3}\b"
)
LIST_ITEM = re.compile(r"(?<=\n)\d\d?[.)]\s")
HYPHENS = tuple("-‐‑‒–—−~")
FIGURES, NAMES = kinds(FIGURE), kinds(NAME)
UNIT_WORDS, DIVIDERS = kinds("scale initial high low word preposition tick symbol"), kinds("slash per")
SCALE, INITIAL, END, COLON, COMMA, AND = kinds("scale initial end colon comma and")
JOINS, FLAGS, ALIEN = kinds("to dash"), kinds("high low"), kinds("unit dose rate counted ordinal")
OWN_NUMBER = pattern(f"[colon link]? [{FIGURE}]")
DATE = pattern(
    """(?<= [preposition month onset]) year (?! scale | slash scale)
       | (?P<day> (number ordinal? month | (?<= month) number [ordinal counted]?) (comma? year)?)"""
)
"""From a number that begins or ends one."""
INCHES = '"', "”"
LAST_DAY, MOST_DIVIDERS = 31, 3


class Numeral(Struct, gc=False):
    """Its phrases run from `first` to before `last`."""

    first: int
    last: int
    number: float
    """The middle of a range."""
    unit: Unit | None = None
    doubtful: Unit | None = None
    """The unit at `last` that may be another word, such as "in" or "H"."""
    ranged: bool = False
    alien: bool = False
    """Whether it is a date, a time, or a count of something that no test measures."""


def read_numeral(scan: Scan, first: int, joins: str = JOINS) -> Numeral:
    """`joins` are the classes that make a range of two numbers, as a hyphen does."""
    numeral = _single(scan, first)
    kinds, second = scan.kinds, numeral.last
    if kinds[second] in joins:
        second += 1
    elif kinds[second] not in FIGURES or not _between(scan, second).endswith(HYPHENS):
        return (
            _with_smaller_unit(scan, numeral)
            if (u := numeral.unit or numeral.doubtful) and u.then
            else numeral
        )
    if kinds[second] in FIGURES and not numeral.alien:
        other = _single(scan, second)
        if (other.number > numeral.number or joins != JOINS) and numeral.unit in (None, other.unit):
            other.first, other.number, other.ranged = first, (numeral.number + other.number) / 2, True
            return other
    return numeral


def read_unit(scan: Scan, i: int) -> tuple[Unit | None, int]:
    """The unit that begins at this phrase, and the phrase after it."""
    kinds, name = scan.kinds, _unit_name(scan, i)
    if name and scan.text[scan.starts[i]].isdigit() and unit_named(name).measures:
        return None, i  # "24 hours" is a unit only below a slash
    if name and not (kinds[i] == INITIAL and OWN_NUMBER.match(kinds, i + 1)):
        i += 1
        if kinds[i] == SCALE and not unit_named(scan.entry(i).value).measures + unit_named(name).measures:
            i += 1  # "thousand cells"
    else:
        name = ""
    limit = i + 2 * MOST_DIVIDERS
    while kinds[i] in DIVIDERS and i < limit and (below := _unit_name(scan, i + 1)):
        name, i = f"{name}/{below}", i + 2
    return unit_named(name) if name else None, i


def _unit_name(scan: Scan, i: int) -> str:
    name = scan.entries[scan.values[i]].value if scan.kinds[i] in UNIT_WORDS else ""
    return written if name == "mm" and (written := scan.words(i)) == "mM" else name


def _between(scan: Scan, i: int) -> str:
    return scan.text[scan.ends[i - 1] : scan.starts[i]]


def _single(scan: Scan, first: int) -> Numeral:
    text, kinds, starts = scan.text, scan.kinds, scan.starts
    start, last = starts[first], first + 1
    alien = CLOCK_OR_DATE.match(text, start) or (kinds[first - 1] == END and LIST_ITEM.match(text, start))
    if not (digits := alien or DIGITS.match(text, start)):
        spelt = scan.entry(first).value
        return Numeral(first, last, float(spelt or 0), alien=not spelt)
    while starts[last] < digits.end() and kinds[last] != END:
        last += 1
    if alien:
        return Numeral(first, last, 0, alien=True)
    number = _number(digits)
    if (date := DATE.match(kinds, first)) and (end := _end_of_date(scan, date, number)):
        return Numeral(first, end, number, alien=True)
    if kinds[last] in ALIEN:
        return Numeral(first, last + 1, number, alien=True)
    if number == 1 and kinds[last] == COLON and kinds[last + 1] in FIGURES:
        titer = DIGITS.match(text, starts[last + 1])
        if titer:
            last = scan.phrases_at(*titer.span()).stop
            return Numeral(first, last, _number(titer), unit_named("titer"))
    unit, after = read_unit(scan, last)
    if unit is None:
        return Numeral(
            first, last, number, unit_named("in") if text.startswith(INCHES, digits.end()) else None
        )
    if kinds[last] == SCALE or after > last + 1 or (kinds[last] == INITIAL and unit.measures):
        return Numeral(first, after, number, unit)
    if kinds[last] in FLAGS and scan.words(last).islower():  # "h" is an hour, and "H" a flag
        return Numeral(first, after, number, unit)
    return Numeral(first, last, number, doubtful=unit)


def _number(digits: re.Match[str]) -> float:
    match digits.lastgroup:
        case "plain":
            return float(digits[0])
        case "thousands":
            return float(re.sub(r"[^\d.]", "", digits[0]))
        case "tens":  # "in the 80s" is a range
            return float(digits["tens"]) + 5
        case "whole":
            return float(digits["whole"]) + 0.5
    return float(re.sub("[,·]", ".", digits[0]))


def _end_of_date(scan: Scan, date: re.Match[str], number: float) -> int:
    """The phrase after it, or 0 if the number cannot be its day."""
    last = date.end()
    if not date["day"]:
        return last
    if number > LAST_DAY or not number.is_integer():
        return 0
    return last + (scan.kinds[last] in FIGURES and not _between(scan, last))  # "8MAR92"


def _with_smaller_unit(scan: Scan, numeral: Numeral) -> Numeral:
    """Adds the inches to the feet, or the ounces to the pounds."""
    unit = numeral.unit or numeral.doubtful
    assert unit
    i = numeral.last + (numeral.unit is None)
    # The full stop of "5 ft. 6 in." seems to end a sentence.
    i += scan.kinds[i] in (COMMA, AND, END) and i + 1 < len(scan.kinds)
    if scan.kinds[i] not in FIGURES:
        return numeral
    part, smaller = _single(scan, i), unit_named(unit.then)
    named = (part.unit or part.doubtful) == smaller
    unnamed = not part.unit and scan.kinds[i - 1] not in (COMMA, AND, END)
    if part.alien or not (named or unnamed) or part.number * smaller.size >= unit.size:
        return numeral
    number = numeral.number + part.number * smaller.size / unit.size
    return Numeral(numeral.first, part.last + (named and not part.unit), number, unit)
