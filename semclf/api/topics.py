"""Learns and describes topics, and gives a note's most probable ones."""

import logging
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import replace

from semclf.api.models import load_model
from semclf.errors import SemclfError
from semclf.experiments.selection import open_notes
from semclf.experiments.study import Study
from semclf.experiments.training import blank_models, check_classes
from semclf.learning.model import Model
from semclf.learning.topics.base import Supervised
from semclf.learning.topics.shares import prepared_for, topic_feature
from semclf.learning.topics.shares import top_topics as top_topics
from semclf.notes import Note, Rejected
from semclf.runtime.corpus import Corpus

if TYPE_CHECKING:
    from semclf.evaluation.topics import TopicReport

Notes = str | os.PathLike[str] | Iterable[Note | Rejected | str]
"""A path, or notes. Without a label they may be texts."""
NO_LABEL = "semclf.unlabelled"


def topics(
    notes: Notes,
    *,
    features: str | None = None,
    label: str | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    gap: Sequence[float] = (),
    **settings: Any,
) -> "TopicReport":
    """The topics of a trained `model` on these notes, or else topics learned from them.

    With a `label`, auc-svm weighs the topics. `gap` lists the values of C at which to compare training with
    and without labels. The settings are the fields of `Study`; a `split` limits learning to its train rows.
    """
    from semclf.evaluation.topics import TopicReport, describe, gaps

    if model is not None and (features or label or settings.get("options")):
        raise SemclfError(
            "A model has its topics and weights already. Leave out --features, --label and --option."
        )
    if gap and not label:
        raise SemclfError("--gap needs --label.")
    study = Study(label=label or NO_LABEL, **settings)
    if model is None:
        (trained,) = blank_models(study, [study.recipe(features or "lda:20", "auc-svm", "document", False)])
    else:
        trained = model if isinstance(model, Model) else load_model(model, plugins=study.plugins)
    if not (found := topic_feature(trained)):
        raise SemclfError(f"'{trained.recipe.features}' has no topics to show. Use a feature such as lda:20.")
    name, feature = found
    if model is None and not label and isinstance(feature.model, Supervised):
        raise SemclfError(f"{name} learns from labels. Give --label.")

    examples = study.examples(notes if label else _unlabelled(notes, study))
    prepared = prepared_for(trained, feature, [example.note for example in examples])
    examples = [replace(example, note=note) for example, note in zip(examples, prepared, strict=True)]
    training = [example for example in examples if example.split in (None, "train")]
    if label:
        for warning in check_classes(training):
            logging.getLogger("semclf").warning(warning)
        trained.fit(training, [example for example in examples if example.split == "validate"], study.jobs)
    elif model is None:
        feature.set_params(n_jobs=study.jobs or feature.n_jobs).fit([n for e in training for n in e.owned])

    favoured, weights = _weights(trained, name)
    described, proportions = describe(feature, prepared, weights)
    curve = gaps(feature, [e.note for e in training], [e.label for e in training], gap) if gap else []
    return TopicReport(name, favoured, described, curve, prepared, proportions)


def _unlabelled(notes: Notes, study: Study) -> Iterable[Note | Rejected]:
    """The notes with one label for all, so that they can be selected and split as labelled ones are."""
    if isinstance(notes, str | os.PathLike | Corpus):
        notes = open_notes(notes, study.required(), study.plugins)
    for number, item in enumerate(notes, 1):
        record = Note(str(number), item) if isinstance(item, str) else item
        yield (
            replace(record, metadata=record.metadata | {NO_LABEL: "-"})
            if isinstance(record, Note)
            else record
        )


def _weights(model: Model, name: str) -> tuple[str | None, np.ndarray | None]:
    """A linear classifier's weights on one feature, for the learned class that comes first: the rarest."""
    learner = model.learner
    if not learner.widths or learner.weights is None:
        return None, None
    classes = list(map(str, learner.classifier.classes_))
    label = min(classes, key=model.task.labels.index)
    place = list(learner.features).index(name)
    start = sum(learner.widths[:place])
    return label, learner.weights[classes.index(label), start : start + learner.widths[place]]
