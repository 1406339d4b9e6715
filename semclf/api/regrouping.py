"""Outputs that cannot be written until every note is decided: one result a patient, or a ranking."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from semclf.errors import SemclfError
from semclf.formats.records import as_text
from semclf.formats.results import Result
from semclf.notes import Decision, Note, Rejected, Task


class Outcome(msgspec.Struct, array_like=True):
    """What became of one record. It has no note if it could not be read."""

    note: Note | None
    decision: Decision | None = None
    decisions: dict[str, Decision] | None = None
    rejected: Rejected | None = None


class Regrouping:
    patient_column: str | None
    needs_text: bool

    def collect(self, record: Note | Rejected, result: Result | Rejected, columns: Iterable[str]) -> Outcome:
        note = None
        if isinstance(record, Note):
            metadata = {name: as_text(record.metadata[name]) for name in columns}
            note = Note(record.id, record.text if self.needs_text else "", record.date, metadata)
        if isinstance(result, Rejected):
            return Outcome(note, rejected=result)
        if isinstance(result.decision, dict):
            return Outcome(note, decisions=result.decision)
        return Outcome(note, result.decision)

    def results(self, outcomes: Iterable[Outcome]) -> Iterator[Result | Rejected]:
        raise NotImplementedError


@dataclass
class RollUp(Regrouping):
    """One decision a patient, by the rules' `tasks`."""

    tasks: Mapping[str, Task]
    patient_column: str
    by: Literal["date", "precedence"]
    needs_text = False

    def results(self, outcomes: Iterable[Outcome]) -> Iterator[Result | Rejected]:
        from semclf.query.patients import roll_up

        pairs: Any = (
            (o.note, o.decision or o.decisions or o.rejected) if o.note else o.rejected for o in outcomes
        )
        for each in roll_up(pairs, self.tasks, self.patient_column, self.by):
            yield each if isinstance(each, Rejected) else Result(*each)


@dataclass
class Ranking(Regrouping):
    """Notes by a model's score for a label, highest first; with a patient column, each patient's highest.

    Rejected records come first, so that no patient is lost at the bottom.
    """

    label: str
    labels: tuple[str, ...]
    patient_column: str | None = None
    needs_text = True

    def __post_init__(self) -> None:
        if self.label not in self.labels:
            raise SemclfError(
                f"The model has no label '{self.label}'. Its labels are: {', '.join(self.labels)}."
            )

    def results(self, outcomes: Iterable[Outcome]) -> Iterator[Result | Rejected]:
        scored: list[tuple[float, Result]] = []
        for outcome in outcomes:
            if outcome.rejected:
                yield outcome.rejected
            elif outcome.note and outcome.decision and outcome.decision.scores:
                scored.append((outcome.decision.scores[self.label], Result(outcome.note, outcome.decision)))
        seen = set()
        for _, result in sorted(scored, key=lambda pair: -pair[0]):
            patient = result.note.metadata[self.patient_column].strip() if self.patient_column else ""
            if not patient or patient not in seen:
                seen.add(patient)
                yield result
