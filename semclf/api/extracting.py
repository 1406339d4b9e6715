"""Extraction for Python programs."""

import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from semclf.notes import Note

if TYPE_CHECKING:
    from spacy.language import Language

    from semclf.extraction.extractor import Extractor


def as_note(given: str | Note, date: datetime.date | str | None = None) -> Note:
    if isinstance(given, Note):
        return given
    if not isinstance(given, str):
        raise TypeError(f"A note is a str or a Note, not {type(given).__name__}.")
    return Note("1", given, datetime.date.fromisoformat(date) if isinstance(date, str) else date)


def extract(
    note: str | Note, *, date: datetime.date | str | None = None, spans: object = None, **knowledge: Any
) -> Note:
    """The note with its findings. `date` dates a text; the other keywords are those of `Extractor`."""
    from semclf.extraction.extractor import Extractor

    extractor = Extractor(**knowledge) if knowledge else _default()
    return extractor.extract(as_note(note, date), spans)


def load(**knowledge: Any) -> "Language":
    """A spaCy pipeline that fills `doc.spans["findings"]`. The keywords are those of `Extractor`."""
    from semclf.extraction.components import pipeline

    return pipeline(**knowledge)


@cache
def _default() -> "Extractor":
    from semclf.extraction.extractor import Extractor

    return Extractor()
