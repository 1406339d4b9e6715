"""One note's sections and cues, which say of a mention of any kind whether it is so, when, and whose."""

import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.assertion.grids import grid_rows, read_row
from semclf.extraction.assertion.lists import list_cues
from semclf.extraction.assertion.people import People
from semclf.extraction.assertion.precedence import apply_cues, say
from semclf.extraction.lexicon.cues import Values
from semclf.extraction.scan.phrases import DraftFinding, Problem, Said, Scan
from semclf.notes import Note, Patient, Section

UNSAID: dict[str, Any] = {"certainty": "high", "status": "unk", "subject": "patient"}
NO_PROBLEM = Problem("", ())


class Context:
    def __init__(
        self, scan: Scan, note: Note, defaults: Mapping[str, Values], patient: Callable[["Context"], Patient]
    ) -> None:
        """`patient` reads the patient's age and sex, which few notes need here."""
        self._patient = patient
        self.scan, self.note, self._defaults = scan, note, defaults
        self.found: dict[str, Any] = {}
        """The fields of the Note that have been read so far."""
        self._sections: list[Section] = []
        self._section_starts: list[int] = []
        for section in note.sections:
            if not self._sections or section.start >= self._sections[-1].end:
                self._sections.append(section)
                self._section_starts.append(section.start)

    def extracted(self) -> Note:
        return replace(self.note, **self.found) if self.found else self.note

    def section(self, offset: int) -> Section | None:
        """The outermost one there."""
        index = bisect_right(self._section_starts, offset) - 1
        return self._sections[index] if index >= 0 and offset < self._sections[index].end else None

    def said_of(self, sentence: int, spans: Sequence[tuple[int, int]], only: str = "") -> list[Said]:
        """What the cues and the section say of things that are no problems, by their offsets.

        `only` names the one field that is needed, which is quicker. A field that is left out is `UNSAID`.
        """
        scan = self.scan
        lo, hi = scan.sentence(sentence)
        cues, section = self.cues(lo, hi), self.section(scan.starts[lo])
        if only and cues:
            cues = [i for i in cues if any(field == only for field, _ in scan.entry(i).cue.values)]  # type: ignore[union-attr]
        if not (cues or sentence in self._list_cues or self.people.are_near(sentence)):
            return [self.with_defaults({}, section) for _ in spans]
        heads = [min(bisect_right(scan.ends, start, lo, hi), hi - 1) for start, _ in spans]
        mentions = {
            head: DraftFinding(NO_PROBLEM, head, head, max(head + 1, bisect_left(scan.starts, end, lo, hi)))
            for head, (_, end) in sorted(zip(heads, spans, strict=True))
        }
        self.apply(list(mentions.values()), sentence, cues)
        return [self.with_defaults(mentions[head].said, section) for head in heads]

    def cues(self, lo: int, hi: int) -> list[int]:
        return self.scan.cues[bisect_left(self.scan.cues, lo) : bisect_left(self.scan.cues, hi)]

    def apply(self, mentions: list[DraftFinding], sentence: int, cues: list[int]) -> Clauses | None:
        """Lets the line above a list, the sentence's cues and the people in or before it speak."""
        scan = self.scan
        lo, hi = scan.sentence(sentence)
        for cue in self._list_cues.get(sentence, ()):
            for mention in mentions:
                say(scan, mention, cue)
        peopled = self.people.are_near(sentence)
        if not cues and not peopled:
            return None
        clauses = Clauses(scan, mentions, lo, hi)
        if cues:
            apply_cues(clauses, cues)
        if peopled:
            self.people.apply(clauses, sentence)
        return clauses

    def apply_setting(self, mentions: list[DraftFinding], sentence: int) -> None:
        """Lets what lies outside the sentence speak of problems: a table's headings, and the age."""
        lo, hi = self.scan.sentence(sentence)
        if headings := self._grid_rows.get(sentence):
            read_row(self.scan, mentions, hi, headings)
        for mention in mentions if self.people.may_be_of_a_child else ():
            self.people.give_to_mother(mention, lo)

    def with_defaults(self, said: Said, section: Section | None) -> Said:
        """A section speaks where no cue has."""
        if section:
            for field, value in self._defaults.get(section.name, ()):
                if field not in said:
                    said[field] = value, section.start, section.body
        return said

    @cached_property
    def people(self) -> People:
        context = weakref.proxy(self)  # a cycle would leave every note's scan to the garbage collector
        return People(self.scan, lambda: context.found.get("patient") or context._patient(context))

    @cached_property
    def _grid_rows(self) -> dict[int, list[int]]:
        return grid_rows(self.scan)

    @cached_property
    def _list_cues(self) -> dict[int, list[int]]:
        return list_cues(self.scan, self.note, {s.body for s in self._sections if s.name in self._defaults})
