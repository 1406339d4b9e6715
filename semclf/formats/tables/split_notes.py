"""Joins the rows of a note that an export has split, as Epic's Clarity does, by their line numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import gcd
from typing import Any

from msgspec.structs import replace

from semclf.columns import patient_columns
from semclf.errors import RecordError
from semclf.formats import limits
from semclf.formats.documents import plain_text
from semclf.formats.identity import is_placeholder
from semclf.formats.records import as_text
from semclf.formats.spill import spilling
from semclf.formats.tables.column_map import LINE, NO_TEXT
from semclf.notes import Note, Rejected

SURELY_CUT = 1000
"""Rows that all have this many characters, or more, were cut at a fixed width."""
WIDEST_LINE = 140
"""A longer row is not a line of a page, but a piece of running text."""
_NULLS = "NULL", "\\N"
"""How SQL Server and PostgreSQL export a blank line that was stored as null."""
_OPENS_LINE = re.compile(r"[\w/&' -]{1,30}:|[-*•]|\d\d?[.)] ")


def joined(
    records: Iterable[tuple[Any, Note | Rejected]], required: Iterable[str] = ()
) -> Iterator[tuple[Any, Note | Rejected]]:
    """Whole records pass at once. Split ones follow at the end, each with the place of its first line.

    The rows of a note must agree in their patient, and in the `required` columns.
    """
    cuts = _Cuts()
    with spilling() as spill:
        for place, record in records:
            if LINE in record.metadata and record.id:
                spill.add(record.id, (place, record))
                cuts.count(record)
            else:
                yield place, _unmarked(record) if LINE in record.metadata else record
        for rows in spill.groups():
            if len(rows) == 1 or all(_number(record) is None for _, record in rows):  # a central "line", say
                yield from ((place, _whole([record], None, ())) for place, record in rows)
            else:
                rows.sort(key=lambda row: _number(row[1]) or 0)
                yield rows[0][0], _whole([record for _, record in rows], cuts, required)


class _Cuts:
    """Tells what stood between two rows.

    It is nothing where the export cut at a fixed width or kept the space, a space where it cut a sentence
    between two words, and otherwise a line end.
    """

    def __init__(self) -> None:
        self._lengths: Counter[int] = Counter()
        self._at_spaces: set[int] = set()
        self._width = self._cuts = 0

    def count(self, record: Note | Rejected) -> None:
        if isinstance(record, Note):
            self._lengths[length := len(record.text)] += 1
            self._width = max(self._width, length)
            self._cuts += (_number(record) or 0) > 1
            if record.text[:1].isspace() or record.text[-1:].isspace():
                self._at_spaces.add(length)

    def join(self, rows: list[str]) -> str:
        pieces, runs_on = [], False
        for after, before in pairwise(reversed(rows)):
            runs_on = after[:1].islower() and (runs_on or "." in after)
            pieces += [after, self._between(before, after, runs_on)]
        return rows[0] + "".join(reversed(pieces))

    def _between(self, before: str, after: str, runs_on: bool) -> str:
        """`runs_on` says that the rows from `after` on, down to a full stop, all start in lower case."""
        width = self._width
        # Lines may be equally long by chance, but only a cut at a fixed width also falls beside spaces.
        fixed = 2 * self._lengths[width] > self._cuts and (width >= SURELY_CUT or width in self._at_spaces)
        if not (before and after):
            return "\n"
        if (fixed and len(before) == width) or before[-1].isspace() or re.match(r" \S|[\r\n]", after):
            return ""
        paragraph = len(before) > WIDEST_LINE and not _OPENS_LINE.match(after)
        return " " if before[-1] not in ".!?:" and (runs_on or paragraph) else "\n"


def _number(record: Note | Rejected) -> int | None:
    cell = as_text(record.metadata[LINE]).strip()
    return int(float(cell)) if re.fullmatch(r"\d{1,9}(\.0*)?|\d(\.\d+)?[eE]\+?0*\d", cell) else None


def _unmarked(record: Note | Rejected) -> Note | Rejected:
    return replace(record, metadata={name: cell for name, cell in record.metadata.items() if name != LINE})


def _whole(rows: list[Note | Rejected], cuts: _Cuts | None, required: Iterable[str]) -> Note | Rejected:
    metadata: dict[str, Any] = {}
    for row in rows:  # an export may give the other columns on the first row alone
        metadata |= {name: cell for name, cell in row.metadata.items() if metadata.get(name) in (None, "")}
    del metadata[LINE]
    try:
        notes = [row for row in rows if isinstance(row, Note)]
        errors = [row.error for row in rows if isinstance(row, Rejected)]
        if faults := [error for error in errors if error != NO_TEXT or not notes]:  # a blank line is no fault
            raise RecordError(faults[0])
        text = _text(rows, cuts, [*patient_columns(metadata), *required]) if cuts else notes[0].text
        dated = next((note for note in notes if note.date), notes[0])
        order = next((note.date_order for note in notes if note.date_order), None)
        return replace(dated, text=plain_text(text), metadata=metadata, date_order=order)
    except RecordError as error:
        return Rejected(rows[0].id, str(error), metadata)


def _text(rows: list[Note | Rejected], cuts: _Cuts, agreeing: list[str]) -> str:
    for name in agreeing:
        cells = {as_text(row.metadata.get(name)).strip().casefold() for row in rows}
        numbering = all(row.metadata.get(name) == row.metadata[LINE] for row in rows)
        if not numbering and len({cell for cell in cells if cell == "0" or not is_placeholder(cell)}) > 1:
            raise RecordError(f"the rows of its lines differ in '{name}'")
    lines: dict[int, str] = {}
    for row in rows:
        line = row.text if isinstance(row, Note) and row.text not in _NULLS else ""
        if (number := _number(row)) is None:
            raise RecordError("one of its rows has no line number")
        if lines.setdefault(number, line) != line:  # a join repeats rows, which does no harm
            raise RecordError(f"two of its rows are line {number}. Name each version's id with --id-column")
    _check_none_missing(lines)
    texts = list(lines.values())
    if sum(map(len, texts)) > limits.NOTE:
        raise RecordError(limits.TOO_LONG)
    return cuts.join(texts)


def _check_none_missing(lines: dict[int, str]) -> None:
    """Queries often leave out blank lines, so a gap is a fault only where running text stood in it."""
    step = gcd(*lines)
    for (last, before), (number, after) in pairwise(lines.items()):
        in_sentence = number - last == 2 * step and before[-1:].isalpha() and after[:1].islower()
        if in_sentence or (number - last > step and len(before) >= SURELY_CUT):
            raise RecordError(f"its line {last + step} is missing")
