"""A linear SVM that optimises the area under the ROC curve, as SVM-perf does (Joachims 2005)."""

from itertools import islice
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import issparse
from scipy.special import expit, log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import validate_data
from threadpoolctl import threadpool_limits

from semclf.errors import SemclfError
from semclf.learning.linear import Linear
from semclf.learning.topics.classes import one_against_rest

COSTS = 10 ** np.arange(1, 6.1, 0.5)
"""The candidates for C, where the features' variances sum to 1."""
DECLINE = 0.002
"""Larger candidates are not tried once validation AUC has fallen so far."""
FOLDS = 5
ENOUGH = 1000
"""Folds are added until they hold so many notes of the rarer side."""

HeldOut = tuple[Any, np.ndarray, Any, np.ndarray]
"""Training rows and whether each is positive, then the same for validation."""


def pair_loss(scores: np.ndarray, positive: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean hinge loss over all positive-negative pairs, and its gradient in the scores, by one sort."""
    order = np.argsort(scores - positive)
    inside = positive[order]
    # A pair has a loss where its negative sorts after its positive, now that positives have lost the margin.
    positives_before, negatives_after = np.cumsum(inside), np.cumsum(~inside[::-1])[::-1]
    gradient = np.empty(len(scores))
    gradient[order] = np.where(inside, -negatives_after, positives_before)
    gradient /= positives_before[-1] * negatives_after[0]
    return gradient @ (scores - positive), gradient


def solve(X: Any, positive: np.ndarray, C: float, start: np.ndarray, tol: float) -> np.ndarray:
    """Minimises |w|² / 2 + C · pair loss. Among many pairs the kinks are slight, so L-BFGS serves."""

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = pair_loss(X @ weights, positive)
        return weights @ weights / (2 * C) + loss, weights / C + X.T @ gradient

    options = {"ftol": tol, "gtol": 0, "maxiter": 500, "maxls": 40, "maxcor": 6}
    return minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x


def calibrate(scores: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
    """Platt's sigmoid, as a slope and an intercept. The slope stays positive, so that the ranking stands."""
    centre, scale, n_positive = scores.mean(), scores.std() or 1.0, positive.sum()
    standard = (scores - centre) / scale
    target = np.where(positive, (n_positive + 1) / (n_positive + 2), 1 / (len(scores) - n_positive + 2))

    def objective(line: np.ndarray) -> tuple[float, np.ndarray]:
        logit = line[0] * standard + line[1]
        error = expit(logit) - target
        loss = np.mean((1 - target) * logit - log_expit(logit))
        return loss, np.array([np.mean(error * standard), error.mean()])

    slope, level = minimize(objective, [1, 0], jac=True, bounds=[(0.01, None), (None, None)]).x
    return slope / scale, level - slope * centre / scale


class AucSVM(Linear, ClassifierMixin, BaseEstimator):
    """A linear SVM that optimises AUC, with calibrated probabilities. Many classes go one against the rest.

    `C` weighs the mean loss of a pair, and is chosen on validation data unless it is given. Fitted, it has
    `C_`, and `coef_` and `intercept_`, which give log odds; `coef_ / slope_` is the SVM's own solution.
    """

    feature_options: ClassVar = {"words": {"punctuation": True}}

    def __init__(self, C: float | None = None, tol: float = 1e-5, random_state: int | None = 0) -> None:
        self.C = C
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any, X_val: Any = None, y_val: Any = None) -> Self:
        """Without `X_val`, folds of X choose C and calibrate, and then all of X is learned from."""
        if self.C is not None and not (isinstance(self.C, Real) and 0 < float(self.C) < np.inf):
            raise SemclfError(f"C must be a positive number, not '{self.C}'.")
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float)
        check_classification_targets(y)
        self.classes_, responses = one_against_rest(y)
        with threadpool_limits(1):  # BLAS rounds differently with more
            fitted = [self._rank(X, y == label, X_val, np.asarray(y_val) == label) for label in responses]
        self.C_, weights, self.slope_, self.intercept_ = map(np.array, zip(*fitted, strict=True))
        self.coef_ = weights * self.slope_[:, None]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return expit(np.outer(scores, [-1, 1])) if scores.ndim == 1 else softmax(log_expit(scores), axis=1)

    def _rank(self, X: Any, positive: np.ndarray, X_val: Any, val: np.ndarray) -> tuple:
        """C, the weights, and the calibration's slope and intercept, for one class against the rest."""
        given = X_val is not None and val.any() and not val.all()
        splits = [(X, positive, X_val, val)] if given else self._folds(X, positive)
        variance = (mean_variance_axis(X, 0)[1] if issparse(X) else X.var(axis=0)).sum() or 1.0
        truth = np.concatenate([split[3] for split in splits])
        weights = [np.zeros(X.shape[1])] * len(splits)
        best = -1.0, 0.0, weights[0], truth
        for C in [self.C] if self.C else COSTS / variance:
            weights = [
                solve(*split[:2], C, start, self.tol) for split, start in zip(splits, weights, strict=True)
            ]
            scores = [split[2] @ own for split, own in zip(splits, weights, strict=True)]
            auc = np.mean([roc_auc_score(split[3], own) for split, own in zip(splits, scores, strict=True)])
            # The loss leaves each fold's scores an offset of their own.
            offsets = [np.mean(split[0] @ own) for split, own in zip(splits, weights, strict=True)]
            pooled = np.concatenate([own - offset for own, offset in zip(scores, offsets, strict=True)])
            if auc > best[0] + 1e-4:
                best = auc, C, weights[0], pooled
            elif auc < best[0] - DECLINE:
                break
        _, C, start, pooled = best
        final = solve(X, positive, C, start, self.tol)
        slope, intercept = calibrate(pooled, truth)
        return C, final, slope, intercept - slope * np.mean(X @ final)

    def _folds(self, X: Any, positive: np.ndarray) -> list[HeldOut]:
        rarer = min(positive.sum(), (~positive).sum())
        if rarer < 2:  # a lone note cannot be on both sides of a fold
            return [(X, positive, X, positive)]
        folds = StratifiedKFold(min(FOLDS, rarer), shuffle=True, random_state=self.random_state)
        needed = islice(folds.split(X, positive), -(-ENOUGH * FOLDS // rarer))
        return [(X[train], positive[train], X[held], positive[held]) for train, held in needed]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
