"""Makes the models of a study, and trains one."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from semclf.errors import SemclfError, did_you_mean
from semclf.experiments.cohorts import StudyLabels, StudyNotes
from semclf.experiments.enrichment import weigh
from semclf.experiments.study import Study
from semclf.learning.examples import Example
from semclf.learning.fitting import notes_and_labels
from semclf.learning.model import Model
from semclf.learning.privacy import refuse_rare_words
from semclf.learning.recipes import Recipe, build, check_options
from semclf.learning.storage import ModelHeader, Training, plugins_of

RARE = 5
"""A class with fewer notes earns a warning."""


def train_model(study: Study, recipe: Recipe, notes: StudyNotes, labels: StudyLabels) -> Model:
    answers = study.given_task.labels
    for answer in study.relabel or ():
        if answer not in answers:
            hint = did_you_mean(answer, answers) if answers else " Give --task."
            raise SemclfError(f"--relabel renames a task's labels, and '{answer}' is not one.{hint}")
    (blank,) = blank_models(study, [recipe])
    found = study.labelled(notes, labels, recipe.level == "patient").logged()
    for notice in weigh(found, study) if study.operating_point else ():
        logging.getLogger("semclf").warning(notice)
    blank.header = replace(blank.header, training=Training(found.label, study.split, found.patients))
    model = fit_on_split(blank, found.examples, study.jobs)
    _check_privacy(model, [example for example in found.examples if example.split != "test"])
    return model


def fit_on_split(blank: Model, examples: Sequence[Example], jobs: int | None) -> Model:
    """Learns from the train rows, tunes on the validate rows, and leaves the test rows alone."""
    training = [example for example in examples if example.split in (None, "train")]
    for warning in check_classes(training):
        logging.getLogger("semclf").warning(warning)
    return blank.fit(training, [example for example in examples if example.split == "validate"], jobs)


def _check_privacy(model: Model, examples: Sequence[Example]) -> None:
    """Our own features count patients themselves. The option min_patients=1 asks for rare words."""
    recipe, instances = model.recipe, None
    for spec in recipe.feature_specs():
        feature = model.learner.features[spec.text]
        options = recipe.options | spec.options
        asked = {"min_patients", f"{spec.name}.min_patients"} & options.keys()
        waived = asked and getattr(feature, "min_patients", None) == 1
        if not waived and model.header.origins[spec.name] != "semclf":
            instances = instances or notes_and_labels(examples, model.select(examples))
            refuse_rare_words(spec.text, feature, *instances)


def blank_models(study: Study, recipes: Sequence[Recipe]) -> list[Model]:
    """The models before they are fitted. Making them checks every name and option."""
    if study.sentence_labels and all(recipe.level != "sentence" for recipe in recipes):
        raise SemclfError("--sentence-labels serves only a model at sentence level. Choose that level.")
    registry, models = study.registry, []
    built = [build(recipe, registry.get) for recipe in recipes]
    check_options(study.options, built)
    for recipe, parts in zip(recipes, built, strict=True):
        plugins = plugins_of(recipe, study.extraction)
        origins = {
            name: Path(origin).name for kind, name in plugins for origin in registry.origins(kind, name)
        }
        header = ModelHeader(study.resolved_task, recipe, study.extraction, origins)
        models.append(Model(header, parts.learner, registry))
    return models


def check_classes(training: Sequence[Example]) -> list[str]:
    """Refuses what cannot be learned from, and gives warnings of rare classes."""
    counts = Counter(example.label for example in training)
    if not counts:
        raise SemclfError("No note is marked train in the split's column.")
    if len(counts) == 1:
        raise SemclfError(
            f"Every training note has the label '{training[0].label}'. Two classes or more are needed."
        )
    if sum(n == 1 for n in counts.values()) > max(RARE, len(training) / 2):
        raise SemclfError("Most notes have a label of their own. Is --label the right column?")
    return [
        f"The class '{label}' is rare ({n} of the training notes), so it may not be learned."
        for label, n in counts.items()
        if n < RARE
    ]
