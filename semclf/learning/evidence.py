"""Says which terms drove a learner's scores, and where they stand."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from scipy import sparse

from semclf.learning.instances import CITING
from semclf.learning.learner import Learner, Vectors
from semclf.learning.terms import Locate, mention_fields
from semclf.learning.tokens import rows_between
from semclf.notes import Evidence, Note, Sentence

Cells = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Rows, columns and values."""
STEPS = 10_000
"""A weight is given to so many parts of one."""
HEAVIEST = 2**31 - 1


class TermWeigher:
    def __init__(self, learner: Learner) -> None:
        """The learner is fitted."""
        self.learner = learner
        self._owners = np.arange(len(learner.widths)).repeat(learner.widths)
        """The number of each column's feature."""
        self._textual = np.array([getattr(each, "reads_text", True) for each in learner.features.values()])

    def knows(self, X: Any) -> np.ndarray:
        """For each row, whether some feature knows one of its terms or has a value for it."""
        return np.asarray(self._informed(X).any(axis=1))

    def knows_text(self, X: Any) -> np.ndarray:
        return np.asarray(self._informed(X)[:, self._textual].any(axis=1))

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
        """How far each cell moves its row's class from a typical note's. It is empty if none can tell."""
        classifier = self.learner.classifier
        if hasattr(classifier, "contributions"):
            parts = []
            for place in set(classes.tolist()):
                own = (classes == place).nonzero()[0]
                part = X if len(own) == len(classes) else X[own]
                rows, *rest = _cells(classifier.contributions(part, classifier.classes_[place]))
                parts.append((own[rows], *rest))
            rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
            if self._has_prior and len(rows):
                values = values * self._citable(columns, np.asarray(X[rows, columns]).ravel())
            return rows, columns, values
        if (weights := self.learner.weights) is None:
            return _cells(np.empty((0, 0)))
        rows, columns, values = _cells(X)
        beyond = (values - self._typical[columns]) * self._citable(columns, values)
        return rows, columns, beyond * weights.take(classes[rows] * weights.shape[1] + columns)

    def _evidence(
        self, vectors: Vectors, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray
    ) -> tuple[Evidence, ...]:
        """The cells as evidence, placed in their notes where their features can do so."""
        cited, first, owners = np.empty(len(rows), object), 0, self._owners[columns]
        parts = zip(self.learner.features.values(), vectors.locators, self.learner.widths, strict=True)
        for number, (feature, locate, width) in enumerate(parts):
            own = (owners == number).nonzero()[0]
            terms = self.learner.names[columns[own]].tolist()
            where = _placed(vectors, locate, rows[own], columns[own] - first) if locate else _unplaced(terms)
            make = _citing(mention_fields(feature))
            cited[own] = np.fromiter(map(make, *where, weights[own].tolist(), terms), object, len(own))
            first += width
        return tuple(cited.tolist())

    def _informed(self, X: Any) -> np.ndarray:
        """For each row and feature, whether it gave anything but what it gives for an empty note."""
        rows, columns, values = _cells(X)
        same = np.isclose(values, self._blank[columns], rtol=0, atol=1e-6, equal_nan=True)
        filled = ~(np.abs(self._blank) <= 1e-6)
        count, height = len(self.learner.features), X.shape[0]
        cells = rows.astype(np.int64) * count + self._owners[columns]
        others, alike = (
            np.bincount(cells[which], minlength=height * count).reshape(height, count)
            for which in (~same, same & filled[columns])
        )
        return (others > 0) | (alike < np.bincount(self._owners[filled], minlength=count))

    @cached_property
    def _has_prior(self) -> bool:
        return bool(self._blank[self._textual[self._owners]].any())

    @cached_property
    def _blank(self) -> np.ndarray:
        """The row of an empty note. It is not all zeros: topics, for one, fall back on their prior."""
        row = np.zeros(len(self._owners))
        for number, feature in enumerate(self.learner.features.values()):
            cells = dict.fromkeys(getattr(feature, "required_columns", ()), "")
            with suppress(Exception):  # a plugin may refuse an empty note
                empty = feature.transform([Note("", "", metadata=cells, sentences=(Sentence(0, 0),))])
                row[self._owners == number] = sparse.csr_matrix(empty).toarray()[0]
        return row

    @cached_property
    def _typical(self) -> np.ndarray:
        if self.learner.typical is None:
            return np.where(self._textual[self._owners], self._blank, 0)
        return self.learner.typical

    def _citable(self, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
        """A term or topic explains nothing of a note that has less of it than a typical one."""
        return ~self._textual[self._owners[columns]] | (values < 0) | (values > self._typical[columns])


def _citing(fields: tuple[str, ...]) -> Callable[..., Evidence]:
    """Makes evidence that holds its mention in the field for its kind."""
    if fields[:1] in ((), ("findings",)):
        return Evidence
    return lambda text, start, end, mention, weight, term: Evidence(
        text, start, end, None, weight, term, **{CITING[fields[0]]: mention}
    )


def _placed(vectors: Vectors, locate: Locate, rows: np.ndarray, columns: np.ndarray) -> tuple[Any, ...]:
    """The texts, starts, ends and mentions of some cells."""
    notes, (starts, ends, mentions) = vectors.notes, locate(rows, columns)
    texts = [notes[row].text[start:end] for row, start, end in zip(rows.tolist(), starts, ends, strict=True)]
    return texts, starts, ends, mentions or repeat(None)


def _unplaced(terms: list[str]) -> tuple[Any, ...]:
    return terms, repeat(None), repeat(None), repeat(None)


def _cells(X: Any) -> Cells:
    """Those that are filled."""
    if sparse.issparse(X):
        X = X.tocsr()
        return rows_between(X.indptr), X.indices, X.data
    rows, columns = np.nonzero(X)
    return rows, columns, np.asarray(X)[rows, columns]
