"""Runs one version of a rule file on the corpus, a slice of time at once, and compares it with another."""

from collections import Counter
from operator import ne
from time import monotonic
from typing import NamedTuple

from msgspec import Struct

from semclf.errors import RecordError
from semclf.experiments.authoring.answer_key import AnswerKey, VersionFigures
from semclf.extraction.pipeline import Extraction
from semclf.notes import Decision, Evidence, Level, Note
from semclf.query.coverage import DEFAULT
from semclf.query.rulefile import RuleFile
from semclf.web.workbench.held_corpus import HeldCorpus, HeldUnit


class KeptDecision(NamedTuple):
    """What is kept of a decision. Where a rule failed there is only the error."""

    label: str | None
    rule: str | None = None
    evidence: Evidence | None = None
    near_miss: bool = False
    error: str | None = None


class RuleTally(Struct, frozen=True):
    id: str
    label: str
    fired: int
    precision: float | None


class Scores(Struct, frozen=True):
    share: float
    """Of the corpus. Until it is 1, the rest is of the notes so far."""
    units: str
    total: int
    figures: VersionFigures | None
    before: VersionFigures | None
    labels: list[tuple[str, int]]
    """Each label, as the notes name it, and how often the rules give it."""
    rules: list[RuleTally]
    changed: int
    mistakes: int
    failed: int


def is_mistake(label: str | None, truth: str | None) -> bool:
    return label is None or truth not in (None, label)


def decide(file: RuleFile, level: Level, id: str, notes: list[Note]) -> Decision:
    """With its trace. At patient level the notes are all the patient's; otherwise there is one."""
    if level != "patient":
        return file.decide(notes[0], level, explain=True)
    if len(notes) > 1 and not all(note.date for note in notes):
        raise RecordError("One of the patient's notes has no date. Fill it in, or give --date-column.")
    return file.decide_patient(id, notes, explain=True)


class VersionRun:
    def __init__(self, file: RuleFile, level: Level, extraction: Extraction, corpus: HeldCorpus) -> None:
        file.check_level(level)
        self.file, self.level, self.corpus = file, level, corpus
        self.units = corpus.units(level == "patient")
        self.verdicts: list[KeptDecision] = []
        self._extracted = corpus.extracted(extraction, file.needs)

    @property
    def key(self) -> AnswerKey:
        return self.corpus.key(self.file.task.labels, self.level == "patient")

    def step(self) -> None:
        unit = self.units[len(self.verdicts)]
        self.verdicts.append(self._verdict(unit))

    def _verdict(self, unit: HeldUnit) -> KeptDecision:
        try:
            decision = decide(self.file, self.level, unit.id, list(map(self._extracted, unit.positions)))
        except RecordError as error:
            return KeptDecision(None, error=str(error))
        placed = next((item for item in decision.evidence if item.start is not None), None)
        return KeptDecision(
            self.corpus.truth.name(decision.label), decision.rule or DEFAULT, placed, decision.near_miss
        )


class VersionPair(NamedTuple):
    """A draft, and the file on disk."""

    draft: VersionRun
    saved: VersionRun

    @property
    def done(self) -> int:
        return min(len(self.draft.verdicts), len(self.saved.verdicts))

    @property
    def share(self) -> float:
        return self.done / len(self.draft.units) if self.draft.units else 1

    def advance(self, deadline: float) -> None:
        while self.share < 1 and monotonic() < deadline:
            min(self, key=lambda run: len(run.verdicts)).step()

    def scores(self) -> Scores:
        draft, key = self.draft, self.draft.key
        verdicts, earlier = (run.verdicts[: self.done] for run in self)
        labels, before = [v.label for v in verdicts], [v.label for v in earlier]
        judged = [(v, truth) for v, truth in zip(verdicts, key.truths, strict=False) if truth]
        fired, given = Counter(v.rule for v in verdicts), Counter(labels)
        tried, right = Counter(v.rule for v, _ in judged), Counter(v.rule for v, t in judged if v.label == t)
        rules = {str(rule.id): str(rule.label) for rule in draft.file.spec.rules}
        names = dict.fromkeys(
            [*map(draft.corpus.truth.name, draft.file.task.labels), *(t for _, t in judged)]
        )
        return Scores(
            self.share,
            "patients" if draft.level == "patient" else "notes",
            len(draft.units),
            key.figures(labels),
            self.saved.key.figures(before),
            [(name, given[name]) for name in names],
            [
                RuleTally(id, label, fired[id], right[id] / tried[id] if tried[id] else None)
                for id, label in (rules | {DEFAULT: draft.file.task.default}).items()
            ],
            changed=sum(map(ne, labels, before)),
            mistakes=sum(map(is_mistake, labels, key.truths)),
            failed=given[None],
        )
