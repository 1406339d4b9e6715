"""Applies the cues that are patterns of words, such as a problem followed by the name of a test."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, reduce
from operator import or_

from semclf.extraction.lexicon.cues import UNSAID_VALUE, Construction
from semclf.extraction.scan.grammar import kinds, pattern
from semclf.extraction.scan.phrases import Mention, Scan, Scanner
from semclf.extraction.scan.symbols import MENTION, OWNED, Alphabet
from semclf.extraction.tables import shipped

LONGEST_ANSWER = 5
"""The most phrases of a line that answers the one above it."""
ADJECTIVES = kinds("word participle course degree change")
NOUN_PHRASE = pattern("[article word course degree]{1,3} $")
SPAN = kinds("span")


def is_owned(scan: Scan, mention: Mention) -> bool:
    """Whether it is spoken of as known to exist: "her lupus", "the recent fall"."""
    word = mention.first - 1 - (scan.kinds[mention.first - 1] in ADJECTIVES)
    return scan.has(word, "known") and not (scan.has(word, "female") and scan.has(word - 1, "brings-on"))


def is_stated(scan: Scan, mention: Mention) -> bool:
    """Whether the words before it give it to someone: "has gout", "treated for gout"."""
    found = NOUN_PHRASE.search(scan.kinds, max(0, mention.first - 3), mention.first)
    before = (found.start() if found else mention.first) - 1
    return "status" in mention.said or any(
        scan.has(i, "states") for i in (before, before - (scan.kinds[before] == SPAN))
    )


def _is_grounded(scan: Scan, mention: Mention) -> bool:
    """Whether anything at all suggests that it is somebody's problem."""
    described = any(modifier.start != scan.starts[mention.head] for modifier in mention.modifiers)
    return described or any(
        SPARED[f"spares-{what}"](scan, mention) for what in ("habits", "owned", "stated", "repeated")
    )


SPARED: dict[str, Callable[[Scan, Mention], object]] = {
    "only-bare": _is_grounded,
    "spares-owned": is_owned,
    "spares-repeated": lambda scan, mention: scan.times_named(mention.head) > 1,
    "spares-stated": is_stated,
    "spares-symptoms": lambda scan, mention: mention.problem.is_symptom,
    "spares-habits": lambda scan, mention: mention.problem.habit,
}


class Matching:
    """A construction for one alphabet. Its pattern is compiled when a sentence first holds its anchors."""

    def __init__(self, construction: Construction, alphabet: Alphabet) -> None:
        self.construction, self.rule, self._alphabet = construction, construction.rule, alphabet
        self.anchors = alphabet.anchors(construction.pattern)
        self.field = "certainty" if self.rule.field == "sense" else self.rule.field
        self._spared = [SPARED[tag] for tag in self.rule.tags & SPARED.keys()]

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return self._alphabet.compile(self.construction.pattern)

    def may_change(self, scan: Scan, mention: Mention) -> bool:
        return (
            (mention.value(self.field) or UNSAID_VALUE) in self.construction.replaces
            and (not self.rule.only or mention.problem.is_a(self.rule.only))
            and not any(spared(scan, mention) for spared in self._spared)
        )


class Constructions:
    def __init__(self, scanner: Scanner) -> None:
        parts = {part: pattern for part, pattern in shipped("assertion/parts", "part", "pattern")}  # noqa: C416
        self._alphabet = alphabet = Alphabet(scanner.knowledge.entries, parts)
        matchings = [Matching(each, alphabet) for each in scanner.knowledge.constructions]
        # Each anchor is a bit, so that a sentence's bits tell at once which constructions may fit it.
        bits: dict[int, int] = {}
        needs, bit = [], 1
        for matching in matchings:
            needs.append(bit * ((1 << len(matching.anchors)) - 1))
            for anchor in matching.anchors:
                bits |= {code: bits.get(code, 0) | bit for code in anchor}
                bit <<= 1
        self._bits = [bits.get(code, 0) for code in alphabet.codes]
        self._fitting = lru_cache(4096)(
            lambda held: [m for m, need in zip(matchings, needs, strict=True) if held & need == need]
        )

    def apply(self, scan: Scan, mentions: list[Mention], sentence: int, section: str | None) -> None:
        """The first construction that reaches a mention has its way."""
        lo, hi = scan.bounds[sentence], _window_end(scan, sentence)
        row, waiting = None, mentions
        for matching in self._fitting(reduce(or_, map(self._bits.__getitem__, scan.values[lo:hi]))):
            if matching.construction.section not in ("", section):
                continue
            if open_to := {m.head: m for m in waiting if matching.may_change(scan, m)}:
                row = row or self._row(scan, mentions, lo, hi)
                for cue, head in _reached(matching, *row):
                    if mention := open_to.pop(head, None):
                        _say(scan, mention, cue, matching)
                        waiting = [other for other in waiting if other is not mention]

    def _row(self, scan: Scan, mentions: list[Mention], lo: int, hi: int) -> tuple[str, list[int]]:
        """The symbols, and the phrase for which each stands."""
        values, plain = scan.values, self._alphabet.symbols
        symbols: list[str] = []
        phrases: list[int] = []
        for mention in mentions:
            first, code = min(mention.first, mention.head), self._alphabet.codes[values[mention.head]]
            symbols += map(plain.__getitem__, values[lo:first])
            symbols.append(chr(code + (OWNED if is_owned(scan, mention) else MENTION)))
            phrases += *range(lo, first), mention.head
            lo = max(lo, mention.last)
        return "".join([*symbols, *map(plain.__getitem__, values[lo:hi])]), [*phrases, *range(lo, hi)]


@lru_cache(8)
def constructions_of(scanner: Scanner) -> Constructions:
    return Constructions(scanner)


def _window_end(scan: Scan, sentence: int) -> int:
    """A prompt's answer may stand on the next line, so a short one is read with it."""
    bounds = scan.bounds
    end = bounds[sentence + 1]
    short = sentence + 2 < len(bounds) and bounds[sentence + 2] - end <= LONGEST_ANSWER
    return (
        bounds[sentence + 2]
        if short and scan.text.count(".", scan.ends[end - 1], scan.starts[end]) != 1
        else end
    )


def _reached(matching: Matching, symbols: str, phrases: list[int]) -> Iterator[tuple[int, int]]:
    """Each phrase between `<` and `>`, with the anchor that speaks for the construction."""
    for found in matching.regex.finditer(symbols):
        span = range(*found.span())
        cue = next((i for i in span if ord(symbols[i]) in matching.anchors[0]), span.start)
        for group in range(1, matching.regex.groups + 1):
            yield from ((phrases[cue], phrases[i]) for i in range(*found.span(group)))


def _say(scan: Scan, mention: Mention, cue: int, matching: Matching) -> None:
    if scan.trace:
        scan.trace.reached[cue, matching.rule].append(mention.head)
    for field, value in matching.rule.values:
        mention.said[field] = value, scan.starts[cue], scan.ends[cue]
