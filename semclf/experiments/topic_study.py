"""Learns topics from notes, or takes a trained model's, and describes them."""

import os
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from semclf.errors import SemclfError
from semclf.evaluation.topic_report import TopicReport, gaps, summarise_topics
from semclf.experiments.cohorts import StudyNotes, open_notes
from semclf.experiments.labelled import checked_split
from semclf.experiments.study import Study
from semclf.experiments.training import fit_on_split
from semclf.learning.examples import Example
from semclf.learning.model import Model
from semclf.learning.topics.base import Supervised
from semclf.learning.topics.shares import prepared_for, topic_feature
from semclf.notes import Note, Rejected
from semclf.runtime.conditions import Where
from semclf.runtime.corpus import Corpus
from semclf.runtime.patients import find_patients, sharing_ids


def report_topics(
    study: Study, model: Model, notes: StudyNotes, labelled: bool, gap: Sequence[float]
) -> TopicReport:
    """A blank `model` is fitted: whole if the notes are `labelled`, and else only its topics."""
    if not (found := topic_feature(model)):
        raise SemclfError(f"'{model.recipe.features}' has no topics to show. Use a feature such as lda:20.")
    (name, feature), blank = found, not model.learner.widths
    if blank and not labelled and isinstance(feature.model, Supervised):
        raise SemclfError(f"{name} learns from labels. Give --label.")

    examples = study.examples(notes) if labelled else _without_labels(study, notes)
    prepared = prepared_for(model, feature, [example.note for example in examples])
    examples = [replace(example, note=note) for example, note in zip(examples, prepared, strict=True)]
    training = [example for example in examples if example.split in (None, "train")]
    if labelled:
        fit_on_split(model, examples, study.jobs)
    elif blank:
        feature.set_params(n_jobs=study.jobs or feature.n_jobs).fit([n for e in training for n in e.owned])

    favoured, weights = _weights(model, name)
    described, proportions = summarise_topics(feature, prepared, weights)
    curve = gaps(feature, [e.note for e in training], [e.label for e in training], gap) if gap else []
    return TopicReport(name, favoured, described, curve, prepared, proportions)


def _without_labels(study: Study, given: StudyNotes) -> list[Example]:
    """The notes that meet `where`, each with its patient and its part of the split."""
    if isinstance(given, Iterable) and not isinstance(given, str | os.PathLike | Corpus):
        given = [Note(str(n), item) if isinstance(item, str) else item for n, item in enumerate(given, 1)]
    notes = []
    for record in Where(study.where).select(open_notes(given, study.required(), study.plugins)):
        if isinstance(record, Rejected):
            study.reject(record)
        else:
            notes.append(record)
    if not notes:
        raise SemclfError(f"There is no note{' that meets --where' * bool(study.where)}.")
    patients = sharing_ids(notes, find_patients(notes, study.patient_column).ids)
    return [Example(n, "", id, checked_split(n, study.split)) for n, id in zip(notes, patients, strict=True)]


def _weights(model: Model, name: str) -> tuple[str | None, np.ndarray | None]:
    """A linear classifier's weights on one feature, for the learned class that comes first: the rarest."""
    learner = model.learner
    if not learner.widths or learner.weights is None:
        return None, None
    label = min(learner.classes, key=model.task.labels.index)
    place = list(learner.features).index(name)
    start = sum(learner.widths[:place])
    return label, learner.weights[learner.classes.index(label), start : start + learner.widths[place]]
