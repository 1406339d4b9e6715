"""Scores rule files, saved models and grids of recipes on the same notes."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any
from warnings import catch_warnings

import numpy as np
from joblib import Parallel, delayed
from msgspec.structs import replace

from semclf.errors import SemclfError
from semclf.evaluation.analysis import Analysis, Run
from semclf.evaluation.folds import Fold, cross_validation, find_groups, given_split
from semclf.evaluation.results import BASELINE, Comparison, System
from semclf.experiments.labelled import Notes, split_of
from semclf.experiments.study import Name, Study
from semclf.experiments.systems import Fixed, fit_and_decide
from semclf.experiments.training import blank_models, check_classes
from semclf.files import FileCopy
from semclf.learning.examples import Example
from semclf.learning.model import LevelWarning, Model
from semclf.notes import Decision, Level

Names = str | Sequence[str]
Progress = Callable[[Iterable[Any], int], Iterable[Any]]
FILTERS = {"filtered": True, "unfiltered": False}
LONG_RUN = 200_000
"""Notes times fits, from which every core is worth starting."""


def compare(
    notes: Notes,
    labels: Iterable[object] | None = None,
    *,
    features: Names = "words",
    classifiers: Names = "boostexter",
    levels: Names = "document",
    filters: Names = "filtered",
    rules: Name | Sequence[Name] = (),
    test: Notes | None = None,
    folds: int = 5,
    repeats: int = 3,
    progress: Progress = lambda fits, total: fits,
    **settings: Any,
) -> Comparison:
    """Runs every combination, on `test`, on a `split`, or else by repeated cross-validation.

    A list may be one string with commas. The settings are the fields of `Study`.
    """
    study = Study.of(settings, compare)
    chosen = _listed("document,sentence" if levels == "both" else levels)
    filters = list(FILTERS) if filters == "both" else filters
    if test is not None and study.split:
        raise SemclfError("Give --test or --split, not both.")
    if unknown := set(_listed(filters)) - set(FILTERS):
        raise SemclfError(f"A filter is filtered or unfiltered, not '{unknown.pop()}'.")
    learned, rule_files = _sort_out(_listed(classifiers), study)
    rule_files += [rules] if isinstance(rules, str | os.PathLike) else rules
    grid = product(_listed(features), learned, chosen, _listed(filters))
    recipes = [study.recipe(feature, name, level, FILTERS[kept]) for feature, name, level, kept in grid]
    models = blank_models(study, [r for n, r in enumerate(recipes) if r not in recipes[:n]])
    fixed = [Fixed.of_rules(study, name, chosen) for name in dict.fromkeys(rule_files)]
    if not chosen or not (models or fixed):
        raise SemclfError("There is nothing to compare. Name features, classifiers and levels.")

    examples = study.examples(notes, labels)
    if test is not None:
        examples += [replace(example, split="test") for example in study.examples(test)]
    groups = find_groups(examples)
    if test is None and not study.split:
        warnings = check_classes(examples)
        plan = cross_validation([e.label for e in examples], groups, folds, repeats, study.seed)
        again = f", repeated {repeats} times," if repeats > 1 else ""
        design = f"{folds}-fold cross-validation{again} on {len(examples):,} notes"
    else:
        plan = [given_split(examples)]
        warnings = check_classes([examples[row] for row in plan[0].train]) + _check_split(
            examples, groups, plan[0]
        )
        design = f"Trained on {len(plan[0].train):,} notes and scored on {len(plan[0].test):,} others"

    examples = _prepared(examples, models, study)
    rows = np.unique(np.concatenate([fold.test for fold in plan]))
    scored = [examples[row] for row in rows]
    runs = [run for system in fixed for run in system.runs(scored, warnings)]
    runs = [*_learned(models, examples, plan, study, progress), *runs, _baseline(examples, plan)]
    return _analysed(study, scored, groups[rows], runs, design, warnings)


def evaluate(
    notes: Notes,
    labels: Iterable[object] | None = None,
    *,
    rules: Name | None = None,
    model: Name | Model | None = None,
    level: Level | None = None,
    **settings: Any,
) -> Comparison:
    """Scores a rule file, a trained model, or both. With a `split`, only its test notes count.

    A model's label column is the default, and its split column is used again, if the notes have it.
    """
    study, fixed, trained_on = Study.of(settings, evaluate), [], None
    warnings: list[str] = []
    if rules is not None:
        fixed.append(Fixed.of_rules(study, rules, [level or "document"]))
    if model is not None:
        loaded = model if isinstance(model, Model) else Model.load(FileCopy.read(model), study.registry)
        fixed.append(Fixed.of_model(study, loaded, level))
        warnings += loaded.level_warnings(level)
        trained_on = loaded.training.split
        study.label = settings.get("label", loaded.training.label)
    if not fixed:
        raise SemclfError("Give --rules or --model.")
    examples = study.examples(notes, labels)
    if study.split:
        examples = [examples[row] for row in given_split(examples).test]
    elif trained_on:
        examples = _held_out(examples, trained_on, warnings)
    everything = np.arange(len(examples))
    with catch_warnings(action="ignore", category=LevelWarning):  # the report has it
        runs = [run for system in fixed for run in system.runs(examples, warnings)]
    runs.append(_baseline(examples, [Fold(everything, everything[:0], everything)]))
    return _analysed(
        study, examples, find_groups(examples), runs, f"Scored on {len(examples):,} notes", warnings
    )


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


def _listed(names: Names) -> list[Any]:
    parts = names.split(",") if isinstance(names, str) else map(str, names)
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def _sort_out(classifiers: list[str], study: Study) -> tuple[list[str], list[Name]]:
    """A rule file stands among the classifiers as its path, as `rules:NAME`, or as `rules` if the task's."""
    learned: list[str] = []
    files: list[Name] = []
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
    notes = [example.note for example in examples]
    if any(model.selector.needs_findings for model in models):
        notes = study.extraction.extract_all(notes)
    elif selector := next((model.selector for model in models if model.selector.needs_sentences), None):
        notes = selector.prepare(notes, study.extraction)
    return [replace(example, note=note) for example, note in zip(examples, notes, strict=True)]


