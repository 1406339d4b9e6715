"""Makes notes from the rows of any table, by the names of its columns."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import starmap
from typing import Any

from semclf.columns import find_column, letters
from semclf.errors import RecordError, SemclfError
from semclf.files import decoded
from semclf.formats.dates import read_date, read_time
from semclf.formats.documents import document_text, plain_text
from semclf.formats.records import ID_COLUMNS, ReadOptions, Record, Row, as_text
from semclf.formats.tables.headers import MissingColumnError
from semclf.notes import Note, Rejected

LINE = "line of a split note"
"""A key of `Note.metadata` that marks a row as one part of a note, until `split_notes` has joined them."""
NO_TEXT = "its text is missing or is not a string"

_DATES = "date", "note_date"
_WAREHOUSE_DATES = "note_datetime", "chartdate", "charttime", "contact_date"
_TIMES = "note_datetime", "charttime", "note_time"
"""Columns that give the time of day beside a date, and the date where that is empty."""
_LINES = re.compile(r"(note)?(text)?line(no|nr|nbr|num|number|seq)?")
_OUR_COLUMNS = (
    {"problem", "certainty", "status", "subject", "error"},
    {"kind", "name", "section", "code", "error"},
    {"kind", "name", "value", "unit", "sentence"},
)
"""Columns that mark a table as our own, whose `text` is a few words without their negation."""


class ColumnMap:
    """Where a header puts the parts of a note."""

    def __init__(self, header: Sequence[str], reading: ReadOptions) -> None:
        text = find_column(header, *reading.text_names)

        def find(chosen: str | None, option: str, *defaults: str) -> int | None:
            index = find_column(header, *(defaults if chosen is None else [chosen] if chosen else []))
            if chosen and index is None:
                raise MissingColumnError(chosen, option, header, text)
            return index

        if text is None:
            raise MissingColumnError(reading.text_names[0], "--text-column", header)
        if header.count(header[text]) > 1:
            raise SemclfError(f"two columns are named '{header[text]}'. Rename one of them.")
        if header[text] == "text" and any({*own, "start", "end"} <= {*header} for own in _OUR_COLUMNS):
            raise SemclfError("it holds semclf's findings, not notes. Give the notes, or their .jsonl.")
        self.text_at, self.line_at = text, _line_column(header, reading)
        split = ["note_id"] if self.line_at is not None else []  # beside it, `id` numbers the rows
        self.id_at = find(reading.id_column, "--id-column", *split, *reading.id_names)
        self._date = find(reading.date_column, "--date-column", *_DATES, *_WAREHOUSE_DATES)
        usual_date = self._date is not None and self._date == find_column(header, *_DATES, *_WAREHOUSE_DATES)
        self._time = find_column(header, *_TIMES) if usual_date else None
        self.required: dict[str, Any] = {name: find(name, "") for name in reading.require}
        parts = text, self.id_at, self._date, self._time, self.line_at
        self.needed = sorted({at for at in (*parts, *self.required.values()) if at is not None})
        # A join repeats its key, which does no harm as long as the two agree.
        self._twins = [
            (header[at], at, other)
            for at in self.needed
            for other in range(at + 1, len(header))
            if header[other] == header[at]
        ]
        # Of the columns that are read, those that were found by a warehouse's names stay for rules to see.
        taken = {text, *self.required.values()}
        taken |= {find(reading.id_column, "", *split, *ID_COLUMNS), find(reading.date_column, "", *_DATES)}
        others = {name: at for at, name in enumerate(header) if name and at not in taken}
        marks = {} if self.line_at is None else {LINE: self.line_at}
        self._others = list((others | self.required | marks).items())
        if any(at not in taken for at in parts if at is not None):
            used = zip(("text", "id", "date", "time", "line number"), parts, strict=True)
            named = (f"{header[at]} as the {part}" for part, at in used if at is not None)
            reading.say(f"Reading {', '.join(named)}.")

    def record(self, number: int, cells: Sequence[Any]) -> Record:
        for name, one, other in self._twins:
            if cells[one] != cells[other]:
                raise SemclfError(f"two columns are named '{name}', and differ in row {number}. Rename one.")
        text, id = cells[self.text_at], ""
        if self.id_at is not None:
            id = cells[self.id_at]
            id = (id.strip() if type(id) is str else as_text(id)) or f"row {number}"
        try:
            text = bytes(text) if type(text) in (bytearray, memoryview) else text  # as drivers give a BLOB
            if self.line_at is None:
                text = document_text(text) if type(text) is bytes else plain_text(_text(text))
            else:  # it is converted once it is whole
                text = _text(text)
            date, time = (None, None) if self._date is None else self._moment(cells, cells[self._date])
        except RecordError as error:
            return number, self.rejected(id, str(error), cells)
        return number, Note(id, text, date, {name: cells[at] for name, at in self._others}, time=time)

    def records(self, rows: Iterable[Row]) -> Iterator[Record]:
        return starmap(self.record, rows)

    def rejected(self, id: str, cause: str, cells: Sequence[Any]) -> Rejected:
        return Rejected(id, cause, {name: cells[at] for name, at in self._others})

    def _moment(self, cells: Sequence[Any], cell: Any) -> tuple[Any, datetime.time | None]:
        date, time = read_date(cell), read_time(cell)
        if self._time is not None and time is None:
            beside = cells[self._time]
            with suppress(RecordError):  # it may hold a time alone
                date = date or read_date(beside)
            time = read_time(beside) if date else None
        return date, time


def _line_column(header: Sequence[str], reading: ReadOptions) -> int | None:
    """The one that numbers the rows of each note, where rows have ids to be joined by."""
    line = next((at for at, name in enumerate(header) if _LINES.fullmatch(letters(name))), None)
    if line is None or reading.id_column == "":
        return None
    if reading.id_column or find_column(header, *reading.id_names) is not None:
        return line
    if any(letters(name).endswith(("id", "key")) for name in header):
        raise SemclfError(
            f"its notes seem to be split over rows by '{header[line]}'. Name their ids with --id-column, "
            "or give --id-column '' if each row is a whole note."
        )
    return None


def _text(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, bytes):
        return decoded(value)
    if value is None or value != value or isinstance(value, list | dict):  # NaN is pandas' missing value
        raise RecordError(NO_TEXT)
    return as_text(value)
