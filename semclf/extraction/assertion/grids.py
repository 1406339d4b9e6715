"""Tables whose headings answer for each row: Yes and No, or Self, Mother and Father."""

from bisect import bisect_right
from collections.abc import Iterator

from semclf.extraction.assertion.precedence import say
from semclf.extraction.lexicon.cues import CueRule
from semclf.extraction.scan.grammar import kinds
from semclf.extraction.scan.phrases import DraftFinding, Scan

DENIED = CueRule((("certainty", "no"),), "answer")
AFFIRMED = CueRule((("certainty", "high"),), "answer")
RELATIVES = CueRule((("certainty", "high"), ("subject", "family")), "answer")
TABLES = {AFFIRMED, DENIED}, {AFFIRMED, RELATIVES}, {RELATIVES}
LONGEST_HEADING, LONGEST_TABLE = 24, 100
"""In phrases, and in rows."""


def grid_rows(scan: Scan) -> dict[int, list[int]]:
    """For each sentence that is a row of such a table, the headings of its columns of answers."""
    rows: dict[int, list[int]] = {}
    if "\n" not in scan.text:
        return rows
    marked, count = scan.all_marked("heading", "person", "kin"), len(scan.bounds) - 1
    for top in dict.fromkeys(bisect_right(scan.bounds, i) - 1 for i in marked if _is_beside_another(scan, i)):
        lo, hi = scan.sentence(top)
        if hi - lo <= LONGEST_HEADING and (headings := _headings(scan, lo, hi)):
            for row in range(top + 1, min(count, top + LONGEST_TABLE)):
                first = scan.bounds[row]
                if scan.text.count("\n", scan.ends[first - 1], scan.starts[first]) != 1:
                    break
                rows[row] = headings
    return rows


def _is_beside_another(scan: Scan, i: int) -> bool:
    return any(_meaning(scan, j) or scan.has(j, "cell") for j in (i - 1, i + 1))


def _headings(scan: Scan, lo: int, hi: int) -> list[int]:
    columns = [i for i in range(lo, hi) if _meaning(scan, i)]
    meanings = {_meaning(scan, i) for i in columns}
    if len(columns) < 2 or meanings not in TABLES or (DENIED in meanings and scan.has(columns[0], "self")):
        return []
    apart = all(scan.has(i, "cell") for i in range(columns[0], columns[-1]) if i not in columns)
    asked = any(
        scan.kinds[i] in kinds("problem colon question") for i in range(lo + (RELATIVES in meanings), hi)
    )
    return columns if apart and not asked else []


def _meaning(scan: Scan, i: int) -> CueRule | None:
    """What a mark under this heading says."""
    entry = scan.entry(i)
    if "kin" in entry.tags or (entry.cue and entry.cue.scope == "person"):
        return RELATIVES
    return AFFIRMED if entry.tags & {"self", "heading"} else DENIED if "answer-no" in entry.tags else None


def read_row(scan: Scan, mentions: list[DraftFinding], hi: int, headings: list[int]) -> None:
    """The patient's own column decides; failing that, a relative's; and a row of nothing but no denies."""
    marks = [i for i in range(mentions[-1].last, hi) if _is_mark(scan, i)]
    filled = {_meaning(scan, heading): heading for heading in _filled(scan, marks, headings)}
    for rule in AFFIRMED, RELATIVES, DENIED:
        if rule in filled or (rule == DENIED and marks):
            for mention in mentions:
                mention.said.pop("certainty", None)
                mention.said.pop("subject", None)
                say(scan, mention, filled.get(rule, marks[0]), rule)
            return


def _is_mark(scan: Scan, i: int) -> bool:
    return bool(scan.entry(i).tags & {"answer-yes", "answer-no"}) or _meaning(scan, i) == RELATIVES


def _filled(scan: Scan, marks: list[int], headings: list[int]) -> Iterator[int]:
    """The heading of each mark that says yes. Where some cells are empty, that is the one above it."""
    for number, mark in enumerate(marks):
        if not scan.has(mark, "answer-no"):
            if len(marks) == len(headings):
                yield headings[number]
            else:
                yield min(headings, key=lambda heading: _distance(scan, heading, mark))


def _distance(scan: Scan, heading: int, mark: int) -> tuple[int, int]:
    """In cells, and then in characters."""
    above, below = (
        scan.text[scan.text.rfind("\n", 0, scan.starts[i]) + 1 : scan.starts[i]] for i in (heading, mark)
    )
    cells = abs(above.count("|") + above.count("\t") - below.count("|") - below.count("\t"))
    return cells, abs(len(above) - len(below))
