"""Labels notes by whether their visit's diagnosis codes mean infection."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from semclf.columns import cell_of
from semclf.errors import RecordError, SemclfError
from semclf.files import read_text
from semclf.formats.records import as_text
from semclf.formats.tables import Rows, Schema
from semclf.learning.topics.angus import DiagnosisCode, is_infection, may_have_lost_zeros, read_mapping
from semclf.notes import Note, Rejected
from semclf.runtime.corpus import read_notes

LABEL, DOUBT = "infection", "infection_doubt"


def label_infection(
    notes: Iterable[Note],
    diagnoses: str | os.PathLike[str] | None = None,
    *,
    id_column: str | None = None,
    code_column: str = "icd_code",
    mapping: Path | None = None,
) -> Iterator[Note]:
    """Adds the column `infection`: 1, 0, or None with the reason in `infection_doubt`.

    The codes are in a column of the notes or of the `diagnoses` table, whose `id_column` has the notes' ids.
    """
    notes, equals = list(notes), read_mapping(read_text(mapping), mapping) if mapping else {}
    rows = list(_diagnoses(diagnoses, id_column, code_column)) if diagnoses else notes
    cells = [_cell_codes(row.text if diagnoses else row.metadata[code_column]) for row in rows]
    if may_have_lost_zeros(text for cell in cells for text in cell):
        logging.getLogger("semclf").warning(
            "No code starts with 0. If a spreadsheet dropped leading zeros, infections like 0389 are missed."
        )
    visits: dict[object, list[DiagnosisCode]] = defaultdict(list)
    for number, (row, cell) in enumerate(zip(rows, cells, strict=True)):
        version = as_text(cell_of(row.metadata, "icd_version"))
        visits[row.id if diagnoses else number] += [DiagnosisCode.parse(text, version) for text in cell]
    if diagnoses and notes and not any(note.id in visits for note in notes):
        raise SemclfError(f"No note's id is in {diagnoses}. Give --id-column, a column that both files have.")
    mixed = any(code.versions == {10} for codes in visits.values() for code in codes)
    for number, note in enumerate(notes):
        try:
            label, doubt = int(is_infection(visits[note.id if diagnoses else number], equals, mixed)), None
        except RecordError as error:
            label, doubt = None, str(error)
        yield replace(note, metadata=note.metadata | {LABEL: label, DOUBT: doubt})


def _diagnoses(path: str | os.PathLike[str], id_column: str | None, code_column: str) -> Iterator[Note]:
    """A row that cannot be read may hold an infection, so it ends the work."""
    for row in read_notes(path, text_column=code_column, id_column=id_column or "id", date_column=""):
        if isinstance(row, Rejected):
            raise SemclfError(row.error)
        yield row


def _cell_codes(cell: object) -> list[str]:
    text = " ".join(map(as_text, cell)) if isinstance(cell, list) else as_text(cell)
    return re.findall(r"[^\s,;|]+", re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", text.strip()))  # a decimal comma


def as_table(notes: list[Note]) -> tuple[Schema, Rows]:
    """The notes with all their columns, under the names that readers look for."""
    records = [note.metadata | {"id": note.id, "date": note.date, "text": note.text} for note in notes]
    filled = [name for record in records for name, value in record.items() if value is not None]
    schema: Schema = dict.fromkeys(["id", "text", *filled, LABEL, DOUBT], str)
    return schema, [[as_text(record.get(name)) for name in schema] for record in records]
