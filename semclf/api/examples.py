"""Reads labelled notes: the label, the patient, the split and the rows that a task is restricted to."""

import operator
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from semclf.api.reading import labelled, read_notes
from semclf.columns import find_column
from semclf.errors import SemclfError, did_you_mean
from semclf.formats.records import Reading, as_text, with_required
from semclf.learning.examples import Example
from semclf.notes import Note, Rejected, Task

Notes = str | os.PathLike[str] | Iterable[Note | Rejected | str | os.PathLike[str]]
"""A path, paths or Notes. Where labels are given beside them, strings are texts."""

PATIENT_COLUMNS = "patient_id", "person_id", "subject_id", "patient", "mrn"
SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validate", "validation", "valid", "val", "dev"], "validate"),
    **dict.fromkeys(["test", "testing"], "test"),
}
COMPARISONS = {
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
WHOLE = re.compile(r"^(-?\d\d?)\.0+$")
MOST_LABELS = 200


@dataclass
class Columns:
    label: str = "label"
    patient_column: str | None = None
    """By default, the first of `PATIENT_COLUMNS` that a note has."""
    where: str | Sequence[str] = ()
    """Conditions such as `admitted=1` or `age>=18`. A note must meet them all."""
    split: str | None = None
    sentence_labels: str | None = None
    """A column of `[[start, end, label], ...]`."""

    def conditions(self) -> list["Condition"]:
        return [Condition(text) for text in ([self.where] if isinstance(self.where, str) else self.where)]

    def required(self) -> tuple[str, ...]:
        """The columns that a reader must find."""
        named = [self.patient_column, self.split, *(condition.column for condition in self.conditions())]
        return tuple(dict.fromkeys(filter(None, [self.label, *named])))


class Condition:
    def __init__(self, text: str) -> None:
        if not (match := re.fullmatch(rf"\s*([^<>=!]+?)\s*({'|'.join(COMPARISONS)})\s*(.*?)\s*", text)):
            raise SemclfError(f"'{text}' is not a condition such as admitted=1, sex!=male or age>=18.")
        self.column, self.value = match[1], _comparable(match[3])
        self.compare: Callable[..., bool] = COMPARISONS[match[2]]
        self.orders = match[2][0] in "<>"

    def holds(self, note: Note) -> bool:
        cell = _comparable(as_text(note.metadata[self.column]))
        if self.orders and cell == "":
            return False
        if self.orders and type(cell) is not type(self.value):
            raise SemclfError(f"Note {note.id}: its '{self.column}' cannot be compared with {self.value}.")
        return self.compare(cell, self.value)


def read_examples(
    notes: Notes, labels: Iterable[object] | None, columns: Columns, task: Task, plugins: Sequence[Path]
) -> Iterator[Example | Rejected]:
    reading, conditions = Reading(require=columns.required()), columns.conditions()
    records = _records(notes, reading, plugins) if labels is None else _zipped(notes, labels, columns.label)
    complete = (r if isinstance(r, Rejected) else with_required(r, reading) for r in records)
    kept = (r for r in complete if isinstance(r, Rejected) or all(c.holds(r) for c in conditions))
    seen: set[str] = set()
    for record in labelled(kept, columns.label, filter(None, [*task.labels, task.default])):
        if isinstance(record, Rejected):
            yield record
            continue
        # Tables write 1 as 1.0 in a column with gaps. A longer number may be a code, such as 250.0.
        note, label = record[0], WHOLE.sub(r"\1", record[1]) if record[1] not in task.labels else record[1]
        if isinstance(note.metadata[columns.label], list | dict):
            raise SemclfError(f"Note {note.id} has a list for a label. Give each label a column and a model.")
        spans = _spans(note, columns.sentence_labels, task) if columns.sentence_labels else ()
        for name in {label, *(span[2] for span in spans)} - seen:
            seen.add(_checked(name, note, task, len(seen)))
        yield Example(note, label, _patient(note, columns.patient_column), _split(note, columns.split), spans)


def _records(notes: Notes, reading: Reading, plugins: Sequence[Path]) -> Iterator[Note | Rejected]:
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
        shown = f"'{label}'" if len(label) <= 30 else "that"
        raise SemclfError(
            f"Note {note.id} has {shown} for a label, but the task's are {', '.join(task.labels)}."
            f"{did_you_mean(label, task.labels)}"
        )
    return label


def _cell(note: Note, *names: str) -> str:
    column = _column(tuple(note.metadata), names)
    return "" if column is None else as_text(note.metadata[column]).strip()


@lru_cache
def _column(header: tuple[str, ...], names: tuple[str, ...]) -> str | None:
    place = find_column(header, *names)
    return None if place is None else header[place]


def _patient(note: Note, column: str | None) -> str | None:
    return (_cell(note, *PATIENT_COLUMNS) if column is None else _cell(note, column)) or None


def _split(note: Note, column: str | None) -> str | None:
    if column and (split := SPLITS.get(_cell(note, column).lower())) is None:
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


def _comparable(text: str) -> float | str:
    text = text.strip().strip("'\"").casefold()
    return float(text.replace(",", ".")) if re.fullmatch(r"-?\d+(\.\d+|,\d\d?)?", text) else text
