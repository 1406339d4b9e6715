"""Trains a model to an operating point: the score from which it gives one label, chosen on held-out folds."""

import re
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from semclf.errors import SemclfError

FIGURES = {
    "sensitivity": "specificity",
    "npv": "specificity",
    "specificity": "sensitivity",
    "ppv": "sensitivity",
}
"""Each figure that can be asked for, and the one that is then made as high as possible."""
SYNONYMS = {"recall": "sensitivity", "precision": "ppv"}
TARGET = re.compile(r"([a-z]+)\s*(?:>=|[=:\s])\s*(\d*\.?\d+)\s*(%?)")
FOLDS = 5


class Threshold(Struct, frozen=True):
    """A model gives `label` wherever its score for that label is `score` or more.

    The four figures are those of the held-out folds on which the score was chosen.
    """

    label: str
    score: float
    sensitivity: float
    specificity: float
    ppv: float
    npv: float

    def __str__(self) -> str:
        return (
            f"The model answers '{self.label}' from a score of {self.score:.3g}. On the held-out folds that "
            f"chose it, sensitivity was {self.sensitivity:.3f}, specificity {self.specificity:.3f}, "
            f"PPV {self.ppv:.3f} and NPV {self.npv:.3f}."
        )

    def choose(self, scores: np.ndarray, place: int) -> np.ndarray:
        """Each row's class: that at `place` if its score reaches the threshold, else the best other."""
        others = np.where(np.arange(scores.shape[1]) == place, -np.inf, scores).argmax(axis=1)
        return np.where(scores[:, place] >= self.score, place, others)


def read_target(text: str) -> tuple[str, float]:
    """From an operating point such as `sensitivity=0.95`."""
    if match := TARGET.fullmatch(str(text).strip().lower()):
        figure, least = SYNONYMS.get(match[1], match[1]), float(match[2]) / (100 if match[3] else 1)
        if figure in FIGURES and 0 < least <= 1:
            return figure, least
    raise SemclfError(
        f"An operating point is one of {', '.join(FIGURES)} with a number up to 1, as in sensitivity=0.95, "
        f"not '{text}'."
    )


def deal_folds(patients: Sequence[str], positive: np.ndarray, seed: int) -> np.ndarray:
    """Each row's fold. A patient stays in one, and each has its share of the positive patients."""
    numbers = np.unique(np.array(patients, dtype=object), return_inverse=True)[1]
    cases = np.bincount(numbers, positive) > 0
    if min(cases.sum(), len(np.unique(numbers[~positive]))) < FOLDS:
        raise SemclfError(
            f"An operating point needs {FOLDS} patients or more with the label, and {FOLDS} without."
        )
    order = np.lexsort((np.random.default_rng(seed).random(len(cases)), cases))
    return (order.argsort() % FOLDS)[numbers]


def choose_threshold(
    target: str, label: str, scores: np.ndarray, positive: np.ndarray, weights: np.ndarray | float = 1
) -> Threshold:
    """A row that a filter passed over has the score 0, which no threshold reaches."""
    figure, least = read_target(target)
    weights = np.broadcast_to(weights, scores.shape)
    levels = np.unique(np.append(scores[weights > 0], 0))
    cuts = np.maximum(levels[1:] / 2 + levels[:-1] / 2, np.nextafter(levels[:-1], 1))
    bands = cuts.searchsorted(scores, side="right")
    cases, others = (
        np.bincount(bands, weights * rows, len(levels)).cumsum() for rows in (positive, ~positive)
    )
    missed, cleared = cases[:-1], others[:-1]
    found, alarms = cases[-1] - missed, others[-1] - cleared
    figures = {
        "sensitivity": found / cases[-1],
        "specificity": cleared / others[-1],
        "ppv": found / (found + alarms),
        "npv": cleared / np.where(cleared > 0, cleared + missed, 1),
    }
    enough = np.flatnonzero(figures[figure] >= least)
    if not len(enough):
        raise SemclfError(
            f"No threshold gives {figure} {least:g} for '{label}' on held-out folds. The most is "
            f"{figures[figure].max(initial=0):.3f}. Ask for less, or try other features or no filter."
        )
    best = max(enough, key=lambda cut: (figures[FIGURES[figure]][cut], figures[figure][cut]))
    return Threshold(label, float(cuts[best]), **{name: float(each[best]) for name, each in figures.items()})
