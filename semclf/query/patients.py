"""Rolls the decisions on a patient's notes up into one."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from semclf.notes import Decision, Rejected, Task

Method = Literal["date", "precedence"]
Answer = Decision | dict[str, Decision]
Rank = tuple[bool, Any, Any]


class Visit(NamedTuple):
    patient: str
    """Empty where a bad record does not tell."""
    date: datetime.date | None
    """It may be a datetime."""
    answer: Answer | Rejected


def roll_up(
    visits: Iterable[Visit], tasks: Mapping[str, Task], by: Method = "date"
) -> Iterator[tuple[str, Answer] | Rejected]:
    """One result for each patient, who is rejected if any of their notes is.

    By `date` the latest note wins, and by `precedence` the label that the task lists first. The other breaks
    ties. A note that got the default for want of evidence never overrides one that has some.
    """
    patients: dict[str, dict[str, tuple[Rank, Decision]]] = {}
    faults: dict[str, list[str]] = defaultdict(list)
    folder = False
    for patient, date, answer in visits:
        if isinstance(answer, Rejected) and not patient:
            yield Rejected("", answer.error)
            continue
        best = patients.setdefault(patient, {})
        if isinstance(answer, Rejected):
            faults[patient].append(answer.error)
            continue
        folder = isinstance(answer, dict)
        decisions = answer if isinstance(answer, dict) else dict.fromkeys(tasks, answer)
        for name, decision in decisions.items():
            rank = _rank(decision, date, tasks[name], by)
            if name not in best or rank > best[name][0]:
                best[name] = rank, _for_patient(decision, patient)
    for patient, best in patients.items():
        if patient in faults:  # the message leaves the patient out, since their column may hold names
            yield Rejected(patient, " ".join([*faults[patient], "The patient gets no result."]))
        else:
            decisions = {name: decision for name, (_, decision) in best.items()}
            yield patient, decisions if folder else next(iter(decisions.values()))


def _rank(decision: Decision, date: datetime.date | None, task: Task, by: Method) -> Rank:
    informed = decision.rule is not None or decision.label != task.default
    day, precedence = date.timetuple()[:6] if date else (), -task.labels.index(decision.label)
    return (informed, day, precedence) if by == "date" else (informed, precedence, day)


def _for_patient(decision: Decision, patient: str) -> Decision:
    """The evidence keeps its words and findings, whose offsets are into the note that `note` names."""
    evidence = tuple(replace(item, start=None, end=None) for item in decision.evidence)
    return replace(decision, id=patient, note=decision.id, evidence=evidence, trace=None)
