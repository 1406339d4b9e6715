"""Outputs that cannot be written until every note is decided: one result a patient, or a ranking."""

import datetime
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from semclf.columns import MISSING, find_column, patient_columns
from semclf.errors import SemclfError
from semclf.formats.dates import read_time
from semclf.formats.records import STAMP, as_text
from semclf.formats.results import Result
from semclf.notes import Decision, Note, Rejected, Task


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

    def collect(self, record: Note | Rejected, result: Result | Rejected, columns: Iterable[str]) -> Outcome:
        metadata, note = getattr(record, "metadata", {}), Note(record.id, "")
        if isinstance(record, Note):
            kept = {name: as_text(metadata[name]) for name in columns}
            note = Note(record.id, record.text if self.needs_text else "", record.date, kept)
        time = read_time(metadata[STAMP]) if STAMP in metadata else datetime.time()
        known = note, self._patient(record) or "", time
        if isinstance(result, Rejected):
            return Outcome(*known, rejected=Rejected(result.id, result.error))
        if isinstance(result.decision, dict):
            return Outcome(*known, decisions=result.decision)
        return Outcome(*known, result.decision)

    def _patient(self, record: Note | Rejected) -> str | None:
        """None if the record has no such column."""
        metadata = getattr(record, "metadata", {})
        names = [self.patient_column] if self.patient_column else patient_columns(metadata)
        at = find_column(list(metadata), *names)
        if at is None:
            return None
        patient = as_text(list(metadata.values())[at]).strip()
        return "" if patient.lower() in MISSING else patient

    def results(self, outcomes: Iterable[Outcome]) -> Iterator[Result | Rejected]:
        raise NotImplementedError


@dataclass
class RollUp(Regrouping):
    """One decision a patient, by the rules' `tasks`."""

    tasks: Mapping[str, Task]
    patient_column: str | None
    by: Literal["date", "precedence"]
    needs_text = False

    def _patient(self, record: Note | Rejected) -> str | None:
        if (patient := super()._patient(record)) is None and isinstance(record, Note):
            raise SemclfError("--roll-up needs each note's patient. Name the column with --patient-column.")
        return patient

    def results(self, outcomes: Iterable[Outcome]) -> Iterator[Result | Rejected]:
        from semclf.query.patients import roll_up

        column = self.patient_column or "patient_id"

        def paired(o: Outcome) -> Any:
            when = o.note.date and datetime.datetime.combine(o.note.date, o.time)
            return Note(o.note.id, "", when, {column: o.patient}), o.decision or o.decisions or o.rejected

        for each in roll_up(map(paired, outcomes), self.tasks, column, self.by):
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
