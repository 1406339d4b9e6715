"""Our defaults for scikit-learn's classifiers."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from semclf.learning.classifiers import MANY_ROWS, logistic


@pytest.mark.parametrize(("classes", "length"), [(2, 1), (3, 1), (2, 30)])
def test_whichever_solver_is_chosen_finds_the_same_model(classes, length):
    random = np.random.default_rng(0)
    X = length * normalize(sparse.random(MANY_ROWS, 50, 0.1, "csr", random_state=0))
    y = (X @ random.normal(size=(50, classes)) / length + random.gumbel(size=(MANY_ROWS, classes))).argmax(1)
    ours = logistic().set_params(random_state=0).fit(X, y)
    exact = LogisticRegression(C=10, solver="newton-cg", tol=1e-8).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(exact.predict_proba(X), abs=0.01)
    assert (ours.solver, ours.dual) == ("auto", False)
