"""The base of every feature that counts terms: n-grams found with arrays, without the rare ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count, repeat
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from semclf.errors import SemclfError
from semclf.notes import Note

OWNER = "semclf.owner"
"""The metadata key that says whose a training instance is."""
WEIGHTINGS = ("binary", "count", "tfidf")
LONGEST = 10
BREAK = "\u2029"
"""The paragraph separator. No n-gram spans it."""


def owners(notes: Sequence[Note]) -> np.ndarray:
    """A number for each note, shared by the notes of one patient or, without patients, of one text."""
    numbers: dict[object, int] = defaultdict(count().__next__)
    return np.array([numbers[note.metadata.get(OWNER, note.text)] for note in notes], dtype=np.int64)


def as_notes(notes: Iterable[Note | str]) -> list[Note]:
    return [note if isinstance(note, Note) else Note("", note) for note in notes]


def rows_of(cells: sparse.csr_matrix) -> np.ndarray:
    """The row of each stored cell."""
    return np.repeat(np.arange(cells.shape[0]), np.diff(cells.indptr))


class Terms(TransformerMixin, BaseEstimator):
    """Turns notes, or plain strings, into a sparse matrix of the n-grams of `tokens`.

    A term is kept if it was seen for `min_patients` owners, since a rarer one may be a name. Subclasses
    give `tokens`, and make parameters of whichever of the three settings below a user may change.
    """

    ngrams = 1
    weighting = "count"
    min_patients = 2
    words_: str
    keys_: list[np.ndarray]
    idf_: np.ndarray

    def tokens(self, note: Note) -> Iterable[str]:
        raise NotImplementedError

    def fit(self, notes: Iterable[Note | str], y: object = None) -> Self:
        self.fit_transform(notes)
        return self

    def fit_transform(self, notes: Iterable[Note | str], y: object = None) -> sparse.csr_matrix:
        if self.weighting not in WEIGHTINGS:
            raise SemclfError(f"weighting must be one of {', '.join(WEIGHTINGS)}, not '{self.weighting}'.")
        if not isinstance(self.ngrams, Integral) or not 1 <= self.ngrams <= LONGEST:
            raise SemclfError(f"ngrams must be a whole number from 1 to {LONGEST}, not '{self.ngrams}'.")
        if not isinstance(self.min_patients, Integral):
            raise SemclfError(f"min_patients must be a whole number, not '{self.min_patients}'.")
        instances = as_notes(notes)
        tokens, rows = self._flatten(instances)
        owner = owners(instances)[rows]
        seen = sorted(set(tokens) - {BREAK})
        words = _look_up(tokens, dict(zip(seen, count())))
        common = self._common(words[words >= 0], owner[words >= 0])
        # One string is far quicker to store than a list of them.
        self.words_ = BREAK.join([seen[word] for word in common])
        self.keys_ = [np.arange(len(common))]
        counts = self._count(_find(common, words), rows, len(instances), owner)
        if self.weighting == "tfidf":
            self.idf_ = np.log((1 + len(instances)) / (1 + counts.getnnz(axis=0))) + 1
        return self._weigh(counts)

    def transform(self, notes: Iterable[Note | str]) -> sparse.csr_matrix:
        instances = as_notes(notes)
        tokens, rows = self._flatten(instances)
        return self._weigh(self._count(_look_up(tokens, _places(self.words_)), rows, len(instances)))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Each term's tokens, joined by `#`."""
        words = level = list(_places(self.words_))
        names = list(words)
        for keys in self.keys_[1:]:
            level = [f"{level[key // len(words)]}#{words[key % len(words)]}" for key in keys.tolist()]
            names += level
        return np.array(names, dtype=object)

    def _flatten(self, notes: list[Note]) -> tuple[list[str], np.ndarray]:
        """All tokens in one list, and the row of each."""
        tokens: list[str] = []
        ends = [0]
        for note in notes:
            tokens += self.tokens(note)
            tokens.append(BREAK)
            ends.append(len(tokens))
        return tokens, np.repeat(np.arange(len(notes)), np.diff(ends))

    def _common(self, keys: np.ndarray, owner: np.ndarray) -> np.ndarray:
        """The distinct keys that enough owners have, in order."""
        distinct, numbers = np.unique(keys, return_inverse=True)
        shape = len(distinct), owner.max(initial=0) + 1
        pairs = sparse.csr_matrix((np.ones(len(keys), dtype=bool), (numbers, owner)), shape=shape)
        return distinct[pairs.getnnz(axis=1) >= self.min_patients]

    def _count(
        self, words: np.ndarray, rows: np.ndarray, height: int, owner: Any = None
    ) -> sparse.csr_matrix:
        """Grows known terms a word at a time. Given the owners, it learns which longer terms to know.

        A term's key is the number of its first n - 1 words, times the number of words, plus its last word.
        """
        starts = np.flatnonzero(words >= 0)
        terms, width = words[starts], len(self.keys_[0])
        cells = [(rows[starts], terms)]
        for n in range(1, self.ngrams):
            grows = words[starts + n] >= 0
            starts = starts[grows]
            keys = terms[grows] * len(self.keys_[0]) + words[starts + n]
            if owner is not None:
                self.keys_.append(self._common(keys, owner[starts]))
            terms = _find(self.keys_[n], keys)
            starts, terms = starts[terms >= 0], terms[terms >= 0]
            cells.append((rows[starts], terms + width))
            width += len(self.keys_[n])
        row, column = np.concatenate(cells, axis=1)
        filled, counts = np.unique(row * width + column, return_counts=True)
        ends = np.searchsorted(filled, np.arange(height + 1) * width)
        return sparse.csr_matrix((counts.astype(float), filled % max(width, 1), ends), shape=(height, width))

    def _weigh(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        if self.weighting == "binary":
            counts.data[:] = 1
        elif self.weighting == "tfidf" and counts.nnz:
            weights = (1 + np.log(counts.data)) * self.idf_[counts.indices]
            rows = rows_of(counts)
            counts.data = weights / np.sqrt(np.bincount(rows, weights**2))[rows]
        return counts


@lru_cache(8)
def _places(words: str) -> dict[str, int]:
    return dict(zip(words.split(BREAK) if words else (), count()))


def _look_up(tokens: list[str], places: dict[str, int]) -> np.ndarray:
    """The place of each token among the words, or -1."""
    return np.fromiter(map(places.get, tokens, repeat(-1)), dtype=np.int64, count=len(tokens))


def _find(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The place of each key in a sorted array, or -1."""
    places = np.searchsorted(known, keys)
    return np.where(known.take(places, mode="clip") == keys, places, -1) if len(known) else places - 1
