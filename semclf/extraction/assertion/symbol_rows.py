"""A sentence as patterns read it: a symbol for each phrase, but only one for a whole mention."""

from functools import lru_cache
from typing import TypeVar

from semclf.extraction.scan.grammar import kinds
from semclf.extraction.scan.phrases import DraftFinding, Scan, Scanner
from semclf.extraction.scan.symbols import Alphabet
from semclf.extraction.tables import shipped

Item = TypeVar("Item")
ADJECTIVES = kinds("word participle course degree change")
OBJECTS = ("female", "brings-on"), ("this", "amounts")
"""The tags of a word that is the object of a verb, and of that verb: "gave her hives", "call this gout"."""


@lru_cache(8)
def alphabet_of(scanner: Scanner) -> Alphabet:
    parts = {row[0]: row[1] for row in shipped("assertion/parts", "part", "pattern")}
    return Alphabet(scanner.knowledge.entries, parts)


def is_owned(scan: Scan, mention: DraftFinding) -> bool:
    """Whether it is spoken of as known to exist: "her lupus", "the recent fall"."""
    word = mention.first - 1 - (scan.kinds[mention.first - 1] in ADJECTIVES)
    return scan.has(word, "known") and not any(
        scan.has(word, a) and scan.has(word - 1, b) for a, b in OBJECTS
    )


def symbol_row(alphabet: Alphabet, scan: Scan, mentions: list[DraftFinding], lo: int, hi: int) -> str:
    values = scan.values
    whole = [
        chr(alphabet.codes[values[m.head]] + (alphabet.owned if is_owned(scan, m) else alphabet.mention))
        for m in mentions
    ]
    return "".join(_collapsed(list(map(alphabet.symbols.__getitem__, values[lo:hi])), mentions, lo, whole))


def phrase_row(mentions: list[DraftFinding], lo: int, hi: int) -> list[int]:
    """The phrase for which each symbol stands."""
    return _collapsed(list(range(lo, hi)), mentions, lo, [mention.head for mention in mentions])


def _collapsed(row: list[Item], mentions: list[DraftFinding], lo: int, whole: list[Item]) -> list[Item]:
    """The row has an item for each phrase from `lo`. Those of each mention give way to one of `whole`."""
    following = len(row)
    for mention in reversed(mentions):
        first, last = mention.first - lo, mention.last - lo
        row[first : last if last < following else following] = (whole.pop(),)
        following = first
    return row
