import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_matrix, hstack
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from semclf.errors import SemclfError
from semclf.learning.topics.gibbs import LDA, SLDA, MedLDA
from semclf.learning.topics.ranking import AucSVM
from semclf.learning.topics.variational import MeanFieldLDA, VariationalMedLDA

MODELS = [
    LDA(3),
    SLDA(3),
    MedLDA(3, alpha=0.2, margin=1, sweeps=200),
    MeanFieldLDA(3),
    VariationalMedLDA(3, C=0.01),
]


@pytest.fixture(scope="module", params=MODELS, ids=lambda model: type(model).__name__)
def fitted(request, planted):
    return clone(request.param).set_params(random_state=1).fit(planted[0], planted[1].argmax(axis=1))


def test_planted_topics_are_found(fitted, planted):
    mass = fitted.components_.reshape(3, 3, 10).sum(axis=2)
    order = mass.argmax(axis=0)
    assert mass[order].diagonal().min() > 0.85
    assert np.abs(fitted.transform(planted[0])[:, order] - planted[1]).mean() < 0.07


def test_threads_do_not_change_a_model(fitted, planted):
    alone = clone(fitted).set_params(n_jobs=1).fit(planted[0], planted[1].argmax(axis=1))
    assert (alone.components_ == fitted.components_).all()


@given(arrays(int, (4, 30), elements=st.sampled_from([0, 0, 0, 1, 2, 5000])))
def test_a_note_gets_the_same_proportions_in_any_batch(fitted, counts):
    together = fitted.transform(counts)
    assert together.min() >= 0 and together.sum(axis=1) == pytest.approx(1)
    assert (fitted.transform(counts[2:3]) == together[2]).all()


def test_an_empty_note_gets_the_prior(fitted):
    assert fitted.transform(np.zeros((1, 30)))[0] == pytest.approx(fitted.alpha_ / fitted.alpha_.sum())


@pytest.mark.parametrize(("visits_a_note", "sweeps"), [(1, 100), (150, 150), (1000, 300)])
def test_a_larger_corpus_gets_fewer_sweeps(planted, monkeypatch, visits_a_note, sweeps):
    counts = planted[0][:50]
    monkeypatch.setattr("semclf.learning.topics.gibbs.VISITS", visits_a_note * 50)
    assert (LDA(3).fit(counts).components_ == LDA(3, sweeps=sweeps).fit(counts).components_).all()


def test_alpha_is_learned(planted):
    assert sorted(LDA(3).fit(planted[0]).alpha_) == pytest.approx([0.1, 0.2, 0.6], rel=0.25)


@pytest.mark.parametrize("model", [MedLDA(3), VariationalMedLDA(3)])
def test_labels_bring_out_a_signal_that_lda_passes_over(model, planted):
    labels = np.arange(600) % 8 == 0
    counts = hstack([planted[0], csr_matrix(np.c_[labels, ~labels] * 2)], format="csr")

    def best_auc(model):
        proportions = model.fit(counts[:400], labels[:400]).transform(counts[400:])
        return max(roc_auc_score(labels[400:], column) for column in proportions.T)

    assert best_auc(model) > 0.9 and best_auc(LDA(3)) < 0.8


def test_cross_fitting_hides_the_labels_that_rare_words_remember():
    random = np.random.default_rng(0)
    counts, labels = random.multinomial(12, np.full(1500, 1 / 1500), 400), random.integers(2, size=400)
    model = MedLDA(2, alpha=0.5, margin=64)
    apart = model.cross_fit_transform(counts, labels) @ model.coef_[0]
    assert roc_auc_score(labels, model.transform(counts) @ model.coef_[0]) > 0.95
    assert roc_auc_score(labels, apart) < 0.65


def test_only_open_settings_are_tuned_and_the_validation_notes_decide(planted):
    counts, labels = planted[0], planted[1][:, 1] > 0.3
    right, wrong = (
        MedLDA(2, alpha=0.5).fit(counts, labels, counts, held).tuned_ for held in (labels, ~labels)
    )
    assert list(right) == ["margin"] and right != wrong


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        (LDA(0), None, "from 1 to 1000"),
        (LDA(10**9), None, "from 1 to 1000"),
        (LDA(alpha=-1), None, "alpha must be"),
        (LDA(beta=float("nan")), None, "beta must be"),
        (LDA(sweeps=2.5), None, "sweeps must be a whole number"),
        (MedLDA(), ["a"] * 3, "one class"),
    ],
)
def test_wrong_settings_are_refused(model, labels, message):
    with pytest.raises(SemclfError, match=message):
        model.fit(np.eye(3), labels)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model", [LDA(2, sweeps=2), MedLDA(2, sweeps=2), VariationalMedLDA(2, steps=1), AucSVM(1)]
)
def test_scikit_learn_s_own_checks_pass(model):
    check_estimator(model, on_skip=None)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("n_topics", [1, 40])
def test_a_tiny_corpus_with_empty_notes_gives_numbers(model, n_topics):
    counts = np.array([[0, 0], [3, 0], [0, 0]])
    assert np.isfinite(clone(model).set_params(n_topics=n_topics).fit_transform(counts, [0, 1, 1])).all()
