"""Trains a grid of recipes on the same folds, and scores it beside rule files."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from msgspec.structs import replace

from semclf.errors import SemclfError
from semclf.evaluation.comparison import Comparison
from semclf.evaluation.folds import Fold, cross_validation, find_groups, given_split
from semclf.evaluation.reference import SystemRun
from semclf.evaluation.scorecard import BASELINE
from semclf.experiments.cohorts import StudyLabels, StudyNotes, label_files
from semclf.experiments.evaluating import Examination
from semclf.experiments.study import Study
from semclf.experiments.systems import FixedSystem, analysed, fit_and_decide
from semclf.experiments.training import blank_models, check_classes
from semclf.learning.examples import Example
from semclf.learning.model import Model
from semclf.notes import Decision
from semclf.query.roll_up import RollUpMethod
from semclf.runtime.rule_files import NameOrPath

Choices = str | Sequence[str]
"""A list may be one string with commas."""
ShowProgress = Callable[[Iterable[Any], int], Iterable[Any]]
FILTERS = {"filtered": True, "unfiltered": False}
LEVEL_SETS = {"both": "document,sentence", "all": "document,sentence,patient"}
LONG_RUN = 200_000
"""Notes times fits, from which every core is worth starting."""


class Grid(NamedTuple):
    features: Choices
    classifiers: Choices
    levels: Choices
    filters: Choices
    rules: Sequence[NameOrPath]

    @property
    def listed_levels(self) -> list[Any]:
        return _listed(LEVEL_SETS.get(str(self.levels), self.levels))

    def systems(self, study: Study, roll_up: RollUpMethod) -> tuple[list[Model], list[FixedSystem]]:
        """The models to be fitted, and the rule files."""
        levels = self.listed_levels
        filters = list(FILTERS) if self.filters == "both" else _listed(self.filters)
        if unknown := set(filters) - set(FILTERS):
            raise SemclfError(f"A filter is filtered or unfiltered, not '{unknown.pop()}'.")
        learned, files = _sort_out(_listed(self.classifiers), study)
        grid = product(_listed(self.features), learned, levels, filters)
        recipes = [study.recipe(feature, name, level, FILTERS[kept]) for feature, name, level, kept in grid]
        models = blank_models(study, [r for n, r in enumerate(recipes) if r not in recipes[:n]])
        fixed = [
            FixedSystem.of_rules(study, name, levels, roll_up)
            for name in dict.fromkeys([*files, *self.rules])
        ]
        if not levels or not (models or fixed):
            raise SemclfError("There is nothing to compare. Name features, classifiers and levels.")
        return models, fixed


def score_grid(
    exam: Examination,
    models: list[Model],
    notes: StudyNotes,
    labels: StudyLabels,
    test_notes: StudyNotes | None,
    folds: int,
    repeats: int,
    progress: ShowProgress,
) -> Comparison:
    given = exam.read(notes, labels)
    test = None if test_notes is None else exam.read(test_notes, label_files(labels) or None)
    if test and (shared := given.reviews.joined.keys() & test.reviews.joined.keys()):
        raise SemclfError(f"The id {min(shared)} is in the notes and in --test, so it cannot be joined.")
    study, units, source = exam.study, f"{given.unit}s", test or given
    examples = [*given.examples, *(replace(e, split="test") for e in (test.examples if test else ()))]
    groups = find_groups(examples)
    if test is None and not study.split:
        exam.warnings += check_classes(examples) if models else []
        plan = cross_validation([e.label for e in examples], groups, folds, repeats, study.seed)
        again = f", repeated {repeats} times," if repeats > 1 else ""
        method = f"{folds}-fold cross-validation{again}" if models else "Scored"
        design = f"{method} on {len(examples):,} {units}"
    else:
        plan = [fold := given_split(examples)]
        exam.warnings += check_classes([examples[row] for row in fold.train]) if models else []
        exam.warnings += _check_split(examples, groups, fold) if models else []
        trained = f"Trained on {len(fold.train):,} {units} and scored on {len(fold.test):,} others"
        design = trained if models else f"Scored on {len(fold.test):,} {units}"
    rows = np.unique(np.concatenate([fold.test for fold in plan]))
    rows = rows[exam.scorable(source, [examples[row] for row in rows])]
    plan = [fold._replace(test=own) for fold in plan if len(own := np.intersect1d(fold.test, rows))]

    examples = _prepared(examples, models, study)
    learned = _learned(models, examples, plan, study, progress)
    scored = [examples[row] for row in rows]
    return exam.report(source, scored, groups[rows], design, learned, _baseline(examples, plan))


def _listed(names: Choices) -> list[Any]:
    parts = names.split(",") if isinstance(names, str) else map(str, names)
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def _sort_out(classifiers: list[str], study: Study) -> tuple[list[str], list[NameOrPath]]:
    """A rule file stands among the classifiers as its path, as `rules:NAME`, or as `rules` if the task's."""
    learned: list[str] = []
    files: list[NameOrPath] = []
    for name in classifiers:
        if name == "rules":
            if not isinstance(study.task, str | os.PathLike):
                raise SemclfError("The classifier `rules` is the task's. Give --task, or write rules:NAME.")
            files.append(study.task)
        elif name.startswith("rules:") or Path(name).suffix[1:] in study.registry.names("rule_engines"):
            files.append(name.removeprefix("rules:"))
        else:
            learned.append(name)
    return learned, files


