"""Ways to make one decision of a note's sentences.

Each takes the sentences' labels, as places in the order of precedence, and their scores. It gives the
note's label and scores.
"""

from collections.abc import Callable

import numpy as np

Merged = tuple[int, np.ndarray]


def vote(labels: np.ndarray, scores: np.ndarray) -> Merged:
    """The most frequent label, with ties broken by precedence, as McCormick et al. merged."""
    return _with_scores(np.bincount(labels).argmax(), labels, scores)


def precedence(labels: np.ndarray, scores: np.ndarray) -> Merged:
    """The first label that any sentence has."""
    return _with_scores(labels.min(), labels, scores)


def mean(labels: np.ndarray, scores: np.ndarray) -> Merged:
    """The label with the best mean score."""
    means = scores.mean(axis=0)
    return int(means.argmax()), means


def confident(labels: np.ndarray, scores: np.ndarray) -> Merged:
    """The label of the surest sentence."""
    surest = scores[np.arange(len(labels)), labels].argmax()
    return int(labels[surest]), scores[surest]


def strongest(labels: np.ndarray, scores: np.ndarray) -> Merged:
    """The sentence that is least like the last label, so that a harmless one never hides a risk."""
    chosen = scores[:, -1].argmin()
    return int(labels[chosen]), scores[chosen]


def _with_scores(label: np.integer, labels: np.ndarray, scores: np.ndarray) -> Merged:
    return int(label), scores[labels == label].mean(axis=0)


MERGES: dict[str, Callable[[np.ndarray, np.ndarray], Merged]] = {
    merge.__name__: merge for merge in (vote, precedence, mean, confident, strongest)
}
