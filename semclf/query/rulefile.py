"""A loaded rule file: it picks the findings, has its engine try the rules, and decides."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol, get_args

from msgspec import Struct
from msgspec.structs import replace

from semclf.columns import find_column
from semclf.errors import SemclfError
from semclf.notes import Decision, Level, Note, Section, Step, Task
from semclf.query.diagnostics import RuleText, unknown
from semclf.query.spec import Spec


class Evaluator(Protocol):
    """The part that a rule engine provides. It must survive pickling."""

    def steps(
        self, note: Note, findings: Sequence[int], sentences: Sequence[int], exhaustive: bool
    ) -> list[Step]:
        """Tries the rules on these findings and sentences, given by index.

        It stops after the first rule that selects anything, unless `exhaustive`. A failure is a RecordError.
        """


class RuleFile(Struct, frozen=True, dict=True):
    source: RuleText
    spec: Spec
    task: Task
    evaluator: Evaluator
    columns: tuple[str, ...] = ()
    """The columns that the rules ask for, as they spell them."""

    def decide(
        self, note: Note, level: Level = "document", explain: bool = False, exhaustive: bool = False
    ) -> Decision:
        """Among sentences that disagree, the label that comes first in `labels` wins.

        With `exhaustive`, the trace also has the rules after the one that decides.
        """
        steps = self._steps(note, level, exhaustive)
        trace = tuple(steps) if explain else None
        fired: dict[int | None, Step] = {}
        for step in steps:
            if step.evidence:
                fired.setdefault(step.sentence, step)
        if not fired:
            return Decision(note.id, self.task.default, (), trace=trace)
        best = min(fired.values(), key=lambda step: self.task.labels.index(step.label))
        evidence = tuple(item for step in fired.values() if step.rule == best.rule for item in step.evidence)
        return Decision(note.id, best.label, evidence, best.rule, trace=trace)

    def _steps(self, note: Note, level: Level, exhaustive: bool) -> list[Step]:
        if level not in ("document", "sentence"):
            raise SemclfError(unknown("level", level, get_args(Level)))
        if not self.spec.rules:
            raise self.source.error(
                0, "This file has no `rules`, so it can only describe a task for training."
            )
        findings: Sequence[int] = range(len(note.findings))
        sentences: Sequence[int] = range(len(note.sentences))
        if self.task.concepts:
            if not (findings := self.findings(note)):
                return []
            sentences = sorted({note.findings[n].sentence for n in findings})
        if self.columns:
            note = replace(note, metadata=_respelt(note.metadata, self.columns))
        if level == "document":
            return self.evaluator.steps(note, findings, sentences, exhaustive)
        homes, around = defaultdict(list), _sections_by_sentence(note)
        for n in findings:
            homes[note.findings[n].sentence].append(n)
        return [
            replace(step, sentence=n)
            for n in sentences
            for step in self.evaluator.steps(replace(note, sections=around[n]), homes[n], [n], exhaustive)
        ]

    @cached_property
    def _concepts(self) -> frozenset[str]:
        return frozenset(self.task.concepts)

    def findings(self, note: Note) -> list[int]:
        """The indexes of the findings that the rules see."""
        wanted = self._concepts
        return [
            n
            for n, finding in enumerate(note.findings)
            if not wanted or finding.problem in wanted or not wanted.isdisjoint(finding.ancestors)
        ]


def _respelt(metadata: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """The columns under the names that the rules use, whatever the case and spacing of their headers."""
    header, spellings = list(map(str, metadata)), defaultdict(list)
    for name in names:
        spellings[find_column(header, name)].append(name)
    return {name: value for n, value in enumerate(metadata.values()) for name in spellings[n] or [header[n]]}


def _sections_by_sentence(note: Note) -> dict[int, tuple[Section, ...]]:
    starts = [sentence.start for sentence in note.sentences]
    around: dict[int, tuple[Section, ...]] = defaultdict(tuple)
    for section in note.sections:
        for n in range(bisect_left(starts, section.start), bisect_left(starts, section.end)):
            around[n] += (section,)
    return around
