"""Reads a text file as one note, with the brat annotations beside it if there are any."""

import re
from collections.abc import Iterator

from semclf.errors import SemclfError
from semclf.formats import limits
from semclf.formats.records import ReadOptions, Record, with_required
from semclf.formats.sources import InputFile
from semclf.notes import Note

_SIGNATURES = ("%PDF", "{\\rtf", "PK\x03\x04", "ÐÏ\x11à")
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")


def read(source: InputFile, reading: ReadOptions) -> Iterator[Record]:
    with source.text() as file:
        text = file.read(limits.NOTE + 1)
    if text.startswith(_SIGNATURES) or len(_CONTROL.findall(text, 0, 2000)) > 4 + min(len(text), 2000) / 100:
        raise SemclfError("it is not plain text. Save it as text, or name its format with --input-format.")
    note = Note(source.id, text)
    if source.annotations:
        from semclf.formats.brat import annotated

        with source.annotations() as annotations:
            note = annotated(note, annotations.read(limits.RECORD))
    yield 1, with_required(note, reading)
