"""LDA, sLDA and MedLDA by collapsed Gibbs sampling. The defaults suit notes of 10 to 30 words."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.utils import gen_batches

from semclf.learning.topics.base import Each, Supervised, TopicModel, class_costs, shares
from semclf.learning.topics.chain import Chain
from semclf.learning.topics.inference import collapsed
from semclf.learning.topics.lanes import padded
from semclf.learning.topics.responses import Responses, hinge, logistic
from semclf.learning.topics.sweep import tally

CELLS = 1 << 20
"""Bounds the memory of `cross_fit_transform`."""
ALPHA_EVERY = 5
SAMPLES = 10
"""About so many samples of the chain's last quarter are averaged into the topics."""
VISITS, FEWEST_SWEEPS, MOST_SWEEPS = 1_200_000, 100, 300
"""A large corpus settles in fewer sweeps. By default they make so many visits to notes."""


@dataclass(eq=False, repr=False)
class Sampled(TopicModel):
    n_topics: int = 10
    alpha: Any = 0.1
    """Each topic's share of the Dirichlet prior on a note. Where it is learned, this is its start."""
    beta: float = 0.1
    """Each word's share of the Dirichlet prior on a topic."""
    sweeps: Any = 200
    passes: int = 2
    """Of inference, over a new note. More settle a short note on fewer topics, which classifies worse."""
    n_jobs: int | None = 2
    random_state: int | None = 0

    def _sample(
        self, counts: csr_matrix, each: Each, responses: Responses | None = None, fixed: float | None = None
    ) -> tuple[Chain, np.ndarray, list[np.ndarray]]:
        """The chain, the words' mean counts and, if guided, its samples. Alpha is learned unless `fixed`.

        That waits for the second half: while the topics are still mixed, alpha would grow and keep them so.
        """
        sweeps = self.sweeps or int(np.clip(VISITS // counts.shape[0], FEWEST_SWEEPS, MOST_SWEEPS))
        alpha = np.full(self.n_topics, float(fixed or self.alpha))
        chain = Chain(counts, alpha, self.beta, np.random.default_rng(self.random_state), each)
        kept = range(sweeps, sweeps * 3 // 4, -max(1, sweeps // 4 // SAMPLES))
        by_word, samples = padded(counts.shape[1], self.n_topics), []
        for done in range(1, sweeps + 1):
            chain.sweep(responses.draw(chain) if responses else None)
            if not fixed and done > sweeps / 2 and done % ALPHA_EVERY == 0:
                chain.learn_alpha()
            if done in kept:
                chain.add_to(by_word)
                samples += [chain.topics()] if responses else []
        mean = by_word[:, : self.n_topics] / len(kept)
        self._keep(mean, self.beta, chain.alpha)
        return chain, mean, samples

    def _infer(self, *arguments: Any) -> None:
        collapsed(*arguments)


@dataclass(eq=False, repr=False)
class LDA(Sampled):
    """Latent Dirichlet allocation, with a learned asymmetric alpha."""

    alpha: float = 0.03
    sweeps: int | None = None

    _optional: ClassVar = ("sweeps",)

    def _train(self, counts: csr_matrix, signs: None, each: Each) -> None:
        self._sample(counts, each)


class Guided(Sampled, Supervised):
    def cross_fit_transform(self, X: Any, y: Any, X_val: Any = None, y_val: Any = None) -> np.ndarray:
        """Fits, and infers each note's topics as if it were new: without its label or its own counts.

        A rare word's counts hold the labels of its few notes. A classifier that saw them would be too sure.
        """
        by_word, samples = self._fit(X, y, X_val, y_val)
        counts, n_topics = self._counts(X, reset=False), self.n_topics
        mass = by_word.sum(axis=0, dtype=float) + self.beta * len(by_word)
        parts, first = [], 0
        for rows in gen_batches(counts.shape[0], max(1, CELLS * counts.shape[0] // (counts.nnz * n_topics))):
            # Each word of each note gets a row of its own, which has the other notes' counts.
            batch = counts[rows]
            entries = np.repeat(np.arange(batch.nnz, dtype=np.uint32), batch.data)
            own = np.zeros((batch.nnz, n_topics), np.float32)
            for topics in samples:
                tally(own, entries, topics[first : first + len(entries)])
            others = (by_word[batch.indices] - own / len(samples) + self.beta) / mass.astype(np.float32)
            parts.append(self._proportions(batch, np.arange(batch.nnz), others))
            first += len(entries)
        return np.concatenate(parts)

    def _guide(self, counts: csr_matrix, each: Each, responses: Responses, fixed: float | None = None) -> Any:
        chain, *kept = self._sample(counts, each, responses, fixed)
        self.coef_ = responses.weights
        self.guided_score_ = self._accuracy(shares(chain.by_note, chain.alpha), responses.signs)
        return kept


@dataclass(eq=False, repr=False)
class SLDA(Guided):
    """Supervised LDA with a logistic response, and a learned asymmetric alpha."""

    variance: float = 10.0
    """Of the normal prior on each topic's weight."""

    def _train(self, counts: csr_matrix, signs: np.ndarray, each: Each) -> Any:
        return self._guide(counts, each, Responses(signs, self.n_topics, logistic, self.variance))


@dataclass(eq=False, repr=False)
class MedLDA(Guided):
    """Max-margin supervised LDA. `alpha` and `margin` are tuned on validation data unless they are given."""

    alpha: float | None = None
    sweeps: int = 40
    margin: float | None = None
    C: float = 1.0
    """The cost of a unit of hinge loss in the rarest class."""
    balanced: bool = True
    """Whether larger classes cost less, so that each has the same weight."""

    _grid: ClassVar = {"alpha": (0.5, 0.05), "margin": (64, 16, 256)}

    def _train(self, counts: csr_matrix, signs: np.ndarray, each: Each) -> Any:
        augment = partial(hinge, self.C * class_costs(signs, self.balanced), self._setting("margin"))
        return self._guide(
            counts, each, Responses(signs, self.n_topics, augment, 1.0), self._setting("alpha")
        )
