"""What the topic models share: checks, threads, proportions, and tuning on validation data."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import ParameterGrid, train_test_split
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, check_non_negative, column_or_1d, validate_data
from threadpoolctl import threadpool_limits

from semclf.errors import SemclfError
from semclf.learning.topics.classes import one_against_rest
from semclf.learning.topics.lanes import pad, padded

Each = Callable[..., Iterable]
MOST_TOPICS = 1000
FEWEST_TO_TUNE = 40
"""Notes in the rarest class. With fewer, a validation score is noise and the first candidate is taken."""


def check_topics(n_topics: object) -> None:
    if not isinstance(n_topics, Integral) or not 1 <= int(n_topics) <= MOST_TOPICS:
        raise SemclfError(f"The number of topics must be from 1 to {MOST_TOPICS}, not '{n_topics}'.")


def shares(by_note: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Each row of topic counts as proportions. A note with no known word gets the prior's."""
    counts = by_note[:, : len(alpha)].astype(float)
    counts[~counts.any(axis=1)] = alpha
    counts /= counts.sum(axis=1, keepdims=True)
    return counts


def class_costs(signs: np.ndarray, balanced: bool) -> np.ndarray:
    """A column with each note's cost: 1 in the rarest class and, if `balanced`, less in larger ones."""
    _, classes, sizes = np.unique(signs, axis=0, return_inverse=True, return_counts=True)
    return (sizes.min() / sizes if balanced else np.ones(len(sizes)))[classes, None]


class TopicModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turns a matrix of word counts into topic proportions.

    Fitted, it has `components_` (each topic's word probabilities), `alpha_`, and `floor_` (the probability,
    in each topic, below which a word owes its place to the prior).
    """

    n_topics: int
    passes: int
    n_jobs: int | None
    random_state: int | None
    alpha_: np.ndarray
    components_: np.ndarray
    _grid: ClassVar[dict[str, tuple[float, ...]]] = {}
    """The candidates for each parameter that may be left as None, the safest first."""
    _optional: ClassVar[tuple[str, ...]] = ()
    """The other parameters that may be."""

    def fit(self, X: Any, y: Any = None) -> Self:
        with self._threads() as each:
            self._train(self._checked(X), None, each)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.infer(self._counts(X, reset=False))

    def infer(self, counts: csr_matrix) -> np.ndarray:
        """`transform` without its checks, for canonical counts that have the columns of training."""
        if self.components_.shape != (len(self.alpha_), counts.shape[1]):  # the kernels check no bounds
            raise SemclfError("The topics do not fit their vocabulary or their prior. Train the model again.")
        if counts.nnz < counts.shape[1]:  # a few notes need not copy the whole table
            return self._proportions(counts, np.arange(counts.nnz), self.components_.T[counts.indices])
        return self._proportions(counts, counts.indices, self.components_.T)

    def _proportions(self, counts: csr_matrix, rows: np.ndarray, by_word: np.ndarray) -> np.ndarray:
        """`rows` has a row of `by_word` for each entry of the counts."""
        by_note = padded(counts.shape[0], len(self.alpha_))
        matrix = counts.indptr, rows.astype(counts.indices.dtype, copy=False), counts.data.astype(np.float32)
        self._infer(*matrix, pad(by_word), pad(self.alpha_[None]), self.passes, by_note)
        return shares(by_note, self.alpha_)

    def _train(self, counts: csr_matrix, signs: Any, each: Each) -> Any:
        """Returns what a subclass needs of the training beyond the fitted attributes."""
        raise NotImplementedError

    def _infer(self, *arguments: Any) -> None:
        """One of the kernels of `inference`."""
        raise NotImplementedError

    def _keep(self, by_word: np.ndarray, beta: float, alpha: np.ndarray) -> None:
        smoothed = by_word[:, : len(alpha)] + np.float32(beta)
        mass = smoothed.sum(axis=0, dtype=float).astype(np.float32)
        smoothed /= mass
        self.floor_ = (beta + 0.5) / mass
        self.components_, self.alpha_, self._n_features_out = smoothed.T, alpha, len(alpha)

    def _checked(self, X: Any) -> csr_matrix:
        check_topics(self.n_topics)
        for name, value in self.get_params().items():
            kind = Integral if name in ("sweeps", "passes", "steps") else Real
            unset = value is None and name in (*self._grid, *self._optional)
            free = unset or name in ("n_jobs", "random_state", "balanced")
            if not free and not (isinstance(value, kind) and 1e-4 <= float(value) <= 1e6):
                what = "a whole number from 1" if kind is Integral else "a number from 0.0001"
                raise SemclfError(f"{name} must be {what} to 1000000, not '{value}'.")
        counts = self._counts(X, reset=True)
        if not counts.nnz:
            raise SemclfError("Topics cannot be learned from notes that have no words.")
        return counts

    def _counts(self, X: Any, reset: bool) -> csr_matrix:
        given = csr_matrix(validate_data(self, X, accept_sparse="csr", reset=reset))
        check_non_negative(given, type(self).__name__)
        counts = given.ceil().astype(np.int32)
        counts.sum_duplicates()
        counts.eliminate_zeros()
        return counts

    @contextmanager
    def _threads(self) -> Iterator[Each]:
        """A `map` for the two halves of a corpus. BLAS gets one thread: its rounding varies with more."""
        with threadpool_limits(1), ThreadPoolExecutor(2) as pool:
            yield pool.map if effective_n_jobs(self.n_jobs) > 1 else map

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


class Supervised(TopicModel):
    """Each class is a response, against the rest. Two classes are one response.

    Fitted, it also has `classes_`, `coef_` (responses by topics), `tuned_` (the parameters that validation
    chose) and `guided_score_` (`score` on the training notes while their labels guided their topics).
    """

    coef_: np.ndarray

    def fit(self, X: Any, y: Any = None, X_val: Any = None, y_val: Any = None) -> Self:
        """Without `X_val`, a quarter of X is set aside for tuning, and then all of X is learned from."""
        self._fit(X, y, X_val, y_val)
        return self

    def cross_fit_transform(self, X: Any, y: Any, X_val: Any = None, y_val: Any = None) -> np.ndarray:
        """Fits, and gives the proportions on which to train a classifier: inferred without the labels."""
        return self.fit(X, y, X_val, y_val).transform(X)

    def _fit(self, X: Any, y: Any, X_val: Any, y_val: Any) -> Any:
        counts = self._checked(X)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        y = column_or_1d(y)
        check_consistent_length(counts, y)
        self.classes_, self.responses_ = one_against_rest(y)
        open_ = {name: values for name, values in self._grid.items() if getattr(self, name) is None}
        candidates = list(ParameterGrid(open_))
        self.tuned_ = candidates[0]
        if open_ and np.unique_counts(y).counts.min() >= FEWEST_TO_TUNE:
            given = X_val is not None and set(self.classes_) <= set(y_val)
            split = (
                (counts, X_val, y, y_val)
                if given
                else train_test_split(counts, y, stratify=y, random_state=self.random_state)
            )
            self.tuned_ = max(candidates, key=lambda candidate: self._try(candidate, *split))
        with self._threads() as each:
            return self._train(counts, self._signs(y), each)

    def score(self, X: Any, y: Any) -> float:
        """The balanced accuracy of the model's own weights, on topics inferred without the labels."""
        return self._accuracy(self.transform(X), self._signs(y))

    def _setting(self, name: str) -> float:
        return self.tuned_.get(name, getattr(self, name))

    def _signs(self, y: Any) -> np.ndarray:
        """1 or -1 for each note and response."""
        return np.where(np.asarray(y)[:, None] == self.responses_, 1.0, -1.0)

    def _accuracy(self, proportions: np.ndarray, signs: np.ndarray) -> float:
        scores = proportions @ self.coef_.T
        if signs.shape[1] == 1:
            scores, signs = np.c_[-scores, scores], np.c_[-signs, signs]
        return balanced_accuracy_score(signs.argmax(axis=1), scores.argmax(axis=1))

    def _try(self, candidate: dict[str, float], X: Any, X_val: Any, y: Any, y_val: Any) -> float:
        """The validation AUC of a linear classifier on topics inferred without labels, as they are in use."""
        model = clone(self).set_params(**candidate)
        reader = Ridge().fit(np.sqrt(model.cross_fit_transform(X, y)), self._signs(y))
        scores = reader.predict(np.sqrt(model.transform(X_val)))
        return roc_auc_score(self._signs(y_val) > 0, scores)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
