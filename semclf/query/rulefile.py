"""A loaded rule file: it picks what its rules see, has its engine try them, and decides."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import replace

from semclf.columns import find_column
from semclf.errors import RecordError, SemclfError
from semclf.markup import NotePart
from semclf.notes import LEVELS, Decision, Level, Note, Section, Step, Task
from semclf.query.diagnostics import RuleError, RuleText, unknown
from semclf.query.reach import Reach
from semclf.query.spec import Spec

TIME_LIMIT = 10.0
"""The seconds that rules may take on one note. A patient gets as much again for each thousand notes."""


class Question(Struct, frozen=True):
    """What an engine is asked: which rules select anything in one note, or in a patient's notes."""

    parts: Sequence[NotePart]
    patient: str | None
    """None for a single note, which is then the root of the XML."""
    rules: frozenset[str] | None
    """The ids of the rules to try; None for all."""
    exhaustive: bool
    """Otherwise the engine stops after the first rule that selects anything."""
    seconds: float


class Evaluator(Protocol):
    """The part that a rule engine provides. It must survive pickling."""

    def steps(self, question: Question) -> list[Step]:
        """Tries the rules in order. A failure, or running out of time, is a RecordError."""


class RuleFile(Struct, frozen=True, dict=True):
    source: RuleText
    spec: Spec
    task: Task
    evaluator: Evaluator
    reach: Reach

    @property
    def level(self) -> Level:
        return str(self.spec.level or "document")  # type: ignore[return-value]

    @property
    def needs(self) -> tuple[str, ...]:
        """What must be extracted for these rules, as `Extraction.extract_all` takes it."""
        return self.reach.needs

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that the input must have."""
        return tuple(name for name in self.reach.columns if name not in self.spec.optional_columns)

    def check_level(self, level: Level) -> None:
        """Raises the reason, if the rules cannot run at this level."""
        if level not in LEVELS:
            raise SemclfError(unknown("level", level, LEVELS))
        if not self.spec.rules:
            raise self.source.error(
                0, "This file has no `rules`, so it can only describe a task for training."
            )
        if faults := self.reach.level_faults.get(level):
            raise RuleError(faults)

    def decide(
        self, note: Note, level: Level | None = None, explain: bool = False, exhaustive: bool = False
    ) -> Decision:
        """Among sentences that disagree, the label that comes first in `labels` wins.

        With `exhaustive`, the trace also has the rules after the one that decides.
        """
        level = level or self.level
        if level == "patient":
            return self.decide_patient(note.id, [note], explain, exhaustive)
        self.check_level(level)
        shown = self._part(note)
        if level == "document":
            steps = self._steps([shown], None, exhaustive)
        else:
            steps = [
                replace(step, sentence=n)
                for n, sentence in self._by_sentence(shown)
                for step in self._steps([sentence], None, exhaustive)
            ]
        return self._decision(note.id, [note], steps, explain)

    def decide_patient(
        self, patient: str, notes: Sequence[Note], explain: bool = False, exhaustive: bool = False
    ) -> Decision:
        """Runs the rules once on all of a patient's notes, which come oldest first."""
        self.check_level("patient")
        steps = self._steps([self._part(note) for note in notes], patient, exhaustive)
        return self._decision(patient, notes, steps, explain)

    def _part(self, note: Note) -> NotePart:
        if self.reach.columns:
            note = replace(note, metadata=self._respelt(note.metadata))
        seen = self.reach.seen(note)
        if self.reach.every_sentence:
            return NotePart(note, seen, range(len(note.sentences)))
        return NotePart(note, seen, {mention.sentence for _, _, mention in seen})

    def _steps(self, parts: list[NotePart], patient: str | None, exhaustive: bool) -> list[Step]:
        rules = None if any(shown.mentions for shown in parts) else self.reach.unbound
        if rules is not None and not rules:
            return []
        seconds = float(self.spec.time_limit or TIME_LIMIT) * (1 + len(parts) // 1000)
        return self.evaluator.steps(Question(parts, patient, rules, exhaustive, seconds))

    def _decision(self, id: str, notes: Sequence[Note], steps: list[Step], explain: bool) -> Decision:
        trace = tuple(steps) if explain else None
        fired: dict[int | None, Step] = {}
        for step in steps:
            if step.evidence:
                fired.setdefault(step.sentence, step)
        if not fired:
            near = explain and any(map(self._is_near, notes))
            return Decision(id, self.task.default, (), trace=trace, near_miss=near)
        best = min(fired.values(), key=lambda step: self.task.labels.index(step.label))
        evidence = tuple(item for step in fired.values() if step.rule == best.rule for item in step.evidence)
        return Decision(id, best.label, evidence, best.rule, trace=trace)

    def _is_near(self, note: Note) -> bool:
        hotspot = self.task.hotspot
        return any(self.reach.about(note)) or bool(hotspot and re.search(hotspot, note.text, re.I))

    def _by_sentence(self, shown: NotePart) -> Iterator[tuple[int, NotePart]]:
        note, homes, around = shown.note, defaultdict(list), _sections_by_sentence(shown.note)
        for held in shown.mentions:
            homes[held[2].sentence].append(held)
        for n in sorted(homes) if self.reach.unbound == frozenset() else range(len(note.sentences)):
            yield n, NotePart(replace(note, sections=around[n]), homes[n], [n])

    def _respelt(self, metadata: dict[str, Any]) -> dict[str, Any]:
        """The columns under the names that the rules use, whatever the case and spacing of their headers."""
        header, spellings = list(map(str, metadata)), defaultdict(list)
        for name in self.reach.columns:
            spellings[find_column(header, name)].append(name)
        for name in spellings[None]:
            if name not in self.spec.optional_columns:
                remedy = "Mend the name, or list it under `optional-columns`."
                raise RecordError(
                    f"{self.source.path} asks for a column '{name}' that the input lacks. {remedy}"
                )
        return {
            name: value for n, value in enumerate(metadata.values()) for name in spellings[n] or [header[n]]
        }


def _sections_by_sentence(note: Note) -> dict[int, tuple[Section, ...]]:
    starts = [sentence.start for sentence in note.sentences]
    around: dict[int, tuple[Section, ...]] = defaultdict(tuple)
    for section in note.sections:
        for n in range(bisect_left(starts, section.start), bisect_left(starts, section.end)):
            around[n] += (section,)
    return around
