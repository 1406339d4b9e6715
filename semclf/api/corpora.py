"""Reads a corpus of notes, and decides its patients."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from semclf.formats.records import ReadOptions, with_required
from semclf.formats.rejections import without_file
from semclf.formats.results import Result
from semclf.notes import DateOrder, Note, Rejected
from semclf.runtime.batches import batches
from semclf.runtime.classifier import Classifier, Verdict
from semclf.runtime.corpus import Corpus, InputPaths, having_columns
from semclf.runtime.grouping import Grouping
from semclf.runtime.patient_jobs import job_for


def read_notes(
    paths: InputPaths,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    require: Sequence[str] = (),
    query: str | None = None,
    format: str | None = None,
    judgments: str | os.PathLike[str] | None = None,
    plugins: Sequence[Path] = (),
) -> Iterator[Note | Rejected]:
    """Streams the notes of files, folders, archives or a database.

    Parameters
    ----------
    paths : str, path or a list of them
        Files, folders, a database's URL, `demo:NAME`, or `-` for standard input.
    text_column : str, optional
        The column of the notes' text. By default `text` or `note_text`.
    id_column : str, optional
        The column of their ids. By default `id`, `note_id` or a warehouse's usual one, or else a count.
    date_column : str, optional
        The column of their dates, or "" for none. By default `date`, `note_date` or a warehouse's usual one.
    date_order : {"mdy", "dmy"}, optional
        How to read a date like 1/2/2024, in that column and in the text. By default the column's own dates
        tell it.
    require : list of str, default ()
        Columns that each note must have. They are in `Note.metadata` under exactly these names.
    query : str, optional
        The SQL that selects the notes of a database. By default, OMOP's NOTE table is read.
    format : str, optional
        The name of a reader. By default each file's suffix, or else its opening, picks one.
    judgments : path, optional
        The file of labels that goes with the i2b2 2008 obesity notes.
    plugins : list of path, default ()
        Python files that add readers.

    Yields
    ------
    Note or Rejected
        One for each record. A `Rejected` has the `id` of a record that could not be read, and the `error`.

    Raises
    ------
    SemclfError
        If an input is missing or unusable as a whole.

    Examples
    --------
    >>> import semclf
    >>> note = next(semclf.read_notes("demo:smoking"))
    >>> "label" in note.metadata
    True
    """
    labels = Path(judgments) if judgments else None
    reading = ReadOptions(
        text_column, id_column, date_column, date_order, tuple(require), query, format, labels
    )
    return iter(Corpus(paths, reading, plugins))


def classify_patients(
    notes: str | os.PathLike[str] | Iterable[Note | Rejected],
    classifier: Classifier,
    *,
    patient_column: str | None = None,
    index_date: str | None = None,
    lookback: int | None = None,
    explain: bool = False,
) -> Iterator[Verdict]:
    """Decides each patient once, from all of their notes.

    Parameters
    ----------
    notes : path, or iterable of Note
        The notes of all patients, in any order. Each needs a date, and its patient in a column.
    classifier : rules or a model
        What `load_rules`, `train` or `load_model` returns.
    patient_column : str, optional
        The column of patient ids. By default, one with a usual name, such as `patient_id` or `mrn`.
    index_date : str, optional
        The column of the date at which each patient is judged. Later notes are hidden. By default none is.
    lookback : int, optional
        Hides the notes more than this many days before the index date, or else before the latest note.
    explain : bool, default False
        Whether each decision has a trace of the rules tried, or of the terms weighed.

    Yields
    ------
    Decision, dict or Rejected
        One for each patient, whose id it has. A folder of rules gives a decision for each of its files. A
        patient with a bad or undated note is `Rejected`, and so is each note that has no patient.

    Examples
    --------
    >>> import datetime, semclf
    >>> notes = [semclf.Note("1", "Smokes.", datetime.date(2024, 1, 5), {"mrn": "A"})]
    >>> [(each.id, each.label) for each in semclf.classify_patients(notes, semclf.load_rules("smoking"))]
    [('A', 'CURRENT SMOKER')]
    """
    grouping = Grouping(patient_column, index_date, lookback)
    job, reading = job_for(classifier, "patient", grouping, explain), ReadOptions(require=grouping.columns)
    if isinstance(notes, str | os.PathLike):
        records = Corpus(notes, reading).placed()
    else:
        records = without_file(with_required(note, reading) for note in notes)
    for batch in batches(grouping.placed(having_columns(records, job.reads))):
        for result in job([timeline for _, timeline in batch]):
            yield result.decision if isinstance(result, Result) else result  # type: ignore[misc]
