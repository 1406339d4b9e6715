"""Extraction for Python programs."""

import datetime
from typing import TYPE_CHECKING, Unpack

from semclf.notes import Note, as_note
from semclf.runtime.extractions import ExtractionKeywords, read_extraction

if TYPE_CHECKING:
    from spacy.language import Language

    from semclf.extraction.explaining.explanations import Explanation


def extract(
    note: str | Note,
    *,
    date: datetime.date | str | None = None,
    spans: object = None,
    **additions: Unpack[ExtractionKeywords],
) -> Note:
    """The note with its mentions. `date` dates a text."""
    return read_extraction(**additions).extract(as_note(note, date), spans)


def explain(
    note: str | Note,
    *,
    date: datetime.date | str | None = None,
    spans: object = None,
    **additions: Unpack[ExtractionKeywords],
) -> "Explanation":
    """Shows why a note is read as it is: for each sentence, what matched, what each cue did, and which won.

    Parameters
    ----------
    note : str or Note
        The text, or a note that holds it. It is extracted anew.
    date : date or str, default=None
        The date of a text, from which the dates in it are counted.
    spans : list of (start, end), default=None
        Another tool's entities, to be judged in place of our own.
    **additions
        The keywords of `extract`, such as `cues` and `words`.

    Returns
    -------
    Explanation
        Plain data that prints as `semclf extract --explain` does. It cites the file and line of each entry.

    Examples
    --------
    >>> (sentence,) = explain("No fever but a cough.").sentences
    >>> sentence.cues[0].reached, sentence.cues[0].remarks
    (('fever',), ('ended at "but" (contrast)',))
    """
    from semclf.extraction.explaining import explainer

    return explainer.explain(read_extraction(**additions), as_note(note, date), spans)


def load(**additions: Unpack[ExtractionKeywords]) -> "Language":
    """A spaCy pipeline that fills `doc.spans["findings"]`. The keywords are those of `extract`."""
    from semclf.extraction.spacy.components import pipeline

    return pipeline(read_extraction(**additions))
