"""Scores rows without scikit-learn's checks where they plainly pass, since those cost more than one note."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.utils.validation import check_is_fitted, validate_data


def validated(estimator: Any, X: Any, **accepted: Any) -> Any:
    """X, checked against a fitted estimator. The keywords are those of `validate_data`."""
    values = X.data if type(X) is sparse.csr_matrix else X
    if (
        type(values) is np.ndarray
        and values.dtype == float
        and X.shape[1:] == (getattr(estimator, "n_features_in_", None),)
        and X.shape[0]
        and not hasattr(estimator, "feature_names_in_")
        and np.isfinite(values).all()
    ):
        return X
    check_is_fitted(estimator)
    return validate_data(estimator, X, reset=False, **accepted)


def shares_of(margins: np.ndarray) -> np.ndarray:
    """Log odds, or any other margins, as scores that sum to 1. Two classes have one margin."""
    return expit(np.outer(margins, [-1, 1])) if margins.ndim == 1 else softmax(margins, axis=1)


class Linear:
    """Decides from its arrays alone, so that a saved one does not depend on scikit-learn's version."""

    classes_: np.ndarray
    coef_: np.ndarray
    intercept_: np.ndarray

    def decision_function(self, X: Any) -> np.ndarray:
        X = validated(self, X, accept_sparse="csr", dtype=float)
        # BLAS would round a row differently in batches of different sizes.
        sums = X @ self.coef_.T if sparse.issparse(X) else np.einsum("nf,cf->nc", X, self.coef_)
        return (sums + self.intercept_).ravel() if len(self.coef_) == 1 else sums + self.intercept_

    def predict(self, X: Any) -> np.ndarray:
        best = shares_of(self.decision_function(X)).argmax(axis=1)
        return self.classes_[best]
