"""Finds whose each note is, in the same way for training and for the board."""

import datetime
import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from semclf.formats.identity import PatientKey, patient_ids
from semclf.notes import Note


class Patients(NamedTuple):
    ids: list[str | None]
    """One for each note."""
    columns: list[str]
    """Those that gave some id."""

    def __str__(self) -> str:
        if not self.columns:
            return "No column names the patients, so each distinct text counts as one (see --patient-column)"
        blank = self.ids.count(None)
        rest = f", but {blank:,} of {len(self.ids):,} notes have none" if blank else ""
        return f"Patients are grouped by {' or else '.join(map(repr, self.columns))}{rest}"


def find_patients(notes: Sequence[Note], column: str | None = None) -> Patients:
    """From the `column`, or else from those with a usual name, as `PatientKey` chooses."""
    given = [patient_ids(note.metadata, column) for note in notes]
    key = PatientKey(given)
    used = set(map(key.column, given))
    return Patients(list(map(key, given)), [name for name in key.columns if name in used])


def latest_notes(notes: Sequence[Note], column: str | None = None) -> list[Note]:
    """Each patient's latest note, under the patient's id. A note without a patient stands alone."""
    patients, log = find_patients(notes, column), logging.getLogger("semclf")
    latest: dict[str, Note] = {}
    uses: Counter[str] = Counter()
    for note, patient in zip(notes, patients.ids, strict=True):
        uses[note.id] += 1
        own = "note " * bool(patients.columns) + note.id + f" ({uses[note.id]})" * (uses[note.id] > 1)
        id = patient or own
        if id not in latest or (note.date or datetime.date.max) >= (latest[id].date or datetime.date.min):
            latest[id] = replace(note, id=id)
    log.warning(f"{patients}." if patients.columns else "No column names the patients, so each note is one.")
    if repeated := [id for id, count in uses.items() if count > 1]:
        log.warning(f"Note ids that repeat: {len(repeated):,}, such as {', '.join(repeated[:5])}.")
    if earlier := len(notes) - len(latest):
        log.warning(f"The board shows each patient's latest note. Earlier notes left out: {earlier:,}.")
    return list(latest.values())
