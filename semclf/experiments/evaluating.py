"""Scores systems on labelled notes or patients: what `evaluate` does, and `compare` ends with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from warnings import catch_warnings

import numpy as np

from semclf.columns import cell_of, find_column
from semclf.errors import SemclfError, did_you_mean
from semclf.evaluation.assessment import Assessment
from semclf.evaluation.comparison import Comparison
from semclf.evaluation.folds import find_groups, given_split
from semclf.evaluation.reference import Reference, SystemRun
from semclf.evaluation.scorecard import BASELINE, FAILED
from semclf.experiments.cohorts import StudyLabels, StudyNotes
from semclf.experiments.enrichment import weigh
from semclf.experiments.labelled import LabelledSet, split_of
from semclf.experiments.study import Study
from semclf.experiments.systems import FixedSystem
from semclf.formats.records import as_text
from semclf.learning.examples import Example
from semclf.learning.fitting import NEGATIVE
from semclf.learning.model import LevelWarning, Model
from semclf.notes import Decision, Note

YEAR = "year"
"""As a subgroup, it is that of the note's date unless a column has this name."""
MOST_SUBGROUPS = 200


@dataclass
class Examination:
    """The systems that learn nothing, and what a report is to say of any system."""

    study: Study
    fixed: list[FixedSystem]
    by_patient: bool
    by: str | None = None
    warnings: list[str] = field(default_factory=list)

    def read(self, notes: StudyNotes, labels: StudyLabels = None) -> LabelledSet:
        require = [column for system in self.fixed for column in system.classifier.columns]
        require += [self.by] if self.by and self.by.lower() != YEAR else []
        found = self.study.labelled(notes, labels, self.by_patient, require)
        self.warnings += found.notices() + weigh(found, self.study, next(iter(self.fixed), None))
        return found

    def scorable(self, found: LabelledSet, examples: Sequence[Example]) -> np.ndarray:
        """Which of them a fair figure can rest on."""
        fit = np.array([found.sample.admits(example.note) for example in examples])
        if not fit.any():
            raise SemclfError(
                f"These {found.unit}s were picked for training, and are unfit for evaluation. "
                "Draw a random sample with semclf sample."
            )
        if not fit.all():
            self.warnings.append(f"Not scored, since they were not drawn at random: {(~fit).sum():,}.")
        return fit

    def report(
        self,
        found: LabelledSet,
        scored: list[Example],
        groups: np.ndarray,
        design: str,
        learned: Sequence[SystemRun] = (),
        baseline: SystemRun | None = None,
    ) -> Comparison:
        """For a sample, and by default, the `baseline` gives the scored notes' most frequent label."""
        study, warnings, sampled = self.study, self.warnings, bool(found.sample.members)
        notes, truth = [example.note for example in scored], [example.label for example in scored]
        weighting = found.sample.weighting(notes, groups, warnings)
        if unusable := len(study.rejected):
            warnings.append(f"Records that were left out as unusable: {unusable:,}.")
        drawers = {code.drawer for code in found.sample.codes()}
        with catch_warnings(action="ignore", category=LevelWarning):  # the report has it
            fixed = [run for system in self.fixed for run in system.runs(scored, drawers, warnings)]
        if fixed and not any(run.may_have_drawn for run in fixed):
            warnings.append(
                "Other rules, another model or another lexicon drew this sample. The figures hold, but the "
                "intervals are wider: they allow for changed answers that the sample did not meet."
            )
        totals: Counter[str] = Counter()
        for label, weight in zip(truth, weighting.weights.tolist(), strict=True):
            totals[label] += weight
        if len(totals) == 1:
            warnings.append(
                f"Every scored {found.unit} has the label '{truth[0]}', so the figures say little."
            )
        if sampled or baseline is None:
            baseline = SystemRun(BASELINE, [[Decision("", totals.most_common(1)[0][0], ())] * len(scored)])
        runs = [*learned, *fixed, baseline]
        labels = self._labels(truth, runs)
        reference = Reference(
            notes,
            truth,
            weighting,
            labels,
            positive=self._positive([label for label in labels if label != FAILED], totals, runs),
            unit=found.unit,
            sampled=sampled,
            by=self.by,
            subgroups=_subgroups(notes, self.by) if self.by else (),
            agreement=found.reviews.agreement(),
        )
        design = f"{design}{', weighted to the whole corpus' * sampled}. {found.patients}"
        tasks = [
            study.resolved_task,
            *(system.classifier.task for system in self.fixed if found.label == "label"),
        ]
        title = next((task.name for task in tasks if task.name), found.label)
        return Assessment(reference, runs, study.seed).comparison(title, design, warnings)

    def _labels(self, truth: list[str], runs: list[SystemRun]) -> list[str]:
        """In the task's order, and with a failure last."""
        used = {*truth, *(d.label for run in runs for repeat in run.decisions for d in repeat)}
        order = self.study.resolved_task.labels
        return sorted(used, key=lambda label: (label == FAILED, [*order, label].index(label), label))

    def _positive(self, labels: list[str], totals: Counter[str], runs: list[SystemRun]) -> str | None:
        """The one that was asked for or trained for, or else that is no plain no or default, or the rarer."""
        spellings, asked = {label.casefold(): label for label in labels}, self.study.positive
        if asked and asked.casefold() not in spellings:
            raise SemclfError(
                f"--positive: no scored note has the label '{asked}'.{did_you_mean(asked, labels)}"
            )
        if len(labels) != 2:
            if len(totals) == 2:
                self.warnings.append(
                    f"Sensitivity and PPV need two classes, and only {' and '.join(sorted(totals))} are true "
                    "labels. Join each other answer to one of them with --relabel ANSWER=LABEL."
                )
            elif asked and not self.study.operating_point:
                self.warnings.append("--positive needs two classes. Join the others with --relabel.")
            return None
        wanted = [asked, *(run.threshold and run.threshold.label for run in runs)]
        defaults = {
            name.casefold() for name in (self.study.resolved_task.default, *(s.default for s in self.fixed))
        }
        usual = min(spellings, key=lambda name: (name in NEGATIVE, name in defaults, totals[spellings[name]]))
        return spellings[next((n.casefold() for n in wanted if n and n.casefold() in spellings), usual)]