def _check_split(examples: list[Example], groups: np.ndarray, fold: Fold) -> list[str]:
    unseen = {examples[row].label for row in fold.test} - {examples[row].label for row in fold.train}
    warnings = [
        f"No training note has the label '{label}', so no model can learn it." for label in sorted(unseen)
    ]
    if shared := np.isin(groups[fold.test], groups[fold.train]).sum():
        warnings.append(f"{shared:,} scored notes share a patient or a text with training notes: a leak.")
    return warnings


def _prepared(examples: list[Example], models: list[Model], study: Study) -> list[Example]:
    """Analyses each note once, as far as any model needs."""
    if any(model.selector.needs_findings for model in models):
        return analysed(examples, study.extraction.extract_all)
    if selector := next((model.selector for model in models if model.selector.needs_sentences), None):
        return analysed(examples, lambda notes: selector.prepare(notes, study.extraction))
    return examples


def _learned(
    models: list[Model], examples: list[Example], plan: list[Fold], study: Study, progress: ShowProgress
) -> list[SystemRun]:
    fits = list(product(models, plan))
    jobs = study.jobs or (-1 if len(examples) * len(fits) > LONG_RUN else 1)
    calls = (
        delayed(fit_and_decide)(
            model.header, study.registry, *([examples[row] for row in rows] for rows in fold[:3])
        )
        for model, fold in fits
    )
    runs = list(progress(Parallel(jobs if len(fits) > 1 else 1, return_as="generator")(calls), len(fits)))
    return [
        runs[first]._replace(
            decisions=_by_repeat(plan, [run.decisions[0] for run in runs[first : first + len(plan)]])
        )
        for first in range(0, len(runs), len(plan))
    ]


def _baseline(examples: list[Example], plan: list[Fold]) -> SystemRun:
    majorities = [Counter(examples[row].label for row in fold.train).most_common(1)[0][0] for fold in plan]
    decisions = [
        [Decision("", label, ())] * len(fold.test) for label, fold in zip(majorities, plan, strict=True)
    ]
    return SystemRun(BASELINE, _by_repeat(plan, decisions))


def _by_repeat(plan: list[Fold], decisions: Sequence[Sequence[Decision]]) -> list[list[Decision]]:
    repeats: dict[int, dict[int, Decision]] = {}
    for fold, own in zip(plan, decisions, strict=True):
        repeats.setdefault(fold.repeat, {}).update(zip(fold.test.tolist(), own, strict=True))
    return [[repeat[row] for row in sorted(repeat)] for repeat in repeats.values()]
