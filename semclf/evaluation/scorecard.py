"""What a comparison found. All but `Scorecard.cases` is free of note text, and is the JSON report."""

from math import ceil, floor

from msgspec import Struct

from semclf.evaluation.agreement import Agreement
from semclf.learning.boosting import Rule
from semclf.notes import Evidence, Level, Note

HEADLINES = {"weighted_f1": "weighted F1", "macro_f1": "macro F1", "auc": "AUC"}
MEASURES = {"precision": "precision", "recall": "recall", "f1": "F1"}
DIAGNOSTICS = {"sensitivity": "sensitivity", "specificity": "specificity", "ppv": "PPV", "npv": "NPV"}
FAILED = "(failed)"
"""The answer for a note on which a system fails. It is always wrong."""
Points = list[tuple[float, float]]


class Estimate(Struct, frozen=True):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        """The bounds are rounded outwards, so that no interval looks narrower than it is."""
        low, high = floor(round(self.low * 100, 6)) / 100, ceil(round(self.high * 100, 6)) / 100
        return f"{self.value:.3f} ({low:.2f}-{high:.2f})"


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


class Subgroup(Struct, frozen=True):
    """One system's figures on the notes that share a value of some column."""

    notes: int
    metrics: dict[str, Estimate]


class SystemResult(Struct, frozen=True):
    name: str
    system: System
    metrics: dict[str, Estimate]
    """macro_, weighted_ and pooled_ precision, recall and f1; auc for a system that gives scores.

    With two classes, also those of `DIAGNOSTICS` that some note bears on.
    """
    classes: dict[str, dict[str, Estimate]]
    confusion: list[list[float]]
    """A row for each true label and a column for each answer, averaged over the repeats."""
    corpus_confusion: list[list[float]] | None
    """For a sample, the same as estimated for the whole corpus."""
    rules: list[Rule]
    """What the first fold's model learned."""
    answers: list[str]
    """For each of `Scorecard.ids`, in the first repeat."""
    subgroups: dict[str, Subgroup]
    operating_point: str | None
    """In words, the threshold that a model was trained to."""
    roc: Points = []
    """False and true positive rates. The three curves need two classes, and are of the first repeat."""
    precision_recall: Points = []
    """Sensitivity and PPV."""
    calibration: Points = []
    """The mean score, and the share that is positive, in each band of scores."""


class Gap(Struct, frozen=True):
    """The first system's figure less the second's, on the same notes."""

    estimate: Estimate
    p: float
    """Corrected for the number of comparisons."""
    real: bool

    def __str__(self) -> str:
        e, chance = self.estimate, f"= {self.p:.3f}" if self.p >= 0.001 else "< 0.001"
        return f"{e.value:+.3f} ({e.low:+.3f} to {e.high:+.3f}, p {chance})"


class SystemDifference(Struct, frozen=True):
    first: str
    second: str
    gaps: dict[str, Gap]
    verdict: str
    pair: str = ""
    """For two levels of one system, its name without the level."""

    @property
    def real(self) -> bool:
        return any(gap.real for gap in self.gaps.values())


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


class TellingNote(Struct, frozen=True):
    """A note on which the systems disagree, or which they all get wrong."""

    note: Note
    label: str
    opinions: list[Opinion]

    @property
    def disputed(self) -> bool:
        return len(self.opinions) > 1


class Scorecard(Struct, frozen=True):
    title: str
    design: str
    unit: str
    """What is scored: note or patient."""
    support: dict[str, int]
    """How many of the scored notes have each label."""
    positive: str | None
    """With two classes, the one that sensitivity and PPV are about."""
    prevalence: dict[str, Estimate]
    """The share that truly has each label. For a sample, it is that of the whole corpus."""
    expected_cases: dict[str, Estimate] | None
    """For a sample, how many of the whole corpus truly have each label."""
    strata: int | None
    """For a sample, how many strata it was drawn from."""
    by: str | None
    """The column of the subgroups."""
    agreement: Agreement | None
    warnings: list[str]
    results: list[SystemResult]
    """In the grid's order, with the baseline last."""
    levels: list[SystemDifference]
    """Sentence and patient level against document level, all else being equal."""
    against_best: list[SystemDifference]
    ids: list[str]
    truth: list[str]
    disagreements: int
    shared_errors: int
    cases: list[TellingNote]
    version: int = 1

    @property
    def ranked(self) -> list[SystemResult]:
        return sorted(self.results, key=lambda result: -result.metrics["weighted_f1"].value)

    @property
    def systems(self) -> list[SystemResult]:
        """The best first, and without the baseline."""
        return [result for result in self.ranked if result.system != BASELINE]

    @property
    def corpus(self) -> int:
        """How many notes a sample stands for."""
        return round(sum(cases.value for cases in (self.expected_cases or {}).values()))

    @property
    def leading(self) -> dict[str, str]:
        """The titles of the figures that a reader should see first."""
        return DIAGNOSTICS if self.positive else self.headlines

    def two_by_two(self, confusion: list[list[float]]) -> list[tuple[str, float, float]]:
        """For each answer, the positive one first: how many that got it are positive, and negative."""
        labels = list(self.support)
        order = sorted(range(len(labels)), key=lambda n: labels[n] != self.positive)
        return [(labels[n], confusion[order[0]][n], confusion[order[1]][n]) for n in order]

    @property
    def headlines(self) -> dict[str, str]:
        return {
            name: title for name, title in HEADLINES.items() if any(name in r.metrics for r in self.results)
        }

    @property
    def with_rules(self) -> list[SystemResult]:
        """For each set of features, the best system that can show what it learned."""
        ranked = [result for result in self.ranked if result.rules]
        return [r for r in ranked if r is next(o for o in ranked if o.system.features == r.system.features)]
