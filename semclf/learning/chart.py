"""Features made of a note's medications, measurements and procedures."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from semclf.learning.semantic import Semantic, names_of, word
from semclf.learning.terms import as_notes, owners
from semclf.notes import Measurement, Medication, Note, Procedure

TAILS = 0.05, 0.15, 0.3
"""The shares of a measurement's training values, at each end, that its terms mark off."""
ENOUGH = 5
"""Patients. The bounds of a rarer measurement would be little more than their own values."""


class Charted(Semantic):
    def __init__(self, weighting: str = "binary", *, min_patients: int = 2) -> None:
        self.weighting = weighting
        self.min_patients = min_patients


class Medications(Charted):
    """Each drug and its classes, with its state and any start, stop or change: `anticoagulant#current`."""

    mentions = ("medications",)

    def phrase(self, drug: Medication) -> list[str]:
        details = list(filter(None, [drug.state, drug.action]))
        return [f"{name}#{detail}" for name in names_of(drug) for detail in details]


class Procedures(Charted):
    """Each procedure and its kinds, with its state and its place: `surgery#done`, `ct#done#head`."""

    mentions = ("procedures",)

    def phrase(self, procedure: Procedure) -> list[str]:
        terms = [f"{name}#{procedure.state}" for name in names_of(procedure)]
        return terms + [f"{term}#{word(procedure.bodyloc)}" for term in terms if procedure.bodyloc]


class Measurements(Charted):
    """Each test, with its result in words, its flag, and how unusual its value is: `temperature>38.3`."""

    mentions = ("measurements",)

    def fit_transform(self, notes: Iterable[Note | str], y: object = None) -> sparse.csr_matrix:
        instances = as_notes(notes, self.mentions)
        values: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for note, owner in zip(instances, owners(instances).tolist(), strict=True):
            for test in note.measurements:
                if test.value is not None:
                    values[test.name].append((owner, test.value))
        self.bounds_ = {
            name: _bounds([value for _, value in own])
            for name, own in values.items()
            if len({owner for owner, _ in own}) >= max(ENOUGH, self.min_patients)
        }
        """For each test, the values below which it is low, and those above which it is high."""
        return super().fit_transform(instances)

    def phrase(self, test: Measurement) -> list[str]:
        name = names_of(test)[0]
        terms = [f"{name}#{word(said)}" for said in filter(None, ["measured", test.result, test.flag])]
        if test.value is not None:
            lows, highs = self.bounds_.get(test.name, ((), ()))
            terms += [f"{name}<{bound:g}" for bound in lows if test.value < bound]
            terms += [f"{name}>{bound:g}" for bound in highs if test.value > bound]
        return terms


def _bounds(values: list[float]) -> list[list[float]]:
    ends = np.quantile(values, [TAILS, 1 - np.array(TAILS)])
    return [sorted({float(f"{bound:.3g}") for bound in end}) for end in ends]
