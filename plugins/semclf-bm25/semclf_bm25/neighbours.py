"""Nearest neighbours by Okapi BM25."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, gen_batches

from semclf import SemclfError

CELLS = 4_000_000
"""How many similarities are held at a time."""


class BM25Neighbours(ClassifierMixin, BaseEstimator):
    """The nearest training notes by BM25 vote, each by its similarity."""

    feature_options: ClassVar = {
        "words": {"ngrams": 1, "weighting": "count"},
        "triples": {"weighting": "count"},
        "stream": {"weighting": "count"},
    }

    def __init__(self, k: int = 10, k1: float = 1.2, b: float = 0.75) -> None:
        self.k = k
        self.k1 = k1
        self.b = b

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        counts = sparse.csr_array(X, dtype=float).tocoo()
        if not (self.k >= 1 and self.k1 >= 0 and 0 <= self.b <= 1 and (counts.data >= 0).all()):
            raise SemclfError("bm25 needs k >= 1, k1 >= 0, b from 0 to 1, and no negative feature.")
        self.classes_, self.labels_ = np.unique(y, return_inverse=True)
        lengths, having = counts.sum(axis=1), (counts > 0).sum(axis=0)
        idf = np.log(1 + (len(lengths) - having + 0.5) / (having + 0.5))
        damping = self.k1 * (1 - self.b + self.b * lengths[counts.row] / lengths.mean())
        counts.data = idf[counts.col] * counts.data * (self.k1 + 1) / (counts.data + damping)
        self.index_ = sparse.csr_matrix(counts)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """A note that shares no term with any other gets the classes' shares of the training notes."""
        members = np.eye(len(self.classes_))[self.labels_]
        votes = self._neighbours(X) @ members
        votes[votes.sum(axis=1) == 0] = members.sum(axis=0)
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def contributions(self, X: Any, label: str) -> sparse.csr_matrix:
        """Each term's part in the votes for the label."""
        voters = (self._neighbours(X) > 0).multiply(self.classes_[self.labels_] == label)
        return (voters @ self.index_).multiply(sparse.csr_matrix(X) > 0)

    def _neighbours(self, X: Any) -> sparse.csr_matrix:
        """Each row's similarity to its k nearest training notes. Of equals, the earlier are taken."""
        queries, blocks = sparse.csr_matrix(X) > 0, []
        for batch in gen_batches(queries.shape[0], max(1, CELLS // len(self.labels_))):
            similarity = (queries[batch] @ self.index_.T).toarray()
            k = min(self.k, len(self.labels_))
            least = np.partition(similarity, -k, axis=1)[:, [-k]]
            nearer, equal = similarity > least, similarity == least
            nearest = nearer | (equal & (equal.cumsum(axis=1) <= k - nearer.sum(axis=1, keepdims=True)))
            blocks.append(sparse.csr_matrix(similarity * nearest))
        return sparse.vstack(blocks, format="csr")
