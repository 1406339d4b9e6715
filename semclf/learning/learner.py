"""Features and a classifier, joined: fits them, scores instances, and says which terms drove a score."""

import re
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy import sparse
from scipy.special import softmax
from sklearn.utils import get_tags
from sklearn.utils._param_validation import InvalidParameterError
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits

from semclf.errors import RecordError, SemclfError
from semclf.learning.terms import rows_of
from semclf.notes import Evidence, Note, Sentence

Labelled = tuple[Sequence[Note], np.ndarray]
Cells = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Rows, columns and values."""
EMPTY = Note("", "", sentences=(Sentence(0, 0),))


class Learner:
    def __init__(self, features: dict[str, Any], classifier: Any, widths: Sequence[int] = ()) -> None:
        self.features, self.classifier = features, classifier
        self.widths = list(widths)
        """How many columns each feature gives, once fitted."""

    def reads(self) -> tuple[bool, bool]:
        """Whether some feature does without findings, and whether some feature needs them."""
        needs = [getattr(feature, "needs_findings", True) for feature in self.features.values()]
        return not all(needs), any(needs)

    def fit(self, training: Labelled, validation: Labelled | None = None, jobs: int | None = None) -> None:
        notes, labels = training
        blocks = []
        # How BLAS shares out a sum changes its last bits, and so the model.
        with threadpool_limits(1, "blas"):
            for name, feature in self.features.items():
                with _blame(name), _jobs(feature, jobs):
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
            wanted = validation if has_fit_parameter(self.classifier, "X_val") else None
            extra = {"X_val": self.transform(wanted[0]), "y_val": wanted[1]} if wanted else {}
            with _blame(type(self.classifier).__name__), _jobs(self.classifier, jobs):
                self.classifier.fit(self._join(blocks), labels, **extra)

    def transform(self, notes: Sequence[Note]) -> Any:
        blocks = []
        for name, feature in self.features.items():
            with _blame(name):
                blocks.append(feature.transform(notes))
        return self._join(blocks)

    def predict(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each row's label, and its scores for `classifier.classes_`, which sum to 1."""
        classifier = self.classifier
        with _blame(type(classifier).__name__):
            if hasattr(classifier, "predict_proba"):
                scores = np.asarray(classifier.predict_proba(X))
            elif hasattr(classifier, "decision_function"):
                margins = classifier.decision_function(X)
                scores = softmax(np.outer(margins, [0, 1]) if margins.ndim == 1 else margins, axis=1)
            else:
                scores = (np.reshape(classifier.predict(X), (-1, 1)) == classifier.classes_).astype(float)
            # Another classifier may have a threshold of its own.
            takes_best = type(classifier).predict.__module__.startswith(("semclf.", "sklearn.linear_model."))
            labels = (
                classifier.classes_[scores.argmax(axis=1)]
                if takes_best
                else np.asarray(classifier.predict(X))
            )
        if not np.isfinite(scores).all():
            raise RecordError(f"{type(classifier).__name__} gave a score that is not a number.")
        return labels, scores

    @cached_property
    def names(self) -> np.ndarray:
        """The name of each column."""
        return np.concatenate(
            [
                feature.get_feature_names_out()
                if hasattr(feature, "get_feature_names_out")
                else [f"{name}[{n}]" for n in range(width)]
                for (name, feature), width in zip(self.features.items(), self.widths, strict=True)
            ],
            dtype=object,
        )

    def knows(self, X: Any) -> np.ndarray:
        """For each row, whether the features that read text, if there are any, know one of its terms."""
        text = [getattr(feature, "reads_text", True) for feature in self.features.values()]
        return self._informed(X)[:, text].sum(axis=1) > 0 if any(text) else np.ones(X.shape[0], dtype=bool)

    def _informed(self, X: Any) -> np.ndarray:
        """For each row and feature, whether it gave anything but what it gives for an empty note."""
        rows, columns, values = _cells(X)
        differs = ~(np.abs(values - self._blank[columns]) < 1e-6)
        informed = np.zeros((X.shape[0], len(self.features)), dtype=bool)
        informed[rows[differs], self._owners[columns[differs]]] = True
        return informed

    @cached_property
    def _blank(self) -> np.ndarray:
        """The row of an empty note. It is not all zeros: topics, for one, fall back on their prior."""
        row = np.zeros(sum(self.widths))
        for number, (name, feature) in enumerate(self.features.items()):
            if getattr(feature, "reads_text", True):
                with suppress(SemclfError), _blame(name):
                    row[self._owners == number] = sparse.csr_matrix(feature.transform([EMPTY])).toarray()[0]
        return row

    @cached_property
    def _owners(self) -> np.ndarray:
        """The number of each column's feature."""
        return np.repeat(np.arange(len(self.widths)), self.widths)

    def explain(self, notes: Sequence[Note], X: Any, label: str, most: int) -> list[list[Evidence]]:
        """For each row, the cells that speak most for the label, and then those that speak against it."""
        rows, places, values = self._contributions(X, label)
        values = values * self._informed(X)[rows, self._owners[places]]
        order = np.lexsort((-np.abs(values), values < 0, rows))
        order = order[values[order] != 0]
        columns, weights = places[order].tolist(), values[order].round(4).tolist()
        bounds = rows[order].searchsorted(np.arange(len(notes) + 1)).tolist()
        runs = (slice(start, min(end, start + most)) for start, end in pairwise(bounds))
        return [
            self._evidence(note, columns[run], weights[run]) for note, run in zip(notes, runs, strict=True)
        ]

    def _contributions(self, X: Any, label: str) -> Cells:
        """How far each cell speaks for the label. It is empty if the classifier cannot tell."""
        classes = list(self.classifier.classes_)
        if hasattr(self.classifier, "contributions"):
            return _cells(sparse.csr_matrix(self.classifier.contributions(X, label)))
        weights = getattr(self.classifier, "coef_", None)
        if weights is not None:
            weights = np.atleast_2d(weights.toarray() if sparse.issparse(weights) else weights)
            weights = np.vstack([-weights, weights]) if len(weights) == 1 else weights
        if weights is None or weights.shape != (len(classes), X.shape[1]):
            return _cells(np.empty((0, 0)))
        rows, columns, values = _cells(X)
        return rows, columns, values * weights[classes.index(label), columns].astype(float)

    def _evidence(self, note: Note, columns: list[int], weights: list[float]) -> list[Evidence]:
        """The columns as evidence, placed in the note where their feature can do so."""
        found: dict[int, Evidence] = {}
        start = 0
        for feature, width in zip(self.features.values(), self.widths, strict=True):
            own = [column for column in columns if start <= column < start + width]
            names = [str(self.names[column]) for column in own]
            placed = (
                feature.evidence(note, names)
                if own and hasattr(feature, "evidence")
                else map(Evidence, names)
            )
            found.update(zip(own, placed, strict=True))
            start += width
        return [
            replace(found[column], weight=weight, term=str(self.names[column]))
            for column, weight in zip(columns, weights, strict=True)
        ]

    def _join(self, blocks: list[Any]) -> Any:
        if not any(map(sparse.issparse, blocks)):
            return np.hstack(blocks)
        joined = (
            sparse.hstack(list(map(sparse.csr_matrix, blocks)), "csr") if blocks[1:] else blocks[0].tocsr()
        )
        return joined if get_tags(self.classifier).input_tags.sparse else joined.toarray()


def _cells(X: Any) -> Cells:
    """Those of an array or a CSR matrix that are filled. Making a sparse matrix costs more than one note."""
    if sparse.issparse(X):
        return rows_of(X), X.indices, X.data
    rows, columns = X.nonzero()
    return rows, columns, X[rows, columns]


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
def _blame(part: str) -> Iterator[None]:
    """Names the part that failed. A library's message may quote a note, so it is left as the cause."""
    try:
        yield
    except SemclfError:
        raise
    except InvalidParameterError as error:
        raise SemclfError(str(error)) from None
    except Exception as error:
        if re.match("Negative values in data|Input X must be non-negative", str(error)):
            raise RecordError(
                f"'{part}' takes no negative values, which features such as svd and scaled columns give. "
                "Use words, counts or lda, or another classifier."
            ) from error
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise RecordError(
            f"'{part}' failed with {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}. "
            "In Python, this error's __cause__ has the details."
        ) from error
