"""Features made of findings. No n-gram spans two findings."""

from bisect import bisect_right
from itertools import chain, islice

import numpy as np

from semclf.learning.terms import Place, Places, Terms
from semclf.learning.tokens import BREAK, Tokens, gather
from semclf.notes import Finding, Modifier, Note

YEARS = {"1y": 1, "30d": 30 / 365.25, "7d": 7 / 365.25}
AMOUNTS = (0.5, 1, 2, 5, 10, 20, 40)
DETAILS = "ago", "change", "amount"
KINDS = 2
"""How many of a problem's ancestors stand in for it."""


class Semantic(Terms):
    def phrase(self, finding: Finding) -> list[str]:
        raise NotImplementedError

    def read(self, notes: list[Note]) -> tuple[Tokens, Place]:
        findings = [finding for note in notes for finding in note.findings]
        phrases = [[*self.phrase(finding), BREAK] for finding in findings]
        own = iter(phrases)
        tokens = gather(chain.from_iterable(islice(own, len(note.findings))) for note in notes)

        def place(first: np.ndarray, last: np.ndarray) -> Places:
            within = first - tokens.rows[first]  # less the breaks between notes
            cited = [findings[n] for n in np.cumsum(list(map(len, phrases))).searchsorted(within, "right")]
            return Places([f.start for f in cited], [f.end for f in cited], cited)

        return tokens, place


class Triples(Semantic):
    """Each finding's problem#certainty#status, with how long ago, its change and its amount.

    Shorter terms back off to the certainty and to the problem. Someone else's problem is a term apart.
    """

    def __init__(self, weighting: str = "binary", *, min_patients: int = 2) -> None:
        self.weighting = weighting
        self.min_patients = min_patients

    def phrase(self, finding: Finding) -> list[str]:
        whose = "" if finding.subject == "patient" else f"{finding.subject}:"
        details = [word for m in finding.modifiers if m.name in DETAILS for word in _words(m)]
        terms = []
        for name in (finding.problem, *finding.ancestors[:KINDS]):
            problem = whose + _word(name)
            triple = f"{problem}#{finding.certainty}#{finding.status}"
            terms += [problem, f"{problem}#{finding.certainty}", triple, *(f"{triple}#{d}" for d in details)]
        return terms


class Stream(Semantic):
    """All of each finding's fields, as a stream of words."""

    def __init__(self, ngrams: int = 4, weighting: str = "binary", *, min_patients: int = 2) -> None:
        self.ngrams = ngrams
        self.weighting = weighting
        self.min_patients = min_patients

    def phrase(self, finding: Finding) -> list[str]:
        return [
            _word(finding.problem),
            finding.certainty,
            finding.status,
            finding.subject,
            *(word for modifier in finding.modifiers for word in _words(modifier)),
            *([f"section={_word(finding.section)}"] if finding.section else []),
            *([f"code={_word(finding.code)}"] if finding.code else []),
            *map(_word, finding.ancestors),
        ]


def _word(name: str) -> str:
    return "_".join(name.split())


def _words(modifier: Modifier) -> list[str]:
    """A number becomes the bounds that it lies within. A calendar date identifies, so only its name stays."""
    name, number = modifier.name, modifier.number
    if name == "date":
        return [name]
    if number is None:
        return [f"{name}={_word(modifier.value)}"]
    if name in ("ago", "duration"):
        return [f"{name}{'<' if number < years else '>='}{span}" for span, years in YEARS.items()]
    if name == "age":
        return [f"age={int(number // 10)}0s"]
    unit, place = _word(modifier.unit or name), bisect_right(AMOUNTS, number)
    return [unit, f"{unit}>={AMOUNTS[place - 1] if place else 0}"]
