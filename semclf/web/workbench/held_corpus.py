"""The notes that the workbench holds: whose they are, their true labels, and their extractions."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from semclf.experiments.authoring.answer_key import AnswerKey, TrueLabels
from semclf.experiments.reviews import read_reviews
from semclf.extraction.pipeline import Extraction
from semclf.formats.dates import moment
from semclf.notes import Note
from semclf.runtime.patients import find_patients


class HeldUnit(NamedTuple):
    """What gets a label: a note, or a patient."""

    id: str
    positions: Sequence[int]
    """Of its notes in the corpus, oldest first."""


class HeldCorpus:
    def __init__(
        self,
        notes: Sequence[Note],
        truth: TrueLabels,
        label_files: Sequence[Path],
        patient_column: str | None,
    ) -> None:
        self.notes, self.truth, self.label_files = notes, truth, label_files
        self._patients = find_patients(notes, patient_column).ids

    def position(self, id: str) -> int | None:
        """Of the first note with this id, as it is written or else in any case."""
        for spelt in str, str.casefold:
            wanted = spelt(id.strip())
            for position, note in enumerate(self.notes):
                if spelt(note.id) == wanted:
                    return position
        return None

    def patient(self, position: int) -> HeldUnit:
        """A note without a patient stands alone."""
        patient = self._patients[position]
        return self._by_patient[patient] if patient else HeldUnit(self.notes[position].id, [position])

    def units(self, by_patient: bool) -> list[HeldUnit]:
        return list(self._by_patient.values()) if by_patient else self._by_note

    def key(self, answers: tuple[str, ...], by_patient: bool) -> AnswerKey:
        """The true labels of `units`. It follows the label files, to which a review adds."""
        sizes = tuple(file.stat().st_size if file.exists() else 0 for file in self.label_files)
        return self._keys(answers, by_patient, sizes)

    def extracted(self, extraction: Extraction, needs: tuple[str, ...]) -> Callable[[int], Note]:
        """Gives the note at a position. It is extracted once for all the drafts that need the same."""
        return self._extractions(extraction, needs)

    @cached_property
    def _by_note(self) -> list[HeldUnit]:
        return [HeldUnit(note.id, (position,)) for position, note in enumerate(self.notes)]

    @cached_property
    def _by_patient(self) -> dict[str, HeldUnit]:
        positions = defaultdict(list)
        for position in sorted(range(len(self.notes)), key=lambda position: moment(self.notes[position])):
            positions[self._patients[position]].append(position)
        return {id: HeldUnit(id, positions[id]) for id in dict.fromkeys(self._patients) if id}

    @cached_property
    def _keys(self) -> Callable[..., AnswerKey]:
        def key(answers: tuple[str, ...], by_patient: bool, _: object) -> AnswerKey:
            notes: Sequence[Note] = self.notes
            if files := [file for file in self.label_files if file.exists()]:
                whose = dict(zip(map(id, notes), self._patients, strict=True))
                patient = (lambda note: whose[id(note)] or "") if by_patient else None
                column = self.truth.column or "label"
                notes = list(read_reviews(files, [column, "label"]).join(notes, column, patient))  # type: ignore[arg-type]
            units = [[notes[position] for position in unit.positions] for unit in self.units(by_patient)]
            return AnswerKey(units, self.truth, answers, "patient" if by_patient else "note")

        return lru_cache(4)(key)

    @cached_property
    def _extractions(self) -> Callable[..., Callable[[int], Note]]:
        return lru_cache(4)(
            lambda extraction, needs: cache(lambda at: extraction.extract(self.notes[at], concepts=needs))
        )
