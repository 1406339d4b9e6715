"""Opens the notes of a study or a sample, in whichever form they are given."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from semclf.columns import patient_columns
from semclf.errors import SemclfError
from semclf.experiments.reviews import Reviews, read_reviews
from semclf.experiments.strata import STRATUM
from semclf.formats.identity import patient_ids
from semclf.formats.records import ID_COLUMNS, ReadOptions, with_required
from semclf.formats.tables.delimited import unguarded
from semclf.notes import Note, Rejected
from semclf.runtime.conditions import Where
from semclf.runtime.corpus import Corpus
from semclf.runtime.frame_jobs import frame_notes
from semclf.runtime.grouping import Grouping

StudyNotes = str | os.PathLike[str] | Iterable[Note | Rejected | str | os.PathLike[str]]
"""A path, paths, a DataFrame or Notes. Where labels are given beside them, strings are texts."""
StudyLabels = str | os.PathLike[str] | Iterable[object] | None
"""Files of labels, or one label for each text."""


@dataclass(kw_only=True)
class Cohort:
    """Which rows count, and how they make up patients."""

    patient_column: str | None = None
    """By default, one with a usual name, such as `patient_id` or `mrn`."""
    where: str | Sequence[str] = ()
    """Conditions such as `admitted=1` or `age>=18`. A note must meet them all."""
    index_date: str | None = None
    lookback: int | None = None

    def required(self) -> tuple[str, ...]:
        """The columns that a reader must find."""
        named = [self.patient_column, self.index_date, *Where(self.where).columns]
        return tuple(dict.fromkeys(filter(None, named)))

    def grouping(self, by_patient: bool) -> Grouping | None:
        grouping = Grouping(self.patient_column, self.index_date, self.lookback)
        if by_patient:
            return grouping
        grouping.refuse_window()
        return None

    def id_columns(self, notes: StudyNotes, header: Sequence[str], by_patient: bool) -> list[str]:
        """Where a file of labels for these notes may have its ids, the likeliest first."""
        own = [notes.reading.id_column] if isinstance(notes, Corpus) else []
        names = [self.patient_column, *patient_columns(header), "id"] if by_patient else [*own, *ID_COLUMNS]
        return list(dict.fromkeys(filter(None, names)))

    def join_labels(
        self,
        notes: StudyNotes,
        records: Iterator[Note | Rejected],
        files: Sequence[Path],
        columns: Sequence[str],
        by_patient: bool,
    ) -> tuple[Reviews, Iterator[Note | Rejected]]:
        """The `records` of the `notes` get the first of the `columns`, from the first that a file has."""
        header, records = first_columns(records)
        reviews = read_reviews(files, columns, self.id_columns(notes, header, by_patient))
        return reviews, reviews.join(records, columns[0], self.patient if by_patient else None)

    def patient(self, note: Note) -> str:
        """Before the notes are grouped. It is empty if the note names none."""
        return next(iter(patient_ids(note.metadata, self.patient_column).values()), "")


def open_notes(
    notes: StudyNotes, require: Iterable[str], plugins: Sequence[Path]
) -> Iterator[Note | Rejected]:
    """Each note has the `require`d columns under those names."""
    return map(_as_drawn, _read(notes, ReadOptions(require=tuple(dict.fromkeys(require))), plugins))


def _as_drawn(record: Note | Rejected) -> Note | Rejected:
    """A sheet in CSV has an apostrophe before a cell such as "-fever", lest it be taken for a formula."""
    if isinstance(record, Rejected) or STRATUM not in record.metadata:
        return record
    cells = {name: unguarded(cell) for name, cell in record.metadata.items()}
    return replace(record, id=unguarded(record.id), text=unguarded(record.text), metadata=cells)


def _read(notes: StudyNotes, reading: ReadOptions, plugins: Sequence[Path]) -> Iterator[Note | Rejected]:
    if hasattr(notes, "columns"):
        yield from frame_notes(notes, reading)
    elif isinstance(notes, Corpus):
        yield from notes.requiring(*reading.require)
    else:
        for item in [notes] if isinstance(notes, str | os.PathLike) else notes:
            if isinstance(item, (Note, Rejected)):
                yield with_required(item, reading)
            elif isinstance(item, str) and item is not notes and not os.path.exists(item):  # noqa: PTH110
                raise SemclfError(
                    "A string among the notes is not a path that exists. Check the files' names or, to learn "
                    "from texts, give their labels too."
                )
            else:
                yield from Corpus(item, reading, plugins)


def first_columns(records: Iterator[Note | Rejected]) -> tuple[list[str], Iterator[Note | Rejected]]:
    """The columns of the first note, and all the records."""
    ahead = []
    for record in records:
        ahead.append(record)
        if isinstance(record, Note):
            return list(record.metadata), chain(ahead, records)
    return [], iter(ahead)


def label_files(labels: StudyLabels) -> list[Path]:
    """There are none if the labels are given one for each text."""
    if isinstance(labels, str | os.PathLike):
        return [Path(labels)] if Path(labels).suffix else []
    listed = labels if isinstance(labels, list | tuple) else []
    files = all(isinstance(each, os.PathLike) or os.path.isfile(str(each)) for each in listed)  # noqa: PTH113
    return list(map(Path, listed)) if files else []


def zipped(notes: StudyNotes, labels: Any, column: str) -> Iterator[Note]:
    if hasattr(notes, "columns") or (isinstance(labels, str) and isinstance(notes, str | os.PathLike)):
        raise SemclfError(
            'Labels beside the notes are one for each text. Name a column as in label="admitted".'
        )
    items, given = [notes] if isinstance(notes, str | os.PathLike) else list(notes), list(labels)
    if len(items) != len(given):
        raise SemclfError(f"There are {len(items)} notes but {len(given)} labels.")
    for number, (item, label) in enumerate(zip(items, given, strict=True), 1):
        cell = {column: None if label != label else label}  # NaN
        if isinstance(item, str):
            yield Note(str(number), item, None, cell)
        elif isinstance(item, Note):
            yield replace(item, metadata=item.metadata | cell)
        else:
            raise SemclfError(f"Note {number} is neither a string nor a Note.")
