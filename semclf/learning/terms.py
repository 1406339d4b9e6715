"""The base of every feature that counts terms: n-grams found with arrays, without the rare ones."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import count, repeat
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from semclf.errors import SemclfError
from semclf.extraction.pipeline import DEFAULT
from semclf.learning.keys import distinct, find
from semclf.learning.tokens import BREAK, TokenArrays, gather, rows_between
from semclf.notes import MENTION_FIELDS, Note, as_note, wording_of

EVERY_KIND = tuple(MENTION_FIELDS)
"""What a feature is given unless it names fewer, so that it never reads a list that was left empty."""

OWNER = "semclf.owner"
"""The metadata key that says whose a training instance is."""
WEIGHTINGS = ("binary", "count", "tfidf")
LONGEST = 10


class Places(NamedTuple):
    """Where some terms stand, each in its note."""

    starts: Sequence[int]
    ends: Sequence[int]
    mentions: Sequence[Any] = ()


PlaceTokens = Callable[[np.ndarray, np.ndarray], Places]
"""From the first and the last token of each term."""
Locate = Callable[[np.ndarray, np.ndarray], Places]
"""From the row and the column of each of some filled cells."""


def owners(notes: Sequence[Note]) -> np.ndarray:
    """A number for each note, shared by the notes of one patient or, without patients, of one text."""
    numbers: dict[object, int] = defaultdict(count().__next__)
    return np.array([numbers[note.metadata.get(OWNER) or wording_of(note.text)] for note in notes], np.int64)


def mention_fields(feature: object) -> tuple[str, ...]:
    """The kinds of mention that a feature reads."""
    return getattr(feature, "mentions", EVERY_KIND) if getattr(feature, "needs_findings", True) else ()


def as_notes(notes: Iterable[Note | str], fields: tuple[str, ...] = ()) -> list[Note]:
    """Plain ones are given the mentions in `fields`. A model extracts its own, by its own lexicon."""
    if isinstance(notes, str | Note) or len(getattr(notes, "shape", ())) > 1:
        raise SemclfError("A feature takes a sequence of texts or Notes, such as one column of a table.")
    given = [note if isinstance(note, Note) else as_note(note) for note in notes]
    if fields and (plain := [row for row, note in enumerate(given) if not (note.sentences or note.findings)]):
        extracted = DEFAULT.extract_all([given[n] for n in plain], concepts=fields)
        for row, note in zip(plain, extracted, strict=True):
            given[row] = note
    return given


class Terms(TransformerMixin, BaseEstimator):
    """Turns notes, or plain strings, into a sparse matrix of the n-grams of `tokens`.

    A subclass gives `tokens(note)`, and makes parameters of whichever attributes a user may change.

    Attributes
    ----------
    ngrams : int, default 1
        The most tokens in a term.
    weighting : {"binary", "count", "tfidf"}, default "count"
        What a cell of the matrix holds.
    min_patients : int, default 2
        A term that was seen for fewer patients is dropped, since it may be a name.
    """

    ngrams = 1
    weighting = "count"
    min_patients = 2
    needs_findings = True
    mentions: tuple[str, ...] = EVERY_KIND
    words_: str
    keys_: list[np.ndarray]
    idf_: np.ndarray

    def tokens(self, note: Note) -> Iterable[str]:
        raise NotImplementedError

    def read(self, notes: list[Note]) -> tuple[TokenArrays, PlaceTokens | None]:
        """The tokens of all the notes and, if a subclass can tell, where they stand."""
        return gather(map(self.tokens, notes)), None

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
        instances = as_notes(notes, mention_fields(self))
        (forms, numbers, rows), _ = self.read(instances)
        owner = owners(instances)[rows]
        seen = sorted(set(forms) - {BREAK})
        words = _look_up(forms, dict(zip(seen, count())))[numbers]
        common = self._common(words[words >= 0], owner[words >= 0])
        # One string is far quicker to store than a list of them.
        self.words_ = BREAK.join([seen[word] for word in common.tolist()])
        self.keys_ = [np.arange(len(common))]
        words = _look_up(forms, _places(self.words_))[numbers]
        counts = self._count(self._find_terms(words, rows, owner)[0], len(instances))
        if self.weighting == "tfidf":
            self.idf_ = np.log((1 + len(instances)) / (1 + counts.getnnz(axis=0))) + 1
        return self._weigh(counts)

    def transform(self, notes: Iterable[Note | str]) -> sparse.csr_matrix:
        return self.trace(notes)[0]

    def trace(self, notes: Iterable[Note | str]) -> tuple[sparse.csr_matrix, Locate | None]:
        """The matrix, and a way to find where the term of a cell first stands in its note."""
        instances = as_notes(notes, mention_fields(self))
        (forms, numbers, rows), place = self.read(instances)
        cells, starts = self._find_terms(_look_up(forms, _places(self.words_))[numbers], rows)
        counts = self._count(cells, len(instances))

        def locate(rows: np.ndarray, columns: np.ndarray) -> Places:
            assert place
            wanted = rows * counts.shape[1] + columns
            ordered, first = np.sort(wanted), np.full(len(wanted) + 1, len(numbers))
            np.minimum.at(first, find(ordered, cells), starts)
            first = first[ordered.searchsorted(wanted)]
            longer = np.cumsum([len(keys) for keys in self.keys_]).searchsorted(columns, "right")
            return place(first, first + longer)

        return self._weigh(counts), locate if place else None

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Each term's tokens, joined by `#`."""
        words = level = list(_places(self.words_))
        names = list(words)
        for keys in self.keys_[1:]:
            level = [f"{level[key // len(words)]}#{words[key % len(words)]}" for key in keys.tolist()]
            names += level
        return np.array(names, dtype=object)

    def _common(self, keys: np.ndarray, owner: np.ndarray) -> np.ndarray:
        """The distinct keys that enough owners have, in order."""
        ordered, patients = distinct(keys), owner.max(initial=0) + 1
        pairs = distinct(find(ordered, keys) * patients + owner)
        return ordered[np.bincount(pairs // patients) >= self.min_patients]

    @property
    def _width(self) -> int:
        return sum(map(len, self.keys_))

    def _find_terms(
        self, words: np.ndarray, rows: np.ndarray, owner: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each use of a known term: its cell, counted row by row, and its first token.

        Terms grow a word at a time. A term's key is the number of its first n - 1 words, times the number of
        words, plus its last word. Given the owners, it learns which longer terms to know.
        """
        starts = (words >= 0).nonzero()[0]
        terms, column = words[starts], 0
        found = [(starts, terms)]
        for n in range(1, self.ngrams):
            following = words[starts + n]
            grows = (following >= 0).nonzero()[0]
            starts, keys = starts[grows], terms[grows] * len(self.keys_[0]) + following[grows]
            if owner is not None:
                self.keys_.append(self._common(keys, owner[starts]))
            terms = find(self.keys_[n], keys)
            known = (terms >= 0).nonzero()[0]
            starts, terms, column = starts[known], terms[known], column + len(self.keys_[n - 1])
            found.append((starts, terms + column))
        starts, columns = map(np.concatenate, zip(*found, strict=True))
        return rows[starts] * self._width + columns, starts

    def _count(self, cells: np.ndarray, height: int) -> sparse.csr_matrix:
        cells, width = np.sort(cells), self._width
        edges = np.ones(len(cells) + 1, bool)
        edges[1:-1] = cells[1:] != cells[:-1]
        runs = edges.nonzero()[0]
        filled, counts = cells[runs[:-1]], (runs[1:] - runs[:-1]).astype(float)
        index = np.int32 if max(len(filled), width) < 2**31 else np.int64  # or SciPy takes long to choose
        ends = filled.searchsorted(np.arange(height + 1) * width).astype(index)
        return sparse.csr_matrix((counts, (filled % max(width, 1)).astype(index), ends), (height, width))

    def _weigh(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        if self.weighting == "binary":
            counts.data[:] = 1
        elif self.weighting == "tfidf" and counts.nnz:
            weights = (1 + np.log(counts.data)) * self.idf_[counts.indices]
            rows = rows_between(counts.indptr)
            counts.data = weights / np.sqrt(np.bincount(rows, weights**2))[rows]
        return counts


@lru_cache(8)
def _places(words: str) -> dict[str, int]:
    return dict(zip(words.split(BREAK) if words else (), count()))


def _look_up(tokens: list[str], places: dict[str, int]) -> np.ndarray:
    """The place of each token among the words, or -1."""
    return np.fromiter(map(places.get, tokens, repeat(-1)), dtype=np.int64, count=len(tokens))
