"""Reads labelled notes or patients: the label, the patient, the split, and the place in a sample."""

import logging
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from msgspec.structs import replace

from semclf.columns import cell_of, find_column
from semclf.errors import RecordError, SemclfError
from semclf.experiments.cohorts import (
    Cohort,
    StudyLabels,
    StudyNotes,
    first_columns,
    label_files,
    open_notes,
    zipped,
)
from semclf.experiments.label_checks import checked, refuse_strays
from semclf.experiments.reservoir import Reservoir
from semclf.experiments.reviews import Reviews
from semclf.experiments.strata import STRATUM, WEIGHT, Membership, SampleRegister
from semclf.formats.labels import LabelReader
from semclf.formats.records import as_text
from semclf.learning.examples import Example
from semclf.notes import Note, Rejected, Task
from semclf.runtime.conditions import Where
from semclf.runtime.grouping import Timeline
from semclf.runtime.patients import find_patients, sharing_ids

SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validate", "validation", "valid", "val", "dev"], "validate"),
    **dict.fromkeys(["test", "testing"], "test"),
}
MOST_UNLABELLED = 20_000
TOGETHER = 0.9
"""The share of a stretch of rows that must be labelled. A reviewer skips a few."""


@dataclass(kw_only=True)
class LabelColumns(Cohort):
    label: str = "label"
    split: str | None = None
    sentence_labels: str | None = None
    """A column of `[[start, end, label], ...]`."""
    model_label: str | None = field(default=None, init=False)
    """The column that a model learned from. It stands in for `label`, unless the notes are a sample."""

    def required(self) -> tuple[str, ...]:
        """The columns, other than the label's, that a reader must find."""
        return (*super().required(), *filter(None, [self.split]))


class LabelledSet:
    """The usable labelled notes or patients of one input, and what was learned in reading them."""

    def __init__(
        self, columns: LabelColumns, task: Task, by_patient: bool, reject: Callable[[Rejected], None]
    ) -> None:
        self._columns, self._task, self._reject = columns, task, reject
        self._grouping = columns.grouping(by_patient)
        self.unit = "patient" if by_patient else "note"
        self.label = columns.label
        """The column that the labels are in."""
        self.examples: list[Example] = []
        self.patients = ""
        """In words, how they were found."""
        self.sample = SampleRegister(self.unit)
        self.reviews = Reviews()
        self.unlabelled = Reservoir(MOST_UNLABELLED)
        """A random few of those that have no label."""
        self.stand_together = False
        """Whether the labelled rows are one stretch of the input, as those of a sample never are."""

    def read(
        self, notes: StudyNotes, labels: StudyLabels, require: Sequence[str], plugins: Sequence[Path]
    ) -> None:
        columns, task, where = self._columns, self._task, Where(self._columns.where)
        records = self._records(notes, labels, [*columns.required(), *require], plugins)
        known = list(filter(None, [*task.labels, task.default]))
        truths = LabelReader(self.label, known)
        kept = where.select(self._registered(records, truths), itemgetter(1))
        seen: set[str] = set()
        chance = random.Random(0)
        rows: dict[int, Example] = {}
        for row, blank in self._blank_examples(kept, truths):
            if (label := truths.of_note(blank.note)) is None:
                self.unlabelled.offer(chance.random(), blank)
                continue
            rows[row] = example = self._completed(blank, label)
            if label not in seen or example.spans:
                for name in {label, *(span[2] for span in example.spans)} - seen:
                    seen.add(checked(name, example.note, task, len(seen)))
        usable = [example.note for example in rows.values()]
        patients = find_patients(usable, columns.patient_column)
        if not self._grouping and any(ids := sharing_ids(usable, patients.ids)):
            rows = {row: replace(e, patient=id) for (row, e), id in zip(rows.items(), ids, strict=True)}
        refuse_strays(rows, known)
        self.stand_together = len(rows) > TOGETHER * (max(rows, default=0) - min(rows, default=0))
        self.examples, self.patients = list(rows.values()), str(patients)

    def notices(self) -> list[str]:
        """One line for each kind of thing that was left out."""
        unresolved = len(self.reviews.joined.keys() & self.reviews.unresolved)
        counts = {
            f"{self.unit}s without a label": self.unlabelled.offered - unresolved,
            f"{self.unit}s on which the reviewers disagree": unresolved,
            f"labels whose id no {self.unit} has": len(self.reviews.labels.keys() - self.reviews.joined),
        }
        return [f"Left out, as {what}: {count:,}." for what, count in counts.items() if count > 0]

    def weighted_examples(self) -> list[Example]:
        """Each with the number that it stands for, which is 0 where it was not drawn at random."""
        drawn = np.flatnonzero([self.sample.admits(example.note) for example in self.examples])
        weights = np.zeros(len(self.examples))
        if len(drawn):
            weights[drawn] = self.sample.weighting([self.examples[n].note for n in drawn], drawn, []).weights
        return [replace(e, weight=weight) for e, weight in zip(self.examples, weights.tolist(), strict=True)]

    def logged(self) -> Self:
        """For a command that writes no report."""
        agreement = self.reviews.agreement()
        for line in [*(f"{pair}." for pair in (agreement.pairs if agreement else ())), *self.notices()]:
            logging.getLogger("semclf").warning(line)
        return self

    def _records(
        self, notes: StudyNotes, labels: StudyLabels, require: list[str], plugins: Sequence[Path]
    ) -> Iterator[Note | Rejected]:
        columns = self._columns
        if files := label_files(labels):
            names = list(filter(None, [self.label, "label", columns.model_label]))
            records = open_notes(notes, [name for name in require if name != self.label], plugins)
            self.reviews, records = columns.join_labels(notes, records, files, names, bool(self._grouping))
            return records
        if labels is not None:
            given = zipped(notes, labels, self.label)
            return open_notes(given, require, plugins) if require else given
        if columns.model_label:
            header, notes = first_columns(open_notes(notes, require, plugins))
            is_sheet = None not in (find_column(header, STRATUM), find_column(header, self.label))
            self.label = self.label if is_sheet else columns.model_label
        return open_notes(notes, [self.label, *require], plugins)

    def _registered(
        self, records: Iterable[Note | Rejected], truths: LabelReader
    ) -> Iterator[tuple[int, Note | Rejected]]:
        """Each with its row. A sample's weights rest on all its members, even those that `where` drops."""
        drawn = set()
        for row, record in enumerate(records, 1):
            if isinstance(record, Note) and _may_be_drawn(*record.metadata) and Membership.of(record):
                if (copy := (record.id, record.text)) in drawn:
                    raise SemclfError(
                        f"Note {record.id} is in the sample twice. Give one sheet as the notes, and each "
                        "reviewer's sheet as --labels."
                    )
                drawn.add(copy)
                member = self._columns.patient(record) if self._grouping else row
                self.sample.enter(member, record, reviewed=bool(truths.of_note(record)))
            yield row, record

    def _blank_examples(
        self, records: Iterable[tuple[int, Note | Rejected]], truths: LabelReader
    ) -> Iterator[tuple[int, Example]]:
        """Their labels are still to be read."""
        units: Iterable[tuple[int, Note | Timeline | Rejected]] = records
        if self._grouping:
            units = (
                (row, unit) for (_, row), unit in self._grouping.placed((("", n), r) for n, r in records)
            )
        readers = [truths, *map(LabelReader, filter(None, [self._columns.split, STRATUM, WEIGHT]))]
        for row, unit in units:
            blank = _patient(unit, readers) if isinstance(unit, Timeline) else unit
            if isinstance(blank, Rejected):
                self.sample.reviewed.discard(blank.id)
                self._reject(blank)
            else:
                yield row, Example(blank, "") if isinstance(blank, Note) else blank

    def _completed(self, blank: Example, label: str) -> Example:
        note, columns = blank.note, self._columns
        if isinstance(note.metadata[self.label], (list, dict)):
            raise SemclfError(f"Note {note.id} has a list for a label. Give each label a column and a model.")
        if columns.sentence_labels and self._grouping:
            raise SemclfError("--sentence-labels serves labelled notes, not labelled patients.")
        spans = _spans(note, columns.sentence_labels, self._task) if columns.sentence_labels else ()
        return Example(note, label, blank.patient, checked_split(note, columns.split), spans, blank.timeline)


