"""Undoes the line breaks of a note that was wrapped to a fixed width."""

import re
from itertools import pairwise

from semclf.extraction.layout.sentences import BULLET, COLUMN_GAP, LABEL, WIDEST_PAGE
from semclf.extraction.lexicon.roles import words_for

NARROWEST_PAGE = 30
HEADER = re.compile("[A-Z]{4}")
FEWEST_WRAPS = 2
"""So many lines must plainly stop in the middle of a sentence, for the longest to be the page's width."""
UNFINISHED = frozenset(words_for("unfinished"))


def unwrapped(text: str) -> str:
    """The text with a space for each break that was made only because the next word did not fit."""
    lines = text.split("\n")
    if len(lines) <= FEWEST_WRAPS or not NARROWEST_PAGE <= max(map(len, lines)) <= WIDEST_PAGE:
        return text
    trimmed = list(map(str.rstrip, lines))
    width = max(map(len, trimmed))
    wraps, plain = set(), 0
    closes = False  # whether the line below, with those that it wraps onto, has a full stop
    for number, (below, line) in enumerate(pairwise(reversed(trimmed)), 2):
        closes = "." in below or (closes and len(lines) - number + 1 in wraps)
        below = below.lstrip()
        if line and below and len(line) + len(below.split(None, 1)[0]) + 2 > width:
            unfinished = line.rsplit(None, 1)[-1].lower() in UNFINISHED
            if (closes or unfinished or below[0].islower()) and not _stands_apart(line, below, unfinished):
                wraps.add(len(lines) - number)
                plain += unfinished or (closes and below[0].islower())
    if plain < FEWEST_WRAPS:
        return text
    pieces = (line.replace("\r", " ") + " " if i in wraps else line + "\n" for i, line in enumerate(lines))
    return "".join(pieces)[:-1]


def _stands_apart(line: str, below: str, unfinished: bool) -> bool:
    """Whether the line below would be a new one however short the line above were."""
    if BULLET.match(below):
        return not (unfinished and below[0].isdigit())
    if LABEL.match(below):
        return not (below[0].islower() or (line.isupper() and line[-1].isalpha() and ":" not in line))
    if line[-1] == "." and HEADER.match(below) and not line.isupper():
        return True  # it may open with a header
    return "\t" in line.lstrip() or len(COLUMN_GAP.findall(line)) > 1
