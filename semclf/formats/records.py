"""Makes notes from the rows of any table, by the names of its columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import islice, starmap
from pathlib import Path
from typing import Any

import msgspec

from semclf.columns import MISSING, cell_of, find_column
from semclf.errors import RecordError, SemclfError
from semclf.files import decoded
from semclf.formats.dates import read_date
from semclf.formats.headers import MissingColumnError
from semclf.formats.rejections import BadRow
from semclf.notes import Note, Rejected

Record = tuple[int, Note | Rejected]
"""A row or line number, and what stands there. A note with an empty id is given its place in the file."""
Row = tuple[int, Sequence[Any]]

STAMP = "date as written"
"""A key of `Note.metadata`, for the time of day that `Note.date` lacks."""
TITLE_ROWS = 50
"""How far down the header may be."""


class ReadOptions(msgspec.Struct, frozen=True):
    """What the user says of the input."""

    text_column: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    date_order: str | None = None
    require: tuple[str, ...] = ()
    """Columns that must be in `Note.metadata`, under these names."""
    query: str | None = None
    format: str | None = None
    judgments: Path | None = None
    """The labels of the i2b2 obesity challenge, which stand apart from its notes."""
    own_ids: bool = False
    """Whether to refuse notes that would be given a count for an id."""
    by_patient: bool = False
    """For a roll-up: notes hold their `STAMP`, and bad records their columns."""

    @property
    def text_names(self) -> tuple[str, ...]:
        return (self.text_column,) if self.text_column else ("text", "note_text")

    @property
    def id_names(self) -> tuple[str, ...]:
        return ("id", "note_id") if self.id_column is None else (self.id_column,)

    def is_header(self, cells: Sequence[Any]) -> bool:
        return find_column([str(cell)[:200] for cell in cells], *self.text_names) is not None


def as_text(value: Any) -> str:
    """A cell as it was typed: a spreadsheet's 7.0 is 7."""
    if type(value) is int or isinstance(value, str):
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
        self._text = text
        self.id_at = find(reading.id_column, "--id-column", *reading.id_names)
        self._date = find(reading.date_column, "--date-column", "date", "note_date")
        self.required: dict[str, Any] = {name: find(name, "") for name in reading.require}
        self.needed = sorted(
            {at for at in (text, self.id_at, self._date, *self.required.values()) if at is not None}
        )
        # A join repeats its key, which does no harm as long as the two agree.
        self._twins = [
            (header[at], at, other)
            for at in self.needed
            for other in range(at + 1, len(header))
            if header[other] == header[at]
        ]
        others = {name: index for index, name in enumerate(header) if name and index not in self.needed}
        if reading.by_patient and self._date is not None:
            others[STAMP] = self._date
        self._others = list((others | self.required).items())

    def record(self, number: int, cells: Sequence[Any]) -> Record:
        for name, one, other in self._twins:
            if cells[one] != cells[other]:
                raise SemclfError(f"two columns are named '{name}', and differ in row {number}. Rename one.")
        text, id = cells[self._text], ""
        if self.id_at is not None:
            id = cells[self.id_at]
            id = (id.strip() if type(id) is str else as_text(id)) or f"row {number}"
        metadata = {}
        for name, index in self._others:
            metadata[name] = cells[index]
        try:
            if type(text) is not str:
                text = _text(text)
            date = None if self._date is None else read_date(cells[self._date])
        except RecordError as error:
            return number, BadRow(id, str(error), metadata)
        return number, Note(id, text, date, metadata)

    def records(self, rows: Iterable[Row]) -> Iterator[Record]:
        return starmap(self.record, rows)


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return decoded(value)
    if value is None or value != value or isinstance(value, list | dict):  # NaN is pandas' missing value
        raise RecordError("its text is missing or is not a string")
    return as_text(value)


def patient_of(metadata: Mapping[str, Any], column: str) -> str:
    """Empty where the cell says that it has no value."""
    patient = as_text(cell_of(metadata, column)).strip()
    return "" if patient.casefold() in MISSING else patient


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
            return Note(note.id, note.text, note.date, note.metadata)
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
