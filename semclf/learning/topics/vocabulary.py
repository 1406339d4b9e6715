"""What a topic model reads: a note's words, with or without the extractor's findings."""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from semclf.errors import SemclfError
from semclf.learning.terms import Terms
from semclf.learning.words import TOKEN
from semclf.notes import Note

if TYPE_CHECKING:
    from semclf.extraction.extractor import Extractor

INPUTS = "words", "findings", "both"
STOP_WORDS = frozenset(Path(__file__).with_name("stop-words.txt").read_text("utf-8").splitlines()[1:])
PUNCTUATION = re.compile(r"\b-\b| -+ ")
"""Hyphens and dashes, as against the minus of "-LOC"."""
QUALIFIERS = {"no": "no_", "low": "possible_", "hypothetical": "if_"}


class Vocabulary(Terms):
    """Counts words other than stop words. A finding is one token under its normal name: `no_chest_pain`.

    With the input `findings` it takes the place of its words, and with `both` it joins them unless it is
    negated: "denies fever" must not count as fever.
    """

    def __init__(self, input: str = "both", weighting: str = "count", min_patients: int = 2) -> None:
        self.input = input
        self.weighting = weighting
        self.min_patients = min_patients

    def tokens(self, note: Note) -> list[str]:
        if self.input not in INPUTS:
            raise SemclfError(f"input must be one of {', '.join(INPUTS)}, not '{self.input}'.")
        text, names = note.text, []
        if self.input != "words":
            findings = (note if note.sentences or note.findings else _extractor().extract(note)).findings
            names = [QUALIFIERS.get(f.certainty, "") + "_".join(f.problem.split()) for f in findings]
            spans = sorted(
                (f.start, f.end) for f in findings if self.input == "findings" or f.certainty == "no"
            )
            starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)]
            text = " ".join([text[start:end] for start, end in zip(starts, ends, strict=True)])
        return [
            word for word in TOKEN.findall(PUNCTUATION.sub(" ", text.lower())) if word not in STOP_WORDS
        ] + names


@cache
def _extractor() -> "Extractor":
    """For notes that come straight to the transformer. A model extracts its own, with its own lexicon."""
    from semclf.extraction.extractor import Extractor

    return Extractor()
