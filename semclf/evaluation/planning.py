"""How many notes to review in each stratum, and how wide the intervals will then be."""

from typing import NamedTuple

import numpy as np

from semclf.evaluation.intervals import Predictions, spreads
from semclf.evaluation.weighting import Weighting

ASSUMED = 0.8
"""The PPV and sensitivity that a forecast takes, before anything is reviewed."""
FORECAST = {"precision": "PPV", "recall": "sensitivity", "prevalence": "prevalence"}


class SamplingPlan(NamedTuple):
    """Labels are class numbers. `rates` are always the shares of each stratum that truly have each label."""

    sizes: np.ndarray
    answers: np.ndarray
    """For each stratum, the label that the system gives it."""
    classes: int
    default: int

    def first_round(self, notes: int, room: np.ndarray) -> np.ndarray:
        """Each answer gets an equal part, which its strata share by the square roots of their sizes."""
        roots = np.sqrt(self.sizes)
        shares = roots / np.bincount(self.answers, roots)[self.answers]
        return _dealt(notes, shares[None] ** 2, np.zeros_like(room), room)

    def next_round(self, notes: int, room: np.ndarray, reviewed: np.ndarray) -> np.ndarray:
        """Each note goes where it most narrows the widest interval of a PPV or sensitivity.

        `reviewed` counts the labels so far in each stratum.
        """
        rates = (reviewed + 0.5) / (reviewed.sum(axis=1, keepdims=True) + 1)
        variances = [np.zeros(len(room))]
        for label in set(self.answers.tolist()) - {self.default}:
            own, cases = self.answers == label, self.sizes * rates[:, label]
            scatter, sensitivity = cases * (self.sizes - cases), cases[own].sum() / cases.sum()
            variances += [
                scatter * own / self.sizes[own].sum() ** 2,
                scatter * ((own - sensitivity) / cases.sum()) ** 2,
            ]
        return _dealt(notes, np.array(variances), reviewed.sum(axis=1), room)

    def rates(self, reviewed: np.ndarray) -> np.ndarray:
        """As reviewed so far. Elsewhere a label is `ASSUMED` right, and default strata miss it alike."""
        rest, rates = self.answers == self.default, np.zeros((len(self.sizes), self.classes))
        rates[~rest, self.answers[~rest]] = ASSUMED
        missed = (1 - ASSUMED) * np.bincount(self.answers[~rest], self.sizes[~rest], self.classes)
        rates[rest] = missed / np.maximum(rest.sum() * self.sizes[rest, None], 2 * missed.sum())
        rates[:, self.default] = 1 - rates.sum(axis=1)
        counts = reviewed.sum(axis=1, keepdims=True)
        return np.where(counts, reviewed / np.maximum(counts, 1), rates)

    def widths(self, counts: np.ndarray, rates: np.ndarray) -> dict[int, dict[str, float]]:
        """By label, the widths of the intervals if so many notes of each stratum show those rates."""
        cells = np.diff((counts[:, None] * rates.cumsum(axis=1)).round().astype(int), prepend=0)
        strata, gold = (np.repeat(places.ravel(), cells.ravel()) for places in np.indices(cells.shape))
        steps = self.sizes / np.maximum(counts, 1)
        weighting = Weighting(np.arange(len(gold)), strata, steps[strata], self.sizes, steps)
        system = Predictions(self.answers[strata][None], np.eye(self.classes, dtype=bool)[self.answers])
        (spread,) = spreads(gold, [system], weighting, seed=0)
        return {
            label: {name: (e := spread.estimate(name, label)).high - e.low for name in FORECAST}
            for label in sorted(set(self.answers.tolist()) - {self.default})
        }


def _dealt(notes: int, variances: np.ndarray, before: np.ndarray, room: np.ndarray) -> np.ndarray:
    """`variances` has a row for each figure: what a stratum adds to its variance if one note is reviewed."""
    added = np.zeros_like(room)
    for _ in range(min(notes, room.sum())):
        counts = before + added + 1e-9
        widest = variances[(variances * (added < room) / counts).sum(axis=1).argmax()]
        gains = np.where(counts < 2, 1e9, widest) / (counts * (counts + 1))  # every stratum needs a couple
        added[np.where(added < room, gains, -1).argmax()] += 1
    return added
