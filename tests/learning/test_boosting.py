import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from semclf.learning.boosting import BoosTexter
from semclf.learning.terms import Terms
from semclf.learning.words import Words


class Spaced(Terms):
    ngrams, weighting, min_patients = 4, "binary", 1
    needs_findings = False

    def tokens(self, note):
        return note.text.split()


def test_reproduces_icsiboost(shared):
    rows, rounds = (
        list(map(json.loads, (shared / "boosting" / name).read_text().splitlines()))
        for name in ("input.jsonl", "icsiboost-rounds.jsonl")
    )
    terms = Spaced()
    X = terms.fit_transform([row["text"] for row in rows]).tocsc()
    model = BoosTexter().fit(X, [row["label"] for row in rows])
    names = list(terms.get_feature_names_out())
    assert len(rounds) == len(model.scores_) == 40
    for theirs, column, scores in zip(rounds, model.columns_, model.scores_, strict=True):
        assert scores[:2] == pytest.approx(np.array([theirs["absent"], theirs["present"]]), abs=1e-9)
        # Terms that stand in the same notes may swap.
        assert (X[:, column] != X[:, names.index(theirs["term"].replace(" ", "#"))]).nnz == 0


def z_of(blocks, weights, has, abstain):
    """By the definition. Block 1 is the one in which an abstaining stump speaks."""
    roots = [
        np.sqrt((weights * has)[blocks == b].sum(0) * (weights * ~has)[blocks == b].sum(0)) for b in range(3)
    ]
    return weights[blocks != 1].sum() + 2 * roots[1].sum() if abstain else 2 * np.sum(roots)


def blocks_of(values, threshold):
    return np.where(np.isnan(values), 2, values > threshold if threshold > 0 else values < threshold)


@given(
    arrays(float, (12, 3), elements=st.sampled_from([0, 0, 1, 1, 2, -1, -3, np.nan]), fill=st.nothing()),
    st.permutations([0, 1, 2] * 4),
    st.booleans(),
)
def test_every_round_takes_the_stump_with_the_least_z(X, y, abstain):
    model = BoosTexter(3, abstain=abstain).fit(X, y)
    has = np.array(y)[:, None] == model.classes_
    weights = np.full(has.shape, 1 / has.size)
    for column, threshold, scores in zip(model.columns_, model.thresholds_, model.scores_, strict=True):
        tried = [blocks_of(values, v * 0.99) for values in X.T for v in set(values) if abs(v) > 0]
        least = min(z_of(blocks, weights, has, abstain) for blocks in tried)
        assert z_of(blocks_of(X[:, column], threshold), weights, has, abstain) == pytest.approx(
            least, abs=1e-6
        )
        moves = scores[np.where(np.isnan(X[:, column]), 2, X[:, column] > threshold)]
        weights = weights * np.exp(np.where(has, -moves, moves))
        weights /= weights.sum()


def test_a_number_splits_three_ways():
    X = np.array([[20], [30], [70], [80], [np.nan], [np.nan]])
    model = BoosTexter(1).fit(X, ["young", "young", "old", "old", "untold", "untold"])
    assert model.predict([[49], [51], [np.nan]]).tolist() == ["young", "old", "untold"]
    assert model.rules(["age"])[0][:2] == ("age > 50", "old")


def test_an_abstaining_model_is_silent_without_its_terms():
    model = BoosTexter(4, abstain=True).fit(np.eye(3), ["a", "b", "c"])
    assert not model.decision_function(np.zeros((1, 3))).any()
    assert model.predict(np.eye(3)).tolist() == ["a", "b", "c"]


def test_many_labels():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 3)
    y = np.column_stack([X, 1 - X[:, 0]])
    assert (BoosTexter(6).fit(X, y).predict(X) == y).all()


def test_early_stopping_keeps_the_signal_and_drops_the_noise():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(400, 60))
    y = X[:, 7] ^ (rng.random(400) < 0.1)
    drawn = BoosTexter(200, patience=5, validation_fraction=0.3, random_state=0).fit(X, y)
    given = BoosTexter(200, patience=5).fit(X[:200], y[:200], X_val=X[200:], y_val=y[200:])
    for model in drawn, given:
        assert model.columns_[0] == 7
        assert len(model.columns_) < 10


def test_contributions_are_measured_from_the_mean_score():
    X = np.random.default_rng(0).integers(2, size=(30, 5))
    model = BoosTexter(10).fit(X, X[:, :2].sum(axis=1))
    every = np.ones((1, 5))
    moved = model.decision_function(every) - model.decision_function(X).mean(axis=0)
    assert model.contributions(every, 2).sum() == pytest.approx(moved[0, 2])
    assert not model.contributions(X, 2).toarray()[X == 0].any()


@pytest.mark.filterwarnings("ignore")
def test_is_a_scikit_learn_estimator(notes):
    check_estimator(BoosTexter(10))
    search = GridSearchCV(
        make_pipeline(Words(4, "binary"), BoosTexter()), {"boostexter__rounds": [1, 40]}, cv=2
    )
    shuffled = notes[::2] + notes[1::2]
    search.fit([note.text for note in shuffled], [note.metadata["label"] for note in shuffled])
    assert search.best_params_ == {"boostexter__rounds": 40}
