"""Refuses labels that cannot be right, without showing one that may be a piece of a note."""

from collections import defaultdict
from collections.abc import Sequence

from semclf.errors import SemclfError, did_you_mean
from semclf.learning.examples import Example
from semclf.notes import Note, Task

MOST_LABELS = 200
SHORT = 3
"""Characters that are too few to give a patient away."""


def checked(label: str, note: Note, task: Task, others: int) -> str:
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


def refuse_strays(rows: dict[int, Example], known: Sequence[str]) -> None:
    """A class that one patient alone has, and that is far longer than the others, is a misplaced cell."""
    owners: dict[str, dict[str, int]] = defaultdict(dict)
    for row, example in rows.items():
        if example.spans or len(owners[example.label]) < 2:
            for label in (example.label, *(span[2] for span in example.spans)):
                owners[label].setdefault(example.owner, row)
    sure = [*known, *(label for label, own in owners.items() if len(own) > 1)]
    longest = 2 * max(map(len, sure), default=15) + SHORT
    if strays := [min(own.values()) for label, own in owners.items() if len(label) > longest]:
        raise SemclfError(
            f"Data row {strays[0]:,} (id {rows[strays[0]].note.id}) has a label that no other patient has, "
            "and that is much longer than the rest. It may be a note's text, so it is not shown. Correct "
            "the row or, if this is a class, name it in --precedence or in a task."
        )
