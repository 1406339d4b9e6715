"""Writes mentions in MedLEE's XML, so that queries written for MedLEE run on them."""

from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise
from typing import Any

from lxml.etree import _Element as Element

from semclf.formats.annotated import medlee_chart
from semclf.formats.annotated.elements import DECLARATION, add, rejected, serialised
from semclf.formats.annotated.medlee import CERTAINTIES, DEGREES, STATUSES, SUBJECTS, UNKNOWN_SECTION
from semclf.formats.results import DECISIONS, OutputPlan, Result, Writer
from semclf.markup import legal
from semclf.notes import (
    Finding,
    Measurement,
    Medication,
    Modifier,
    Note,
    Patient,
    Procedure,
    Rejected,
    Sentence,
)
from semclf.wording import spelt


class Medlee(Writer):
    """A `<medlee>` for each note, with the note's id and date, inside `<notes>`."""

    head, tail = DECLARATION + b"<notes>\n", b"</notes>\n"
    chooses_mentions = True

    def __init__(self, plan: OutputPlan) -> None:
        super().__init__(plan)
        plan.refuse(*DECISIONS, keep=True)

    def convert(self, result: Result | Rejected) -> bytes:
        if isinstance(result, Rejected):
            return rejected(result)
        return serialised(_Document(self.plan.chosen(result.note)).root)


class _Document:
    """MedLEE has no offsets: the text is cut into phrases wherever something points, and named by them."""

    def __init__(self, note: Note) -> None:
        self._note, self._text = note, legal(note.text)
        sentences = note.sentences or (Sentence(0, len(note.text)),)
        parts: list[Any] = [part for each in note.mentions for part in (each, *each.cues)]
        parts += [*note.patient.cues, *(modifier for each in note.findings for modifier in each.modifiers)]
        self._cuts = sorted(
            {0, len(note.text), *(at for p in (*parts, *sentences) for at in (p.start, p.end))}
        )
        self._phrases = {at for part in parts for at in self._inside(part.start, part.end)}
        self.root = add(None, "medlee", id=note.id, date=note.date)
        homes = defaultdict(list)
        for mention in note.mentions:
            homes[min(mention.sentence, len(sentences) - 1)].append(mention)
        waiting = sorted(note.sections, key=lambda section: (-section.start, section.end))
        opened, current = [], None
        ends = [sentence.start for sentence in sentences[1:]] + [len(note.text)]
        for n, (sentence, end) in enumerate(zip(sentences, ends, strict=True)):
            while waiting and waiting[-1].start <= sentence.start:
                opened.append(waiting.pop())
            while opened and opened[-1].end <= sentence.start:
                opened.pop()
            name = f"report {opened[-1].name if opened else UNKNOWN_SECTION} item"
            if name != current:
                section, current = add(self.root, "section", c=name), name
                structured, text = add(section, "structured", form="xml"), add(section, "tt")
            if n == 0:
                self._fill(text, 0, sentence.start)
                self._add_patient(structured, note.patient)
            self._fill(last := add(text, "sent", id=f"s{n + 1}"), sentence.start, sentence.end)
            self._fill(text, sentence.end, end, last)
            for mention in homes[n]:
                add_mention: Any = self._add_problem if isinstance(mention, Finding) else self._add_charted
                element = add_mention(structured, mention)
                add(element, "sectname", v=name)
                add(element, "sid", idref=f"s{n + 1}")

    def _inside(self, start: int, end: int) -> list[int]:
        return self._cuts[bisect_left(self._cuts, start) : bisect_left(self._cuts, end)]

    def _fill(self, parent: Element, start: int, end: int, last: Element | None = None) -> None:
        for a, b in pairwise([*self._inside(start, end), end]):
            if a in self._phrases:
                last = add(parent, "phr", self._text[a:b], id=f"p{a}")
            elif last is None:
                parent.text = (parent.text or "") + self._text[a:b]
            else:
                last.tail = (last.tail or "") + self._text[a:b]

    def _point(self, parent: Element, tag: str, value: str, *parts: Any) -> Element:
        ids = " ".join(f"p{at}" for part in parts for at in self._inside(part.start, part.end))
        return add(parent, tag, v=value, idref=ids or None)

    def _add_patient(self, parent: Element, patient: Patient) -> None:
        values = {"age": None if patient.age is None else f"{spelt(patient.age)} year", "sex": patient.sex}
        if any(values.values()):
            element = add(parent, "finding", v="demo")
            for tag, value in values.items():
                if value:
                    self._point(element, tag, value, *[cue for cue in patient.cues if cue.field == tag][:1])

    def _add_charted(self, parent: Element, mention: Medication | Measurement | Procedure) -> Element:
        element = self._point(parent, medlee_chart.tag_of(mention), mention.name, mention)
        family = [("family", value, "subject") for value in SUBJECTS.get(mention.subject, ())[:1]]
        for tag, value, field in (*medlee_chart.details_of(mention), *family):
            self._point(element, tag, value, *(cue for cue in mention.cues if cue.field == field))
        return element

    def _add_problem(self, parent: Element, finding: Finding) -> Element:
        problem = self._point(parent, "problem", finding.problem, finding)
        tables = (
            ("certainty", "certainty", CERTAINTIES),
            ("status", "status", STATUSES),
            ("subject", "family", SUBJECTS),
        )
        for field, tag, table in tables:
            if spellings := table.get(getattr(finding, field)):
                self._point(problem, tag, spellings[0], *(cue for cue in finding.cues if cue.field == field))
        for modifier in finding.modifiers:
            parent = add(problem, "reltime", v="ago") if modifier.name == "ago" else problem
            self._point(parent, *_as_element(modifier), modifier)
        if finding.code:
            problem.set("code", legal(finding.code))
        for code in dict.fromkeys([finding.code, *(f"{c.vocabulary}:{c.code}" for c in finding.codes)]):
            if code:
                self._point(problem, "code", code, finding)
        return problem


def _as_element(modifier: Modifier) -> tuple[str, str]:
    name, value = modifier.name, modifier.value
    number = None if modifier.number is None else spelt(modifier.number)
    if name in ("ago", "age", "duration", "onset"):
        return "numunit" if name == "ago" else name, f"{number} year" if number else value
    if name == "amount":
        return "quantity", f"{number} {modifier.unit or ''}".strip() if number else value
    if name == "date":
        return name, medlee_chart.as_medlee_date(value)
    if name == "degree":
        return name, DEGREES.get(value, (value,))[0]
    return "status" if name == "course" else name, value
