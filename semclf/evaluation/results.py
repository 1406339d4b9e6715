"""What a comparison found. All but `Comparison.cases` is free of note text, and is the JSON report."""

import os
from pathlib import Path

from msgspec import Struct

from semclf.files import atomic
from semclf.learning.boosting import Rule
from semclf.notes import Evidence, Level, Note

HEADLINES = {"weighted_f1": "weighted F1", "macro_f1": "macro F1", "auc": "AUC"}
MEASURES = {"precision": "precision", "recall": "recall", "f1": "F1"}


class Estimate(Struct, frozen=True):
    """A figure with its 95% bootstrap interval."""

    value: float
    low: float
    high: float


class System(Struct, frozen=True):
    classifier: str
    features: str | None = None
    level: Level | None = None
    filtered: bool | None = None
    """None where there is no filter to choose."""

    @property
    def name(self) -> str:
        filtering = {True: "filtered", False: "unfiltered", None: None}[self.filtered]
        return ", ".join(filter(None, [self.features, self.classifier, self.level, filtering]))


BASELINE = System("majority baseline")


class Result(Struct, frozen=True):
    name: str
    system: System
    metrics: dict[str, Estimate]
    """macro_, weighted_ and pooled_ precision, recall and f1; auc for a system that gives scores."""
    classes: dict[str, dict[str, Estimate]]
    confusion: list[list[float]]
    """A row for each true label and a column for each answer, averaged over the repeats."""
    roc: list[tuple[float, float]]
    """With two classes, false and true positive rates for the rarer one, in the first repeat."""
    rules: list[Rule]
    """What the first fold's model learned."""
    answers: list[str]
    """For each of `Comparison.ids`, in the first repeat."""


class Gap(Struct, frozen=True):
    """The first system's figure less the second's, on the same notes."""

    estimate: Estimate
    p: float
    real: bool

    def __str__(self) -> str:
        e, chance = self.estimate, f"= {self.p:.3f}" if self.p >= 0.001 else "< 0.001"
        return f"{e.value:+.3f} ({e.low:+.3f} to {e.high:+.3f}, p {chance})"


class Difference(Struct, frozen=True):
    first: str
    second: str
    gaps: dict[str, Gap]
    verdict: str

    @property
    def real(self) -> bool:
        return any(gap.real for gap in self.gaps.values())

    @property
    def pair(self) -> str:
        """What the two systems have in common."""
        return ", ".join(part for part in self.first.split(", ") if part in self.second.split(", "))


class Opinion(Struct, frozen=True):
    label: str
    systems: list[str]
    evidence: list[Evidence]

    @property
    def terms(self) -> list[str]:
        """The evidence that marked words alone would not show."""
        hidden = (e for e in self.evidence if e.finding or e.start is None)
        return list(
            dict.fromkeys(e.term or ("#".join(e.finding.triple) if e.finding else e.text) for e in hidden)
        )


class Case(Struct, frozen=True):
    """A note on which the systems disagree, or which they all get wrong."""

    note: Note
    label: str
    opinions: list[Opinion]

    @property
    def disputed(self) -> bool:
        return len(self.opinions) > 1


class Comparison(Struct, frozen=True):
    title: str
    design: str
    support: dict[str, int]
    """How many of the scored notes have each label."""
    warnings: list[str]
    results: list[Result]
    """In the grid's order, with the baseline last."""
    levels: list[Difference]
    """Sentence against document level, all else being equal."""
    against_best: list[Difference]
    ids: list[str]
    truth: list[str]
    disagreements: int
    shared_errors: int
    cases: list[Case]
    version: int = 1

    @property
    def ranked(self) -> list[Result]:
        return sorted(self.results, key=lambda result: -result.metrics["weighted_f1"].value)

    @property
    def headlines(self) -> dict[str, str]:
        return {
            name: title for name, title in HEADLINES.items() if any(name in r.metrics for r in self.results)
        }

    @property
    def with_rules(self) -> list[Result]:
        """For each set of features, the best system that can show what it learned."""
        ranked = [result for result in self.ranked if result.rules]
        return [r for r in ranked if r is next(o for o in ranked if o.system.features == r.system.features)]

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """As text, json, csv or html. By default the suffix decides."""
        from semclf.evaluation.reports import choose_format

        report = choose_format(Path(path), format)(self)
        with atomic(Path(path)) as scratch:
            scratch.write_bytes(report)

    def __str__(self) -> str:
        from semclf.evaluation.reports import as_text

        return "\n".join([as_text(self).decode(), *self.warnings])

    def _repr_html_(self) -> str:
        from semclf.evaluation.page import framed

        return framed(self)
