"""Scores a version of a rule file on a corpus, a slice of time at once, and compares it with another."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from time import monotonic

from msgspec import Struct
from msgspec.structs import replace

from semclf.errors import RecordError
from semclf.formats.labels import labelled
from semclf.notes import Decision, Level, Note, Rejected
from semclf.query.coverage import Coverage, RuleCoverage
from semclf.query.rulefile import RuleFile

LISTED = 200
"""How many notes a list shows."""


class Figures(Struct, frozen=True):
    """As `semclf evaluate` gives them: averages are over the labels that some note has."""

    judged: int
    accuracy: float
    macro_f1: float
    weighted_f1: float
    labels: list[tuple[str, float, float, float, int]]
    """Each label, its precision, recall and F1, and how many notes have it."""


class Row(Struct, frozen=True):
    position: int
    id: str
    label: str | None
    """None where a rule failed. So too for `before`."""
    before: str | None
    truth: str | None
    error: str | None


class Listing(Struct, frozen=True):
    count: int
    rows: list[Row]


class Scores(Struct, frozen=True):
    figures: Figures | None
    before: Figures | None
    rules: list[RuleCoverage]
    changed: Listing
    mistakes: Listing
    failed: Listing


class Labels(Struct, frozen=True):
    """Where the notes' true labels are, and which of them each answer of the rules stands for."""

    column: str | None
    relabel: Mapping[str, str]

    def name(self, answer: str) -> str:
        return self.relabel.get(answer, answer)

    def as_answers(
        self, notes: Sequence[Note], given: Sequence[str | None], answers: Sequence[str]
    ) -> list[str | None]:
        """The right answer for each note, or None if there is none. Of several, it is the one given."""
        if self.column is None:
            return [None] * len(notes)
        records = labelled(notes, self.column, map(self.name, answers))
        truths = [None if isinstance(record, Rejected) else record[1] for record in records]
        return [self.answer(truth, own, answers) for own, truth in zip(given, truths, strict=True)]

    def answer(self, truth: str | None, given: str | None, answers: Sequence[str]) -> str | None:
        return next((answer for answer in (given, *answers) if answer and self.name(answer) == truth), None)


class Run:
    """One version's decisions so far. `extracted` gives the note at a position, with its findings."""

    def __init__(
        self,
        file: RuleFile,
        notes: Sequence[Note],
        extracted: Callable[[int], Note],
        truth: Labels,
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
        return self.truth.as_answers(self.notes, self.labels, self.file.task.labels)

    @cached_property
    def figures(self) -> Figures | None:
        from sklearn.metrics import precision_recall_fscore_support

        names = [self.truth.name(label) for label in self.file.task.labels]
        pairs = [pair for pair in zip(self.truths, self.labels, strict=True) if None not in pair]
        if not pairs:
            return None
        gold, said = (
            [names.index(self.truth.name(label)) for label in side] for side in zip(*pairs, strict=True)
        )
        present = sorted(set(gold))
        table = precision_recall_fscore_support(gold, said, labels=present, average=None, zero_division=0)
        _, recall, f1, counts = table
        accuracy, weighted = (float(each @ counts) / len(gold) for each in (recall, f1))
        rows = zip((names[n] for n in present), *(column.tolist() for column in table), strict=True)
        return Figures(len(gold), accuracy, float(f1.mean()), weighted, list(rows))

    def scores(self, before: "Run") -> Scores:
        coverage, rows = Coverage.of(self.file, compared=False), []
        for position, (result, truth) in enumerate(zip(self.results, self.truths, strict=True)):
            error = result.error if isinstance(result, Rejected) else None
            rows.append(
                Row(position, result.id, self.labels[position], before.labels[position], truth, error)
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


def _listing(rows: list[Row]) -> Listing:
    return Listing(len(rows), rows[:LISTED])
