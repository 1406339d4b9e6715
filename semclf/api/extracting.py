"""Extraction for Python programs."""

import datetime
from typing import TYPE_CHECKING, Unpack

from semclf.notes import Note, as_note
from semclf.runtime.extractions import ExtractionKeywords, read_extraction

if TYPE_CHECKING:
    from spacy.language import Language


def extract(
    note: str | Note,
    *,
    date: datetime.date | str | None = None,
    spans: object = None,
    **additions: Unpack[ExtractionKeywords],
) -> Note:
    """The note with its mentions. `date` dates a text."""
    return read_extraction(**additions).extract(as_note(note, date), spans)


def load(**additions: Unpack[ExtractionKeywords]) -> "Language":
    """A spaCy pipeline that fills `doc.spans["findings"]`. The keywords are those of `extract`."""
    from semclf.extraction.spacy.components import pipeline

    return pipeline(read_extraction(**additions))