def _learned(
    models: list[Model], examples: list[Example], plan: list[Fold], study: Study, progress: Progress
) -> list[Run]:
    fits = list(product(models, plan))
    jobs = study.jobs or (-1 if len(examples) * len(fits) > LONG_RUN else 1)
    calls = (
        delayed(fit_and_decide)(
            model.header, study.registry, *([examples[row] for row in rows] for rows in fold[:3])
        )
        for model, fold in fits
    )
    outcomes = list(progress(Parallel(jobs if len(fits) > 1 else 1, return_as="generator")(calls), len(fits)))
    task, runs = study.resolved_task, []
    for number, model in enumerate(models):
        recipe, own = model.recipe, outcomes[number * len(plan) : (number + 1) * len(plan)]
        filtered = recipe.filtered if task.hotspot or task.concepts else None
        system = System(recipe.classifier, recipe.features, recipe.level, filtered)
        runs.append(Run(system, _by_repeat(plan, [decisions for decisions, _ in own]), rules=own[0][1]))
    return runs


def _baseline(examples: list[Example], plan: list[Fold]) -> Run:
    majorities = [Counter(examples[row].label for row in fold.train).most_common(1)[0][0] for fold in plan]
    decisions = [
        [Decision("", label, ())] * len(fold.test) for label, fold in zip(majorities, plan, strict=True)
    ]
    return Run(BASELINE, _by_repeat(plan, decisions))


def _by_repeat(plan: list[Fold], decisions: list[list[Decision]]) -> list[list[Decision]]:
    repeats: dict[int, dict[int, Decision]] = {}
    for fold, own in zip(plan, decisions, strict=True):
        repeats.setdefault(fold.repeat, {}).update(zip(fold.test.tolist(), own, strict=True))
    return [[repeat[row] for row in sorted(repeat)] for repeat in repeats.values()]


def _analysed(
    study: Study, scored: list[Example], groups: np.ndarray, runs: list[Run], design: str, warnings: list[str]
) -> Comparison:
    if len({example.label for example in scored}) == 1:
        warnings.append(f"Every scored note has the label '{scored[0].label}', so the figures say little.")
    if study.rejected:
        warnings.append(f"Records that were left out as unusable or unlabelled: {len(study.rejected):,}.")
    task, design = study.resolved_task, ". ".join([design, *dict.fromkeys(study.groupings)])
    return Analysis(scored, groups, runs, task.labels, study.seed).comparison(
        task.name or study.label, design, warnings
    )
