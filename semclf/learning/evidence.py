"""Says which terms drove a learner's scores, and where they stand."""

from contextlib import suppress
from functools import cached_property
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from scipy import sparse

from semclf.errors import SemclfError
from semclf.learning.learner import Learner, Vectors, blame
from semclf.learning.terms import Locate
from semclf.learning.tokens import rows_between
from semclf.notes import Evidence, Note, Sentence

Cells = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Rows, columns and values."""
EMPTY = Note("", "", sentences=(Sentence(0, 0),))
STEPS = 10_000
"""A weight is given to so many parts of one."""
HEAVIEST = 2**31 - 1


class Explainer:
    def __init__(self, learner: Learner) -> None:
        """The learner is fitted."""
        self.learner = learner
        self._owners = np.arange(len(learner.widths)).repeat(learner.widths)
        """The number of each column's feature."""

    def knows(self, X: Any) -> np.ndarray:
        """For each row, whether the features that read text, if there are any, know one of its terms."""
        text = [getattr(feature, "reads_text", True) for feature in self.learner.features.values()]
        return self._informed(X)[:, text].sum(axis=1) > 0 if any(text) else np.ones(X.shape[0], dtype=bool)

    def cite(
        self, vectors: Vectors, classes: np.ndarray, most: int, against: bool = False
    ) -> list[tuple[Evidence, ...]]:
        """For each row, the cells that speak most for its class and then, if asked, those `against` it.

        A class is a place in the classifier's `classes_`.
        """
        rows, columns, values = self._contributions(vectors.X, classes)
        if self._has_prior:
            values = values * self._informed(vectors.X)[rows, self._owners[columns]]
        steps = np.rint(values * STEPS)
        kept = (steps if against else steps > 0).nonzero()[0]
        rows, steps = rows[kept].astype(np.int64), steps[kept]
        rank = (steps < 0) * 2**31 + HEAVIEST - np.minimum(np.abs(steps), HEAVIEST).astype(np.int64)
        order = np.argsort(rows << 32 | rank, kind="stable")
        rows, every = rows[order], np.arange(len(classes) + 1)
        best = np.arange(len(rows)) - rows.searchsorted(every)[rows] < most
        rows, order = rows[best], order[best]
        cited = self._evidence(vectors, rows, columns[kept[order]], steps[order] / STEPS)
        return [cited[start:end] for start, end in pairwise(rows.searchsorted(every).tolist())]

    def _contributions(self, X: Any, classes: np.ndarray) -> Cells:
        """How far each cell speaks for its row's class. It is empty if the classifier cannot tell."""
        classifier = self.learner.classifier
        if hasattr(classifier, "contributions"):
            parts = []
            for place in set(classes.tolist()):
                own = (classes == place).nonzero()[0]
                part = X if len(own) == len(classes) else X[own]
                rows, *rest = _cells(classifier.contributions(part, classifier.classes_[place]))
                parts.append((own[rows], *rest))
            rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
            return rows, columns, values
        if (weights := self.learner.weights) is None:
            return _cells(np.empty((0, 0)))
        rows, columns, values = _cells(X)
        return rows, columns, values * weights.take(classes[rows] * weights.shape[1] + columns)

    def _evidence(
        self, vectors: Vectors, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray
    ) -> tuple[Evidence, ...]:
        """The cells as evidence, placed in their notes where their features can do so."""
        cited, first, owners = np.empty(len(rows), object), 0, self._owners[columns]
        for number, (locate, width) in enumerate(zip(vectors.locators, self.learner.widths, strict=True)):
            own = (owners == number).nonzero()[0]
            terms = self.learner.names[columns[own]].tolist()
            where = _placed(vectors, locate, rows[own], columns[own] - first) if locate else _unplaced(terms)
            cited[own] = np.fromiter(map(Evidence, *where, weights[own].tolist(), terms), object, len(own))
            first += width
        return tuple(cited.tolist())

    def _informed(self, X: Any) -> np.ndarray:
        """For each row and feature, whether it gave anything but what it gives for an empty note."""
        rows, columns, values = _cells(X)
        differs = ~(np.abs(values - self._blank[columns]) < 1e-6)
        informed = np.zeros((X.shape[0], len(self.learner.features)), dtype=bool)
        informed[rows[differs], self._owners[columns[differs]]] = True
        return informed

    @cached_property
    def _has_prior(self) -> bool:
        return bool(self._blank.any())

    @cached_property
    def _blank(self) -> np.ndarray:
        """The row of an empty note. It is not all zeros: topics, for one, fall back on their prior."""
        row = np.zeros(len(self._owners))
        for number, (name, feature) in enumerate(self.learner.features.items()):
            if getattr(feature, "reads_text", True):
                with suppress(SemclfError), blame(name):
                    row[self._owners == number] = sparse.csr_matrix(feature.transform([EMPTY])).toarray()[0]
        return row


def _placed(vectors: Vectors, locate: Locate, rows: np.ndarray, columns: np.ndarray) -> tuple[Any, ...]:
    """The texts, starts, ends and findings of some cells."""
    notes, (starts, ends, findings) = vectors.notes, locate(rows, columns)
    texts = [notes[row].text[start:end] for row, start, end in zip(rows.tolist(), starts, ends, strict=True)]
    return texts, starts, ends, findings or repeat(None)


def _unplaced(terms: list[str]) -> tuple[Any, ...]:
    return terms, repeat(None), repeat(None), repeat(None)


def _cells(X: Any) -> Cells:
    """Those that are filled."""
    if sparse.issparse(X):
        X = X.tocsr()
        return rows_between(X.indptr), X.indices, X.data
    rows, columns = np.nonzero(X)
    return rows, columns, np.asarray(X)[rows, columns]
