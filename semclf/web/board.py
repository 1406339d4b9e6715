"""The patients who are present, in order of a model's risk (Halpern et al. 2012, Figures 2 and 3)."""

import datetime
import logging
from collections import Counter
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from semclf.errors import SemclfError, StaleError
from semclf.formats.dates import written_at
from semclf.formats.rejections import without_file
from semclf.learning.model import Model
from semclf.learning.topics.shares import Topic, top_topics
from semclf.notes import Evidence, Note, Rejected
from semclf.runtime.patients import find_patients
from semclf.runtime.ranking import RankingJob, latest_notes, riskiest_first
from semclf.web.views import Marked, marked

PATIENTS, CHARACTERS = 1000, 100_000
"""How many patients the board holds, and how long the note of each may be, with its other columns."""
DRIVERS, OPENING = 8, 200
_AFFIRMATIVE = {"1", "true", "yes", "y", "present", "positive"}


class Admission(Struct, frozen=True):
    id: str
    risk: float | None
    """The model's score for the label that the board ranks by. None if the note could not be scored."""
    error: str | None
    opening: str
    """The start of the note."""
    metadata: dict[str, Any]
    arrived: str | None
    """When the patient's first note was written, in ISO 8601: a date, with its time if the note has one."""
    updated: str | None
    """The same for the present note. A note that is sent without a date has the moment of its sending."""
    previous: float | None
    """The risk before the latest change."""


class PatientView(Struct, frozen=True):
    patient: Admission
    note: Marked
    topics: list[Topic]
    drivers: list[Evidence]
    """The terms that moved the risk most. A positive weight raised it."""


def risk_label(model: Model, chosen: str | None) -> str | None:
    """Only a label that plainly means yes is assumed: a wrong guess would turn the board upside down."""
    plain = [label for label in model.labels if label.casefold() in _AFFIRMATIVE and len(model.labels) == 2]
    return chosen or (plain[0] if len(plain) == 1 else None)


class Board:
    """It is held in memory alone. One thread may change it while others read."""

    def __init__(self, model: Model, label: str) -> None:
        self.model, self.label, self._job = model, label, RankingJob(model, label)
        self._present: dict[str, tuple[Admission, Note]] = {}
        self.since = datetime.datetime.now(datetime.UTC)

    @property
    def outcome(self) -> str:
        """What the risk is of, such as `admitted = 1`."""
        column = self.model.training.label
        return f"{column if column != 'label' else self.model.task.name or column} = {self.label}"

    def put(self, note: Note | Rejected, sent: datetime.datetime | None = None) -> Admission:
        """Admits the patient with the note's id, or replaces their note. No score outlives its note."""
        earlier = self._present[note.id][0] if note.id in self._present else None
        if not earlier and len(self._present) >= PATIENTS:
            raise SemclfError(f"The board holds {PATIENTS:,} patients. Discharge some first.")
        if earlier and isinstance(note, Note) and _is_older(note, self._present[note.id][1]):
            raise StaleError("The board has a newer note of this patient, and keeps it.")
        written = _written(note) or (sent.isoformat(timespec="seconds") if sent else None)
        error: str | None
        if isinstance(note, Rejected):
            risk, error, note = None, note.error, Note(note.id, "")
        elif len(note.text) + len(str(note.metadata)) > CHARACTERS:
            note = Note(note.id, "", note.date, time=note.time)
            risk, error = None, f"The note is over {CHARACTERS:,} characters."
        else:
            risk, error = self._risk(note)
        arrived, previous = (earlier.arrived, earlier.risk) if earlier else (written, None)
        patient = Admission(
            note.id, risk, error, note.text[:OPENING], note.metadata, arrived, written, previous
        )
        self._present[note.id] = patient, note
        return patient

    def discharge(self, id: str) -> Admission | None:
        return self._present.pop(id)[0] if id in self._present else None

    def ranking(self) -> list[Admission]:
        """Those without a score come first. Ties go by arrival."""
        patients = [patient for patient, _ in self._present.copy().values()]
        return sorted(patients, key=lambda patient: riskiest_first(patient.risk))

    def chart(self, id: str) -> PatientView | None:
        if id not in self._present:
            return None
        patient, note = self._present[id]
        note = self.model.extraction.extract(note)
        drivers = [] if patient.risk is None else self.model.contributions(note, self.label)[:DRIVERS]
        return PatientView(patient, marked(note, drivers), top_topics(self.model, [note])[0], drivers)

    def _risk(self, note: Note) -> tuple[float | None, str | None]:
        try:
            (result,) = self._job([note])
        except SemclfError as error:
            return None, str(error)
        if isinstance(result, Rejected):
            return None, f"{result.error[:1].upper()}{result.error[1:].removesuffix('.')}."
        return self._job.risk(result), None


def _written(note: Note | Rejected) -> str | None:
    when = written_at(note) if isinstance(note, Note) else None
    return when.isoformat() if when else None


def _is_older(note: Note, other: Note) -> bool:
    """Only where their dates, or on one day both their times, say so."""
    if note.date == other.date:
        return bool(note.date and note.time and other.time and note.time < other.time)
    return bool(note.date and other.date and note.date < other.date)


def present(records: Iterable[Note | Rejected], column: str | None = None) -> list[Note | Rejected]:
    """Each patient's latest note, under the patient's id. A note without a patient is listed by its own."""
    given, log = list(records), logging.getLogger("semclf")
    patients, uses = find_patients(given, column), Counter[str]()
    listed = []
    for patient, _, record in latest_notes(without_file(given), column):
        uses[record.id] += 1
        own = f"note {record.id}" if patients.columns else record.id
        if uses[record.id] > 1:
            own += f" ({uses[record.id]})"
        listed.append(replace(record, id=patient or own))
    log.warning(f"{patients}." if patients.columns else "No column names the patients, so each note is one.")
    if repeated := [id for id, count in Counter(record.id for record in given).items() if count > 1]:
        log.warning(f"Note ids that repeat: {len(repeated):,}, such as {', '.join(repeated[:5])}.")
    if earlier := len(given) - len(listed):
        log.warning(f"The board shows each patient's latest note. Earlier notes left out: {earlier:,}.")
    return listed
