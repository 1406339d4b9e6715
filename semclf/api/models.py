"""Training and loading models."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from semclf.experiments.cohorts import StudyLabels, StudyNotes
from semclf.experiments.study import Study
from semclf.experiments.training import train_model
from semclf.files import FileCopy
from semclf.learning.model import Model
from semclf.notes import Level
from semclf.registry import Registry


def train(
    notes: StudyNotes,
    labels: StudyLabels = None,
    *,
    features: str = "words",
    classifier: str = "boostexter",
    level: Level = "document",
    filtered: bool = True,
    **settings: Any,
) -> Model:
    """Learn a model from labelled notes or patients.

    Parameters
    ----------
    notes : path, paths, DataFrame, Notes or texts
        Texts need `labels`. The others have their labels in a column.
    labels : list or path, optional
        One label for each text, or files of labels that are joined to the notes by id.
    features : str, default "words"
        What the model sees, joined by `+`, as in `words+medications+columns:age`.
    classifier : str, default "boostexter"
        Its name and any options, as in `logistic:C=1`. `semclf plugins` lists them all.
    level : {"document", "sentence", "patient"}, default "document"
        What one instance is. At patient level it is all of a patient's notes, with one label.
    filtered : bool, default True
        Whether the task's hotspot and concepts choose the sentences that the model sees.
    **settings
        Any of the other parameters below.

    Other Parameters
    ----------------
    label : str, default "label"
        The column of labels.
    task : name or path, optional
        A rule file whose labels, default, filters and terms are taken.
    default : str, optional
        The label of a note in which the filters find nothing. By default the task's.
    hotspot : str, optional
        A regular expression that selects the sentences which word features see. By default the task's.
    precedence : list of str, optional
        The order in which labels win. By default the task's, or else the rarest first.
    gate : str, optional
        A regular expression. A note that it does not match gets the default.
    relabel : dict, optional
        From the task's labels to those that the notes have.
    where : str or list of str, optional
        Conditions such as `age>=18`, which a row must meet.
    split : str, optional
        A column of `train`, `validate` and `test`. Validate rows tune the model, and test rows are not used.
    patient_column : str, optional
        By default one with a usual name, such as `patient_id` or `mrn`.
    index_date, lookback : optional
        At patient level, as for `classify_patients`.
    sentence_labels : str, optional
        At sentence level, a column of `[[start, end, label], ...]`.
    merge : {"confident", "strongest", "mean", "vote", "precedence"}, optional
        How several instances make one decision. By default `confident` with a filter, else `strongest`.
    operating_point : str, optional
        A figure to reach on held-out folds, such as `sensitivity=0.95`.
    positive : str, optional
        The label that this figure is about. By default the first in precedence.
    options : dict, optional
        For the features and the classifier, such as `{"rounds": 100, "words.ngrams": 3}`.
    seed : int, default 0
        The same notes and seed give the same model.
    jobs : int, optional
        How many cores may be used. It does not change the model.
    rejected : list, optional
        Is given each record that was left out.
    terms, cues, sections, words, stages, spacy, negex, plugins : optional
        As for `extract`. The model keeps them, but needs its plugins again when it is loaded.

    Returns
    -------
    Model
        It has `classify`, `classify_all`, `classify_patients` and `save`.

    Examples
    --------
    >>> import semclf
    >>> model = semclf.train("demo:triage", label="infection", classifier="logistic")
    >>> model.classify("Fever, chills and a productive cough.").label
    '1'
    """
    study = Study.of(settings, train)
    return train_model(study, study.recipe(features, classifier, level, filtered), notes, labels)


def load_model(path: str | os.PathLike[str], *, plugins: Iterable[str | Path] = ()) -> Model:
    """Load a model that `Model.save` or `semclf train` wrote. No code in the file is run.

    Parameters
    ----------
    path : str or path
        The model's file.
    plugins : list of path, default ()
        The plugin files that it was trained with. Installed plugins are found without this.

    Returns
    -------
    Model

    Examples
    --------
    >>> import semclf
    >>> semclf.train("demo:triage", label="infection").save("infection.semclf")
    >>> semclf.load_model("infection.semclf").labels
    ('0', '1')
    """
    return Model.load(FileCopy.read(path), Registry(plugins))
