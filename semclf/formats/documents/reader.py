"""Reads a file that is one note: plain text, with any brat annotations beside it, or a document."""

import re
from collections.abc import Iterator

from semclf.columns import find_column
from semclf.errors import RecordError, SemclfError
from semclf.files import decoded
from semclf.formats import limits
from semclf.formats.documents import document_note
from semclf.formats.records import ReadOptions, Record, with_required
from semclf.formats.sources import InputFile
from semclf.notes import Note, Rejected


def read(source: InputFile, reading: ReadOptions, is_html: bool = False) -> Iterator[Record]:
    data = source.stream.read(limits.RECORD + 1)
    note: Note | Rejected
    if len(data) > limits.RECORD:
        note = Rejected(source.id, limits.TOO_LONG)
    elif source.annotations:  # their offsets count the text as it stands
        from semclf.formats.annotated.brat import annotated

        with source.annotations() as annotations:
            note = annotated(Note(source.id, decoded(data)), annotations.read(limits.RECORD))
    else:
        try:
            note = document_note(data, source.id, is_html)
        except RecordError as error:
            raise SemclfError(f"{error}. Save it as text, or name its format with --input-format.") from None
        if isinstance(note, Note) and not reading.format and _is_table(note.text, reading):
            raise SemclfError("it holds a table of notes. Save that as CSV or as an Excel workbook.")
    yield 1, with_required(note, reading)


def _is_table(text: str, reading: ReadOptions) -> bool:
    """Whether a row near its top names a text and an id, as in a web page or in columns of a fixed width."""
    rows = (re.split(r"(?i)\t| {2,}|(?<=\w_id) ", line) for line in text[:2000].splitlines())
    return any(
        reading.is_header(cells) and find_column(cells, *reading.id_names) is not None for cells in rows
    )


def read_html(source: InputFile, reading: ReadOptions) -> Iterator[Record]:
    return read(source, reading, is_html=True)
