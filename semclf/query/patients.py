"""Rolls the decisions on a patient's notes up into one."""

import datetime
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from msgspec.structs import replace

from semclf.notes import Decision, Note, Rejected, Task

Method = Literal["date", "precedence"]
Answer = Decision | dict[str, Decision]
Rank = tuple[bool, int, int]


def roll_up(
    results: Iterable[tuple[Note, Answer | Rejected] | Rejected],
    tasks: Mapping[str, Task],
    column: str,
    by: Method = "date",
) -> Iterator[tuple[Note, Answer] | Rejected]:
    """One result for each value of the metadata `column`, as an empty Note and a Decision with that id.

    By `date` the latest note wins, and by `precedence` the label that the task lists first. The other breaks
    ties. A note that got the default for want of evidence never overrides one that has some.
    """
    patients: dict[str, dict[str, tuple[Rank, Decision]] | Rejected] = {}
    folder = False
    for result in results:
        if isinstance(result, Rejected):
            yield result
            continue
        note, answer = result
        if (value := note.metadata.get(column)) is None or not (patient := str(value).strip()):
            yield Rejected(note.id, f"id {note.id}: its patient, in the column '{column}', is empty.")
        elif isinstance(answer, Rejected):
            patients[patient] = Rejected(patient, f"patient {patient}, note {note.id}: {answer.error}")
        elif by == "date" and note.date is None:
            remedy = "Name the date column, or roll up by precedence."
            patients[patient] = Rejected(patient, f"patient {patient}: note {note.id} has no date. {remedy}")
        elif not isinstance(best := patients.setdefault(patient, {}), Rejected):
            folder = isinstance(answer, dict)
            for name, decision in (
                answer if isinstance(answer, dict) else dict.fromkeys(tasks, answer)
            ).items():
                rank = _rank(decision, note.date, tasks[name], by)
                if name not in best or rank > best[name][0]:
                    best[name] = rank, _for_patient(decision, patient)
    for patient, outcome in patients.items():
        if isinstance(outcome, Rejected):
            yield outcome
        else:
            decisions = {name: decision for name, (_, decision) in outcome.items()}
            subject = Note(patient, "", metadata={column: patient})
            yield subject, decisions if folder else next(iter(decisions.values()))


def _rank(decision: Decision, date: datetime.date | None, task: Task, by: Method) -> Rank:
    informed = decision.rule is not None or decision.label != task.default
    day, precedence = date.toordinal() if date else 0, -task.labels.index(decision.label)
    return (informed, day, precedence) if by == "date" else (informed, precedence, day)


def _for_patient(decision: Decision, patient: str) -> Decision:
    """The evidence keeps its words and findings, whose offsets are into the note that `note` names."""
    evidence = tuple(replace(item, start=None, end=None) for item in decision.evidence)
    return replace(decision, id=patient, note=decision.id, evidence=evidence, trace=None)
