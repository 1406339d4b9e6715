"""The true labels against which a version of a rule file is scored, and the figures that it gets."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct

from semclf.columns import find_column
from semclf.errors import RecordError, SemclfError
from semclf.evaluation.metrics import f_measures, note_by_note, tally
from semclf.evaluation.scorecard import FAILED
from semclf.experiments.strata import STRATUM, WEIGHT, SampleRegister
from semclf.formats.labels import LabelReader
from semclf.notes import Note


class LabelFigures(Struct, frozen=True):
    label: str
    precision: float
    recall: float
    f1: float
    notes: int
    """How many truly have the label."""


class VersionFigures(Struct, frozen=True):
    """As `semclf evaluate` gives them: a sample is weighted, and a note on which a rule fails is wrong."""

    judged: int
    accuracy: float
    macro_f1: float
    weighted_f1: float
    labels: list[LabelFigures]


class TrueLabels(Struct, frozen=True):
    """Where the notes' true labels are, and which of them each answer of the rules stands for."""

    column: str | None
    relabel: Mapping[str, str]

    def name(self, answer: str) -> str:
        return self.relabel.get(answer, answer)

    def reader(self, answers: Sequence[str]) -> LabelReader | None:
        """For rules that give these answers."""
        return LabelReader(self.column, list(map(self.name, answers))) if self.column else None

    def answer(self, truth: str | None, given: str | None, answers: Sequence[str]) -> str | None:
        """Of several right answers it is the one given. A label that the rules lack stays as it is."""
        return next((answer for answer in (given, *answers) if answer and self.name(answer) == truth), truth)


class AnswerKey:
    """The true label and the weight of each note or patient, as `evaluate` reads them."""

    def __init__(
        self, units: Sequence[Sequence[Note]], truth: TrueLabels, answers: Sequence[str], unit: str
    ) -> None:
        """Each unit is a note, or a patient's notes. None has a label if the `answers` are another task's."""
        known, reader = list(map(truth.name, answers)), truth.reader(answers)
        self.truths = [_undisputed(reader, own) if reader else None for own in units]
        if set(known).isdisjoint(self.truths):
            self.truths = [None] * len(units)
        self._judged, self._weights = self._weighed([own[-1] for own in units], unit)
        self._numbers = {name: n for n, name in enumerate(dict.fromkeys([*known, *self.truths, FAILED]))}
        self._gold = np.array([self._numbers[self.truths[n]] for n in self._judged], int)

    def figures(self, labels: Sequence[str | None]) -> VersionFigures | None:
        """Of the first units, which got these labels. None stands for a failure."""
        if not (size := bisect_left(self._judged, len(labels))):
            return None
        numbers, gold = self._numbers, self._gold[:size]
        said = np.array([numbers[labels[n] or FAILED] for n in self._judged[:size]])
        measures = f_measures(tally(gold, said, len(numbers), note_by_note) @ self._weights[:size, None])
        seen = {name: each[..., 0].tolist() for name, each in measures.items()}
        counts = np.bincount(gold, minlength=len(numbers)).tolist()
        rows = [
            LabelFigures(name, seen["precision"][n], seen["recall"][n], seen["f1"][n], counts[n])
            for name, n in numbers.items()
            if name and counts[n]
        ]
        return VersionFigures(size, seen["pooled_f1"], seen["macro_f1"], seen["weighted_f1"], rows)

    def _weighed(self, notes: list[Note], unit: str) -> tuple[list[int], np.ndarray]:
        judged = [n for n, truth in enumerate(self.truths) if truth]
        if not judged or find_column(list(notes[judged[0]].metadata), STRATUM, WEIGHT) is None:
            return judged, np.ones(len(judged))
        sample = SampleRegister(unit)
        for position, (note, truth) in enumerate(zip(notes, self.truths, strict=True)):
            sample.enter(position, note, reviewed=truth is not None)
        judged = [n for n in judged if sample.admits(notes[n])]
        try:
            return judged, sample.weighting([notes[n] for n in judged], np.array(judged), []).weights
        except SemclfError:  # too little of the sample is reviewed yet
            return [], np.ones(0)


def _undisputed(reader: LabelReader, notes: Sequence[Note]) -> str | None:
    try:
        return reader.of_patient(notes)
    except RecordError:  # `evaluate` leaves the patient out too
        return None
