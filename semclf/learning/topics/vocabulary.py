"""What a topic model reads: a note's words, with or without the extractor's findings."""

import re
from pathlib import Path

from semclf.errors import SemclfError
from semclf.learning.terms import Terms
from semclf.learning.tokens import BREAK, TokenArrays, gather, split
from semclf.learning.words import SIGNS
from semclf.notes import Note

INPUTS = "words", "findings", "both"
STOP_WORDS = frozenset(Path(__file__).with_name("stop-words.txt").read_text("utf-8").splitlines()[1:])
HYPHENS = re.compile(r"-(?:(?<=\w-)\b|(?<= -)-* )")
"""Hyphens and dashes, as against the minus of "-LOC"."""
QUALIFIERS = {"no": "no_", "low": "possible_", "hypothetical": "if_"}


class Vocabulary(Terms):
    """Counts words other than stop words. A finding is one token under its normal name: `no_chest_pain`.

    With the input `findings` it takes the place of its words, and with `both` it joins them unless it is
    negated: "denies fever" must not count as fever.
    """

    mentions = ("findings",)

    def __init__(self, input: str = "both", weighting: str = "count", min_patients: int = 2) -> None:
        self.input = input
        self.weighting = weighting
        self.min_patients = min_patients

    @property
    def needs_findings(self) -> bool:  # type: ignore[override]
        return self.input != "words"

    def read(self, notes: list[Note]) -> tuple[TokenArrays, None]:
        if self.input not in INPUTS:
            raise SemclfError(f"input must be one of {', '.join(INPUTS)}, not '{self.input}'.")
        if self.input == "words":
            return _words([note.text for note in notes]), None
        names = gather(
            [QUALIFIERS.get(f.certainty, "") + f.problem.replace(" ", "_") for f in note.findings]
            for note in notes
        )
        return _words([self._unreplaced(note) for note in notes]).then(names), None

    def _unreplaced(self, note: Note) -> str:
        """The text without the findings that take the place of their words."""
        spans = [(f.start, f.end) for f in note.findings if f.certainty == "no" or self.input == "findings"]
        if not spans:
            return note.text
        starts, ends = zip(*sorted(spans), strict=True)
        return " ".join([note.text[a:b] for a, b in zip((0, *ends), (*starts, None), strict=True)])


def _words(texts: list[str]) -> TokenArrays:
    forms, numbers, rows = split([HYPHENS.sub(" ", text) for text in texts], SIGNS).tokens
    return TokenArrays([BREAK if form in STOP_WORDS else form for form in forms], numbers, rows)
