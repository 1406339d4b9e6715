"""Reads MedLEE's XML as notes, whose mentions are MedLEE's own in our vocabulary."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, get_args

from lxml.etree import _Element as Element

from semclf.errors import RecordError
from semclf.formats.annotated import medlee_chart
from semclf.formats.dates import read_date
from semclf.notes import MENTION_FIELDS, ConceptKind, Cue, Finding, Modifier, Note, Patient, Section, Sentence

TextRange = tuple[int, int]
Child = tuple[str, str, str, Element]
"""An element after its tag, `v` and `idref`, which lxml would convert again at each use."""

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

_NO_MODIFIERS = ("certainty", "sectname", "sid", "code")
_PLAIN = ("bodyloc", "region", "change", "frequency", "measure", "stage")
_STATUS_MODIFIERS = {
    "end": ("change", "stopped"),
    "new": ("change", "new"),
    "recurrence": ("change", "recurrent"),
    **{course: ("course", course) for course in ("acute", "subacute", "chronic")},
}


def _ours(table: Mapping[str, tuple[str, ...]], value: str) -> Any:
    return next((ours for ours, theirs in table.items() if value in theirs), None)


class _MarkedText:
    """The text under the `<tt>` elements, and where each of their ids lies in it."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.length = 0
        self.spans: dict[str, TextRange] = {}
        self.sentences: list[Sentence] = []
        self.sentence_of: dict[str, int] = {}

    def take(self, element: Element) -> None:
        start, first = self.length, len(self.parts)
        if text := element.text:
            self.parts.append(text)
            self.length += len(text)
        for child in element:
            if type(child.tag) is str:
                self.take(child)
            if text := child.tail:
                self.parts.append(text)
                self.length += len(text)
        if id := element.get("id"):
            self.spans[id] = start, self.length
            self.sentence_of[id] = len(self.sentences)
        if element.tag == "sent":
            words = "".join(self.parts[first:])
            self.sentences.append(Sentence(self.length - len(words.lstrip()), self.length))

    def span(self, idref: str) -> TextRange | None:
        """`idref` may list several phrases."""
        if not idref or idref in self.spans:
            return self.spans.get(idref)
        spans = [self.spans[id] for id in idref.split() if id in self.spans]
        return (min(spans)[0], max(spans)[1]) if spans else None


def note(root: Element, id: str) -> Note:
    text, sections, elements = _MarkedText(), [], []
    for section in root.iterchildren("section"):
        name = section.get("c", UNKNOWN_SECTION).removeprefix("report ").removesuffix(" item")
        start = text.length
        for part in section:
            if part.tag == "tt":
                text.take(part)
            elif part.tag == "structured":
                elements += [(each, name) for each in part.iter("problem", *medlee_chart.TAGS)]
        if name != UNKNOWN_SECTION:
            sections.append(Section(name, start, text.length, start))
    whole = "".join(text.parts)
    found = ((_finding if e.tag == "problem" else _charted)(e, name, text, whole) for e, name in elements)
    ordered: list[Any] = sorted(filter(None, found), key=lambda mention: (mention.start, mention.end))
    kinds = zip(MENTION_FIELDS, get_args(ConceptKind), strict=True)
    fields: dict[str, Any] = {field: tuple(m for m in ordered if m.kind == kind) for field, kind in kinds}
    date = read_date(root.get("date"))
    fields |= {"sections": tuple(sections), "sentences": tuple(text.sentences)}
    return Note(
        root.get("id", id), whole, date, lexicon="medlee", patient=_patient(root, text, whole), **fields
    )


def _patient(root: Element, text: _MarkedText, whole: str) -> Patient:
    """From the first `<finding v="demo">` that gives each, and is not a relative's."""
    fields: dict[str, Any] = {}
    cues = []
    for demographic in root.xpath("section/structured/finding[@v='demo'][not(family)]"):
        for tag, value, idref, _ in _children(demographic):
            said = _years(value) if tag == "age" else value if value in ("female", "male") else None
            if tag in ("age", "sex") and tag not in fields and said is not None:
                fields[tag] = said
                cues += [Cue(tag, *span, whole[slice(*span)])] if (span := text.span(idref)) else []
    return Patient(**fields, cues=tuple(cues))


def _years(value: str) -> float | None:
    length = re.fullmatch(r"(\d+(?:\.\d+)?) (year|month|week|day)s?", value)
    return float(length[1]) / UNITS_A_YEAR[length[2]] if length else None


