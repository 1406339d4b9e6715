"""Classifiers from scikit-learn, with defaults that suit text. Their other parameters are options too."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.utils.extmath import row_norms

from semclf.learning.linear import Linear, shares_of

MANY_ROWS = 5000
HARDEST_DUAL = 25
"""The dual needs more passes as C times a row's squared length grows. For tf-idf that is 10 by default."""
_DUAL = {"solver": "liblinear", "dual": True, "tol": 0.5}
"""At this tolerance, probabilities are within about 0.01 of the exact ones."""


class Svm(Linear, LinearSVC):
    pass


class Logistic(Linear, LogisticRegression):
    """It also takes `solver="auto"`, which chooses by the data."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if self.solver != "auto":
            return super().fit(X, y, sample_weight)
        given = self.get_params()
        self.set_params(**(_DUAL if self._suits_dual(X, y) else {"solver": "newton-cg"}))
        try:
            return super().fit(X, y, sample_weight)
        finally:
            self.set_params(**given)

    def _suits_dual(self, X: Any, y: Any) -> bool:
        """The dual is twice as quick for two classes over short rows, such as those of tf-idf.

        It penalises the intercept too, which only many rows make harmless.
        """
        many = sparse.issparse(X) and X.shape[0] >= MANY_ROWS and len(np.unique(y)) == 2
        return many and self.C * row_norms(X, squared=True).max() <= HARDEST_DUAL

    def predict_proba(self, X: Any) -> np.ndarray:
        return shares_of(self.decision_function(X))


def svm(C: float = 1.0, class_weight: str | None = None) -> ClassifierMixin:
    """A linear support vector machine."""
    return Svm(C=C, class_weight=class_weight, max_iter=10_000)


def logistic(C: float = 10.0, class_weight: str | None = None) -> ClassifierMixin:
    """Logistic regression."""
    return Logistic(C=C, class_weight=class_weight, solver="auto", max_iter=1000)


def adaboost(rounds: int = 50, depth: int = 3) -> ClassifierMixin:
    """AdaBoost over decision trees."""
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    return AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=rounds)
