"""Tests by their words whether the labelled notes could be a simple random sample of all the notes."""

import random
from collections.abc import Sequence

import numpy as np
from scipy.stats import mannwhitneyu
from sklearn.model_selection import cross_val_predict

from semclf.learning.classifiers import logistic
from semclf.learning.examples import Example
from semclf.learning.words import Words

FOLDS, FEWEST = 5, 10


def chance_alike(labelled: Sequence[Example], others: Sequence[Example]) -> float:
    """How often chance would let a classifier tell the two apart so well, on notes that it has not seen."""
    shuffled = random.Random(0).sample(labelled, len(labelled))
    own = list(
        {example.patient or n: example for n, example in enumerate(shuffled)}.values()
    )  # one a patient
    if min(len(own), len(others)) < FEWEST:
        return 1
    rows = Words(ngrams=1, weighting="binary").fit_transform([example.note for example in (*own, *others)])
    if not rows.nnz:
        return 1
    is_labelled = np.arange(rows.shape[0]) < len(own)
    margins = cross_val_predict(logistic(C=0.3), rows, is_labelled, cv=FOLDS, method="decision_function")
    return mannwhitneyu(margins[is_labelled], margins[~is_labelled], alternative="greater").pvalue
