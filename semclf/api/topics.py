"""Learning and describing topics, and a note's most probable ones."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from semclf.errors import SemclfError
from semclf.experiments.cohorts import StudyNotes
from semclf.experiments.study import Study
from semclf.experiments.training import blank_models
from semclf.learning.model import Model
from semclf.learning.topics.shares import top_topics

if TYPE_CHECKING:
    from semclf.evaluation.topic_report import TopicReport

__all__ = ["top_topics", "topics"]


def topics(
    notes: StudyNotes,
    *,
    features: str | None = None,
    label: str | None = None,
    model: Model | str | os.PathLike[str] | None = None,
    gap: Sequence[float] = (),
    **settings: Any,
) -> "TopicReport":
    """Learn topics from notes, or show a trained model's topics on them.

    Parameters
    ----------
    notes : path, Notes or texts
        Texts serve only where there is no `label`.
    features : str, default "lda:20"
        The topic model and its number of topics.
    label : str, optional
        A column of labels. The classifier `auc-svm` then weighs each topic for the rarest class.
    model : Model or path, optional
        A trained model whose topics are shown. Nothing is then learned.
    gap : list of float, default ()
        Values of C at which to compare a MedLDA's accuracy with and without its labels. It needs `label`.
    **settings
        `where`, `split`, `patient_column`, `options`, `seed`, `jobs` and the keywords of `extract`, as for
        `train`. With a `split`, only the train rows are learned from.

    Returns
    -------
    report
        Its `topics` have each topic's words, share and weight, and its `table()` each note's proportions.

    Examples
    --------
    >>> from semclf.api.topics import topics
    >>> len(topics("demo:triage", features="lda:5").topics)
    5
    """
    from semclf.experiments.topic_study import report_topics

    if model is not None and (features or label or settings.get("options")):
        raise SemclfError(
            "A model has its topics and weights already. Leave out --features, --label and --option."
        )
    if gap and not label:
        raise SemclfError("--gap needs --label.")
    study = Study.of(settings | {"label": label or ""}, topics)
    if model is None:
        (model,) = blank_models(study, [study.recipe(features or "lda:20", "auc-svm", "document", False)])
    return report_topics(study, study.load_model(model), notes, bool(label), gap)
