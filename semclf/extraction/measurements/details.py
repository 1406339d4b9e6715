"""What stands around a result: its comparator, the note's own flag, and its date."""

from itertools import groupby
from typing import Any

from semclf.extraction.measurements.flowsheets import LINE, aligned, line_at
from semclf.extraction.measurements.grammar import FIGURE, FLAG, NAME, kinds, pattern
from semclf.extraction.measurements.observations import Observation
from semclf.extraction.problems.quantities import DATED, dates_in
from semclf.extraction.scan.phrases import Scan

COMPARED = pattern(f"(?<! [{FIGURE}]) [compare over] | compare")
FLAGS = dict(zip(kinds(FLAG), FLAG.split(), strict=True))
FLAG_AFTER = pattern(
    f"""bar? (open | comma? link adverb? degree?)? (?P<flag> [{FLAG}])
        (?! [word specimen filler] | [{NAME}] [link filler])"""
)
FLAG_AFTER_RANGE = pattern(
    f"""(?> ([{FIGURE} dash to compare scale bar open close reference normal colon] | initial? slash
        [scale low]){{1,14}})
        (?P<flag> [{FLAG}]) (?= [end bar])"""
)
FLAG_BEFORE = pattern(f"(?P<flag> [{FLAG}]) [link filler about compare over to comma open]{{0,3}} $")
FLAG_BEFORE_NAME = pattern(f"(?<! [{FIGURE} scale]) (?P<flag> [{FLAG}]) [specimen filler]{{0,2}} $")
TO_DATE = pattern(f"[{FLAG} filler close]{{0,2}} (word? [preposition link from open])")
SLASH = kinds("slash")
LONGEST_HEADING, HEADING_WITHIN = 40, 3
"""In letters, and in sentences before a result."""
Date = tuple[str, int, int]


def comparator_of(scan: Scan, one: Observation) -> Any:
    """That of the phrase before the result, or None."""
    return (
        scan.entry(one.first - 1).value if one.first and COMPARED.match(scan.kinds, one.first - 1) else None
    )


def flag_of(scan: Scan, one: Observation) -> tuple[str, int, int] | None:
    kinds = scan.kinds
    found = (
        FLAG_AFTER.match(kinds, one.last)
        or (not one.followed and FLAG_AFTER_RANGE.match(kinds, one.last))
        or FLAG_BEFORE.search(kinds, max(one.head, one.first - 4), one.first)
        or FLAG_BEFORE_NAME.search(kinds, max(0, one.head - 3), one.head)
    )
    if not found:
        return None
    i = found.start("flag")
    return FLAGS[kinds[i]], scan.starts[i], scan.ends[i]


def add_dates(shared: Scan, scan: Scan, sentences: dict[int, list[Observation]]) -> None:
    """Dates the results of each sentence. `shared` is the scan in which dates are read."""
    first, last = max(0, min(sentences) - HEADING_WITHIN), max(sentences)
    if not DATED.search(shared.kinds, shared.bounds[first], shared.bounds[last + 1]):
        return
    above: list[Date] = []
    reach, previous = 0, -1
    for sentence, found in sentences.items():
        for before in range(max(previous + 1, sentence - HEADING_WITHIN), sentence):
            if dates := _heading(shared, before):
                above, reach = dates, line_at(scan.text, dates[0][1])[1]
        if above:
            start, _ = line_at(scan.text, scan.starts[found[0].first])
            while reach < start and (line := LINE.match(scan.text, reach)) and line[0].count("\n") < 2:
                reach = line.end()
            if reach >= start:
                _date_columns(scan, found, above)
        _date_prose(scan, found, _dates(shared, sentence))
        previous = sentence


def _dates(shared: Scan, sentence: int) -> list[Date]:
    return list(dates_in(shared, *shared.sentence(sentence)).values())


def _heading(shared: Scan, sentence: int) -> list[Date]:
    """The dates of a line that has little else, such as "Labs 3/4/2020:" or the top of a table."""
    if not (dates := _dates(shared, sentence)):
        return []
    start, end = line_at(shared.text, dates[0][1])
    line = shared.text[start:end].rstrip()
    return dates if line[-1] != "." and sum(map(str.isalpha, line)) <= LONGEST_HEADING else []


def _date_columns(scan: Scan, found: list[Observation], dates: list[Date]) -> None:
    for _, group in groupby(found, lambda one: one.head):
        row = list(group)
        size = len({one.assay.name for one in row})  # a blood pressure fills one cell with two results
        cells = [scan.starts[one.first] for one in row[::size]]
        above = aligned(scan.text, [start for _, start, _ in dates], cells) if len(dates) > 1 else None
        for i, one in enumerate(row):
            index = 0 if above is None else above.get(cells[i // size])
            one.date = None if index is None else dates[index]


def _date_prose(scan: Scan, found: list[Observation], dates: list[Date]) -> None:
    """A result has the date that is joined to it from behind, or else the last free one before it."""
    index, leading = 0, None
    for one in found if dates else ():
        while index < len(dates) and dates[index][1] < scan.ends[one.last - 1]:
            if dates[index][2] <= scan.starts[one.first]:  # or else it is the result, as in "CK 2000"
                leading = dates[index]
            index += 1
        step = TO_DATE.match(scan.kinds, one.last)
        if step and index < len(dates) and dates[index][1] == scan.starts[step.end()]:
            one.date, index = dates[index], index + 1
        else:
            one.date = leading or one.date
    for one, after in zip(found[-2::-1], found[:0:-1], strict=True):
        if one.head == after.head and scan.kinds[one.last] == SLASH:
            one.date = after.date  # the two numbers of a blood pressure
