"""pandas and Polars frames in, and tidy frames of the same kind out."""

from typing import Any

from semclf.notes import Level
from semclf.runtime.classifier import Classifier
from semclf.runtime.frame_jobs import apply_job, classification_job, extraction_job


def extract_frame(frame: Any, *, spans: str | None = None, **keywords: Any) -> Any:
    """Extracts the notes of a DataFrame, and gives a tidy table of what they mention.

    Parameters
    ----------
    frame : pandas or Polars DataFrame
        A row for each note.
    spans : str, optional
        A column of `[[start, end], ...]`. Exactly these spans are judged. By default semclf finds its own.
    **keywords
        `mentions`, which is "problems" by default, or "all", or a list from "problems", "medications",
        "measurements", "procedures" and "patient"; `keep`, a list of columns to carry through;
        `text_column`, `id_column`, `date_column` and `date_order`, as for `read_notes`; and
        `terms`, `cues`, `stages` and the others of `extract`.

    Returns
    -------
    DataFrame
        Of the same kind as `frame`. A bad record is a row with `error`.

    Examples
    --------
    >>> import pandas as pd, semclf
    >>> list(semclf.extract_frame(pd.DataFrame({"text": ["No fever."]}))["certainty"])
    ['no']
    """
    return apply_job(extraction_job(spans, keywords), frame, keywords)


def classify_frame(frame: Any, classifier: Classifier, *, level: Level | None = None, **keywords: Any) -> Any:
    """Labels the notes of a DataFrame, or their patients, and gives a row for each decision.

    Parameters
    ----------
    frame : pandas or Polars DataFrame
        A row for each note.
    classifier : rules or a model
        What `load_rules`, `train` or `load_model` returns.
    level : {"document", "sentence", "patient"}, optional
        What is judged. By default, the level that the rule file states or the model was trained at.
    **keywords
        `keep`, a list of columns to carry through; `text_column`, `id_column`, `date_column` and
        `date_order`, as for `read_notes`; and, at the patient level, `patient_column`, `index_date` and
        `lookback`, as for `classify_patients`.

    Returns
    -------
    DataFrame
        Of the same kind as `frame`. At the patient level `id` is the patient, and kept columns come from
        their latest note. A bad record is a row with `error`.

    Examples
    --------
    >>> import pandas as pd, semclf
    >>> notes = pd.DataFrame({"text": ["Never smoked."]})
    >>> list(semclf.classify_frame(notes, semclf.load_rules("smoking"))["label"])
    ['NON-SMOKER']
    """
    return apply_job(classification_job(classifier, level, keywords), frame, keywords)
