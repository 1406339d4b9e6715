"""MedLDA by variational EM (Zhu, Ahmed and Xing 2009), and mean-field LDA: the same without labels."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import digamma, polygamma

from semclf.kernels import kernel
from semclf.learning.topics.base import Each, Supervised, TopicModel, class_costs, shares
from semclf.learning.topics.inference import mean_field
from semclf.learning.topics.lanes import pad, padded

SMALLEST_ALPHA = 0.03
"""Mean field weighs an unused topic by about exp(-1 / alpha). Below this, that leaves single precision."""
EPOCHS = 20
DAMPING = 0.3


@kernel(fastmath=True)
def solve_svm(
    points: np.ndarray,
    signs: np.ndarray,
    limits: np.ndarray,
    margin: float,
    duals: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    """Improves a linear SVM's `duals` by coordinate descent (Hsieh et al. 2008), and returns its weights."""
    weights = (duals * signs) @ points
    for note in order:
        score = length = 0.0
        for topic, share in enumerate(points[note]):
            score += weights[topic] * share
            length += share * share
        dual = min(max(duals[note] + (margin - signs[note] * score) / length, 0.0), limits[note])
        if dual != duals[note]:
            for topic, share in enumerate(points[note]):
                weights[topic] += (dual - duals[note]) * signs[note] * share
            duals[note] = dual
    return weights


def improve_alpha(alpha: np.ndarray, by_note: np.ndarray) -> np.ndarray:
    """One Newton step for an asymmetric Dirichlet (Minka 2000), which may at most halve or double it."""
    gamma = by_note[:: max(1, len(by_note) // 5000), : len(alpha)] + alpha
    logs = digamma(gamma).mean(axis=0) - digamma(gamma.sum(axis=1)).mean()
    slope, curve = digamma(alpha.sum()) - digamma(alpha) + logs, -polygamma(1, alpha)
    shared = (slope / curve).sum() / (1 / polygamma(1, alpha.sum()) + (1 / curve).sum())
    return np.maximum(np.clip(alpha - (slope - shared) / curve, alpha / 2, alpha * 2), SMALLEST_ALPHA)


@dataclass(eq=False, repr=False)
class MeanFieldLDA(TopicModel):
    """LDA by variational EM, with a learned asymmetric alpha."""

    n_topics: int = 10
    alpha: float = 0.5
    beta: float = 0.1
    steps: int = 30
    """Of EM."""
    passes: int = 10
    """Over a note in each E step, and over a new note."""
    n_jobs: int | None = 2
    random_state: int | None = 0

    def _train(self, counts: csr_matrix, signs: Any, each: Each) -> None:
        random = np.random.default_rng(self.random_state)
        n_notes, n_words = counts.shape
        alpha = np.full(self.n_topics, max(self.alpha, SMALLEST_ALPHA))
        self._keep(random.gamma(100, size=(n_words, self.n_topics)).astype(np.float32), self.beta, alpha)
        by_note, tilt = padded(n_notes, self.n_topics), pad(np.ones((n_notes, self.n_topics)))
        repeats = counts.data.astype(np.float32)
        supervise = self._supervisor(counts, signs, random)

        def expect(start: int, stop: int) -> np.ndarray:
            expected = padded(n_words, self.n_topics)
            matrix = counts.indptr[start : stop + 1], counts.indices, repeats
            priors = pad(self.components_.T), pad(self.alpha_[None])
            mean_field(*matrix, *priors, self.passes, by_note[start:stop], tilt[start:stop], expected)
            return expected

        for step in range(self.steps):
            by_word = np.add(*each(expect, (0, n_notes // 2), (n_notes // 2, n_notes)))
            # While the topics are still alike, the best alpha is a huge one, which would keep them so.
            if self.n_topics > 1 and 3 * step >= 2 * self.steps:
                alpha = improve_alpha(alpha, by_note)
            self._keep(by_word, self.beta, alpha)
            if supervise:
                tilt[:, : self.n_topics] = supervise(shares(by_note, alpha))

    def _supervisor(self, counts: csr_matrix, signs: Any, random: np.random.Generator) -> Any:
        """A function from the notes' proportions to the tilt of their next E step, or None."""

    def _infer(self, *arguments: Any) -> None:
        *_, by_word, _, _, by_note = arguments
        mean_field(*arguments, np.ones_like(by_note), np.zeros_like(by_word))  # no tilt, and nothing to learn


@dataclass(eq=False, repr=False)
class VariationalMedLDA(MeanFieldLDA, Supervised):
    """Max-margin supervised LDA, as the paper ran it. `C` is tuned on validation data unless it is given."""

    C: float | None = None
    """The cost of a unit of hinge loss in the rarest class."""
    margin: float = 16.0
    balanced: bool = True
    """Whether larger classes cost less, so that each has the same weight."""

    _grid: ClassVar = {"C": (10, 0.1, 1, 100, 1000)}

    def _supervisor(self, counts: csr_matrix, signs: np.ndarray, random: np.random.Generator) -> Any:
        limits = self._setting("C") * class_costs(signs, self.balanced).ravel()
        lengths = np.maximum(np.asarray(counts.sum(axis=1)), 1)
        sides = np.ascontiguousarray(signs.T)
        duals, push = np.zeros(sides.shape), np.zeros((len(signs), self.n_topics))

        def supervise(proportions: np.ndarray) -> np.ndarray:
            order = np.concatenate([random.permutation(len(signs)) for _ in range(EPOCHS)])
            problems = zip(sides, duals, strict=True)
            self.coef_ = np.array(
                [
                    solve_svm(proportions, side, limits, float(self.margin), dual, order)
                    for side, dual in problems
                ]
            )
            self.guided_score_ = self._accuracy(proportions, signs)
            # Undamped, a note is pushed past the margin, loses its dual, and falls back at the next step.
            push[:] += DAMPING * ((duals * sides).T @ self.coef_ / lengths - push)
            return np.exp(np.maximum(push - push.max(axis=1, keepdims=True), -30))

        return supervise
