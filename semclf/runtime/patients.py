"""The patients of notes that are all in memory, as those of training and of the board are."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from semclf.columns import patient_columns
from semclf.formats.identity import PatientKey, patient_ids
from semclf.notes import Note, Rejected, wording_of


class FoundPatients(NamedTuple):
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


def find_patients(notes: Sequence[Note | Rejected], column: str | None = None) -> FoundPatients:
    """From the `column`, or else from those with a usual name, as `PatientKey` chooses."""
    if not column and not patient_columns(set().union(*[note.metadata for note in notes])):
        return FoundPatients([None] * len(notes), [])
    given = [patient_ids(note.metadata, column) for note in notes]
    key = PatientKey(given)
    used = set(map(key.column, given))
    return FoundPatients(list(map(key, given)), [name for name in key.columns if name in used])


def sharing_ids(notes: Sequence[Note], patients: Sequence[str | None]) -> list[str | None]:
    """The patients, with one made up for the notes that have none but share an id, and for their copies.

    Rows of one note are one person's, so that a name in both of them is not a word of two patients.
    """
    uses = Counter(note.id for note in notes)
    if len(uses) in (1, len(notes)):  # Python gives every bare text the same id
        return list(patients)
    known = {note.id: patient for note, patient in zip(notes, patients, strict=True) if patient}
    shared = {
        note.id: known.get(note.id, f"note {note.id}")
        for note, patient in zip(notes, patients, strict=True)
        if not patient and uses[note.id] > 1
    }
    copies = {wording_of(note.text): shared[note.id] for note in notes if note.id in shared}
    return [
        patient or shared.get(note.id) or (copies.get(wording_of(note.text)) if copies else None)
        for note, patient in zip(notes, patients, strict=True)
    ]
