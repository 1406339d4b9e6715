"""Precision, recall, F1 and AUC: the one place where they are computed. Labels are class numbers.

Counts have a column for each weighting of the notes, so that many redraws are measured at once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

Measures = dict[str, np.ndarray]
"""By name, with the weightings on the last axis."""
Summing = Callable[[np.ndarray, np.ndarray, int], sparse.csr_matrix]
"""As `Redraws.summing`."""
ClassRanks = tuple[sparse.csr_matrix, sparse.csr_matrix]
"""What counts the notes of one class, and the other notes, at each distinct score."""
TINY = 1e-12


class Unseen(NamedTuple):
    """The weight of the notes that a sample may have missed, and whether to count them as right."""

    total: np.ndarray
    given: np.ndarray
    """For each class, the part that the system could give that answer."""
    withheld: np.ndarray
    """For each class, the part that it could give another."""
    right: bool


NONE_UNSEEN = Unseen(np.zeros(1), np.zeros(1), np.zeros(1), right=False)


def tally(gold: np.ndarray, said: np.ndarray, classes: int, summing: Summing) -> sparse.csr_matrix:
    """Times a matrix of weights, this counts each class's hits, answers and notes."""
    ones = np.ones(len(gold))
    counted = (gold, gold == said), (said, ones), (gold, ones)
    return sparse.vstack([summing(rows, values, classes) for rows, values in counted], format="csr")


def note_by_note(rows: np.ndarray, values: np.ndarray, height: int) -> sparse.csr_matrix:
    """A `Summing` for weights that have a row for each note."""
    return sparse.csr_matrix((values.astype(float), (rows, np.arange(len(rows)))), shape=(height, len(rows)))


def f_measures(counts: np.ndarray, unseen: Unseen = NONE_UNSEEN) -> Measures:
    """Averages take in the classes that some note has. A class that is never given has precision 0."""
    hits, said, gold = np.split(counts, 3)
    present, notes = gold > 0, gold.sum(axis=0)
    pooled = (hits.sum(axis=0) + unseen.total * unseen.right) / (notes + unseen.total)
    spread = np.minimum(1, 2 / present.sum(axis=0))  # one note can count against two classes, and no more
    measures = {}
    for name, chances, mistakes in (
        ("precision", said, unseen.given),
        ("recall", gold, unseen.withheld),
        ("f1", (said + gold) / 2, unseen.total / 2),
    ):
        more = unseen.given if unseen.right else mistakes
        measures[name], each = (
            (hits + share * more * unseen.right) / np.maximum(chances + share * more, TINY)
            for share in (1, spread)
        )
        measures[f"macro_{name}"] = (each * present).sum(axis=0) / present.sum(axis=0)
        measures[f"weighted_{name}"] = (each * gold).sum(axis=0) / notes
        measures[f"pooled_{name}"] = pooled
    measures["cases"] = gold + unseen.total * unseen.right
    measures["prevalence"] = measures["cases"] / (notes + unseen.total)
    return measures


def class_ranks(gold: np.ndarray, scores: np.ndarray, summing: Summing) -> list[ClassRanks]:
    """For each class against the rest. Of two classes one is enough, and a single class has none."""
    present, ranked = np.unique(gold), []
    for label in present if len(present) > 2 else present[1:]:
        distinct, ranks = np.unique(scores[:, label], return_inverse=True)
        own = gold == label
        ranked.append((summing(ranks, own, len(distinct)), summing(ranks, ~own, len(distinct))))
    return ranked


def auc(ranked: list[ClassRanks], weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean over the classes, and the weight of the notes on which it rests: those of the rarer side."""
    areas, rarer = [], []
    for own, other in ranked:
        positive, negative = own @ weights, other @ weights
        sides = positive.sum(axis=0), negative.sum(axis=0)
        below = negative.cumsum(axis=0) - negative / 2
        areas.append((positive * below).sum(axis=0) / np.maximum(sides[0] * sides[1], TINY))
        rarer.append(np.minimum(*sides))
    return np.mean(areas, axis=0), np.sum(rarer, axis=0)


def mean(repeats: list[Measures]) -> Measures:
    if len(repeats) == 1:
        return repeats[0]
    return {name: np.mean([measures[name] for measures in repeats], axis=0) for name in repeats[0]}
