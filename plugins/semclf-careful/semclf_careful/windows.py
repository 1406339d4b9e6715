"""Cuts a note into the short passages that the network reads."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from semclf import Finding, Note
from semclf.extraction.layout.plain import PlainText

BEFORE, SPREAD, AFTER = 160, 160, 80
"""In characters: the most text before a window's first finding, among its findings, and after its last."""
WORD = re.compile(r"(\s*)([^\W_]+|[^\s\ud800-\udfff])")
BOXES = str.maketrans(dict.fromkeys("☐□○", "[ ]") | dict.fromkeys("☒☑■●", "[x]") | {"✔": "✓", "✘": "✗"})
"""The base model knows few of the signs that a form can hold."""
START, END = attrgetter("start"), attrgetter("end")


class Word(NamedTuple):
    """A word or a sign, in lower case and with a space before it where the note has one."""

    text: str
    start: int
    end: int


class Window(NamedTuple):
    """Findings that lie close together, with the words round them."""

    findings: Sequence[Finding]
    words: Sequence[Word]


def windows_of(note: Note) -> Iterator[Window]:
    """The note's findings must be in order. In the windows, they have the offsets of its plain text."""
    plain = PlainText.of(note.text)
    note, _ = (plain and plain.applied(note, None)) or (note, None)
    group: list[Finding] = []
    for finding in note.findings:
        if group and (finding.end - group[0].start > SPREAD or finding.section != group[0].section):
            yield _window(note, group)
            group = []
        group.append(finding)
    if group:
        yield _window(note, group)


def _window(note: Note, findings: list[Finding]) -> Window:
    """It keeps to its section, and begins with the headers that it lies under."""
    first = findings[0].start
    last = min(max(map(END, findings)), first + SPREAD)
    sections = [section for section in note.sections if section.start <= first < section.end]
    start, end = max(0, first - BEFORE), last + AFTER
    if sections:
        start, end = max(start, sections[0].start), max(last, min(end, sections[0].end))
    sentences = note.sentences
    whole = sentences[bisect_left(sentences, start, key=START) : bisect_right(sentences, end, key=END)]
    if whole and whole[0].start <= first:
        start = whole[0].start
    if whole and last <= whole[-1].end:
        end = whole[-1].end
    headers = [(section.start, min(section.body, start)) for section in sections if section.start < start]
    return Window(findings, [word for span in (*headers, (start, end)) for word in _words(note, *span)])


def _words(note: Note, start: int, end: int) -> Iterator[Word]:
    """Columns become `|`, and line ends `¶` where they alone end a sentence: so hard wraps do not show."""
    for match in WORD.finditer(note.text, start, end):
        (space, word), at = match.groups(), match.start(2)
        if "\n" in space:
            wrapped = note.sentences[bisect_right(note.sentences, at, key=START) - 1].start != at
            if not wrapped and note.text[match.start() - 1] != ".":
                yield Word(" ¶", at, at)
        elif "\t" in space or len(space) > 2:
            yield Word(" |", at, at)
        yield Word(" " * bool(space or at == start) + word.lower().translate(BOXES), at, match.end())
