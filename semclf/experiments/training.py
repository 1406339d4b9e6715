"""Trains, saves and loads models."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from semclf.errors import SemclfError, did_you_mean
from semclf.experiments.labelled import Notes
from semclf.experiments.study import Study
from semclf.files import atomic
from semclf.learning import model, storage
from semclf.learning.examples import Example
from semclf.learning.learner import Learner
from semclf.learning.recipes import Recipe, build, check_options
from semclf.notes import Level
from semclf.registry import Registry

RARE = 5
"""A class with fewer notes earns a warning."""


class Model(model.Model):
    """A model that knows its plugins, so that it can be saved, and sent to other processes."""

    kind = "model"

    def __init__(self, header: storage.Header, learner: Learner, registry: Registry) -> None:
        super().__init__(header.task, header.recipe, header.extraction, learner)
        self.origins, self.training, self.registry = header.origins, header.training, registry

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (self._bytes, "the model", self.registry)

    @property
    def header(self) -> storage.Header:
        return storage.Header(self.task, self.recipe, self.extraction, self.origins, self.training)

    @cached_property
    def _bytes(self) -> bytes:
        return storage.dump(self.header, self.learner)

    @property
    def fingerprint(self) -> str:
        return sha256(self._bytes).hexdigest()[:16]

    def save(self, path: str | os.PathLike[str]) -> None:
        data = self._bytes
        try:
            with atomic(Path(path)) as scratch:
                scratch.write_bytes(data)
        except OSError as error:
            raise SemclfError(f"Cannot write {path}: {error.strerror}.") from None


def train(
    notes: Notes,
    labels: Iterable[object] | None = None,
    *,
    features: str = "words",
    classifier: str = "boostexter",
    level: Level = "document",
    filtered: bool = True,
    **settings: Any,
) -> Model:
    """Learns from a file, from Notes with a `label` column, or from texts and their labels.

    The settings are the fields of `Study`, such as `task`, `label` and `options`. With a `split`, it learns
    from the train rows, tunes on the validate rows, and leaves the test rows alone.
    """
    study = Study.of(settings, train)
    answers = study.given_task.labels
    for answer in study.relabel or ():
        if answer not in answers:
            hint = did_you_mean(answer, answers) if answers else " Give --task."
            raise SemclfError(f"--relabel renames a task's labels, and '{answer}' is not one.{hint}")
    (blank,) = blank_models(study, [study.recipe(features, classifier, level, filtered)])
    examples = study.examples(notes, labels)
    blank.training = storage.Training(study.label, study.split, study.groupings[0])
    training = [example for example in examples if example.split in (None, "train")]
    for warning in check_classes(training):
        logging.getLogger("semclf").warning(warning)
    return blank.fit(training, [example for example in examples if example.split == "validate"], study.jobs)


def blank_models(study: Study, recipes: Sequence[Recipe]) -> list[Model]:
    """The models before they are fitted. Making them checks every name and option."""
    if study.sentence_labels and all(recipe.level != "sentence" for recipe in recipes):
        raise SemclfError("--sentence-labels serves only a model at sentence level. Choose that level.")
    registry, models = study.registry, []
    built = [build(recipe, registry.get) for recipe in recipes]
    check_options(study.options, built)
    for recipe, parts in zip(recipes, built, strict=True):
        origins = {name: Path(registry.origins(kind, name)[0]).name for kind, name in recipe.plugins()}
        header = storage.Header(study.resolved_task, recipe, study.extraction, origins)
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


def load_model(path: str | os.PathLike[str], *, plugins: Iterable[str | Path] = ()) -> Model:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise SemclfError(f"Cannot read {path}: {error.strerror}.") from None
    return _from_bytes(data, os.fspath(path), Registry(plugins))


def _from_bytes(data: bytes, source: str, registry: Registry) -> Model:
    header = storage.read_header(data, source)
    for kind, name in header.recipe.plugins():
        if name not in registry.names(kind):
            origin = header.origins.get(name, "")
            remedy = f"Add --plugin {origin}" if origin.endswith(".py") else f"Install or upgrade {origin}"
            raise SemclfError(
                " ".join([f"{source} needs the plugin '{name}'. {remedy}.", *registry.problems])
            )
    learner = storage.read_learner(data, source, build(header.recipe, registry.get).learner)
    extraction = replace(header.extraction, plugins=tuple(map(str, registry.plugin_files)))
    loaded = Model(replace(header, extraction=extraction), learner, registry)
    loaded._bytes = data
    return loaded
