"""Scores rows without scikit-learn's checks where they plainly pass, since those cost more than one note."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted, validate_data


def fitting(estimator: Any, X: Any, **accepted: Any) -> Any:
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


class Linear:
    coef_: np.ndarray
    intercept_: np.ndarray

    def decision_function(self, X: Any) -> np.ndarray:
        X = fitting(self, X, accept_sparse="csr", dtype=float)
        # BLAS would round a row differently in batches of different sizes.
        sums = X @ self.coef_.T if sparse.issparse(X) else np.einsum("nf,cf->nc", X, self.coef_)
        return (sums + self.intercept_).ravel() if len(self.coef_) == 1 else sums + self.intercept_
