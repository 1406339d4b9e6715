"""Features and a classifier, joined: fits them, and scores instances."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils._param_validation import InvalidParameterError
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import ThreadpoolController

from semclf.blame import blame
from semclf.errors import RecordError, SemclfError
from semclf.learning.linear import shares_of
from semclf.learning.terms import Locate
from semclf.notes import Note

LabelledNotes = tuple[Sequence[Note], np.ndarray]
_thread_pools = cache(ThreadpoolController)
"""Finding them means a look at every loaded library, so it is done once."""


class Vectors(NamedTuple):
    notes: Sequence[Note]
    X: Any
    locators: list[Locate | None]
    """One for each feature."""


class Learner:
    def __init__(
        self,
        features: dict[str, Any],
        classifier: Any,
        widths: Sequence[int] = (),
        typical: np.ndarray | None = None,
    ) -> None:
        self.features, self.classifier = features, classifier
        self.widths = list(widths)
        """How many columns each feature gives, once fitted."""
        self.typical = typical
        """A typical training row. Files of format 1 do not have it."""

    def unfitted(self) -> "Learner":
        return Learner({name: clone(each) for name, each in self.features.items()}, clone(self.classifier))

    def fit(
        self, training: LabelledNotes, validation: LabelledNotes | None = None, jobs: int | None = None
    ) -> None:
        notes, labels = training
        blocks = []
        # How BLAS shares out a sum changes its last bits, and so the model.
        with _thread_pools().limit(limits=1, user_api="blas"):
            for name, feature in self.features.items():
                with _fitting(name, notes), _jobs(feature, jobs):
                    wanted = validation if has_fit_parameter(feature, "X_val") else None
                    extra = {"X_val": wanted[0], "y_val": wanted[1]} if wanted else {}
                    fit = getattr(feature, "cross_fit_transform", feature.fit_transform)
                    blocks.append(fit(notes, labels, **extra))
            self.widths = [np.shape(block)[1] for block in blocks]
            if not sum(self.widths):
                raise SemclfError(
                    "No term was seen for two patients, so there is nothing to learn from. "
                    "Add notes, or keep rare terms with the option min_patients=1."
                )
            # HistGradientBoostingClassifier takes them only if it was told to stop early.
            stops = getattr(self.classifier, "early_stopping", True) is True
            wanted = validation if stops and has_fit_parameter(self.classifier, "X_val") else None
            extra = {"X_val": self.transform(wanted[0]).X, "y_val": wanted[1]} if wanted else {}
            with _fitting(type(self.classifier).__name__, ()), _jobs(self.classifier, jobs):
                self.classifier.fit(self._join(blocks), labels, **extra)
        rows = map(_typical_row, self.features.values(), blocks)
        self.typical = np.nan_to_num(np.concatenate(list(rows))).astype(np.float32)

    def transform(self, notes: Sequence[Note]) -> Vectors:
        blocks, locators = [], []
        for name, feature in self.features.items():
            with blame(f"'{name}'", notes):
                traced = (
                    feature.trace(notes) if hasattr(feature, "trace") else (feature.transform(notes), None)
                )
            blocks.append(traced[0])
            locators.append(traced[1])
        return Vectors(notes, self._join(blocks), locators)

    def predict(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each row's place in `classifier.classes_`, and its scores for them, which sum to 1."""
        classifier = self.classifier
        with blame(f"'{type(classifier).__name__}'", ()):
            if hasattr(classifier, "predict_proba"):
                scores = np.asarray(classifier.predict_proba(X))
            elif hasattr(classifier, "decision_function"):
                scores = shares_of(classifier.decision_function(X))
            else:
                scores = _predicted(classifier, X)
            # Another classifier may have a threshold of its own.
            takes_best = type(classifier).predict.__module__.startswith(("semclf.", "sklearn.linear_model."))
            best = scores if takes_best else _predicted(classifier, X)
        if not np.isfinite(scores).all():
            raise RecordError(f"{type(classifier).__name__} gave a score that is not a number.")
        return best.argmax(axis=1), scores

    @cached_property
    def classes(self) -> list[str]:
        """The labels that the classifier saw, in its order."""
        return list(map(str, self.classifier.classes_))

    @cached_property
    def names(self) -> np.ndarray:
        """The name of each column."""
        names: list[str] = []
        for (name, feature), width in zip(self.features.items(), self.widths, strict=True):
            named = hasattr(feature, "get_feature_names_out")
            names += (
                map(str, feature.get_feature_names_out()) if named else (f"{name}[{n}]" for n in range(width))
            )
        return np.array(names, dtype=object)

    @cached_property
    def weights(self) -> np.ndarray | None:
        """A linear classifier's, by class and column."""
        if (weights := getattr(self.classifier, "coef_", None)) is None:
            return None
        weights = np.atleast_2d(weights.toarray() if sparse.issparse(weights) else weights)
        if len(weights) == 1:  # two classes share one row
            weights = np.vstack([-weights, weights])
        weights = np.ascontiguousarray(weights, float)
        return weights if weights.shape == (len(self.classifier.classes_), sum(self.widths)) else None

    def _join(self, blocks: list[Any]) -> Any:
        if not any(map(sparse.issparse, blocks)):
            return np.hstack(blocks)
        joined = (
            sparse.hstack(list(map(sparse.csr_matrix, blocks)), "csr") if blocks[1:] else blocks[0].tocsr()
        )
        return joined if self._takes_sparse else joined.toarray()

    @cached_property
    def _takes_sparse(self) -> bool:
        return get_tags(self.classifier).input_tags.sparse


def _predicted(classifier: Any, X: Any) -> np.ndarray:
    """A one in each row, at its class."""
    places = {label: place for place, label in enumerate(classifier.classes_)}
    return np.eye(len(places))[[places[label] for label in classifier.predict(X)]]


@contextmanager
def _jobs(estimator: Any, jobs: int | None) -> Iterator[None]:
    """Lends the jobs for one fit, so that the model does not record them."""
    own = estimator.get_params(deep=False)
    lent = {"n_jobs": jobs} if jobs and "n_jobs" in own else {}
    estimator.set_params(**lent)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'n_jobs' has no effect")
        yield
    estimator.set_params(**{key: own[key] for key in lent})


@contextmanager
def _fitting(part: str, notes: Sequence[Note]) -> Iterator[None]:
    """As `blame`, but for two faults that lie in the user's choices and not in the part."""
    with blame(f"'{part}'", notes):
        try:
            yield
        except InvalidParameterError as error:
            raise SemclfError(str(error)) from None
        except ValueError as error:
            if not re.match("Negative values in data|Input X must be non-negative", str(error)):
                raise
            raise SemclfError(
                f"'{part}' takes no negative values, which features such as svd and scaled columns give. "
                "Use words, counts or lda, or another classifier."
            ) from None


def _typical_row(feature: Any, block: Any) -> np.ndarray:
    """The feature's own, or else the mean. A column that has a missing value gets none."""
    if hasattr(feature, "typical_row"):
        return feature.typical_row(block)
    block = block if sparse.issparse(block) else np.asarray(block)
    return np.asarray(block.sum(axis=0, dtype=float)).ravel() / block.shape[0]
