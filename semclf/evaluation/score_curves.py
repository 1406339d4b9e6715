"""The ROC, precision-recall and calibration curves of a system's scores for the positive class."""

import numpy as np

from semclf.evaluation.scorecard import Points

MOST_BANDS, NOTES_IN_A_BAND = 10, 20


def roc(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Points:
    from sklearn.metrics import roc_curve

    false, true, _ = roc_curve(positive, scores, sample_weight=weights)
    return _thinned(false, true)


def precision_recall(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Points:
    from sklearn.metrics import precision_recall_curve

    precision, recall, _ = precision_recall_curve(positive, scores, sample_weight=weights)
    return _thinned(recall[-2::-1], precision[-2::-1])  # the last point is that of no threshold


def calibration(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Points:
    """In bands of about equally many notes. scikit-learn's `calibration_curve` takes no weights."""
    count = min(max(len(scores) // NOTES_IN_A_BAND, 2), MOST_BANDS)
    bands = np.searchsorted(np.quantile(scores, np.arange(1, count) / count), scores)
    notes, *sums = (np.bincount(bands, weights * values) for values in (1, scores, positive))
    return _listed(np.column_stack(sums)[notes > 0] / notes[notes > 0, None])


def _thinned(x: np.ndarray, y: np.ndarray) -> Points:
    """About a point for each hundredth of the way along the curve, with both its ends."""
    points = np.column_stack([x, y])
    travelled = np.abs(np.diff(points, axis=0, prepend=points[:1])).sum(axis=1).cumsum()
    spaced = np.unique((travelled * 100).astype(int), return_index=True)[1]
    return _listed(points[np.union1d(spaced, [len(points) - 1])])


def _listed(points: np.ndarray) -> Points:
    return [(x, y) for x, y in points.round(4).tolist()]
