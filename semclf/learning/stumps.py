"""One round of real AdaBoost.MH: find the stump with the least Z, score its blocks, and reweigh.

`weights` has a row for each example and two columns for each label: the first holds the weight if the
example lacks the label, the second if it has it.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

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
    return Cuts(rows, column, threshold, start, last + 1, X.indptr[column].astype(np.int64), missing_end)


@njit(cache=True, fastmath=True, inline="always")
def _add(sums: np.ndarray, weights: np.ndarray, rows: np.ndarray, start: int, end: int) -> None:
    for j in range(0, len(sums), 2):
        lacks = has = 0.0
        for place in range(start, end):
            lacks += weights[rows[place], j]
            has += weights[rows[place], j + 1]
        sums[j] += lacks
        sums[j + 1] += has


@njit(cache=True, fastmath=True)
def best_cut(cuts: Cuts, weights: np.ndarray, abstain: bool) -> int:
    """The first cut with the least Z, so that a shorter term wins a tie."""
    rows, column, _, start, end, missing_start, missing_end = cuts
    width = weights.shape[1]
    total, far, missing = weights.sum(axis=0), np.zeros(width), np.zeros(width)
    best, least = 0, 1e9
    for cut in range(len(column)):
        if cut == 0 or column[cut] != column[cut - 1]:
            missing[:] = 0
            _add(missing, weights, rows, missing_start[cut], missing_end[cut])
        if cut == 0 or start[cut] != start[cut - 1]:
            far[:] = 0
            _add(far, weights, rows, start[cut], end[cut])
        else:
            _add(far, weights, rows, end[cut - 1], end[cut])
        z = 0.0
        for j in range(0, width, 2):
            z += 2 * np.sqrt(far[j] * far[j + 1])
            lacks, has = total[j] - far[j], total[j + 1] - far[j + 1]
            if abstain:
                z += lacks + has
            else:
                z += 2 * np.sqrt(max(lacks - missing[j], 0.0) * max(has - missing[j + 1], 0.0))
                z += 2 * np.sqrt(missing[j] * missing[j + 1])
        if z < least - TIE:
            best, least = cut, z
    return best


@njit(cache=True)
def take_cut(cuts: Cuts, cut: int, weights: np.ndarray, abstain: bool, smoothing: float) -> np.ndarray:
    """The cut's score for each block and label. The weights are updated in place."""
    height, width = weights.shape
    far, near = (ABOVE, BELOW) if cuts.threshold[cut] > 0 else (BELOW, ABOVE)
    block = np.full(height, near)
    block[cuts.rows[cuts.start[cut] : cuts.end[cut]]] = far
    block[cuts.rows[cuts.missing_start[cut] : cuts.missing_end[cut]]] = MISSING
    sums = np.zeros((3, width))
    for row in range(height):
        for j in range(width):
            sums[block[row], j] += weights[row, j]
    scores = np.log((sums[:, 1::2] + smoothing) / (sums[:, ::2] + smoothing)) / 2
    if abstain:
        scores[near] = scores[MISSING] = 0
    factors = np.empty((3, width))
    factors[:, ::2], factors[:, 1::2] = np.exp(scores), np.exp(-scores)
    factors /= (factors * sums).sum()
    for row in range(height):
        for j in range(width):
            weights[row, j] *= factors[block[row], j]
    return scores
