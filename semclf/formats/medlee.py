"""Reads MedLEE's XML as notes, whose findings are MedLEE's own in our vocabulary."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from lxml.etree import _Element as Element

from semclf.errors import RecordError
from semclf.formats.dates import read_date
from semclf.notes import Cue, Finding, Modifier, Note, Section, Sentence

Span = tuple[int, int]

# Our value, then MedLEE's spellings of it. The first is the one that we write.
CERTAINTIES = {
    "high": ("high certainty", "very high certainty"),
    "moderate": ("moderate certainty", "medium certainty", "probable"),
    "low": ("low certainty",),
    "no": ("no", "negative"),
    "hypothetical": ("risk", "prevention", "ignore", "conditional", "future"),
}
STATUSES = {
    "now": ("now", "current", "active", "continue"),
    "history": ("history", "past history"),
    "previous": ("previous", "end", "resolved", "removed", "status post"),
}
SUBJECTS = {"family": ("family",), "other": ("other", "spouse", "wife", "husband", "partner", "friend")}
DEGREES = {"mild": ("low degree",), "moderate": ("moderate degree",), "severe": ("high degree",)}
UNKNOWN_SECTION = "unknown section"
UNITS_A_YEAR = {"year": 1, "month": 12, "week": 365.25 / 7, "day": 365.25}

_PLAIN = ("bodyloc", "region", "change", "frequency", "measure")
_STATUS_MODIFIERS = {
    "end": ("change", "stopped"),
    "new": ("change", "new"),
    "recurrence": ("change", "recurrent"),
    **{course: ("course", course) for course in ("acute", "subacute", "chronic")},
}


def _ours(table: Mapping[str, tuple[str, ...]], value: str) -> Any:
    return next((ours for ours, theirs in table.items() if value in theirs), None)


class _Text:
    """The text under the `<tt>` elements, and where each of their ids lies in it."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.length = 0
        self.spans: dict[str, Span] = {}
        self.sentences: list[Sentence] = []
        self.sentence_of: dict[str, int] = {}

    def take(self, element: Element) -> None:
        start = self.length
        self._append(element.text)
        for child in element:
            if isinstance(child.tag, str):
                self.take(child)
            self._append(child.tail)
        if id := element.get("id"):
            self.spans[id] = start, self.length
            self.sentence_of[id] = len(self.sentences)
        if element.tag == "sent":
            words = "".join(element.itertext())
            self.sentences.append(Sentence(self.length - len(words.lstrip()), self.length))

    def _append(self, text: str | None) -> None:
        if text:
            self.parts.append(text)
            self.length += len(text)

    def span(self, element: Element | None) -> Span | None:
        """`idref` may list several phrases."""
        ids = () if element is None else element.get("idref", "").split()
        spans = [self.spans[id] for id in ids if id in self.spans]
        return (min(spans)[0], max(spans)[1]) if spans else None


def note(root: Element, id: str) -> Note:
    text, sections, problems = _Text(), [], []
    for section in root.iterchildren("section"):
        name = re.sub(r"^report | item$", "", section.get("c", UNKNOWN_SECTION))
        start = text.length
        for part in section.iterchildren("tt"):
            text.take(part)
        if name != UNKNOWN_SECTION:
            sections.append(Section(name, start, text.length, start))
        problems += [(each, name) for each in section.iterfind("structured//problem")]
    whole = "".join(text.parts)
    findings = sorted((_finding(*each, text, whole) for each in problems), key=lambda f: (f.start, f.end))
    date = read_date(root.get("date"))
    parts = tuple(sections), tuple(text.sentences), tuple(findings)
    return Note(root.get("id", id), whole, date, {}, *parts, lexicon="medlee")


def _finding(problem: Element, section: str, text: _Text, whole: str) -> Finding:
    sid = problem.find("sid")
    span = text.span(problem) or text.span(sid)
    if span is None or not problem.get("v"):
        raise RecordError(f"the <problem> at line {problem.sourceline} has no name, or points at no text")
    fields: dict[str, Any] = {"certainty": "high", "status": "unk", "subject": "patient"}
    if section == "family history":
        fields |= {"status": "history", "subject": "family"}
    cues = []
    for child in problem:
        if setting := _setting(child.tag, child.get("v", "")):
            field, value = setting
            if fields[field] != "no":  # "has no": a second certainty does not undo a denial
                fields[field] = value
            if place := text.span(child):
                cues.append(Cue(field, *place, whole[slice(*place)]))
    pointers = f"{'' if sid is None else sid.get('idref', '')} {problem.get('idref', '')}".split()
    return Finding(
        problem.get("v").lower(),
        **fields,
        start=span[0],
        end=span[1],
        text=whole[slice(*span)],
        sentence=next(text.sentence_of[id] for id in pointers if id in text.sentence_of),
        section=None if section == UNKNOWN_SECTION else section,
        code=problem.get("code", "").partition("!")[0].partition("_")[0] or None,
        modifiers=tuple(_modifiers(problem, text, span)),
        cues=tuple(cues),
    )


def _setting(tag: str, value: str) -> tuple[str, str] | None:
    """A certainty that we do not know, such as `rule out`, is at best possible."""
    if tag == "certainty":
        return "certainty", _ours(CERTAINTIES, value) or "low"
    if tag == "family" or (tag == "status" and "family history" in value):
        return "subject", _ours(SUBJECTS, value) or "family"
    status = _ours(STATUSES, value) if tag == "status" else None
    return status and ("status", status)


def _modifiers(parent: Element, text: _Text, fallback: Span) -> Iterator[Modifier]:
    for child in parent.iterchildren("*"):
        tag, value, span = child.tag, child.get("v", ""), text.span(child) or fallback
        if child.find("certainty[@v='no']") is not None:  # "no improvement"
            continue
        if tag in _PLAIN:
            yield Modifier(tag, value, *span)
        elif tag == "degree" and (degree := _ours(DEGREES, value)):
            yield Modifier(tag, degree, *span)
        elif tag == "status" and value in _STATUS_MODIFIERS:
            yield Modifier(*_STATUS_MODIFIERS[value], *span)
        elif tag == "date" and (date := re.match(r"(?!0000)(\d{4})(\d\d)(\d\d)", value)):
            yield Modifier(tag, "-".join(date.groups()).partition("-00")[0], *span)
        elif tag in ("age", "duration") or (tag == "numunit" and parent.get("v") == "ago"):
            if length := re.fullmatch(r"(\d+(?:\.\d+)?) (year|month|week|day)s?", value):
                years = float(length[1]) / UNITS_A_YEAR[length[2]]
                yield Modifier("ago" if tag == "numunit" else tag, value, *span, years)
        elif tag == "quantity" and (amount := re.fullmatch(r"(\d+(?:\.\d+)?)(?: (.+))?", value)):
            yield Modifier("amount", value, *span, float(amount[1]), amount[2])
        if tag in ("bodyloc", "reltime", "status", "date"):
            yield from _modifiers(child, text, span)