def _place(element: Element, section: str, text: _MarkedText, whole: str) -> dict[str, Any] | None:
    """The fields that say where a mention stands. None if it has no name, or points at no text."""
    idref, sid = element.get("idref", ""), next((e.get("idref", "") for e in element.iterchildren("sid")), "")
    if not element.get("v") or not (span := text.span(idref) or text.span(sid)):
        return None
    return {
        "start": span[0],
        "end": span[1],
        "text": whole[slice(*span)],
        "sentence": next(text.sentence_of[id] for id in f"{sid} {idref}".split() if id in text.sentence_of),
        "section": None if section == UNKNOWN_SECTION else section,
    }


def _charted(element: Element, section: str, text: _MarkedText, whole: str) -> Any:
    if (place := _place(element, section, text, whole)) is None:
        return None
    details = [(each.tag, each.get("v", "")) for each in (*element, *element.iterfind("bodyloc/region"))]
    subject = "family" if section == "family history" else "patient"
    subject = next((_ours(SUBJECTS, value) or "family" for tag, value in details if tag == "family"), subject)
    name = element.get("v", "").lower()
    return medlee_chart.mention_of(element.tag, details, name=name, subject=subject, **place)


def _finding(problem: Element, section: str, text: _MarkedText, whole: str) -> Finding:
    children = _children(problem)
    if (where := _place(problem, section, text, whole)) is None:
        raise RecordError(f"the <problem> at line {problem.sourceline} has no name, or points at no text")
    name = problem.get("v", "")
    fields: dict[str, Any] = {"certainty": "high", "status": "unk", "subject": "patient"}
    if section == "family history":
        fields |= {"status": "history", "subject": "family"}
    cues = []
    for tag, value, phrases, _ in children:
        if setting := _setting(tag, value):
            field, value = setting
            if fields[field] != "no":  # "has no": a second certainty does not undo a denial
                fields[field] = value
            if place := text.span(phrases):
                cues.append(Cue(field, *place, whole[slice(*place)]))
    return Finding(
        name.lower(),
        **fields,
        **where,
        code=problem.get("code", "").partition("!")[0].partition("_")[0] or None,
        modifiers=tuple(_modifiers(children, name, text, (where["start"], where["end"]))),
        cues=tuple(cues),
        codes=medlee_chart.codes_of(value for tag, value, *_ in children if tag == "code"),
    )


def _children(parent: Element) -> list[Child]:
    return [(child.tag, child.get("v") or "", child.get("idref") or "", child) for child in parent]


@lru_cache(1024)
def _setting(tag: str, value: str) -> tuple[str, str] | None:
    """A certainty that we do not know, such as `rule out`, is at best possible."""
    if tag == "certainty":
        return "certainty", _ours(CERTAINTIES, value) or "low"
    if tag == "family" or (tag == "status" and "family history" in value):
        return "subject", _ours(SUBJECTS, value) or "family"
    status = _ours(STATUSES, value) if tag == "status" else None
    return status and ("status", status)


def _modifiers(
    children: list[Child], parent: str, text: _MarkedText, fallback: TextRange
) -> Iterator[Modifier]:
    for tag, value, idref, child in children:
        if tag in _NO_MODIFIERS or (len(child) and child.find("certainty[@v='no']") is not None):
            continue  # the second is "no improvement"
        span = text.span(idref) or fallback
        if tag in _PLAIN:
            yield Modifier(tag, value, *span)
        elif tag == "degree" and (degree := _ours(DEGREES, value)):
            yield Modifier(tag, degree, *span)
        elif tag == "status" and value in _STATUS_MODIFIERS:
            yield Modifier(*_STATUS_MODIFIERS[value], *span)
        elif tag == "date" and (date := medlee_chart.from_medlee_date(value)):
            yield Modifier(tag, date, *span)
        elif tag in ("age", "duration", "onset") or (tag == "numunit" and parent == "ago"):
            if (years := _years(value)) is not None:
                yield Modifier("ago" if tag == "numunit" else tag, value, *span, years)
        elif tag == "quantity" and (amount := re.fullmatch(r"(\d+(?:\.\d+)?)(?: (.+))?", value)):
            yield Modifier("amount", value, *span, float(amount[1]), amount[2])
        if tag in ("bodyloc", "reltime", "status", "date") and len(child):
            yield from _modifiers(_children(child), value, text, span)
