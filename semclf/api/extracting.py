"""Extraction for Python programs."""

import datetime
from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from semclf.extraction.stages import Stage
from semclf.files import FilePath
from semclf.notes import Concept, Note, as_note
from semclf.runtime.extractions import ExtractionKeywords, read_extraction, reused

if TYPE_CHECKING:
    from spacy.language import Language

    from semclf.extraction.explaining.explanations import Explanation


def extract(
    note: str | Note,
    *,
    date: datetime.date | str | None = None,
    spans: Iterable[tuple[int, int]] | None = None,
    terms: Iterable[FilePath | Concept] = (),
    cues: Iterable[FilePath] = (),
    sections: Iterable[FilePath] = (),
    words: Iterable[FilePath] = (),
    stages: Iterable[str | Stage] = (),
    spacy: FilePath | None = None,
    negex: bool = False,
    plugins: Iterable[FilePath] = (),
) -> Note:
    """Find a note's problems, medications, measurements and procedures, and the patient's age and sex.

    Parameters
    ----------
    note : str or Note
        The text, or a note that holds it. A note that has already been extracted in this way is returned as
        it is.
    date : date or str, optional
        The date of a text, as YYYY-MM-DD. With it, "quit in March 2019" also tells how long ago that was.
    spans : list of (start, end), optional
        Another tool's entities. Each gets exactly one finding. By default semclf finds the problems itself.
    terms : list of path or Concept, default ()
        More names to look for: term lists, rule files, OBO files, or the folders of UMLS or OMOP.
    cues : list of path, default ()
        More phrases that deny, doubt or date a problem: tables, or negspacy's termsets.
    sections : list of path, default ()
        Tables of more section headers.
    words : list of path, default ()
        Tables of more of the grammar's small words, such as conjunctions and units.
    stages : list of str or callable, default ()
        Steps that run after semclf's own. Each is a plugin's stage by name, or a function from a list of
        notes to a list of notes.
    spacy : str or path, optional
        The name or folder of a spaCy pipeline that supplies entities, or edits semclf's.
    negex : bool, default False
        Lets negspacy's NegEx set every certainty, as a baseline.
    plugins : list of path, default ()
        Python files in which to look for `stages`. Installed plugins are found without this.

    Returns
    -------
    Note
        A copy of the note with its `findings`, `medications`, `measurements`, `procedures` and `patient`.

    Examples
    --------
    >>> import semclf
    >>> note = semclf.extract("58 yo F on Coumadin. Denies SOB. INR 2.4.")
    >>> note.findings[0].triple
    ('dyspnea', 'no', 'unk')
    >>> note.medications[0].name, note.measurements[0].value, note.patient.sex
    ('warfarin', 2.4, 'female')
    """
    extraction = reused(read_extraction(terms, cues, sections, words, stages, spacy, negex, plugins))
    return extraction.extract(as_note(note, date), spans)


def explain(
    note: str | Note,
    *,
    date: datetime.date | str | None = None,
    spans: Iterable[tuple[int, int]] | None = None,
    **additions: Unpack[ExtractionKeywords],
) -> "Explanation":
    """Show why a note is read as it is: for each sentence, what matched, what each cue did, and which won.

    Parameters
    ----------
    note : str or Note
        The text, or a note that holds it. It is extracted anew.
    date : date or str, optional
        The date of a text, from which the dates in it are counted.
    spans : list of (start, end), optional
        Another tool's entities, to be judged in place of our own.
    **additions
        The keywords of `extract`, such as `cues` and `words`.

    Returns
    -------
    Explanation
        Plain data that prints as `semclf extract --explain` does. It cites the file and line of each entry.

    Examples
    --------
    >>> import semclf
    >>> (sentence,) = semclf.explain("No fever but a cough.").sentences
    >>> sentence.cues[0].reached, sentence.cues[0].remarks
    (('fever',), ('ended at "but" (contrast)',))
    """
    from semclf.extraction.explaining import explainer

    return explainer.explain(reused(read_extraction(**additions)), as_note(note, date), spans)


def load(**additions: Unpack[ExtractionKeywords]) -> "Language":
    """Make a spaCy pipeline that extracts as `extract` does.

    Parameters
    ----------
    **additions
        The keywords of `extract`, such as `terms` and `cues`. By default nothing is added.

    Returns
    -------
    spacy.Language
        It puts the problems in `doc.spans["findings"]`, and the whole `Note` in `doc._.note`.

    Examples
    --------
    >>> import semclf
    >>> doc = semclf.load()("Denies chest pain.")
    >>> [(span.text, span._.finding.certainty) for span in doc.spans["findings"]]
    [('chest pain', 'no')]
    """
    from semclf.extraction.spacy.components import pipeline

    return pipeline(read_extraction(**additions))
