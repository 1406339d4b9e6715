"""Precision, recall, F and AUC, for many reweightings of the notes at once.

A matrix of weights has a row for each note and a column for each sample. Labels are class numbers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

SAMPLES = 1000
CELLS = 2_000_000
"""How many weights are held at a time."""
Figures = dict[str, np.ndarray]
"""By name, with the samples on the last axis."""


class Answers(NamedTuple):
    """What one system said, for each repeat and note."""

    labels: np.ndarray
    scores: np.ndarray | None = None
    """The last axis has the classes."""


def bootstrap(gold: np.ndarray, answers: Answers, classes: int, groups: np.ndarray, seed: int) -> Figures:
    """Sample 0 is the notes as they are. The others redraw whole groups, alike for every system."""
    size, rng = groups.max() + 1, np.random.default_rng(seed)
    tallies = [_tally(gold, labels, classes) for labels in answers.labels]
    rankings = [] if answers.scores is None else [_rankings(gold, scores) for scores in answers.scores]

    def measure(weights: np.ndarray) -> Figures:
        figures = _mean([_f_measures(tally @ weights) for tally in tallies])
        if any(rankings):
            figures["auc"] = np.mean([_auc(ranking, weights) for ranking in rankings], axis=0)
        return figures

    parts = [measure(np.ones((len(gold), 1)))]
    for samples in _chunks(len(gold)):
        draws = [np.bincount(rng.integers(size, size=size), minlength=size) for _ in range(samples)]
        parts.append(measure(np.array(draws, dtype=float).T[groups]))
    return {name: np.concatenate([part[name] for part in parts], axis=-1) for name in parts[0]}


def randomisation(
    gold: np.ndarray, first: Answers, second: Answers, classes: int, groups: np.ndarray, seed: int
) -> dict[str, float]:
    """For the two F1s, how often swapping the systems' answers at random gives as large a difference."""
    rng, both = np.random.default_rng(seed), np.broadcast_arrays(first.labels, second.labels)
    pairs = [(_tally(gold, a, classes), _tally(gold, b, classes)) for a, b in zip(*both, strict=True)]

    def gaps(swapped: np.ndarray) -> np.ndarray:
        ones = _mean([_f_measures(a.sum(axis=1).A + (b - a) @ swapped) for a, b in pairs])
        others = _mean([_f_measures(b.sum(axis=1).A + (a - b) @ swapped) for a, b in pairs])
        return np.abs([ones[name] - others[name] for name in names])

    names = "weighted_f1", "macro_f1"
    seen = gaps(np.zeros((len(gold), 1))) - 1e-12
    swaps = (rng.integers(2, size=(groups.max() + 1, samples))[groups] for samples in _chunks(len(gold)))
    reached = sum((gaps(swapped) >= seen).sum(axis=1) for swapped in swaps)
    return dict(zip(names, np.divide(reached + 1, SAMPLES + 1).tolist(), strict=True))


def _chunks(notes: int) -> Iterator[int]:
    step = max(1, CELLS // notes)
    return (min(step, SAMPLES - done) for done in range(0, SAMPLES, step))


def _mean(repeats: list[Figures]) -> Figures:
    return {name: np.mean([figures[name] for figures in repeats], axis=0) for name in repeats[0]}


def _marks(rows: np.ndarray, values: np.ndarray, height: int) -> sparse.csr_matrix:
    """Sums the weights of the notes, times their values, into their rows."""
    return sparse.csr_matrix((values.astype(float), (rows, np.arange(len(rows)))), shape=(height, len(rows)))


def _tally(gold: np.ndarray, said: np.ndarray, classes: int) -> sparse.csr_matrix:
    """Counts each class's hits, answers and notes."""
    ones = np.ones(len(gold))
    counted = (gold, gold == said), (said, ones), (gold, ones)
    return sparse.vstack([_marks(rows, values, classes) for rows, values in counted], format="csr")


def _f_measures(counts: np.ndarray) -> Figures:
    """Averages take in the classes that some note has. A class that is never given has precision 0."""
    hits, said, gold = np.split(counts, 3)
    present = gold > 0
    figures = {}
    for name, chances in {"precision": said, "recall": gold, "f1": (said + gold) / 2}.items():
        each = hits / np.maximum(chances, 1e-9)
        figures[name] = np.where(present, each, np.nan)
        figures[f"macro_{name}"] = each.sum(axis=0) / present.sum(axis=0)
        figures[f"weighted_{name}"] = (each * gold).sum(axis=0) / gold.sum(axis=0)
        figures[f"pooled_{name}"] = hits.sum(axis=0) / chances.sum(axis=0)
    return figures


def _rankings(gold: np.ndarray, scores: np.ndarray) -> list[tuple[sparse.csr_matrix, sparse.csr_matrix]]:
    """For each class against the rest, what counts its notes and the others at each distinct score."""
    present = np.unique(gold)
    rankings = []
    for label in present if len(present) > 2 else present[1:]:
        distinct, ranks = np.unique(scores[:, label], return_inverse=True)
        rankings.append(
            (_marks(ranks, gold == label, len(distinct)), _marks(ranks, gold != label, len(distinct)))
        )
    return rankings


def _auc(rankings: list[tuple[sparse.csr_matrix, sparse.csr_matrix]], weights: np.ndarray) -> np.ndarray:
    """The mean over the classes that a sample has."""
    areas = known = np.zeros(weights.shape[1])
    for own, other in rankings:
        positive, negative = own @ weights, other @ weights
        pairs = positive.sum(axis=0) * negative.sum(axis=0)
        areas = areas + (positive * (negative.cumsum(axis=0) - negative / 2)).sum(axis=0) / np.maximum(
            pairs, 1
        )
        known = known + (pairs > 0)
    return areas / np.where(known, known, np.nan)
