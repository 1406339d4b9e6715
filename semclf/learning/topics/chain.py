"""A Gibbs chain over a corpus, on one thread or two.

The notes and the vocabulary are each cut in half. Two of the four blocks share no note and no word, so they
are swept at once (Yan, Xu and Qi 2009). The cut never varies, so the threads do not change the result.
"""

from collections.abc import Callable, Iterable
from itertools import product

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import digamma

from semclf.learning.topics.lanes import pad, padded
from semclf.learning.topics.sweep import Block, LabelFactors, Tables, schedule, sweep, tally, tally_sizes

SMALLEST_ALPHA = 1e-4
ALPHA_STEPS = 10


def _halfway(sizes: np.ndarray) -> int:
    return int(np.searchsorted(np.cumsum(sizes), sizes.sum() / 2))


class Chain:
    def __init__(
        self,
        counts: csr_matrix,
        alpha: np.ndarray,
        beta: float,
        random: np.random.Generator,
        each: Callable[..., Iterable] = map,
    ) -> None:
        """`each` is `map`, or a thread pool's."""
        self.alpha, self.beta, self.random, self.each = alpha, beta, random, each
        self.lengths = np.asarray(counts.sum(axis=1)).ravel()
        cut = _halfway(self.lengths)
        self.halves = slice(0, cut), slice(cut, len(self.lengths))
        words = np.repeat(counts.indices.astype(np.uint32), counts.data)
        ends = np.cumsum(self.lengths)
        early = np.arange(counts.shape[1]) < _halfway(np.bincount(words))
        edges = ends - self.lengths, ends - counts @ ~early, ends

        self.by_word, self.by_note = padded(counts.shape[1], len(alpha)), padded(len(ends), len(alpha))
        self.blocks, places = {}, []
        for notes, part in product((0, 1), repeat=2):
            starts, stops, half = edges[part], edges[part + 1], self.halves[notes]
            order = half.start + np.argsort((starts - stops)[half], kind="stable")
            tokens, owners, rounds = schedule(starts, stops, order)
            topics = random.integers(len(alpha), size=len(tokens), dtype=np.uint16)
            self.blocks[notes, part] = Block(words[tokens], owners, topics, rounds)
            places.append(tokens)
            tally(self.by_note, owners, topics)
        self.places = np.concatenate(places)
        self.add_to(self.by_word)
        self.totals = self.by_word[:, : len(alpha)].sum(axis=0, dtype=np.int64)

    def sweep(self, labels: LabelFactors | None = None) -> None:
        tables = Tables(self.by_word, self.by_note, pad(self.alpha[None]))

        def visit(block: Block, seed: np.uint64) -> np.ndarray:
            return sweep(block, tables, self.totals, np.float32(self.beta), labels, seed)

        for part in (0, 1):
            together = self.blocks[0, part], self.blocks[1, 1 - part]
            seeds = self.random.integers(2**63, size=2, dtype=np.uint64)
            self.totals = self.totals + sum(self.each(visit, together, seeds))

    def topics(self) -> np.ndarray:
        """Each token's topic, in the order of the counts."""
        topics = np.empty(len(self.places), np.uint16)
        topics[self.places] = np.concatenate([block.topics for block in self.blocks.values()])
        return topics

    def add_to(self, by_word: np.ndarray) -> None:
        """Adds the present sample to a table of words by topics."""

        def add(part: int) -> None:
            for notes in (0, 1):
                tally(by_word, self.blocks[notes, part].words, self.blocks[notes, part].topics)

        list(self.each(add, (0, 1)))

    def learn_alpha(self) -> None:
        """Minka's fixed point for an asymmetric Dirichlet, on histograms of the counts (Wallach 2008)."""
        sizes, notes = np.unique(self.lengths, return_counts=True)
        halves = self.each(lambda half: tally_sizes(self.by_note[half], sizes[-1]), self.halves)
        histogram = np.add(*halves)[:, : len(self.alpha)]
        seen, topics = np.nonzero(histogram)
        often = histogram[seen, topics]
        for _ in range(ALPHA_STEPS):
            alpha, total = self.alpha[topics], self.alpha.sum()
            gain = np.bincount(topics, often * (digamma(alpha + seen) - digamma(alpha)), len(self.alpha))
            loss = notes @ (digamma(total + sizes) - digamma(total))
            self.alpha = np.maximum(self.alpha * gain / loss, SMALLEST_ALPHA)
