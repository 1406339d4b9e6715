"""Finds whose each note is, in the same way for training and for the board."""

import datetime
import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from semclf.columns import patient_columns
from semclf.formats.records import patient_of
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
    """Without a `column`, the fullest that has a usual name serves, and the others fill its gaps.

    One with the same value throughout may hold a placeholder, and so comes last.
    """
    header = dict.fromkeys(name for note in notes for name in note.metadata)
    names = [column] if column else patient_columns(header)
    cells = {name: [patient_of(note.metadata, name) or None for note in notes] for name in names}
    found = Patients([None] * len(notes), [])
    for name in sorted(names, key=lambda name: (len(set(cells[name])) == 1, cells[name].count(None))):
        gaps = [row for row, id in enumerate(cells[name]) if id and not found.ids[row]]
        for row in gaps:
            found.ids[row] = f"{name} {cells[name][row]}" if found.columns else cells[name][row]
        found.columns.extend([name] if gaps else [])
    return found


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
