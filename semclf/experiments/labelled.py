"""Reads labelled notes: the label, the patient, the split and the rows that a task is restricted to."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from semclf.columns import cell_of
from semclf.errors import SemclfError, did_you_mean
from semclf.formats.labels import labelled
from semclf.formats.records import ReadOptions, as_text, with_required
from semclf.learning.examples import Example
from semclf.notes import Note, Rejected, Task
from semclf.runtime.conditions import Where
from semclf.runtime.corpus import read_notes
from semclf.runtime.frames import frame_notes
from semclf.runtime.patients import Patients, find_patients

Notes = str | os.PathLike[str] | Iterable[Note | Rejected | str | os.PathLike[str]]
"""A path, paths, a DataFrame or Notes. Where labels are given beside them, strings are texts."""

SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validate", "validation", "valid", "val", "dev"], "validate"),
    **dict.fromkeys(["test", "testing"], "test"),
}
WHOLE = re.compile(r"^(-?\d\d?)\.0+$")
MOST_LABELS = 200
SHORT = 3
"""Characters that are too few to give a patient away."""


@dataclass
class LabelColumns:
    label: str = "label"
    patient_column: str | None = None
    """By default, one with a usual name, such as `patient_id` or `mrn`."""
    where: str | Sequence[str] = ()
    """Conditions such as `admitted=1` or `age>=18`. A note must meet them all."""
    split: str | None = None
    sentence_labels: str | None = None
    """A column of `[[start, end, label], ...]`."""

    def required(self) -> tuple[str, ...]:
        """The columns that a reader must find."""
        named = [self.patient_column, self.split, *Where(self.where).columns]
        return tuple(dict.fromkeys(filter(None, [self.label, *named])))


def read_examples(
    notes: Notes,
    labels: Iterable[object] | None,
    columns: LabelColumns,
    task: Task,
    plugins: Sequence[Path],
    reject: Callable[[Rejected], None],
) -> tuple[list[Example], Patients]:
    reading, where = ReadOptions(require=columns.required()), Where(columns.where)
    records = _records(notes, reading, plugins) if labels is None else _zipped(notes, labels, columns.label)
    complete = enumerate((with_required(record, reading) for record in records), 1)
    kept = {row: r for row, r in complete if isinstance(r, Rejected) or where.keeps(r)}
    where.report()
    known = list(filter(None, [*task.labels, task.default]))
    seen: set[str] = set()
    rows: dict[int, Example] = {}
    for row, record in zip(kept, labelled(kept.values(), columns.label, known), strict=True):
        if isinstance(record, Rejected):
            reject(record)
            continue
        # Tables write 1 as 1.0 in a column with gaps. A longer number may be a code, such as 250.0.
        note, label = record[0], WHOLE.sub(r"\1", record[1]) if record[1] not in task.labels else record[1]
        if isinstance(note.metadata[columns.label], list | dict):
            raise SemclfError(f"Note {note.id} has a list for a label. Give each label a column and a model.")
        spans = _spans(note, columns.sentence_labels, task) if columns.sentence_labels else ()
        for name in {label, *(span[2] for span in spans)} - seen:
            seen.add(_checked(name, note, task, len(seen)))
        rows[row] = Example(note, label, None, _split(note, columns.split), spans)
    patients = find_patients([example.note for example in rows.values()], columns.patient_column)
    rows = {row: replace(e, patient=id) for (row, e), id in zip(rows.items(), patients.ids, strict=True)}
    _refuse_strays(rows, known)
    return list(rows.values()), patients


def split_of(note: Note, column: str) -> str | None:
    return SPLITS.get(_cell(note, column).lower())


def _records(notes: Notes, reading: ReadOptions, plugins: Sequence[Path]) -> Iterator[Note | Rejected]:
    if hasattr(notes, "columns"):
        yield from frame_notes(notes, reading)
        return
    for item in [notes] if isinstance(notes, str | os.PathLike) else notes:
        if isinstance(item, Note | Rejected):
            yield item
        elif isinstance(item, str) and item is not notes and not os.path.exists(item):  # noqa: PTH110
            raise SemclfError(
                "A string among the notes is not a path. To learn from texts, give their labels too."
            )
        else:
            yield from read_notes(item, plugins=plugins, require=reading.require)


def _zipped(notes: Notes, labels: Iterable[object], column: str) -> Iterator[Note]:
    if hasattr(notes, "columns") or (isinstance(labels, str) and isinstance(notes, str | os.PathLike)):
        raise SemclfError(
            'Labels beside the notes are one for each text. Name a column as in label="admitted".'
        )
    items, given = [notes] if isinstance(notes, str | os.PathLike) else list(notes), list(labels)
    if len(items) != len(given):
        raise SemclfError(f"There are {len(items)} notes but {len(given)} labels.")
    for number, (item, label) in enumerate(zip(items, given, strict=True), 1):
        if not isinstance(item, Note | str):
            raise SemclfError(f"Note {number} is neither a string nor a Note.")
        note = item if isinstance(item, Note) else Note(str(number), item)
        yield replace(note, metadata=note.metadata | {column: None if label != label else label})  # NaN


def _checked(label: str, note: Note, task: Task, others: int) -> str:
    # A long label is likely to be a note in the wrong column, so it is not shown.
    if len(label) > 20 and label == " ".join(note.text.split()):
        raise SemclfError(f"Note {note.id} has its own text for a label. Is --label the right column?")
    if len(label) > 100 or others >= MOST_LABELS:
        raise SemclfError(
            f"At note {note.id}, the labels pass the limit of {MOST_LABELS} classes of 100 characters. "
            "Is --label the right column?"
        )
    if task.name and label not in task.labels:
        hint = did_you_mean(label, task.labels)
        shown = f"'{label}'" if hint or len(label) <= SHORT else "something else"
        raise SemclfError(
            f"Note {note.id} has {shown} for a label, but the task's are {', '.join(task.labels)}."
            + (hint or " Pair them with --relabel ANSWER=LABEL.")
        )
    return label


def _refuse_strays(rows: dict[int, Example], known: Sequence[str]) -> None:
    """A class that one patient alone has, and that is far longer than the others, is a misplaced cell."""
    owners: dict[str, dict[str, int]] = defaultdict(dict)
    for row, example in rows.items():
        for label in (example.label, *(span[2] for span in example.spans)):
            if len(owners[label]) < 2:
                owners[label].setdefault(example.patient or example.wording, row)
    sure = [*known, *(label for label, own in owners.items() if len(own) > 1)]
    longest = 2 * max(map(len, sure), default=15) + SHORT
    if strays := [min(own.values()) for label, own in owners.items() if len(label) > longest]:
        raise SemclfError(
            f"Data row {strays[0]:,} (id {rows[strays[0]].note.id}) has a label that no other patient has, "
            "and that is much longer than the rest. It may be a note's text, so it is not shown. Correct "
            "the row or, if this is a class, name it in --precedence or in a task."
        )


def _cell(note: Note, name: str) -> str:
    return as_text(cell_of(note.metadata, name)).strip()


def _split(note: Note, column: str | None) -> str | None:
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
