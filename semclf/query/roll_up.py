"""Rolls the decisions on a patient's notes up into one."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from msgspec.structs import replace

from semclf.notes import Decision, Task

RollUpMethod = Literal["date", "precedence"]


def roll_up(
    patient: str, decided: Sequence[tuple[Any, Any]], tasks: Mapping[str, Task], by: RollUpMethod = "date"
) -> Decision | dict[str, Decision]:
    """`decided` has each note's moment with its decision or, from a folder of rules, one for each task.

    By `date` the latest note wins, and by `precedence` the label that the task lists first. The other breaks
    ties. A note that got the default for want of evidence never overrides one that has some.
    """
    if isinstance(decided[0][1], dict):
        return {
            name: _best(patient, [(when, each[name]) for when, each in decided], tasks[name], by)
            for name in decided[0][1]
        }
    return _best(patient, decided, next(iter(tasks.values())), by)


def _best(patient: str, decided: Sequence[tuple[Any, Decision]], task: Task, by: RollUpMethod) -> Decision:
    def rank(each: tuple[Any, Decision]) -> tuple[bool, Any, Any]:
        when, decision = each
        informed = decision.rule is not None or decision.label != task.default
        precedence = -task.labels.index(decision.label)
        return (informed, when, precedence) if by == "date" else (informed, precedence, when)

    _, best = max(decided, key=rank)
    # The evidence keeps its words and findings, whose offsets are into the note that `note` names.
    evidence = tuple(replace(item, start=None, end=None) for item in best.evidence)
    return replace(best, id=patient, note=best.id, evidence=evidence, trace=None)
