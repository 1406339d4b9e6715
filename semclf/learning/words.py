"""Lexical features."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy import sparse

from semclf.errors import SemclfError
from semclf.learning.terms import Places, PlaceTokens, Terms, as_notes
from semclf.learning.tokens import BREAK, SplitText, TokenArrays, split
from semclf.notes import Note

SIGNS = r"[-+?]"
"""Those that clinicians use as words."""
PUNCTUATION = r"[^\w\s#]"  # `#` joins the tokens of a term
CLAUSE_END = re.compile(rf"[.;\n{BREAK}]")
NEGATIONS = frozenset(Path(__file__).with_name("negations.txt").read_text("utf-8").splitlines()[1:])
STEM = 3
"""Letters. Clinicians shorten words by cutting them, often to three: tob, cig, abd."""
FEW = 5000
"""Below this many instances, whole words are too sparse for a few stumps to cover."""


class Lexical(Terms):
    """Digits part from letters, as in "8yof" and "1ppd"."""

    needs_findings = punctuation = stems_ = False

    def read(self, notes: list[Note]) -> tuple[TokenArrays, PlaceTokens]:
        words = split([note.text for note in notes], PUNCTUATION if self.punctuation else SIGNS)

        def place(first: np.ndarray, last: np.ndarray) -> Places:
            first, last = first % len(words.starts), last % len(words.starts)  # stems repeat the words
            openings = words.openings[words.tokens.rows[first]]
            return Places((words.starts[first] - openings).tolist(), (words.ends[last] - openings).tolist())

        return words.tokens.then(_stems(words)) if self.stems_ else words.tokens, place


class Words(Lexical):
    """Word n-grams, of the length and weighting that suit the classifier.

    `stems` adds n-grams of the words' first letters, marked where a negation precedes them in the clause:
    "denies smoking" and "never smoked" share `no:smo*`. With "auto" they are added if notes are few.
    `punctuation` makes a token of every mark.
    """

    def __init__(
        self,
        ngrams: int = 2,
        weighting: str = "tfidf",
        *,
        stems: bool | str = False,
        punctuation: bool = False,
        min_patients: int = 2,
    ) -> None:
        self.ngrams = ngrams
        self.weighting = weighting
        self.stems = stems
        self.punctuation = punctuation
        self.min_patients = min_patients

    def fit_transform(self, notes: Iterable[Note | str], y: object = None) -> sparse.csr_matrix:
        if self.stems not in (True, False, "auto"):
            raise SemclfError(f"stems must be true, false or auto, not '{self.stems}'.")
        instances = as_notes(notes)
        self.stems_ = len(instances) < FEW if self.stems == "auto" else bool(self.stems)
        return super().fit_transform(instances)


class Counts(Lexical):
    """A plain bag of words."""

    def __init__(self, *, min_patients: int = 2) -> None:
        self.min_patients = min_patients


def _stems(words: SplitText) -> TokenArrays:
    """One for each token."""
    forms, numbers, rows = words.tokens
    ends = np.array([end.start() for end in CLAUSE_END.finditer(words.text)], np.int64)
    clauses = ends.searchsorted(words.starts, "right")
    denies = np.array([form in NEGATIONS for form in forms], bool)[numbers]
    last_denied = np.maximum.accumulate(np.append(-1, np.where(denies, clauses, -1)))[:-1]
    stems = [form if form == BREAK else f"{mark}{form[:STEM]}*" for mark in ("", "no:") for form in forms]
    return TokenArrays(stems, numbers + len(forms) * (last_denied == clauses), rows)
