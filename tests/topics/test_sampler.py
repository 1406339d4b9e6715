"""The sweep and its auxiliary variables, against their definitions."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.special import softmax

from semclf.learning.topics.chain import Chain
from semclf.learning.topics.lanes import pad
from semclf.learning.topics.responses import hinge, logistic
from semclf.learning.topics.sweep import Block, LabelFactors, Tables, sweep


@pytest.mark.parametrize("n_topics", [3, 16, 37])
@pytest.mark.parametrize("guided", [False, True])
def test_a_draw_follows_the_conditional_distribution(n_topics, guided):
    random = np.random.default_rng(n_topics)
    by_word, by_note = random.integers(0, 6, (4, n_topics)), random.integers(0, 3, (1, n_topics))
    alpha, beta = random.uniform(0.1, 1, n_topics), 0.3
    weights, pull, grip = random.normal(size=(2, n_topics)), np.array([1.5, -0.5]), np.array([0.3, 0.1])
    logs = np.log((by_word[2] + beta) / (by_word.sum(axis=0) + 4 * beta) * (by_note[0] + alpha))
    scores = (weights @ by_note[0])[:, None] + weights
    expected = softmax(logs + guided * (pull @ scores - grip @ scores**2 / 2))

    by_word[2, 0] += 1
    by_note[0, 0] += 1
    slope = pull - grip * (weights @ by_note[0])
    labels = LabelFactors(pad(weights), np.float32([slope]), np.float32([-grip])) if guided else None
    block = Block(np.uint32([2]), np.uint32([0]), np.uint16([0]), np.array([0, 1]))
    tables, totals = Tables(pad(by_word), pad(by_note), pad(alpha[None])), by_word.sum(axis=0)
    drawn = []
    for seed in random.integers(2**63, size=20_000, dtype=np.uint64):
        totals += sweep(block, tables, totals, np.float32(beta), labels, seed)
        drawn.append(block.topics[0])
    error = np.bincount(drawn, minlength=n_topics) / len(drawn) - expected
    assert (np.abs(error) < 4.5 * np.sqrt(expected / len(drawn)) + 1e-4).all()


def test_the_tables_stay_true_to_the_tokens(planted):
    counts = csr_matrix(planted[0], dtype=np.int32)
    chain = Chain(counts, np.full(19, 0.1), 0.1, np.random.default_rng(0))
    for _ in range(3):
        chain.sweep()
    chosen = np.eye(19)[chain.topics()]
    words = np.repeat(counts.indices, counts.data)
    assert (chain.by_word[:, :19] == np.eye(30)[words].T @ chosen).all()
    assert (chain.by_note[:, :19] == chosen.reshape(600, 20, 19).sum(axis=1)).all()
    assert (chain.totals == chosen.sum(axis=0)).all()


@pytest.mark.parametrize("score", [0.5, 3.0])
def test_polya_gamma_draws_have_the_known_moments(score):
    scores = np.full((200_000, 1), score)
    _, grip = logistic(slice(None), scores, np.ones_like(scores), np.random.default_rng(0))
    assert grip.min() > 0
    assert grip.mean() == pytest.approx(np.tanh(score / 2) / (2 * score), rel=0.01)
    variance = (np.sinh(score) - score) / (4 * score**3 * np.cosh(score / 2) ** 2)
    assert grip.var() == pytest.approx(variance, rel=0.03)


@pytest.mark.parametrize(("score", "slope"), [(-2.0, 1.0), (9.0, 0.0)])
def test_the_hinge_factor_has_the_slope_of_the_loss_on_average(score, slope):
    scores, ones = np.full((200_000, 1), score), np.ones((200_000, 1))
    pull, grip = hinge(ones / 2, 4.0, slice(None), scores, ones, np.random.default_rng(0))
    assert (pull - grip * score).mean() == pytest.approx(slope, abs=0.01)
