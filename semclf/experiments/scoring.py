"""Scores a version of a rule file on a corpus, a slice of time at once, and compares it with another."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from time import monotonic

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from semclf.errors import RecordError, SemclfError
from semclf.evaluation.metrics import f_measures, note_by_note, tally
from semclf.evaluation.results import FAILED
from semclf.experiments.reviews import true_labels
from semclf.experiments.strata import SampleRegister
from semclf.notes import Decision, Level, Note, Rejected
from semclf.query.coverage import Coverage, RuleCoverage
from semclf.query.rulefile import RuleFile

LISTED = 200
"""How many notes a list shows."""


class VersionFigures(Struct, frozen=True):
    """As `semclf evaluate` gives them: a sample is weighted, and a note on which a rule fails is wrong."""

    judged: int
    accuracy: float
    macro_f1: float
    weighted_f1: float
    labels: list[tuple[str, float, float, float, int]]
    """Each label, its precision, recall and F1, and how many notes have it."""


class ListedNote(Struct, frozen=True):
    position: int
    id: str
    label: str | None
    """None where a rule failed. So too for `before`."""
    before: str | None
    truth: str | None
    error: str | None


class Listing(Struct, frozen=True):
    count: int
    rows: list[ListedNote]


class Scores(Struct, frozen=True):
    figures: VersionFigures | None
    before: VersionFigures | None
    rules: list[RuleCoverage]
    changed: Listing
    mistakes: Listing
    failed: Listing


class TrueLabels(Struct, frozen=True):
    """Where the notes' true labels are, and which of them each answer of the rules stands for."""

    column: str | None
    relabel: Mapping[str, str]

    def name(self, answer: str) -> str:
        return self.relabel.get(answer, answer)

    def of(self, notes: Sequence[Note], answers: Sequence[str]) -> list[str | None]:
        """Each note's label, as `evaluate` reads it. All are None if the rules give none of them."""
        known = list(map(self.name, answers))
        truths = list(true_labels(notes, self.column, known)) if self.column else []
        return truths if set(truths) & set(known) else [None] * len(notes)

    def as_answers(
        self, notes: Sequence[Note], given: Sequence[str | None], answers: Sequence[str]
    ) -> list[str | None]:
        """The right answer for each note, or None if it has no label."""
        truths = true_labels(notes, self.column or "", list(map(self.name, answers)))
        return [self.answer(truth, own, answers) for own, truth in zip(given, truths, strict=True)]

    def answer(self, truth: str | None, given: str | None, answers: Sequence[str]) -> str | None:
        """Of several right answers it is the one given. A label that the rules lack stays as it is."""
        return next((answer for answer in (given, *answers) if answer and self.name(answer) == truth), truth)


class VersionRun:
    """One version's decisions so far. `extracted` gives the note at a position, with its findings."""

    def __init__(
        self,
        file: RuleFile,
        notes: Sequence[Note],
        extracted: Callable[[int], Note],
        truth: TrueLabels,
        level: Level,
    ) -> None:
        self.file, self.notes, self.extracted, self.truth, self.level = file, notes, extracted, truth, level
        self.results: list[Decision | Rejected] = []

    def advance(self, deadline: float) -> bool:
        """Whether every note is done."""
        while (position := len(self.results)) < len(self.notes) and monotonic() < deadline:
            try:
                decision = self.file.decide(self.extracted(position), self.level)
                self.results.append(replace(decision, evidence=()))
            except RecordError as error:
                self.results.append(Rejected(self.notes[position].id, str(error)))
        return len(self.results) == len(self.notes)

    @cached_property
    def labels(self) -> list[str | None]:
        return [result.label if isinstance(result, Decision) else None for result in self.results]

    @cached_property
    def truths(self) -> list[str | None]:
        """The right answers."""
        answers = self.file.task.labels
        return [self.truth.answer(t, own, answers) for t, own in zip(self._true, self.labels, strict=True)]

    @cached_property
    def _true(self) -> list[str | None]:
        return self.truth.of(self.notes, self.file.task.labels)

    @cached_property
    def figures(self) -> VersionFigures | None:
        sample, names = SampleRegister("note"), list(map(self.truth.name, self.file.task.labels))
        for position, (note, truth) in enumerate(zip(self.notes, self._true, strict=True)):
            sample.enter(position, note, reviewed=truth is not None)
        judged = [n for n, truth in enumerate(self._true) if truth and sample.admits(self.notes[n])]
        if not judged:
            return None
        try:
            weights = sample.weighting([self.notes[n] for n in judged], np.array(judged), []).weights
        except SemclfError:  # too little of a sample is reviewed yet
            return None
        true = [self._true[n] or "" for n in judged]
        numbers = {name: n for n, name in enumerate(dict.fromkeys([*names, *true, FAILED]))}
        gold = np.array([numbers[name] for name in true])
        said = np.array([numbers[self.truth.name(self.labels[n] or FAILED)] for n in judged])
        measures = f_measures(tally(gold, said, len(numbers), note_by_note) @ weights[:, None])
        seen, counts = {name: each[..., 0].tolist() for name, each in measures.items()}, Counter(true)
        rows = [
            (name, seen["precision"][n], seen["recall"][n], seen["f1"][n], counts[name])
            for name, n in numbers.items()
            if counts[name]
        ]
        return VersionFigures(len(judged), seen["pooled_f1"], seen["macro_f1"], seen["weighted_f1"], rows)

    def scores(self, before: "VersionRun") -> Scores:
        coverage, rows = Coverage.of(self.file, compared=False), []
        for position, (result, truth) in enumerate(zip(self.results, self.truths, strict=True)):
            error = result.error if isinstance(result, Rejected) else None
            rows.append(
                ListedNote(position, result.id, self.labels[position], before.labels[position], truth, error)
            )
            if isinstance(result, Decision):
                coverage.count(result, truth, None)
        return Scores(
            self.figures,
            before.figures,
            [replace(rule, mistakes=[]) for rule in coverage.rules.values()],
            changed=_listing([row for row in rows if row.label != row.before]),
            mistakes=_listing([row for row in rows if row.label and row.truth not in (None, row.label)]),
            failed=_listing([row for row in rows if row.error]),
        )


def _listing(rows: list[ListedNote]) -> Listing:
    return Listing(len(rows), rows[:LISTED])
