"""Gives findings the stage, grade, class or TNM that the note writes beside them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from semclf.extraction.lexicon.stage_words import StageMeanings
from semclf.extraction.problems.codes import NoteCoder
from semclf.extraction.scan.grammar import pattern
from semclf.extraction.scan.phrases import MOST_MODIFIERS, Scan, Scanner
from semclf.notes import Finding, Modifier

ROMAN = {"I": 1, "II": 2, "III": 3, "IV": 4, "V": 5, "VI": 6}
STEP = r"(?: 10 | [0-9] | (?i: iv | vi | i{2,3} ) | [IV] )"
VALUE = rf"""(?: [ \t:=-]{{0,3}} | \s is \s | \s of \s )
    (?: G? (?P<step> {STEP} )
        (?P<rest> (?: [ ]? [-+/] [ ]? {STEP} | [ ] to [ ] {STEP} )? (?: [A-Da-d][1-3]? )? )
      | (?P<letter> [A-D] ) )
    (?! \w | [.,:]\d )"""
TNM = re.compile(
    r"T(?<![^\Wcpry]T)(?:[0-4][a-d]?|is|[xX])(?:[ ,]{0,2}[cp]?[NM](?:[0-3][a-c]?|[xX])){0,2}(?!\w)"
)
PREFIX = re.compile(r"\b(?:y?[cp]|r)$")
NEOPLASM = "neoplasm"
TO_FINDING = pattern("[word place region degree course participle number close slash problem change]{0,4}")
FROM_FINDING = pattern("[^ contrast end]{0,8}")
MOST_FINDINGS, MOST_SENTENCES = 6, 3
LONGEST_STAGE = 70
"""In characters, with its words."""


class StageWords(NamedTuple):
    meanings: StageMeanings
    keys: tuple[str, ...]
    """Every word holds one of these, which are quicker to look for."""
    pattern: re.Pattern[str]


@lru_cache(2)
def _words(scanner: Scanner) -> StageWords:
    meanings = scanner.knowledge.stages
    keys = tuple(word for word in meanings if not any(other in word for other in meanings.keys() - {word}))
    listed = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
    return StageWords(meanings, keys, re.compile(rf"\b (?P<word> (?i: {listed} ) ) {VALUE}", re.VERBOSE))


def add_stages(scan: Scan, findings: list[Finding], coder: NoteCoder) -> list[Finding]:
    """Replaces each finding that has a stage, since its code may change too."""
    order = None
    for stage, of in _stages(scan, findings) if findings else ():
        order = order or sorted(range(len(findings)), key=lambda i: findings[i].start)
        after = bisect_right(order, stage.start, key=lambda i: findings[i].start)
        index = _owner(
            scan,
            findings,
            order[max(0, after - MOST_FINDINGS) : after][::-1],
            order[after : after + 1],
            stage,
            of,
        )
        if index is not None and len((finding := findings[index]).modifiers) < MOST_MODIFIERS:
            modifiers = (*finding.modifiers, stage)
            code = coder.code((finding.problem, *finding.ancestors), modifiers, finding.start, finding.end)
            findings[index] = replace(finding, modifiers=modifiers, code=code)
    return findings


def _stages(scan: Scan, findings: list[Finding]) -> Iterator[tuple[Modifier, str]]:
    """Each stage in the text, with the kind of problem that it is most likely of."""
    words, text, lowered = _words(scan.scanner), scan.text, scan.text.lower()
    if keys := list(filter(lowered.__contains__, words.keys)):
        # Lower case may be longer, so the places of the keys are taken loosely.
        margin = LONGEST_STAGE + len(lowered) - len(text)
        first, last = min(map(lowered.find, keys)) - margin, max(map(lowered.rfind, keys)) + margin
        for found in words.pattern.finditer(text, max(0, first), last):
            name, of = words.meanings.get(found["word"].lower(), ("", ""))
            if name:
                yield _stage(name, found), of
    if TNM.search(text) and any(finding.is_a(NEOPLASM) for finding in findings):
        for found in TNM.finditer(text):
            prefix = PREFIX.search(text, max(0, found.start() - 3), found.start())
            if prefix or "N" in found[0]:  # "T2" alone is a vertebra or an MRI sequence
                start = prefix.start() if prefix else found.start()
                yield (
                    Modifier("stage", re.sub("[ ,]", "", text[start : found.end()]), start, found.end()),
                    NEOPLASM,
                )


def _stage(name: str, found: re.Match[str]) -> Modifier:
    """Its value is in figures and lower case, so that "Stage IIIA" is `stage 3a`."""
    if found["letter"]:
        return Modifier("stage", f"{name} {found['letter'].lower()}", *found.span())
    written = (found["step"] + found["rest"]).upper().replace(" TO ", "-").replace(" ", "")
    value = re.sub("[IV]+", lambda numeral: str(ROMAN[numeral[0]]), written).lower()
    first, joint, second = re.match(r"(\d+)([-+]?)(\d*)", value).groups()  # type: ignore[union-attr]
    number = (int(first) + int(second)) / (2 if joint == "-" else 1) if joint else float(first)
    return Modifier("stage", f"{name} {value}", *found.span(), number)


def _owner(
    scan: Scan, findings: list[Finding], before: list[int], after: list[int], stage: Modifier, of: str
) -> int | None:
    """The finding that holds the stage or directly follows it, or else one before it, nearest first."""
    phrases = scan.phrases_at(stage.start, stage.end)
    if before and findings[before[0]].end > stage.start:
        return before[0]
    for i in after:
        first = max(phrases.stop, scan.phrases_at(findings[i].start, findings[i].end).start)
        if TO_FINDING.fullmatch(scan.kinds, phrases.stop, first):
            return i
    sentence = bisect_right(scan.bounds, phrases.start) - 1
    likely = [i for i in before if findings[i].is_a(of) and sentence - findings[i].sentence <= MOST_SENTENCES]
    if likely and (findings[likely[0]].sentence == sentence or findings[before[0]].sentence < sentence):
        return likely[0]
    for i in before[:1]:
        last = scan.phrases_at(findings[i].start, findings[i].end).stop
        if FROM_FINDING.fullmatch(scan.kinds, last, phrases.start):
            return i
    return None
