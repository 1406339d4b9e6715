"""Outputs that cannot be written until every note is decided: one result a patient, or a ranking."""

import datetime
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from semclf.columns import patient_columns
from semclf.errors import SemclfError
from semclf.formats.dates import read_time
from semclf.formats.records import STAMP, as_text, patient_of
from semclf.formats.results import Result
from semclf.notes import Decision, Note, Rejected, Task
from semclf.query.patients import Method, Visit, roll_up


class Outcome(msgspec.Struct, array_like=True):
    """What became of one record."""

    note: Note
    patient: str
    """Empty where it is not known."""
    time: datetime.time
    decision: Decision | None = None
    decisions: dict[str, Decision] | None = None
    rejected: Rejected | None = None


class Regrouping:
    patient_column: str | None
    needs_text: bool

    def fault(self, note: Note) -> str | None:
        """Why a note cannot take part."""
        return None

    def collect(self, record: Note | Rejected, result: Result | Rejected, columns: Iterable[str]) -> Outcome:
        metadata, note = getattr(record, "metadata", {}), Note(record.id, "")
        if isinstance(record, Note):
            kept = {name: as_text(metadata[name]) for name in columns}
            note = Note(record.id, record.text if self.needs_text else "", record.date, kept)
        time = read_time(metadata.get(STAMP)) or datetime.time()
        known = note, self._patient(metadata) or "", time
        if isinstance(result, Rejected):
            return Outcome(*known, rejected=Rejected(result.id, result.error))
        if isinstance(result.decision, dict):
            return Outcome(*known, decisions=result.decision)
        return Outcome(*known, result.decision)

    def _patient(self, metadata: dict[str, Any]) -> str | None:
        """None if there is no such column."""
        columns = [self.patient_column] if self.patient_column else patient_columns(metadata)
        return patient_of(metadata, columns[0]) if columns else None

    def results(self, outcomes: Iterable[Outcome]) -> Iterator[Result | Rejected]:
        raise NotImplementedError


@dataclass
class RollUp(Regrouping):
    """One decision a patient, by the rules' `tasks`."""

    tasks: Mapping[str, Task]
    patient_column: str | None
    by: Method
    needs_text = False

    def fault(self, note: Note) -> str | None:
        if (patient := self._patient(note.metadata)) is None:
            raise SemclfError("--roll-up needs each note's patient. Name the column with --patient-column.")
        if not patient:
            return "its patient is empty"
        if self.by == "date" and note.date is None:
            return "it has no date. Name its column, or roll up by precedence"
        return None

    def results(self, outcomes: Iterable[Outcome]) -> Iterator[Result | Rejected]:
        def visit(o: Outcome) -> Visit:
            answer: Any = o.decision or o.decisions or o.rejected
            return Visit(o.patient, o.note.date and datetime.datetime.combine(o.note.date, o.time), answer)

        for each in roll_up(map(visit, outcomes), self.tasks, self.by):
            if isinstance(each, Rejected):
                yield each
            else:
                patient, answer = each
                yield Result(
                    Note(patient, "", metadata={self.patient_column or "patient_id": patient}), answer
                )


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
        scored: list[tuple[float, str, Result]] = []
        for outcome in outcomes:
            if outcome.rejected:
                yield outcome.rejected
            elif (decision := outcome.decision) and decision.scores:
                scored.append((decision.scores[self.label], outcome.patient, Result(outcome.note, decision)))
        seen = set()
        for _, patient, result in sorted(scored, key=lambda each: -each[0]):
            if not patient or patient not in seen:
                seen.add(patient)
                yield result
