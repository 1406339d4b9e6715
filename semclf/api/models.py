"""Training and loading models."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from semclf.experiments.labelled import GivenLabels
from semclf.experiments.selection import GivenNotes
from semclf.experiments.study import Study
from semclf.experiments.training import train_model
from semclf.files import FileCopy
from semclf.learning.model import Model
from semclf.notes import Level
from semclf.registry import Registry


def train(
    notes: GivenNotes,
    labels: GivenLabels = None,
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
    return train_model(study, study.recipe(features, classifier, level, filtered), notes, labels)


def load_model(path: str | os.PathLike[str], *, plugins: Iterable[str | Path] = ()) -> Model:
    return Model.load(FileCopy.read(path), Registry(plugins))
