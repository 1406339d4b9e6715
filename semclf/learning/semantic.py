"""Features made of findings. No n-gram spans two findings."""

from bisect import bisect_right
from itertools import chain, islice
from typing import Any

import numpy as np

from semclf.learning.terms import Places, PlaceTokens, Terms
from semclf.learning.tokens import BREAK, TokenArrays, gather
from semclf.notes import Finding, Modifier, Note

YEARS = {"1y": 1, "30d": 30 / 365.25, "7d": 7 / 365.25}
AMOUNTS = (0.5, 1, 2, 5, 10, 20, 40)
DETAILS = "ago", "change", "amount"
KINDS = 2
"""How many of a problem's ancestors stand in for it."""


class Semantic(Terms):
    """Its terms come from the one kind of mention that `mentions` names, and its evidence cites them."""

    mentions: tuple[str, ...] = ("findings",)

    def phrase(self, mention: Any) -> list[str]:
        raise NotImplementedError

    def read(self, notes: list[Note]) -> tuple[TokenArrays, PlaceTokens]:
        by_note = [getattr(note, self.mentions[0]) for note in notes]
        mentions = list(chain.from_iterable(by_note))
        phrases = [[*self.phrase(mention), BREAK] for mention in mentions]
        remaining = iter(phrases)
        tokens = gather(chain.from_iterable(islice(remaining, len(own))) for own in by_note)

        def place(first: np.ndarray, last: np.ndarray) -> Places:
            within = first - tokens.rows[first]  # less the breaks between notes
            cited = [mentions[n] for n in np.cumsum(list(map(len, phrases))).searchsorted(within, "right")]
            return Places([m.start for m in cited], [m.end for m in cited], cited)

        return tokens, place


class Triples(Semantic):
    """Each finding's problem#certainty#status, with how long ago, its change and its amount.

    Shorter terms back off to the certainty and to the problem.
    """

    def __init__(self, weighting: str = "binary", *, min_patients: int = 2) -> None:
        self.weighting = weighting
        self.min_patients = min_patients

    def phrase(self, finding: Finding) -> list[str]:
        details = [each for m in finding.modifiers if m.name in DETAILS for each in _words(m)]
        terms = []
        for problem in names_of(finding)[: 1 + KINDS]:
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
            word(finding.problem),
            finding.certainty,
            finding.status,
            finding.subject,
            *(each for modifier in finding.modifiers for each in _words(modifier)),
            *([f"section={word(finding.section)}"] if finding.section else []),
            *([f"code={word(finding.code)}"] if finding.code else []),
            *map(word, finding.ancestors),
        ]


def names_of(mention: Any) -> list[str]:
    """Its name and then its ancestors'. Someone else's mention is a term apart."""
    whose = "" if mention.subject == "patient" else f"{mention.subject}:"
    return [whose + word(name) for name in (mention.name, *mention.ancestors)]


def word(name: str) -> str:
    return "_".join(name.split())


def _words(modifier: Modifier) -> list[str]:
    """A number becomes the bounds that it lies within. A calendar date identifies, so only its name stays."""
    name, number = modifier.name, modifier.number
    if name == "date":
        return [name]
    if number is None or name == "stage":
        return [f"{name}={word(modifier.value)}"]
    if name in ("ago", "duration", "onset"):
        return [f"{name}{'<' if number < years else '>='}{span}" for span, years in YEARS.items()]
    if name == "age":
        return [f"age={int(number // 10)}0s"]
    unit, place = word(modifier.unit or name), bisect_right(AMOUNTS, number)
    return [unit, f"{unit}>={AMOUNTS[place - 1] if place else 0}"]
