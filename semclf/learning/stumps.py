"""One round of real AdaBoost.MH: find the stump with the least Z, score its blocks, and reweigh.

`weights` has a row for each label and a column for each example. A weight is negative where the example
lacks the label.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from semclf.kernels import kernel

BELOW, ABOVE, MISSING = range(3)
TIE = 1e-12


class Cuts(NamedTuple):
    """Every stump worth trying. A term is a column whose only cut parts 1 from 0.

    A column's cells are ordered: missing, then positive and negative ones, each from the far end towards
    zero. So the side of a cut away from zero is a run of `rows`, and zeros are never visited.
    """

    rows: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    start: np.ndarray
    end: np.ndarray
    missing_start: np.ndarray
    missing_end: np.ndarray


def find_cuts(X: sparse.csc_matrix) -> Cuts:
    distinct = _distinct_columns(X)
    X = X[:, distinct]
    rows, values = X.indices.astype(np.uint32), X.data
    column = np.repeat(np.arange(X.shape[1]), np.diff(X.indptr))
    missing = np.isnan(values)
    run = 3 * column + np.where(missing, 0, 1 + (values < 0))
    if not (values == 1).all():
        order = np.lexsort((-np.abs(values), run))
        rows, values, missing, run = rows[order], values[order], missing[order], run[order]
    following = np.where(np.append(run[1:] == run[:-1], False), np.roll(values, -1), 0)
    last = np.flatnonzero(~missing & (values != following))
    column = column[last]
    threshold = values[last] / 2 + following[last] / 2
    start, missing_end = np.searchsorted(run, run[last]), np.searchsorted(run, 3 * column + 1)
    missing_start = X.indptr[column].astype(np.int64)
    return Cuts(rows, distinct[column], threshold, start, last + 1, missing_start, missing_end)


def _distinct_columns(X: sparse.csc_matrix) -> np.ndarray:
    """All but the terms that stand in the same rows as an earlier one, as most rare n-grams do."""
    tickets = np.random.default_rng(0).integers(2**64, size=X.shape[0], dtype=np.uint64)
    hashes = np.diff(np.append(np.uint64(0), tickets[X.indices].cumsum())[X.indptr])
    kept = np.diff(np.append(0, np.cumsum(X.data != 1))[X.indptr]) > 0
    terms = np.flatnonzero(~kept)
    kept[terms[np.unique(hashes[terms], return_index=True)[1]]] = True
    return np.flatnonzero(kept)


@kernel(fastmath=True, inline="always")
def _sum(weights: np.ndarray, rows: np.ndarray, start: int, end: int) -> tuple[float, float]:
    """The weight of some rows that lack one label, and of those that have it."""
    whole = signed = 0.0
    for place in range(np.uint64(start), np.uint64(end)):
        whole += abs(weights[rows[place]])
        signed += weights[rows[place]]
    return max(whole - signed, 0.0) / 2, max(whole + signed, 0.0) / 2


@kernel(fastmath=True)
def best_cut(cuts: Cuts, weights: np.ndarray, abstain: bool) -> int:
    """The first cut with the least Z, so that a shorter term wins a tie."""
    rows, _, _, start, end, missing_start, missing_end = cuts
    z = np.zeros(len(start))
    for own in weights:  # One label's weights fit in the processor's cache.
        all_lacks, all_has = -np.minimum(own, 0).sum(), np.maximum(own, 0).sum()
        lacks = has = missing_lacks = missing_has = 0.0
        for cut in range(len(start)):
            if cut and start[cut] == start[cut - 1]:
                more_lacks, more_has = _sum(own, rows, end[cut - 1], end[cut])
                lacks, has = lacks + more_lacks, has + more_has
            else:
                missing_lacks, missing_has = _sum(own, rows, missing_start[cut], missing_end[cut])
                lacks, has = _sum(own, rows, start[cut], end[cut])
            z[cut] += np.sqrt(lacks * has)
            if abstain:
                z[cut] += (all_lacks - lacks + all_has - has) / 2
            else:
                z[cut] += np.sqrt(
                    max((all_lacks - lacks - missing_lacks) * (all_has - has - missing_has), 0.0)
                )
                z[cut] += np.sqrt(missing_lacks * missing_has) if missing_has else 0.0
    return int(np.argmax(z <= z.min() + TIE))


@kernel()
def take_cut(cuts: Cuts, cut: int, weights: np.ndarray, abstain: bool, smoothing: float) -> np.ndarray:
    """The cut's score for each block and label. The weights are updated in place."""
    far, near = (ABOVE, BELOW) if cuts.threshold[cut] > 0 else (BELOW, ABOVE)
    block = np.full(weights.shape[1], near)
    block[cuts.rows[cuts.start[cut] : cuts.end[cut]]] = far
    block[cuts.rows[cuts.missing_start[cut] : cuts.missing_end[cut]]] = MISSING
    sums = np.zeros((2, 3, len(weights)))
    for label, own in enumerate(weights):
        for row, weight in enumerate(own):
            sums[int(weight > 0), block[row], label] += abs(weight)
    scores = np.log((sums[1] + smoothing) / (sums[0] + smoothing)) / 2
    if abstain:
        scores[near] = scores[MISSING] = 0
    factors = np.stack((np.exp(scores), np.exp(-scores)))
    factors /= (factors * sums).sum()
    for label, own in enumerate(weights):
        for row, weight in enumerate(own):
            own[row] *= factors[int(weight > 0), block[row], label]
    return scores
