"""Reads results that are named by their place: below a heading in a table, or in a row of vital signs."""

import re
from collections.abc import Iterator, Sequence

from semclf.extraction.measurements.assays import Assay
from semclf.extraction.measurements.grammar import FIGURE, NAME, pattern
from semclf.extraction.measurements.leads import TO_VITAL
from semclf.extraction.measurements.numerals import FIGURES, NAMES, Numeral, read_numeral
from semclf.extraction.measurements.observations import Observation, Observer
from semclf.extraction.scan.phrases import Scan

LAST_HEADING = pattern(
    f"[{NAME}] [^ {NAME} {FIGURE} end]{{0,8}} end [bar dash colon sign end]{{0,200}}+ [{FIGURE} month]"
)
PROSE = pattern("[and or link copula verb pronoun comma]")
LINE = re.compile(r"[\r\n]{1,2}([^\r\n]{1,400})")
CELL, DIVIDER = re.compile(r"(?<![^\s|<>≤≥])\.?\d"), re.compile(r"[\t|]")
NEXT_VITAL = pattern(TO_VITAL)
LONGEST_LINE = 400


def line_at(text: str, offset: int) -> tuple[int, int]:
    """The offsets of the line there, or of so much of it as a table could have."""
    start, end = max(0, offset - LONGEST_LINE), offset + LONGEST_LINE
    start = max(start, text.rfind("\n", start, offset) + 1)
    return start, found if (found := text.find("\n", offset, end)) >= 0 else min(end, len(text))


def aligned(text: str, headings: Sequence[int], cells: Sequence[int]) -> dict[int, int]:
    """For the offset of each cell of a line, the index of the heading above it, if there is one."""
    top, row = line_at(text, headings[0])[0], line_at(text, cells[0])[0]
    if DIVIDER.search(text, top, headings[-1]):
        columns = {len(DIVIDER.findall(text, top, at)): i for i, at in reversed(list(enumerate(headings)))}
        places = {at: len(DIVIDER.findall(text, row, at)) for at in cells}
        return {at: columns[place] for at, place in places.items() if place in columns}
    if len(cells) == len(headings):
        return {at: i for i, at in enumerate(cells)}
    if "  " not in text[row : cells[-1]]:  # nothing shows which cell is empty
        return {}
    indents = [at - top for at in headings]
    return {at: min(range(len(indents)), key=lambda i: abs(indents[i] - (at - row))) for at in cells}


def columns(observer: Observer) -> Iterator[tuple[list[int], list[Observation]]]:
    """Each table whose columns are tests: the phrases of its headings, and its results."""
    scan, done = observer.scan, 0
    for found in LAST_HEADING.finditer(scan.kinds):
        start, end = line_at(scan.text, scan.starts[found.start()])
        line = scan.phrases_at(start, end)
        heads = [i for i in line if scan.kinds[i] in NAMES]
        others = scan.kinds[line.start : line.stop]
        if start < done or len(heads) < 2 or PROSE.search(others) or any(kind in FIGURES for kind in others):
            continue
        results: list[Observation] = []
        while row := LINE.match(scan.text, end):
            cells = _cells(scan, *row.span(1))
            if not cells and any(map(str.isalnum, row[1])):
                break
            results += _row(observer, heads, cells) if cells else ()
            done = end = row.end()
        if results:
            yield heads, results


def _cells(scan: Scan, start: int, end: int) -> dict[int, int]:
    """The numbers that begin a cell, by their offsets. A line that has a result of its own has none."""
    line = scan.phrases_at(start, end)
    if line and scan.kinds[line.start] in NAMES:
        return {}
    starts = {found.start() for found in CELL.finditer(scan.text, start, end)}
    return {scan.starts[i]: i for i in line if scan.kinds[i] in FIGURES and scan.starts[i] in starts}


def _row(observer: Observer, heads: list[int], cells: dict[int, int]) -> Iterator[Observation]:
    scan = observer.scan
    numerals = {at: numeral for at, i in cells.items() if not (numeral := read_numeral(scan, i, "")).alien}
    offsets = list(numerals)
    if not offsets:
        return
    if not DIVIDER.search(scan.text, line_at(scan.text, offsets[0])[0], offsets[-1]):
        offsets = offsets[-len(heads) :]  # any before them are the day and the hour
    for at, index in aligned(scan.text, [scan.starts[head] for head in heads], offsets).items():
        head = heads[index]
        test = observer.assays[scan.entry(head).problem]
        for one in observer.row([head], [test], numerals[at], observer.heading(head, test)[0]):
            one.in_column = True
            yield one


def unnamed_vitals(observer: Observer, head: int, tests: Sequence[Assay]) -> list[Observation]:
    """The numbers after "VS:". One with a slash, a unit or a decimal point goes to the test that it fits.

    The plain ones go in order to the tests that count something each minute, if there are as many.
    """
    scan, at = observer.scan, head + 1
    found: list[Observation] = []
    plain: list[Numeral] = []
    left = list(tests)
    while len(found) + len(plain) <= len(tests) and (step := NEXT_VITAL.match(scan.kinds, at)):
        numeral = read_numeral(scan, step.end() - 1, "")
        at = numeral.last
        for test in left:
            row = observer.row([head], [test], numeral)
            if len(row) > 1 or (row and (row[0].marked or (test.narrow and not numeral.number.is_integer()))):
                found, at = found + row, row[-1].last
                left.remove(test)
                break
        else:
            plain += [] if numeral.alien or numeral.unit else [numeral]
    rates = [test for test in left if "/time" in test.scales]
    if found and len(plain) == len(rates):
        found += filter(None, (observer.one(head, *pair) for pair in zip(rates, plain, strict=True)))
    return sorted(found, key=lambda one: one.first)
