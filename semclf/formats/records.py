"""Makes notes from the rows of any table, by the names of its columns."""

import datetime
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import islice, starmap
from pathlib import Path
from typing import Any

import msgspec

from semclf.columns import find_column, letters
from semclf.errors import RecordError, SemclfError
from semclf.files import decoded
from semclf.formats.dates import read_date, read_time
from semclf.formats.documents import document_text, plain_text
from semclf.formats.headers import MissingColumnError
from semclf.notes import DateOrder, Note, Rejected

Record = tuple[int, Note | Rejected]
"""A row or line number, and what stands there. A note with an empty id is given its place in the file."""
Row = tuple[int, Sequence[Any]]

LINE = "line of a split note"
"""A key of `Note.metadata` that marks a row as one part of a note, until `split_notes` has joined them."""
NO_TEXT = "its text is missing or is not a string"
TITLE_ROWS = 50
"""How far down the header may be."""

_TEXTS, _IDS, _DATES = ("text", "note_text"), ("id", "note_id"), ("date", "note_date")
_WAREHOUSE_IDS = "note_csn_id", "order_proc_id", "row_id"
_WAREHOUSE_DATES = "note_datetime", "chartdate", "charttime", "contact_date"
_TIMES = "note_datetime", "charttime", "note_time"
"""Columns that give the time of day beside a date, and the date where that is empty."""
_LINES = re.compile(r"(note)?(text)?line(no|nr|nbr|num|number|seq)?")
_OUR_COLUMNS = {"problem", "certainty", "status"}, {"kind", "name", "section", "code"}
"""Columns that mark a table as our own, whose `text` is a few words without their negation."""


class ReadOptions(msgspec.Struct, frozen=True):
    """What the user says of the input."""

    text_column: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    date_order: DateOrder | None = None
    require: tuple[str, ...] = ()
    """Columns that must be in `Note.metadata`, under these names."""
    query: str | None = None
    format: str | None = None
    judgments: Path | None = None
    """The labels of the i2b2 obesity challenge, which stand apart from its notes."""
    own_ids: bool = False
    """Whether to refuse notes that would be given a count for an id."""
    said: set[str] = set()
    """What the user has been told of the columns, so that a folder of tables says it once."""

    @property
    def text_names(self) -> tuple[str, ...]:
        return (self.text_column,) if self.text_column else _TEXTS

    @property
    def id_names(self) -> tuple[str, ...]:
        return (*_IDS, *_WAREHOUSE_IDS) if self.id_column is None else (self.id_column,)

    def say(self, message: str) -> None:
        if message not in self.said:
            self.said.add(message)
            logging.getLogger("semclf").warning(message)

    def is_header(self, cells: Sequence[Any]) -> bool:
        return find_column([str(cell)[:200] for cell in cells], *self.text_names) is not None


def as_text(value: Any) -> str:
    """A cell as it was typed: a spreadsheet's 7.0 is 7."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, Decimal) and value == value.to_integral_value():  # as Oracle's numbers come
        return f"{value.to_integral_value():f}"
    if isinstance(value, list | tuple | dict):
        return msgspec.json.encode(value, enc_hook=str).decode()
    return "" if value is None else str(value)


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
        if header[text] == "text" and any(
            {*own, "subject", "start", "end", "error"} <= {*header} for own in _OUR_COLUMNS
        ):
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
        taken |= {find(reading.id_column, "", *split, *_IDS), find(reading.date_column, "", *_DATES)}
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


def split_header(rows: Iterator[Row], reading: ReadOptions) -> tuple[int, list[str]]:
    """Takes the rows down to the header, which is the first to name the text column."""
    widest: list[str] = []
    for number, cells in islice(rows, TITLE_ROWS):
        names = [as_text(cell).strip() for cell in cells]
        if reading.is_header(names):
            return number, names
        if sum(map(bool, widest)) < min(2, sum(map(bool, names))):
            widest = names
    raise MissingColumnError(reading.text_names[0], "--text-column", widest)


def unless_edited(note: Note) -> Note:
    """A saved note, without its findings if they no longer point at their words. It is extracted again."""
    for finding in note.findings:
        if note.text[finding.start : finding.end] != finding.text:
            return Note(
                note.id, note.text, note.date, note.metadata, time=note.time, date_order=note.date_order
            )
    return note


def with_required(note: Note | Rejected, reading: ReadOptions) -> Note | Rejected:
    """For the formats that are not tables: the note with its required columns under the names asked for."""
    if not reading.require or isinstance(note, Rejected):
        return note
    known = {"id": note.id, "text": note.text, "date": note.date} | note.metadata
    header, values, metadata = list(known), list(known.values()), dict(note.metadata)
    for name in reading.require:
        if (index := find_column(header, name)) is None:
            raise MissingColumnError(name, "", header, header.index("text"))
        metadata[name] = values[index]
    return msgspec.structs.replace(note, metadata=metadata)
