"""What every reader is given, and what it yields."""

import logging
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from semclf.columns import find_column
from semclf.formats.tables.headers import MissingColumnError
from semclf.notes import DateOrder, Note, Rejected

Record = tuple[int, Note | Rejected]
"""A row or line number, and what stands there. A note with an empty id is given its place in the file."""
Row = tuple[int, Sequence[Any]]

TITLE_ROWS = 50
"""How far down the header may be."""

ID_COLUMNS = "id", "note_id"
_WAREHOUSE_IDS = "note_csn_id", "order_proc_id", "row_id"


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
        return (self.text_column,) if self.text_column else ("text", "note_text")

    @property
    def id_names(self) -> tuple[str, ...]:
        return (*ID_COLUMNS, *_WAREHOUSE_IDS) if self.id_column is None else (self.id_column,)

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
    if isinstance(note, Rejected) or all(map(note.metadata.__contains__, reading.require)):
        return note
    known = {"id": note.id, "text": note.text, "date": note.date} | note.metadata
    header, values, metadata = list(known), list(known.values()), dict(note.metadata)
    for name in reading.require:
        if (index := find_column(header, name)) is None:
            raise MissingColumnError(name, "", header, header.index("text"))
        metadata[name] = values[index]
    return msgspec.structs.replace(note, metadata=metadata)
