"""The tokens of many notes as arrays, so that Python touches each spelling and not each word."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, count
from typing import NamedTuple

import numpy as np

from semclf.learning.keys import BASE, distinct, find

BREAK = "\u2029"
"""The paragraph separator. No n-gram spans it."""
BLANK, LETTER, DIGIT, SIGN = range(4)
FEW = 300
"""So many tokens are sooner looked up one by one than sorted into spellings."""


class TokenArrays(NamedTuple):
    """Each note's tokens stand together, and end with a `BREAK`."""

    forms: list[str]
    """Spellings. One may be listed twice."""
    numbers: np.ndarray
    """Each token's place in `forms`."""
    rows: np.ndarray
    """Each token's note."""

    def then(self, others: "TokenArrays") -> "TokenArrays":
        numbers = np.concatenate([self.numbers, others.numbers + len(self.forms)])
        return TokenArrays(self.forms + others.forms, numbers, np.concatenate([self.rows, others.rows]))


class SplitText(NamedTuple):
    tokens: TokenArrays
    text: str
    """The texts in lower case, each with a `BREAK` behind it."""
    starts: np.ndarray
    ends: np.ndarray
    """Of each token in that text."""
    openings: np.ndarray
    """Where each of the texts starts in it."""


def gather(notes: Iterable[Iterable[str]]) -> TokenArrays:
    """From each note's tokens."""
    tokens: list[str] = []
    ends = [0]
    for own in notes:
        tokens += own
        tokens.append(BREAK)
        ends.append(len(tokens))
    forms: dict[str, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(forms.__getitem__, tokens), np.int64, len(tokens))
    return TokenArrays(list(forms), numbers, rows_between(np.array(ends)))


def split(texts: Sequence[str], signs: str) -> SplitText:
    """Runs of letters, runs of digits, and the single characters that the expression `signs` matches."""
    # The dotted capital I is the one letter whose lower case is longer.
    text = BREAK.join([own.replace("İ", "i").lower() for own in (*texts, "")])
    codes = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), np.uint32)
    classes = _classes(signs, int(codes.max()).bit_length())[codes]
    cuts = ((classes[1:] != classes[:-1]) | (classes[1:] == SIGN)).nonzero()[0]
    kept = (classes[1:].take(cuts) != BLANK).nonzero()[0]
    starts, ends = cuts.take(kept), cuts.take(kept + 1)
    examples, numbers = _distinct(codes, starts, ends) if len(starts) > FEW else [np.arange(len(starts))] * 2
    forms = [text[a:b] for a, b in zip(starts[examples].tolist(), ends[examples].tolist(), strict=True)]
    openings = np.array([0, *accumulate([len(own) + len(BREAK) for own in texts])])
    return SplitText(
        TokenArrays(forms, numbers, rows_between(starts.searchsorted(openings))), text, starts, ends, openings
    )


def rows_between(bounds: np.ndarray) -> np.ndarray:
    """The row of each item, given where each row starts and where the last ends."""
    return np.arange(len(bounds) - 1).repeat(bounds[1:] - bounds[:-1])


def _distinct(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One token of each spelling, and each token's place among those.

    A token's hash is a difference of running sums, brought to the same power wherever it stands.
    """
    sums = np.full(len(codes), BASE)
    scales = sums.cumprod(out=sums).take(-1 - starts)
    np.multiply(sums, codes, out=sums).cumsum(out=sums)
    hashes = (sums.take(ends) - sums.take(starts)) * scales
    numbers = find(spellings := distinct(hashes), hashes)
    examples = np.empty(len(spellings), np.int64)
    examples[numbers] = np.arange(len(numbers))
    return examples, numbers


@cache
def _classes(signs: str, bits: int) -> np.ndarray:
    """The class of each character whose code has so many bits."""
    characters = "".join(map(chr, range(min(1 << bits, 0x110000))))
    classes = np.full(len(characters), BLANK, np.uint8)
    for kind, members in (LETTER, r"[^\W\d_]"), (DIGIT, r"\d"), (SIGN, f"{signs}|{BREAK}"):
        for run in re.finditer(f"(?:{members})+", characters):
            classes[run.start() : run.end()] = kind
    return classes
