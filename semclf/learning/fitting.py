"""The steps of fitting a model: its labels, its learner and its operating point."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from semclf.errors import SemclfError, did_you_mean
from semclf.learning.examples import Example, rarest_first
from semclf.learning.instances import Instance
from semclf.learning.learner import LabelledNotes, Learner
from semclf.learning.storage import ModelHeader
from semclf.learning.thresholds import FOLDS, Threshold, choose_threshold, deal_folds
from semclf.notes import Task

NEGATIVE = {"0", "false", "no", "n", "absent", "negative"}
"""Labels that plainly mean no. Like a default, they come last in precedence even where they are rare."""

InstancesByExample = Sequence[list[Instance]]
"""The instances of each example."""


def notes_and_labels(examples: Sequence[Example], selected: InstancesByExample) -> LabelledNotes:
    labels = [e.label_of(instance) for e, own in zip(examples, selected, strict=True) for instance in own]
    return [instance.note for own in selected for instance in own], np.array(labels, dtype=str)


def with_labels(task: Task, labels: np.ndarray, examples: Sequence[Example]) -> Task:
    """The task with the labels of the instances and the examples, after its own and the rarest first."""
    seen = rarest_first([*labels.tolist(), *(example.label for example in examples)])
    ordered = sorted(seen, key=lambda label: (label == task.default, label.casefold() in NEGATIVE))
    return replace(task, labels=tuple(dict.fromkeys(filter(None, [*task.labels, *ordered, task.default]))))


def fit_learner(
    learner: Learner, training: LabelledNotes, validation: LabelledNotes, jobs: int | None
) -> None:
    if len(classes := set(training[1].tolist())) < 2:
        left = f"only the label '{classes.pop()}'" if classes else "nothing"
        raise SemclfError(
            f"The filters leave {left} to learn from. Add notes that mention what the task is about, "
            "or train unfiltered."
        )
    learner.fit(training, validation if validation[0] else None, jobs)


def held_out_threshold(
    header: ModelHeader,
    learner: Learner,
    examples: Sequence[Example],
    selected: InstancesByExample,
    validation: LabelledNotes,
    jobs: int | None,
) -> Threshold:
    """Scores each example by a copy of the fitted `learner` that never saw its patient."""
    recipe, classes = header.recipe, learner.classes
    label = recipe.positive or min(classes, key=header.task.labels.index)
    if label not in classes:
        hint = did_you_mean(label, classes) or f" It learned: {', '.join(classes)}."
        raise SemclfError(f"The model did not learn the label '{label}'.{hint}")
    positive = np.array([example.label == label for example in examples])
    weights = np.array([example.weight for example in examples])
    if len(set(positive[weights > 0].tolist())) < 2:
        raise SemclfError(
            "An operating point needs notes that were drawn at random, with the label and without. "
            "Those that --uncertain picked cannot measure it."
        )
    folds = deal_folds([example.owner for example in examples], positive, recipe.seed)
    scores = np.array([float(not own and label == header.task.default) for own in selected])
    for fold in range(FOLDS):
        kept, held = np.flatnonzero(folds != fold).tolist(), np.flatnonzero(folds == fold).tolist()
        copy = learner.unfitted()
        fit_learner(
            copy, notes_and_labels([examples[n] for n in kept], [selected[n] for n in kept]), validation, jobs
        )
        if label in copy.classes and (notes := [instance.note for n in held for instance in selected[n]]):
            own = copy.predict(copy.transform(notes).X)[1][:, copy.classes.index(label)]
            np.maximum.at(scores, np.repeat(held, [len(selected[n]) for n in held]), own)
    return choose_threshold(recipe.operating_point or "", label, scores, positive, weights)
