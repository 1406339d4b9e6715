"""BoosTexter: real AdaBoost.MH over stumps (Schapire and Singer 2000)."""

from collections.abc import Iterator, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import column_or_1d, validate_data

from semclf.learning.linear import validated

MATRIX: dict[str, Any] = {"accept_sparse": ["csr", "csc"], "dtype": float, "ensure_all_finite": "allow-nan"}
CELLS = 4_000_000


class Rule(NamedTuple):
    """One weak hypothesis: the label that a term or threshold speaks for most, and how strongly."""

    term: str
    label: str
    weight: float


class BoosTexter(ClassifierMixin, BaseEstimator):
    """Real AdaBoost.MH over n-grams and numeric thresholds.

    `y` holds one class for each row, or a 0/1 column for each label. With `abstain`, a stump is silent
    where its term is absent. With `patience`, training ends when that many rounds have not lowered the
    loss on validation rows: `X_val`, or else a share of `X`.
    """

    feature_options: ClassVar = {
        "words": {"ngrams": 4, "weighting": "binary", "stems": "auto"},
        "columns": {"scale": False},
    }
    _parameter_constraints: ClassVar = {
        "rounds": [Interval(Integral, 1, None, closed="left")],
        "abstain": ["boolean"],
        "smoothing": [Interval(Real, 0, None, closed="neither")],
        "patience": [Interval(Integral, 1, None, closed="left"), None],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        rounds: int = 40,
        *,
        abstain: bool = False,
        smoothing: float = 0.5,
        patience: int | None = None,
        validation_fraction: float = 0.1,
        random_state: int | None = None,
    ) -> None:
        self.rounds = rounds
        self.abstain = abstain
        self.smoothing = smoothing
        self.patience = patience
        self.validation_fraction = validation_fraction
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.classifier_tags.multi_label = True
        return tags

    def fit(self, X: Any, y: Any, X_val: Any = None, y_val: Any = None) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, multi_output=True, **MATRIX)
        check_classification_targets(y)
        self.multilabel_ = type_of_target(y) == "multilabel-indicator"
        self.classes_ = np.arange(y.shape[1]) if self.multilabel_ else np.unique(column_or_1d(y, warn=True))
        if len(self.classes_) < 2:
            raise ValueError("BoosTexter needs two classes or more, but y has one class.")
        X, has = sparse.csr_matrix(X), self._indicate(y)
        if self.patience is None:
            self._boost(X, has)
        elif X_val is not None:
            self._boost(X, has, (validate_data(self, X_val, reset=False, **MATRIX), self._indicate(y_val)))
        else:
            order = check_random_state(self.random_state).permutation(len(has))
            held, kept = np.split(order, [max(1, int(len(has) * self.validation_fraction))])
            self._boost(X[kept], has[kept], (X[held], has[held]))
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        X, rounds = validated(self, X, **MATRIX), np.arange(len(self.columns_))
        sums = np.vstack([self.scores_[rounds, blocks].sum(axis=1) for blocks in self._batches(X)])
        return sums.ravel() if sums.shape[1] == 1 else sums

    def predict(self, X: Any) -> np.ndarray:
        sums = self.decision_function(X)
        if self.multilabel_:
            return (sums > 0).astype(int)
        return self.classes_[(sums > 0).astype(int) if sums.ndim == 1 else sums.argmax(axis=1)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """A label's sum estimates half its log odds."""
        odds = 2 * self.decision_function(X)
        if odds.ndim == 1:
            return expit(np.column_stack([-odds, odds]))
        return expit(odds) if self.multilabel_ else softmax(log_expit(odds), axis=1)

    def contributions(self, X: Any, label: object) -> sparse.csr_matrix:
        """How far each cell moves the label's sum from a typical row's. An absent term moves nothing."""
        scores = self._by_class()[:, :, list(self.classes_).index(label)]
        rounds = np.arange(len(self.columns_))
        # Files of format 1 have no shares, and measure from an absent term or a missing number.
        shares = getattr(self, "shares_", np.eye(3)[np.where(self.terms_, 0, 2)])
        moves = scores - (scores * shares).sum(axis=1, keepdims=True)
        moves[self.terms_, 0] = 0
        moved = np.vstack([moves[rounds, blocks] for blocks in self._batches(X)])
        rows, stumps = np.nonzero(moved)
        ends = rows.searchsorted(np.arange(X.shape[0] + 1))
        cells = sparse.csr_matrix((moved[rows, stumps], self.columns_[stumps], ends), shape=X.shape)
        cells.sum_duplicates()
        return cells

    def rules(self, names: Sequence[str]) -> list[Rule]:
        """The stumps in the order learned, given the names of X's columns."""
        rules = []
        for column, threshold, scores, term in zip(
            self.columns_, self.thresholds_, self._by_class(), self.terms_, strict=True
        ):
            moves = scores[1] - scores[0]
            # Of two classes, a term speaks for one. Of more, its point may be to rule one out.
            best = moves.argmax() if moves.max() > 0 else moves.argmin()
            name = names[column] if term else f"{names[column]} > {threshold:.4g}"
            rules.append(Rule(name, str(self.classes_[best]), float(moves[best])))
        return rules

    def _indicate(self, y: Any) -> np.ndarray:
        """Which labels each row has. Two classes mirror each other, so one column serves for both."""
        if self.multilabel_:
            return sparse.csr_matrix(y).toarray() > 0
        has = np.reshape(y, (-1, 1)) == self.classes_
        return has[:, 1:] if len(self.classes_) == 2 else has

    def _batches(self, X: Any) -> Iterator[np.ndarray]:
        """The block of each row in each round, for a bounded number of rows at a time."""
        height, step = X.shape[0], max(1, CELLS // max(1, self.scores_.size))
        for start in range(0, height, step):
            yield _blocks(X if height <= step else X[start : start + step], self.columns_, self.thresholds_)

    def _by_class(self) -> np.ndarray:
        mirrored = self.scores_.shape[2] == 1
        return np.concatenate([-self.scores_, self.scores_], axis=2) if mirrored else self.scores_

    def _boost(self, X: sparse.csr_matrix, has: np.ndarray, validation: Any = None) -> None:
        from semclf.learning import stumps

        X = X.tocsc()
        X.sum_duplicates()
        X.eliminate_zeros()
        cuts = stumps.find_cuts(X)
        weights = np.ascontiguousarray(np.where(has.T, 1, -1) / has.size)
        stopping = _Stopping(*validation) if validation else None
        chosen, scores = [], []
        for _ in range(self.rounds if len(cuts.column) else 0):
            cut = stumps.best_cut(cuts, weights, self.abstain)
            chosen.append(cut)
            scores.append(stumps.take_cut(cuts, cut, weights, self.abstain, self.smoothing / has.size))
            if stopping and stopping.add(cuts.column[cut], cuts.threshold[cut], scores[-1]) == self.patience:
                break
        kept = stopping.best if stopping else len(chosen)
        self.columns_, self.thresholds_ = cuts.column[chosen[:kept]], cuts.threshold[chosen[:kept]]
        self.scores_ = np.reshape(scores[:kept], (kept, 3, has.shape[1]))
        """For each round, block (absent or below, present or above, missing) and label."""
        self.terms_ = np.array([(X[:, column].data == 1).all() for column in self.columns_], dtype=bool)
        blocks = [_blocks(X, [c], t)[:, 0] for c, t in zip(self.columns_, self.thresholds_, strict=True)]
        self.shares_ = np.reshape([np.bincount(own, minlength=3) for own in blocks], (kept, 3)) / len(has)
        """For each round and block, its share of the training rows."""


class _Stopping:
    """Follows the logistic loss on validation rows. One odd row would swamp the exponential loss."""

    def __init__(self, X: Any, has: np.ndarray) -> None:
        self.X, self.signs = sparse.csc_matrix(X), np.where(has, 1, -1)
        self.sums = np.zeros(has.shape)
        self.rounds, self.best, self.least = 0, 0, np.inf

    def add(self, column: int, threshold: float, scores: np.ndarray) -> int:
        """Takes one more stump, and says how many rounds have passed since the best."""
        self.rounds += 1
        self.sums += scores[_blocks(self.X, [column], threshold)[:, 0]]
        loss = -log_expit(2 * self.signs * self.sums).sum()
        if loss < self.least:
            self.best, self.least = self.rounds, loss
        return self.rounds - self.best


def _blocks(X: Any, columns: Any, thresholds: Any) -> np.ndarray:
    values = X[:, columns].toarray() if sparse.issparse(X) else X[:, columns]
    return np.where(np.isnan(values), 2, values > thresholds)