def score_fixed(exam: Examination, notes: StudyNotes, labels: StudyLabels, model: Model | None) -> Comparison:
    """With a split, the study's or the `model`'s, only what was held out counts."""
    found = exam.read(notes, labels)
    examples = found.examples
    if exam.study.split:
        examples = [examples[row] for row in given_split(examples).test]
    elif model and model.training.split:
        examples = _held_out(examples, model.training.split, exam.warnings)
    scored = [examples[row] for row in np.flatnonzero(exam.scorable(found, examples))]
    return exam.report(found, scored, find_groups(scored), f"Scored on {len(scored):,} {found.unit}s")


def _subgroups(notes: Sequence[Note], column: str) -> list[str]:
    if column.lower() == YEAR and find_column(list(notes[0].metadata), YEAR) is None:
        cells = [note.date and note.date.year for note in notes]
        if not any(cells):
            raise SemclfError("--by year needs dated notes, or a column named year.")
    else:
        cells = [cell_of(note.metadata, column) for note in notes]
    spellings: dict[str, str] = {}
    texts = [as_text(cell).strip() or "(blank)" for cell in cells]
    values = [spellings.setdefault(text.casefold(), text) for text in texts]
    if len(spellings) > MOST_SUBGROUPS or max(map(len, spellings)) > 100:
        raise SemclfError(f"--by takes a column of at most {MOST_SUBGROUPS} values of 100 characters.")
    return values


def _held_out(examples: list[Example], column: str, warnings: list[str]) -> list[Example]:
    """Leaves out the rows that a model learned from, or was tuned on, unless there are no others."""
    splits = [split_of(example.note, column) for example in examples]
    seen = ("train", "validate") if "test" in splits else ("train",)
    held = [example for example, split in zip(examples, splits, strict=True) if split not in seen]
    if not held:
        warnings.append(
            f"Every note is marked train in '{column}', the model's split: the figures flatter it."
        )
    elif left := len(examples) - len(held):
        warnings.append(
            f"Left out: {left:,} notes marked {' or '.join(seen)} in '{column}', the model's split."
        )
    return held or examples
