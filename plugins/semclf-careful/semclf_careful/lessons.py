"""Reads marked lines, which are what the network learns from."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

import semclf
from semclf import Finding
from semclf.errors import SemclfError
from semclf.files import read_text
from semclf_careful.verdicts import Verdict, verdict_of
from semclf_careful.windows import Window, windows_of

MARK = re.compile(r"\[([A-Za-z]):\s*([^\]\s][^\]]*)\]")
MEANINGS = {
    "y": {Verdict.PRESENT},
    "l": {Verdict.POSSIBLE},
    "n": {Verdict.ABSENT},
    "h": {Verdict.HYPOTHETICAL},
    "o": {Verdict.FAMILY, Verdict.OTHER},
    "x": {Verdict.NO_PROBLEM},
}
Marks = list[tuple[int, int, str]]


class Lesson(Struct, frozen=True):
    """A window, and for each of its findings the verdicts that count as right."""

    window: Window
    right: list[set[Verdict]]


def unmarked(line: str) -> tuple[str, Marks]:
    """The line's text, and the offsets and letter of each of its marks."""
    text, *parts = MARK.split(line.replace("\\n", "\n").replace("\\t", "\t"))
    marks = []
    for letter, words, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        marks.append((len(text), len(text + words), letter.lower()))
        text += words + after
    return text, marks


def lessons_of(line: str) -> Iterator[Lesson]:
    """Each mark is a finding, whether or not semclf knows its words."""
    text, marks = unmarked(line)
    letters = (letter for _, _, letter in marks)
    for window in windows_of(semclf.extract(text, spans=[(start, end) for start, end, _ in marks])):
        yield Lesson(window, [_right(finding, next(letters)) for finding in window.findings])


def _right(finding: Finding, letter: str) -> set[Verdict]:
    """No mark tells family from others, so the grammar does where it can."""
    return MEANINGS[letter] & {verdict_of(finding)} or MEANINGS[letter]


def read_lessons(path: Path) -> list[Lesson]:
    lessons: list[Lesson] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if any(letter.lower() not in MEANINGS for letter, _ in MARK.findall(line)):
            raise SemclfError(f"{path}, line {number}: a mark's letter must be one of {', '.join(MEANINGS)}.")
        lessons += lessons_of(line)
    if not lessons:
        raise SemclfError(f"{path} has no mark such as [y:cough], so there is nothing to learn from it.")
    return lessons
