"""The patients who are present, in order of a model's risk (Halpern et al. 2012, Figures 2 and 3)."""

import datetime
from typing import Any

from msgspec import Struct

from semclf.api.topics import Topic, top_topics
from semclf.errors import SemclfError, did_you_mean
from semclf.formats.results import Result
from semclf.learning.model import Model
from semclf.notes import Evidence, Note
from semclf.runtime.jobs import ClassificationJob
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
    arrived: datetime.datetime
    updated: datetime.datetime
    previous: float | None
    """The risk before the latest change."""


class Chart(Struct, frozen=True):
    """A patient's view."""

    patient: Admission
    note: Marked
    topics: list[Topic]
    drivers: list[Evidence]
    """The terms that moved the risk most. A positive weight raised it."""


def risk_label(model: Model, chosen: str | None) -> str | None:
    """Only a label that plainly means yes is assumed: a wrong guess would turn the board upside down."""
    if chosen is not None and chosen not in model.labels:
        known = f"Its labels are {', '.join(model.labels)}.{did_you_mean(chosen, model.labels)}"
        raise SemclfError(f"The model has no label '{chosen}'. {known}")
    plain = [label for label in model.labels if label.casefold() in _AFFIRMATIVE and len(model.labels) == 2]
    return chosen or (plain[0] if len(plain) == 1 else None)


class Board:
    """It is held in memory alone. One thread may change it while others read."""

    def __init__(self, model: Model, label: str) -> None:
        self.model, self.label, self._classify = model, label, ClassificationJob(model)
        self._present: dict[str, tuple[Admission, Note]] = {}

    @property
    def outcome(self) -> str:
        """What the risk is of, such as `admitted = 1`."""
        column = self.model.training.label
        return f"{column if column != 'label' else self.model.task.name or column} = {self.label}"

    def put(self, note: Note) -> Admission:
        """Admits the patient with the note's id, or replaces their note. No score outlives its note."""
        earlier = self._present[note.id][0] if note.id in self._present else None
        if not earlier and len(self._present) >= PATIENTS:
            raise SemclfError(f"The board holds {PATIENTS:,} patients. Discharge some first.")
        error: str | None
        if len(note.text) + len(str(note.metadata)) > CHARACTERS:
            note, risk, error = Note(note.id, ""), None, f"The note is over {CHARACTERS:,} characters."
        else:
            risk, error = self._risk(note)
        now = datetime.datetime.now(datetime.UTC)
        arrived, previous = (earlier.arrived, earlier.risk) if earlier else (now, None)
        patient = Admission(note.id, risk, error, note.text[:OPENING], note.metadata, arrived, now, previous)
        self._present[note.id] = patient, note
        return patient

    def discharge(self, id: str) -> Admission | None:
        return self._present.pop(id)[0] if id in self._present else None

    def ranking(self) -> list[Admission]:
        """Those without a score come first, so that none is lost at the bottom. Ties go by arrival."""
        patients = [patient for patient, _ in self._present.copy().values()]
        return sorted(patients, key=lambda patient: (patient.risk is not None, -(patient.risk or 0)))

    def chart(self, id: str) -> Chart | None:
        if id not in self._present:
            return None
        patient, note = self._present[id]
        note = self.model.extraction.extract(note)
        drivers = [] if patient.risk is None else self.model.contributions(note, self.label)[:DRIVERS]
        return Chart(patient, marked(note, drivers), top_topics(self.model, [note])[0], drivers)

    def _risk(self, note: Note) -> tuple[float | None, str | None]:
        if not note.text.strip():
            return None, "The note is empty."
        try:
            (result,) = self._classify([note])
        except SemclfError as error:
            return None, str(error)
        if not isinstance(result, Result):
            return None, result.error
        if not self.model.knows([note])[0]:
            return None, "The model knows none of the note's words."
        return next(
            decision.scores[self.label] for _, decision in result.decisions() if decision.scores
        ), None
