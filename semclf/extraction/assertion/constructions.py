"""Applies the cues that are patterns of words, such as a problem followed by the name of a test."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache, reduce
from operator import or_

from semclf.errors import SemclfError
from semclf.extraction.assertion.symbol_rows import alphabet_of, is_owned, phrase_row, symbol_row
from semclf.extraction.lexicon.cues import UNSAID_VALUE, Construction
from semclf.extraction.scan.grammar import kinds, pattern
from semclf.extraction.scan.phrases import DraftFinding, Problem, Scan, Scanner
from semclf.extraction.scan.symbols import Alphabet

LONGEST_ANSWER = 5
"""The most phrases of a line that answers the one above it."""
NOUN_PHRASE = pattern("[article word course degree]{1,3} $")
SPAN, QUESTION = kinds("span question")


def is_stated(scan: Scan, mention: DraftFinding) -> bool:
    """Whether the words before it give it to someone: "has gout", "treated for gout"."""
    found = NOUN_PHRASE.search(scan.kinds, max(0, mention.first - 3), mention.first)
    before = (found.start() if found else mention.first) - 1
    return mention.value("status") not in ("", "now") or any(
        scan.has(i, "states") for i in (before, before - (scan.kinds[before] == SPAN))
    )


def _is_repeated(scan: Scan, mention: DraftFinding) -> bool:
    return scan.times_named(mention.head) > 1


def _is_grounded(scan: Scan, mention: DraftFinding) -> bool:
    """Whether anything at all suggests that it is somebody's problem."""
    described = any(modifier.start != scan.starts[mention.head] for modifier in mention.modifiers)
    return described or is_owned(scan, mention) or is_stated(scan, mention) or _is_repeated(scan, mention)


SPARED = {
    "spares-owned": is_owned,
    "spares-stated": is_stated,
    "spares-repeated": _is_repeated,
    "only-bare": _is_grounded,
}


class Matching:
    """A construction for one alphabet. Its pattern is compiled when a sentence first holds its anchors."""

    def __init__(self, construction: Construction, alphabet: Alphabet) -> None:
        self.construction, self.rule, self._alphabet = construction, construction.rule, alphabet
        try:
            self.anchors = alphabet.anchors(construction.pattern)
            if construction.place:  # a user's is checked at once
                self.regex = alphabet.compile(construction.pattern)
        except (SemclfError, re.error) as error:
            reason = error.msg if isinstance(error, re.error) else error
            raise SemclfError(f"{construction.place}: the pattern is faulty: {reason}") from None
        self.field = "certainty" if self.rule.field == "sense" else self.rule.field
        self.spared = [spares for tag, spares in SPARED.items() if tag in self.rule.tags]

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return self._alphabet.compile(self.construction.pattern)


class Constructions:
    """Each construction is a bit, so that a few operations on integers tell which to try on a sentence."""

    def __init__(self, scanner: Scanner) -> None:
        self._alphabet = alphabet = alphabet_of(scanner)
        self._matchings = matchings = [Matching(each, alphabet) for each in scanner.knowledge.constructions]
        # The bit of a first anchor is the construction's own, and that of its last lies above all of those.
        bits: dict[int, int] = defaultdict(int)
        for number, matching in enumerate(self._matchings):
            for anchor, shift in (matching.anchors[0], 0), (matching.anchors[-1], len(self._matchings)):
                for code in anchor:
                    bits[code] |= 1 << number + shift
        self._anchoring = [bits[code] for code in alphabet.codes]
        concepts = {m.rule.only for m in matchings}
        self._confined = {name: _bits(m.rule.only == name for m in matchings) for name in concepts}
        self._for_symptoms = _bits("spares-symptoms" not in m.rule.tags for m in matchings)
        self._for_habits = _bits(m.rule.tags.isdisjoint(("spares-habits", "only-bare")) for m in matchings)
        self._for_problem = lru_cache(10_000)(self._allowing_problem)
        self._for_said = lru_cache(10_000)(self._allowing_said)
        sections = {m.construction.section for m in matchings}
        self._for_section = {s: _bits(m.construction.section in ("", s) for m in matchings) for s in sections}

    def _allowing_problem(self, problem: Problem) -> int:
        allowing = reduce(
            or_, [self._confined.get(name, 0) for name in ("", problem.name, *problem.ancestors)]
        )
        if problem.is_symptom:
            allowing &= self._for_symptoms
        return allowing & self._for_habits if problem.habit else allowing

    def _allowing_said(self, said: tuple[tuple[str, str], ...]) -> int:
        held = dict(said)
        return _bits(held.get(m.field, UNSAID_VALUE) in m.construction.replaces for m in self._matchings)

    def apply(self, scan: Scan, mentions: list[DraftFinding], sentence: int, section: str | None) -> None:
        """The first construction that reaches a mention has its way."""
        lo, hi = scan.bounds[sentence], _window_end(scan, sentence)
        held = reduce(or_, filter(None, map(self._anchoring.__getitem__, scan.values[lo:hi])), 0)
        if not (anchored := held & held >> len(self._matchings)):
            return
        waiting, trying = {}, 0
        for mention in mentions:
            said = tuple([(field, held[0]) for field, held in mention.said.items()]) if mention.said else ()
            suiting = self._for_problem(mention.problem) & self._for_said(said)
            waiting[mention.head], trying = (mention, suiting), trying | suiting
        trying &= anchored & self._for_section.get(section or "", self._for_section[""])
        symbols = symbol_row(self._alphabet, scan, mentions, lo, hi) if trying else ""
        while trying:
            bit = trying & -trying
            trying ^= bit
            matching = self._matchings[bit.bit_length() - 1]
            if not matching.regex.search(symbols):
                continue
            phrases = phrase_row(mentions, lo, hi)
            for cue, head in _reached(matching, symbols, phrases):
                if head not in waiting:
                    continue
                mention, suiting = waiting[head]
                if suiting & bit and not any(spares(scan, mention) for spares in matching.spared):
                    _say(scan, mention, cue, matching)
                    del waiting[head]


def _bits(truths: Iterable[bool]) -> int:
    return sum(truth << number for number, truth in enumerate(truths))


@lru_cache(8)
def constructions_of(scanner: Scanner) -> Constructions:
    return Constructions(scanner)


def _window_end(scan: Scan, sentence: int) -> int:
    """A prompt's answer may stand on the next line, so its first words are read with it."""
    bounds = scan.bounds
    end = bounds[sentence + 1]
    if sentence + 2 == len(bounds):
        return end
    if scan.kinds[end - 2] == QUESTION:
        return min(bounds[-1], end + LONGEST_ANSWER)
    short = bounds[sentence + 2] - end <= LONGEST_ANSWER
    stopped = short and scan.text.count(".", scan.ends[end - 1], scan.starts[end]) == 1
    return bounds[sentence + 2] if short and not stopped else end


def _reached(matching: Matching, symbols: str, phrases: list[int]) -> Iterator[tuple[int, int]]:
    """Each phrase between `<` and `>`, with the anchor that speaks for the construction."""
    for found in matching.regex.finditer(symbols):
        span = range(*found.span())
        cue = next((i for i in span if ord(symbols[i]) in matching.anchors[0]), span.start)
        for group in range(1, matching.regex.groups + 1):
            yield from ((phrases[cue], phrases[i]) for i in range(*found.span(group)))


def _say(scan: Scan, mention: DraftFinding, cue: int, matching: Matching) -> None:
    if scan.trace:
        scan.trace.reached[cue, matching.rule].append(mention.head)
    for field, value in matching.rule.values:
        mention.said[field] = value, scan.starts[cue], scan.ends[cue]