def _patient(timeline: Timeline, readers: list[LabelReader]) -> Example | Rejected:
    """With what the `readers` find on any of the patient's rows, even a hidden one."""
    example, notes = (
        Example.of_patient(timeline.patient, timeline.notes, ""),
        timeline.hidden + timeline.notes,
    )
    try:
        cells = {each.column: note.metadata[each.column] for each in readers if (note := each.bearer(notes))}
    except RecordError as error:
        return Rejected(timeline.patient, str(error))
    return replace(example, note=replace(example.note, metadata=example.note.metadata | cells))


@lru_cache(256)
def _may_be_drawn(*header: str) -> bool:
    return find_column(header, STRATUM, WEIGHT) is not None


def split_of(note: Note, column: str) -> str | None:
    return SPLITS.get(_cell(note, column).lower())


def _cell(note: Note, name: str) -> str:
    return as_text(cell_of(note.metadata, name)).strip()


def checked_split(note: Note, column: str | None) -> str | None:
    if column and (split := split_of(note, column)) is None:
        raise SemclfError(f"Note {note.id}: its '{column}' must be train, validate or test.")
    return split if column else None


def _spans(note: Note, column: str, task: Task) -> tuple[tuple[int, int, str], ...]:
    try:
        spans = msgspec.json.decode(_cell(note, column) or "[]", type=list[tuple[int, int, str | int]])
    except msgspec.DecodeError:
        spans = [(0, 0, "")]
    if not all(0 <= start < end <= len(note.text) for start, end, _ in spans):
        raise SemclfError(f"Note {note.id}: '{column}' must be [[start, end, label], ...], within the text.")
    spellings = {label.casefold(): label for label in task.labels}
    return tuple(
        (start, end, spellings.get(str(label).casefold(), str(label))) for start, end, label in spans
    )
