"""Classifiers from scikit-learn, with defaults that suit text. Their other parameters are options too."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from semclf.learning.linear import Linear, shares_of


class Svm(Linear, LinearSVC):
    pass


class Logistic(Linear, LogisticRegression):
    def predict_proba(self, X: Any) -> np.ndarray:
        return shares_of(self.decision_function(X))


def svm(C: float = 1.0, class_weight: str | None = None) -> ClassifierMixin:
    """A linear support vector machine."""
    return Svm(C=C, class_weight=class_weight, max_iter=10_000)


def logistic(C: float = 10.0, class_weight: str | None = None) -> ClassifierMixin:
    """Logistic regression."""
    return Logistic(C=C, class_weight=class_weight, solver="newton-cg", max_iter=1000)


def adaboost(rounds: int = 50, depth: int = 3) -> ClassifierMixin:
    """AdaBoost over decision trees."""
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    return AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=rounds)
