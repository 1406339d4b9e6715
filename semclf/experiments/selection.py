"""Opens the notes of a study or a sample, in whichever form they are given."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from semclf.columns import patient_columns
from semclf.errors import SemclfError
from semclf.experiments.reviews import ID_COLUMNS
from semclf.formats.identity import patient_ids
from semclf.formats.records import ReadOptions, with_required
from semclf.notes import Note, Rejected
from semclf.runtime.conditions import Where
from semclf.runtime.corpus import Corpus, read_notes
from semclf.runtime.frames import frame_notes
from semclf.runtime.grouping import Grouping

GivenNotes = str | os.PathLike[str] | Iterable[Note | Rejected | str | os.PathLike[str]]
"""A path, paths, a DataFrame or Notes. Where labels are given beside them, strings are texts."""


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
        if by_patient:
            return Grouping(self.patient_column, self.index_date, self.lookback)
        if self.index_date or self.lookback is not None:
            raise SemclfError(
                "--index-date and --lookback choose among a patient's notes. Add --level patient."
            )
        return None

    def id_columns(self, notes: GivenNotes, header: Sequence[str], by_patient: bool) -> list[str]:
        """Where a file of labels for these notes may have its ids, the likeliest first."""
        own = [notes.reading.id_column] if isinstance(notes, Corpus) else []
        names = [self.patient_column, *patient_columns(header), "id"] if by_patient else [*own, *ID_COLUMNS]
        return list(dict.fromkeys(filter(None, names)))

    def patient(self, note: Note) -> str:
        """Before the notes are grouped. It is empty if the note names none."""
        return next(iter(patient_ids(note.metadata, self.patient_column).values()), "")


def open_notes(
    notes: GivenNotes, require: Iterable[str], plugins: Sequence[Path]
) -> Iterator[Note | Rejected]:
    """Each note has the `require`d columns under those names."""
    reading = ReadOptions(require=tuple(dict.fromkeys(require)))
    if hasattr(notes, "columns"):
        yield from frame_notes(notes, reading)
    elif isinstance(notes, Corpus):
        yield from notes.requiring(*reading.require)
    else:
        for item in [notes] if isinstance(notes, str | os.PathLike) else notes:
            if isinstance(item, Note | Rejected):
                yield with_required(item, reading)
            elif isinstance(item, str) and item is not notes and not os.path.exists(item):  # noqa: PTH110
                raise SemclfError(
                    "A string among the notes is not a path. To learn from texts, give their labels too."
                )
            else:
                yield from read_notes(item, plugins=plugins, require=reading.require)


def first_columns(records: Iterator[Note | Rejected]) -> tuple[list[str], Iterator[Note | Rejected]]:
    """The columns of the first note, and all the records."""
    ahead = []
    for record in records:
        ahead.append(record)
        if isinstance(record, Note):
            return list(record.metadata), chain(ahead, records)
    return [], iter(ahead)
