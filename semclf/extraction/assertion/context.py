"""One note's sections and cues, which say of a mention of any kind whether it is so, when, and whose."""

import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.assertion.grids import grid_rows, read_row
from semclf.extraction.assertion.lists import list_cues
from semclf.extraction.assertion.people import OF_A_CHILD, People
from semclf.extraction.assertion.precedence import apply_cues, say
from semclf.extraction.lexicon.cues import Values
from semclf.extraction.scan.phrases import DraftFinding, Problem, Said, Scan
from semclf.notes import FIELDS, Note, Patient, Section

UNSAID: dict[str, Any] = {"certainty": "high", "status": "unk", "subject": "patient"}
NO_PROBLEM = Problem("", ())
Wanted = frozenset[tuple[str, str]]
"""Fields, each with a value."""
ANY_SUBJECT: Wanted = frozenset(("subject", value) for value in FIELDS["subject"])


class Setting(Struct, gc=False):
    """What a note holds that speaks across its sentences. Most hold none of it."""

    people: People | None
    list_cues: dict[int, list[int]]
    grid_rows: dict[int, list[int]]


class Context:
    __slots__ = ("__weakref__", "_defaults", "_patient", "_section_starts", "_sections", "_setting",
                 "found", "note", "scan")  # fmt: skip

    def __init__(
        self, scan: Scan, note: Note, defaults: Mapping[str, Values], patient: Callable[["Context"], Patient]
    ) -> None:
        """`patient` reads the patient's age and sex, which few notes need here."""
        self._patient = patient
        self._setting: Setting | None = None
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

    def said_of(self, sentence: int, spans: Sequence[tuple[int, int]], wanted: Wanted) -> list[Said]:
        """What the cues and the section say of things that are no problems, by their offsets.

        A field that is left out is `UNSAID`. All are, if nothing here could give a value that is `wanted`.
        """
        scan, setting = self.scan, self._setting or self._read_setting()
        lo, hi = scan.sentence(sentence)
        cues, section = self.cues(lo, hi), self.section(scan.starts[lo])
        if not (sentence in setting.list_cues or self._could_say(wanted, cues, section)):
            if not (setting.people and setting.people.referents(sentence)):
                return [{}] * len(spans)
            cues = []
        heads = [min(bisect_right(scan.ends, start, lo, hi), hi - 1) for start, _ in spans]
        mentions = {
            head: DraftFinding(NO_PROBLEM, head, head, max(head + 1, bisect_left(scan.starts, end, lo, hi)))
            for head, (_, end) in sorted(zip(heads, spans, strict=True))
        }
        self.apply(list(mentions.values()), sentence, cues)
        return [self.with_defaults(mentions[head].said, section) for head in heads]

    def _could_say(self, wanted: Wanted, cues: list[int], section: Section | None) -> bool:
        """People are left out: they speak through their referents."""
        for i in cues:
            if (
                (rule := self.scan.entry(i).cue)
                and not wanted.isdisjoint(rule.values)
                and rule.scope != "person"
            ):
                return True
        return section is not None and not wanted.isdisjoint(self._defaults.get(section.name, ()))

    def cues(self, lo: int, hi: int) -> list[int]:
        return self.scan.cues[bisect_left(self.scan.cues, lo) : bisect_left(self.scan.cues, hi)]

    def apply(self, mentions: list[DraftFinding], sentence: int, cues: list[int]) -> Clauses | None:
        """Lets the line above a list, the sentence's cues and the people in or before it speak."""
        scan, setting = self.scan, self._setting or self._read_setting()
        for cue in setting.list_cues.get(sentence, ()):
            for mention in mentions:
                say(scan, mention, cue)
        people = setting.people if setting.people and setting.people.are_near(sentence) else None
        if not cues and not people:
            return None
        clauses = Clauses(scan, mentions, *scan.sentence(sentence))
        if cues:
            apply_cues(clauses, cues)
        if people:
            people.apply(clauses, sentence)
        return clauses

    def apply_setting(self, mentions: list[DraftFinding], sentence: int) -> None:
        """Lets what lies outside the sentence speak of problems: a table's headings, and the age."""
        scan, setting = self.scan, self._setting or self._read_setting()
        if sentence in setting.grid_rows:
            read_row(scan, mentions, scan.sentence(sentence)[1], setting.grid_rows[sentence])
        if setting.people and setting.people.may_be_of_a_child:
            for mention in mentions:
                setting.people.give_to_mother(mention, scan.bounds[sentence])

    def with_defaults(self, said: Said, section: Section | None) -> Said:
        """A section speaks where no cue has."""
        if section:
            for field, value in self._defaults.get(section.name, ()):
                if field not in said:
                    said[field] = value, section.start, section.body
        return said

    def _read_setting(self) -> Setting:
        scan, people = self.scan, None
        if scan.all_marked("person", *OF_A_CHILD):
            context = weakref.proxy(self)  # a cycle would leave every note's scan to the garbage collector
            people = People(scan, lambda: context.found.get("patient") or context._patient(context))
        if len(self.note.sentences) == 1:
            self._setting = Setting(people, {}, {})
        else:
            header_ends = {section.body for section in self._sections if section.name in self._defaults}
            self._setting = Setting(people, list_cues(scan, self.note, header_ends), grid_rows(scan))
        return self._setting
