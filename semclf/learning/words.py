"""Lexical features."""

import re
from collections.abc import Sequence

from semclf.learning.terms import BREAK, Terms
from semclf.notes import Evidence, Note

# Digits part from letters ("8yof", "1ppd"), and the signs that clinicians use as words are kept.
TOKEN = re.compile(rf"[^\W\d_]+|\d+|[-+?{BREAK}]")


class Lexical(Terms):
    needs_findings = False

    def tokens(self, note: Note) -> list[str]:
        return TOKEN.findall(_lower(note.text))

    def evidence(self, note: Note, names: Sequence[str]) -> list[Evidence]:
        """Where each term first stands in the note."""
        matches = list(TOKEN.finditer(_lower(note.text)))
        joined = f"#{'#'.join([match[0] for match in matches])}#"
        found = []
        for name in names:
            place = joined.find(f"#{name}#")
            if place < 0:
                found.append(Evidence(name))
                continue
            first = joined.count("#", 0, place)
            start, end = matches[first].start(), matches[first + name.count("#")].end()
            found.append(Evidence(note.text[start:end], start, end))
        return found


class Words(Lexical):
    """Word n-grams, of the length and weighting that suit the classifier."""

    def __init__(self, ngrams: int = 2, weighting: str = "tfidf", min_patients: int = 2) -> None:
        self.ngrams = ngrams
        self.weighting = weighting
        self.min_patients = min_patients


class Counts(Lexical):
    """A plain bag of words."""

    def __init__(self, *, min_patients: int = 2) -> None:
        self.min_patients = min_patients


def _lower(text: str) -> str:
    """Keeps offsets: the dotted capital I is the one letter whose lower case is longer."""
    return text.replace("İ", "i").lower()
