"""How labels pull on a Gibbs chain.

Both likelihoods are scale mixtures of Gaussians in a note's score s. Given the mixing variable, each is
exp(pull·s - grip·s²/2), and the topics' weights are jointly normal.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from semclf.learning.topics.chain import Chain
from semclf.learning.topics.lanes import pad
from semclf.learning.topics.sweep import LabelFactors

Augment = Callable[[slice, np.ndarray, np.ndarray, np.random.Generator], tuple[np.ndarray, np.ndarray]]
"""From some notes, with their scores and signs by response, to a draw of the pull and the grip."""

SERIES = 3
"""How many terms of the Pólya-Gamma series are drawn. The rest hold 0.1% of its variance at a score of 0."""


def logistic(
    notes: slice, scores: np.ndarray, signs: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """sLDA's likelihood, by Pólya-Gamma variables (Polson, Scott and Windle 2013)."""
    size = np.maximum(np.abs(scores), 1e-3)
    grip = np.tanh(size / 2) / (2 * size)  # the mean, to which the leading terms add their noise
    for term in range(SERIES):
        noise = random.standard_exponential(scores.shape, np.float32) - 1
        grip += noise / (2 * np.pi**2 * (term + 0.5) ** 2 + size**2 / 2)
    return signs / 2, grip


def hinge(
    costs: np.ndarray,
    margin: float,
    notes: slice,
    scores: np.ndarray,
    signs: np.ndarray,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """MedLDA's exp(-2·cost·hinge loss), by inverse Gaussian variables (Zhu, Chen, Perkins and Zhang 2014)."""
    costs = costs[notes]
    shortfall = np.maximum(costs * np.abs(margin - signs * scores), 1e-4)
    grip = costs**2 * random.wald(1 / shortfall, 1)
    return signs * (costs + margin * grip), grip


class Responses:
    def __init__(self, signs: np.ndarray, n_topics: int, augment: Augment, variance: float) -> None:
        """`variance` is that of the weights' normal prior."""
        self.signs, self.augment, self.variance = signs, augment, variance
        self.weights = np.zeros((signs.shape[1], n_topics), np.float32)

    def draw(self, chain: Chain) -> LabelFactors:
        """Draws the mixing variables and then the weights, given the chain's topics."""
        n_topics = len(chain.alpha)
        counts, share = chain.by_note[:, :n_topics], 1 / np.maximum(chain.lengths, 1)[:, None]
        slope, curve = np.empty((2, *self.signs.shape), np.float32)

        def gather(half: slice, random: np.random.Generator) -> np.ndarray:
            """For each response, the weights' precision, with precision times mean as one more row."""
            own = counts[half]
            pull, grip = self.augment(half, own @ self.weights.T * share[half], self.signs[half], random)
            slope[half], curve[half] = pull * share[half], -grip * share[half] ** 2
            scaled = (own * root[:, None] for root in np.sqrt(-curve[half].T))
            precision = np.array([rows.T @ rows for rows in scaled], float)
            return np.concatenate([precision, (slope[half].T @ own)[:, None]], axis=1)

        drawn = []
        for sums in np.add(*chain.each(gather, chain.halves, chain.random.spawn(2))):
            # The sums are single precision, so the prior is kept above their rounding error.
            prior = 1 / self.variance + 1e-6 * sums.diagonal()
            root = np.linalg.cholesky(sums[:-1] + np.diag(prior)).T
            noise = solve_triangular(root, chain.random.standard_normal(n_topics))
            drawn.append(cho_solve((root, False), sums[-1]) + noise)
        self.weights = np.array(drawn, np.float32)
        return LabelFactors(pad(self.weights), slope + curve * (counts @ self.weights.T), curve)
