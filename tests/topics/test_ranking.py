import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from scipy.special import expit
from sklearn.svm import LinearSVC

from semclf.learning.topics.ranking import AucSVM, pair_loss
from semclf.testing import check_classifier


def pairs(X, positive):
    return (X[positive][:, None] - X[~positive]).reshape(-1, *X.shape[1:])


@given(st.lists(st.tuples(st.integers(-6, 6), st.booleans()), max_size=20))
def test_the_sorted_loss_is_the_loss_over_all_pairs(rows):
    halves, positive = map(np.array, zip(*rows, (0, True), (1, False), strict=True))
    assert pair_loss(halves / 2, positive)[0] == pytest.approx(
        np.maximum(1 - pairs(halves / 2, positive), 0).mean()
    )


@pytest.mark.parametrize("C", [0.5, 10, 300])
def test_it_agrees_with_a_solver_that_builds_the_pairs(C):
    random = np.random.default_rng(1)
    X = random.normal(size=(60, 5))
    positive = X[:, 0] - X[:, 1] + random.normal(size=60) > 0.8
    every = pairs(X, positive)
    brute = LinearSVC(C=C / len(every) / 2, loss="hinge", fit_intercept=False, tol=1e-8, max_iter=10**6)
    (expected,) = brute.fit(np.r_[every, -every], np.repeat([1, 0], len(every))).coef_
    model = AucSVM(C).fit(X, positive)
    weights = model.coef_[0] / model.slope_

    def objective(w):
        return w @ w / 2 + C * np.maximum(1 - every @ w, 0).mean()

    assert objective(weights) == pytest.approx(objective(expected), rel=2e-3)
    assert weights == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
def test_probabilities_are_calibrated_whatever_the_scale(form):
    random = np.random.default_rng(0)
    X = random.normal(size=(6000, 4))
    truth = expit(2 * X[:, 0] - X[:, 1] - 3)
    rows = form(X * 1000 + 500)
    said = AucSVM().fit(rows, random.random(6000) < truth).predict_proba(rows)[:, 1]
    assert np.abs(said - truth).mean() < 0.015


def test_validation_notes_set_the_probabilities():
    X = np.random.default_rng(0).normal(size=(400, 1))
    model = AucSVM().fit(X, X[:, 0] > 0, X, X[:, 0] > 1)
    assert model.predict([[0.5], [1.5]]).tolist() == [False, True]


def test_a_lone_example_and_constant_features_give_numbers():
    model = AucSVM().fit(np.ones((5, 2)), ["a", "a", "a", "b", "c"])
    assert model.predict_proba(np.ones((1, 2))).sum() == pytest.approx(1)
    assert model.predict(np.ones((1, 2))) == ["a"]


def test_it_keeps_the_plugin_contract():
    check_classifier(AucSVM)
