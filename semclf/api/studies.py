"""Drawing a sample for review, and scoring rule files and models on labelled notes."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from semclf.errors import SemclfError
from semclf.evaluation.comparison import Comparison
from semclf.experiments.cohorts import StudyLabels, StudyNotes
from semclf.experiments.comparing import Choices, Grid, ShowProgress, score_grid
from semclf.experiments.evaluating import Examination, score_fixed
from semclf.experiments.sampling import Sampler
from semclf.experiments.sheets import Sample
from semclf.experiments.study import Study
from semclf.experiments.systems import FixedSystem
from semclf.learning.model import Model
from semclf.notes import Level
from semclf.query.roll_up import RollUpMethod
from semclf.runtime.rule_files import NameOrPath
from semclf.runtime.rulesets import Rules

Paths = NameOrPath | Sequence[NameOrPath]


def sample(
    notes: StudyNotes,
    *,
    rules: NameOrPath | None = None,
    model: NameOrPath | Model | None = None,
    n: int = 200,
    level: Level | None = None,
    exclude: Paths = (),
    after: Paths = (),
    uncertain: bool = False,
    **settings: Any,
) -> Sample:
    """Draw notes or patients for review, from strata of the predicted labels.

    Parameters
    ----------
    notes : path, paths, DataFrame or Notes
        The whole corpus. It is read once.
    rules, model : name or path, optional
        The one rule file or model whose answers make the strata.
    n : int, default 200
        How many notes or patients to draw.
    level : {"document", "sentence", "patient"}, optional
        By default that of the rules or the model. At patient level, patients are drawn.
    exclude : path or paths, optional
        Tables whose ids are not to be drawn, such as earlier sheets.
    after : path or paths, optional
        The reviewed sheets of earlier rounds. This round goes where it most narrows the widest interval.
    uncertain : bool, default False
        Picks the notes of which the model is least certain. They serve training, and never evaluation.
    **settings
        `seed`, `where`, `relabel`, `patient_column`, `index_date`, `lookback` and `rejected`, as for
        `evaluate`, and the keywords of `extract`.

    Returns
    -------
    Sample
        Print it to see the strata, and `save` it as a sheet.

    Examples
    --------
    >>> import semclf
    >>> drawn = semclf.sample("demo:triage", rules="infection", n=60)
    >>> len(drawn.notes())
    60
    >>> drawn.save("sheet.xlsx")
    """
    study = Study.of(settings, sample)
    if rules is not None and model is None:
        classifier: Rules | Model = study.load_rules(rules)
    elif model is not None and rules is None:
        classifier = study.load_model(model)
    else:
        raise SemclfError("Give either --rules or --model, for example --rules smoking.")
    sampler = Sampler(study, classifier, n, level or classifier.level, _paths(exclude), _paths(after))
    return sampler.least_certain(notes) if uncertain else sampler.stratified(notes)


def evaluate(
    notes: StudyNotes,
    labels: StudyLabels = None,
    *,
    rules: NameOrPath | None = None,
    model: NameOrPath | Model | None = None,
    level: Level | None = None,
    by: str | None = None,
    **settings: Any,
) -> Comparison:
    """Score a rule file, a trained model, or both. A sample is weighted to its corpus without being told.

    Parameters
    ----------
    notes : path, paths, DataFrame, Notes or texts
        The notes, or a reviewed sheet. Those without a label are left out and counted.
    labels : path, paths or sequence, optional
        Files of labels, joined by id, or one label for each text. By default the labels are a column.
    rules, model : name or path, optional
        What to score. The rows that a model's split marks as learned from are left out.
    level : {"document", "sentence", "patient"}, optional
        By default that of the rules or the model. At patient level each patient has one label.
    by : str, optional
        A column, or "year", for each of whose values the figures are also given.
    **settings
        The command's other options as keywords, such as `label` (by default the model's column, or
        "label"), `positive`, `relabel`, `where`, `split`, `patient_column`, `index_date`, `lookback` and
        `seed`. `rejected` takes a list, which is given the records that could not be used.

    Returns
    -------
    Comparison
        Print it for the tables, or `save` it as a report.

    Examples
    --------
    >>> import semclf
    >>> report = semclf.evaluate("demo:triage", rules="infection", label="infection")
    >>> report.results[0].metrics["sensitivity"].value > 0.5
    True
    """
    study = Study.of(settings, evaluate)
    loaded = None if model is None else study.load_model(model)
    fixed = [] if rules is None else [FixedSystem.of_rules(study, rules, [level])]
    fixed += [FixedSystem.of_model(study, loaded, level)] if loaded else []
    if not fixed:
        raise SemclfError("Give --rules or --model.")
    by_patient = "patient" in [level, *(each.systems[0].level for each in fixed)]
    exam = Examination(study, fixed, by_patient, by)
    if loaded:
        study.model_label = None if "label" in settings else loaded.training.label
        exam.warnings += loaded.level_warnings(level)
    return score_fixed(exam, notes, labels, loaded)


def compare(
    notes: StudyNotes,
    labels: StudyLabels = None,
    *,
    features: Choices = "words",
    classifiers: Choices = "boostexter",
    levels: Choices | None = None,
    filters: Choices = "filtered",
    rules: Paths = (),
    level: Level | None = None,
    roll_up: RollUpMethod = "date",
    test: StudyNotes | None = None,
    folds: int = 5,
    repeats: int = 3,
    by: str | None = None,
    progress: ShowProgress = lambda fits, total: fits,
    **settings: Any,
) -> Comparison:
    """Train and score every combination of features, classifiers, levels and filters, beside rule files.

    Parameters
    ----------
    notes, labels, by
        As for `evaluate`.
    features, classifiers : str or list of str, default "words" and "boostexter"
        A string may join several with commas. A rule file is the classifier "rules:NAME".
    levels : str or list of str, optional
        Any of "document", "sentence" and "patient"; "both" is the first two, and "all" the three. By default
        `level`, or "document". If one is "patient", every system is scored on patients.
    filters : {"filtered", "unfiltered", "both"}, default "filtered"
        Whether the models use the task's filters.
    rules : name, path or list of them, optional
        Rule files to score beside the models.
    level : {"document", "sentence", "patient"}, optional
        With "patient", labels and figures are of patients, whatever the `levels`.
    roll_up : {"date", "precedence"}, default "date"
        How rules that judge notes or sentences decide a patient: by the latest note, or the first label.
    test : path, DataFrame or Notes, optional
        The notes to score on. By default they are the test rows of `split`, or else every note in turn.
    folds, repeats : int, default 5 and 3
        The folds of cross-validation, and how often they are dealt.
    progress : callable, optional
        Wraps the iterable of fits, given their number, as a progress bar does.
    **settings
        As for `train` and `evaluate`.

    Returns
    -------
    Comparison
        Print it for the tables, or `save` it as a report.

    Examples
    --------
    >>> import semclf
    >>> report = semclf.compare("demo:triage", label="infection", split="split", rules="infection")
    >>> report.save("report.html")
    """
    study = Study.of(settings, compare)
    if test is not None and study.split:
        raise SemclfError("Give --test or --split, not both.")
    levels = (level or "document") if levels is None else levels
    grid = Grid(features, classifiers, levels, filters, _listed(rules))
    models, fixed = grid.systems(study, roll_up)
    exam = Examination(study, fixed, "patient" in [level, *grid.listed_levels], by)
    return score_grid(exam, models, notes, labels, test, folds, repeats, progress)


def _listed(paths: Paths) -> list[NameOrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _paths(paths: Paths) -> list[Path]:
    return list(map(Path, _listed(paths)))
