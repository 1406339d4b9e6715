"""Rolls the decisions on a patient's notes up into one."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from msgspec.structs import replace

from semclf.notes import Decision, Note, Rejected, Task

Method = Literal["date", "precedence"]
Answer = Decision | dict[str, Decision]
Rank = tuple[bool, Any, Any]


def roll_up(
    results: Iterable[tuple[Note, Answer | Rejected]],
    tasks: Mapping[str, Task],
    column: str,
    by: Method = "date",
) -> Iterator[tuple[Note, Answer] | Rejected]:
    """One result for each value of the metadata `column`, as an empty Note and a Decision with that id.

    By `date` the latest note wins, and by `precedence` the label that the task lists first. The other breaks
    ties. A note that got the default for want of evidence never overrides one that has some. A note's date
    may be a datetime. A record whose patient is not known is rejected with an empty id.
    """
    patients: dict[str, dict[str, tuple[Rank, Decision]]] = {}
    faults: dict[str, list[str]] = defaultdict(list)
    folder = False
    for note, answer in results:
        if (value := note.metadata.get(column)) is None or not (patient := str(value).strip()):
            empty = f"id {note.id}: its patient, in the column '{column}', is empty."
            yield Rejected("", answer.error if isinstance(answer, Rejected) else empty)
            continue
        best = patients.setdefault(patient, {})
        if isinstance(answer, Rejected):
            faults[patient].append(answer.error)
        elif by == "date" and note.date is None:
            faults[patient].append(f"note {note.id} has no date. Name its column, or roll up by precedence.")
        else:
            folder = isinstance(answer, dict)
            for name, decision in (
                answer if isinstance(answer, dict) else dict.fromkeys(tasks, answer)
            ).items():
                rank = _rank(decision, note.date, tasks[name], by)
                if name not in best or rank > best[name][0]:
                    best[name] = rank, _for_patient(decision, patient)
    for patient, outcome in patients.items():
        if patient in faults:
            yield Rejected(patient, f"patient {patient}: {' '.join(faults[patient])}")
        else:
            decisions = {name: decision for name, (_, decision) in outcome.items()}
            subject = Note(patient, "", metadata={column: patient})
            yield subject, decisions if folder else next(iter(decisions.values()))


def _rank(decision: Decision, date: datetime.date | None, task: Task, by: Method) -> Rank:
    informed = decision.rule is not None or decision.label != task.default
    day, precedence = date.timetuple()[:6] if date else (), -task.labels.index(decision.label)
    return (informed, day, precedence) if by == "date" else (informed, precedence, day)


def _for_patient(decision: Decision, patient: str) -> Decision:
    """The evidence keeps its words and findings, whose offsets are into the note that `note` names."""
    evidence = tuple(replace(item, start=None, end=None) for item in decision.evidence)
    return replace(decision, id=patient, note=decision.id, evidence=evidence, trace=None)
