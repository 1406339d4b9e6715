"""Lexical features."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from scipy import sparse

from semclf.errors import SemclfError
from semclf.learning.terms import BREAK, Terms, as_notes
from semclf.notes import Evidence, Note

# Digits part from letters ("8yof", "1ppd"), and the signs that clinicians use as words are kept.
TOKEN = re.compile(rf"[^\W\d_]+|\d+|[-+?{BREAK}]")
PUNCTUATED = re.compile(rf"[^\W\d_]+|\d+|[^\w\s#]|{BREAK}")  # `#` joins the tokens of a term
CLAUSE = re.compile(rf"[^.;\n{BREAK}]+|.")
NEGATIONS = frozenset(Path(__file__).with_name("negations.txt").read_text("utf-8").splitlines()[1:])
STEM = 3
"""Letters. Clinicians shorten words by cutting them, often to three: tob, cig, abd."""
FEW = 5000
"""Below this many instances, whole words are too sparse for a few stumps to cover."""


class Lexical(Terms):
    needs_findings = False
    punctuation = False

    @property
    def _token(self) -> re.Pattern[str]:
        return PUNCTUATED if self.punctuation else TOKEN

    def tokens(self, note: Note) -> list[str]:
        return self._token.findall(_lower(note.text))

    def evidence(self, note: Note, names: Sequence[str]) -> list[Evidence]:
        """Where each term first stands in the note."""
        matches, joined = list(self._token.finditer(_lower(note.text))), f"#{'#'.join(self.tokens(note))}#"
        found = []
        for name in names:
            place = joined.find(f"#{name}#")
            if place < 0:
                found.append(Evidence(name))
                continue
            first = joined.count("#", 0, place) % (len(matches) + 1)  # Stems repeat the words after a break.
            start, end = matches[first].start(), matches[first + name.count("#")].end()
            found.append(Evidence(note.text[start:end], start, end))
        return found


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

    def tokens(self, note: Note) -> list[str]:
        words = super().tokens(note)
        return [*words, BREAK, *_stems(_lower(note.text), self._token)] if self.stems_ else words


class Counts(Lexical):
    """A plain bag of words."""

    def __init__(self, *, min_patients: int = 2) -> None:
        self.min_patients = min_patients


def _stems(text: str, token: re.Pattern[str]) -> Iterator[str]:
    """One for each token."""
    for clause in CLAUSE.findall(text):
        mark = ""
        for word in token.findall(clause):
            yield word if word == BREAK else f"{mark}{word[:STEM]}*"
            if word in NEGATIONS:
                mark = "no:"


def _lower(text: str) -> str:
    """Keeps offsets: the dotted capital I is the one letter whose lower case is longer."""
    return text.replace("İ", "i").lower()
