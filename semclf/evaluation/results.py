"""What a comparison found. All but `Comparison.cases` is free of note text, and is the JSON report."""

from msgspec import Struct

from semclf.learning.boosting import Rule
from semclf.notes import Evidence, Level, Note

HEADLINES = {"weighted_f1": "weighted F1", "macro_f1": "macro F1", "auc": "AUC"}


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
    p: float | None
    real: bool


class Difference(Struct, frozen=True):
    first: str
    second: str
    gaps: dict[str, Gap]
    verdict: str


class Opinion(Struct, frozen=True):
    label: str
    systems: list[str]
    evidence: list[Evidence]


class Case(Struct, frozen=True):
    """A note on which the systems disagree, or which they all get wrong."""

    note: Note
    label: str
    opinions: list[Opinion]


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

    def _repr_html_(self) -> str:
        from semclf.evaluation.page import framed

        return framed(self)
