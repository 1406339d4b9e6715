"""Labels notes by whether their visit's diagnosis codes mean infection."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from semclf.columns import cell_of
from semclf.errors import RecordError, SemclfError
from semclf.files import read_text
from semclf.formats.records import as_text
from semclf.formats.tables.stores import Rows, Schema
from semclf.learning.topics.angus import DiagnosisCode, is_infection, may_have_lost_zeros, read_mapping
from semclf.notes import Note
from semclf.runtime.side_tables import read_table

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
    keys: Sequence[object] = [note.id for note in notes] if diagnoses else range(len(notes))
    beside = zip(keys, (note.metadata for note in notes), strict=True)
    rows = list(read_table(diagnoses, id_column or "id", code_column) if diagnoses else beside)
    cells = [_cell_codes(row[code_column]) for _, row in rows]
    if may_have_lost_zeros(text for cell in cells for text in cell):
        logging.getLogger("semclf").warning(
            "No code starts with 0. If a spreadsheet dropped leading zeros, infections like 0389 are missed."
        )
    visits: dict[object, list[DiagnosisCode]] = defaultdict(list)
    for (key, row), cell in zip(rows, cells, strict=True):
        version = as_text(cell_of(row, "icd_version"))
        visits[key] += [DiagnosisCode.parse(text, version) for text in cell]
    if diagnoses and notes and not any(note.id in visits for note in notes):
        raise SemclfError(f"No note's id is in {diagnoses}. Give --id-column, a column that both files have.")
    mixed = any(code.versions == {10} for codes in visits.values() for code in codes)
    for key, note in zip(keys, notes, strict=True):
        try:
            label, doubt = int(is_infection(visits[key], equals, mixed)), None
        except RecordError as error:
            label, doubt = None, str(error)
        yield replace(note, metadata=note.metadata | {LABEL: label, DOUBT: doubt})


def _cell_codes(cell: object) -> list[str]:
    text = " ".join(map(as_text, cell)) if isinstance(cell, list) else as_text(cell)
    return re.findall(r"[^\s,;|]+", re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", text.strip()))  # a decimal comma


def as_table(notes: list[Note]) -> tuple[Schema, Rows]:
    """The notes with all their columns, under the names that readers look for."""
    records = [note.metadata | {"id": note.id, "date": note.date, "text": note.text} for note in notes]
    filled = [name for record in records for name, value in record.items() if value is not None]
    schema: Schema = dict.fromkeys(["id", "text", *filled, LABEL, DOUBT], str)
    return schema, [[as_text(record.get(name)) for name in schema] for record in records]
