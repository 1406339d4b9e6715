"""Writes findings in MedLEE's XML, so that queries written for MedLEE run on them."""

from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise
from typing import Any

from lxml.etree import _Element as Element

from semclf.formats.elements import DECLARATION, add, rejected, serialised
from semclf.formats.medlee import CERTAINTIES, DEGREES, STATUSES, SUBJECTS, UNKNOWN_SECTION
from semclf.formats.results import DECISIONS, OutputPlan, Result, Writer
from semclf.markup import legal
from semclf.notes import Finding, Modifier, Note, Rejected, Sentence


class Medlee(Writer):
    """A `<medlee>` for each note, with the note's id and date, inside `<notes>`."""

    head, tail = DECLARATION + b"<notes>\n", b"</notes>\n"

    def __init__(self, plan: OutputPlan) -> None:
        super().__init__(plan)
        plan.refuse(*DECISIONS, keep=True)

    def convert(self, result: Result | Rejected) -> bytes:
        return rejected(result) if isinstance(result, Rejected) else serialised(_Document(result.note).root)


class _Document:
    """MedLEE has no offsets: the text is cut into phrases wherever something points, and named by them."""

    def __init__(self, note: Note) -> None:
        self._note, self._text = note, legal(note.text)
        sentences = note.sentences or (Sentence(0, len(note.text)),)
        parts: list[Any] = [part for f in note.findings for part in (f, *f.cues, *f.modifiers)]
        self._cuts = sorted(
            {0, len(note.text), *(at for p in (*parts, *sentences) for at in (p.start, p.end))}
        )
        self._phrases = {at for part in parts for at in self._inside(part.start, part.end)}
        self.root = add(None, "medlee", id=note.id, date=note.date)
        homes = defaultdict(list)
        for finding in note.findings:
            homes[min(finding.sentence, len(sentences) - 1)].append(finding)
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
            self._fill(last := add(text, "sent", id=f"s{n + 1}"), sentence.start, sentence.end)
            self._fill(text, sentence.end, end, last)
            for finding in homes[n]:
                problem = self._add_problem(structured, finding)
                add(problem, "sectname", v=name)
                add(problem, "sid", idref=f"s{n + 1}")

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
            self._point(parent, *_spelt(modifier), modifier)
        if finding.code:
            problem.set("code", legal(finding.code))
            self._point(problem, "code", finding.code, finding)
        return problem


def _spelt(modifier: Modifier) -> tuple[str, str]:
    name, value = modifier.name, modifier.value
    number = None if modifier.number is None else f"{modifier.number:f}".rstrip("0").rstrip(".")
    if name in ("ago", "age", "duration"):
        return "numunit" if name == "ago" else name, f"{number} year" if number else value
    if name == "amount":
        return "quantity", f"{number} {modifier.unit or ''}".strip() if number else value
    if name == "date":
        return name, value.replace("-", "").ljust(8, "0")
    if name == "degree":
        return name, DEGREES.get(value, (value,))[0]
    return "status" if name == "course" else name, value
