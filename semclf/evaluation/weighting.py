"""How the scored notes stand for a corpus, and how they might have fallen out otherwise.

A redraw is a Bayesian bootstrap within each stratum. Each stratum also gets one unseen note, which the lower
bound of a figure counts as a mistake and the upper bound as right. For a share of independent notes that
gives the exact interval of Clopper and Pearson, and so an interval has some width however few the notes are.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

FEWEST_REDRAWS, MOST_REDRAWS = 1000, 4000
CELLS = 2_000_000
"""How many weights are held at a time."""


class Weighting(NamedTuple):
    groups: np.ndarray
    """For each note. Notes that share a number are not independent, as those of one patient."""
    strata: np.ndarray
    """For each note, a place in `sizes`."""
    weights: np.ndarray
    """For each note, how many of the corpus it stands for."""
    sizes: np.ndarray
    """For each stratum, how many notes of the corpus it holds."""
    steps: np.ndarray
    """For each stratum, the weight of one more note. If none was reviewed, that is its whole size."""

    @classmethod
    def even(cls, groups: np.ndarray) -> Self:
        """For notes that are no sample, and stand for themselves."""
        notes = len(groups)
        return cls(groups, np.zeros(notes, dtype=int), np.ones(notes), np.array([float(notes)]), np.ones(1))

    def of(self, rows: np.ndarray) -> Self:
        """Some of the notes, such as those of one site. They stand for their part of each stratum."""
        return self._replace(groups=self.groups[rows], strata=self.strata[rows], weights=self.weights[rows])


class Redraws:
    """Notes of one stratum that are alike in their row of `kinds` are drawn as one, which saves the time."""

    def __init__(self, weighting: Weighting, kinds: np.ndarray) -> None:
        groups, strata, weights, self._sizes, self._steps = weighting
        alone = np.bincount(groups)[groups] == 1
        alike = _numbered(np.column_stack([strata, weights, kinds]))
        units = _numbered(np.column_stack([alone, np.where(alone, alike, groups)]))
        self._shapes = np.maximum(np.bincount(units, alone), 1)
        self._shares = weights / self._shapes[units]
        self._cells = _numbered(np.column_stack([units, strata]))
        firsts = np.unique(self._cells, return_index=True)[1]
        self._units, self._strata = units[firsts], strata[firsts]

        count = len(self._sizes)
        self._by_stratum = self.summing(strata, np.ones(len(strata)), count)
        # The notes that `Weighting.of` left out still take their share of a stratum.
        self._outside = np.maximum(self._sizes - np.bincount(strata, weights, count), 0) / self._steps
        notes_in_a_group = len(groups) / len(np.unique(groups))
        self._unseen = self._steps * notes_in_a_group
        self._unreviewed = (np.bincount(strata, minlength=count) == 0) & (self._outside <= 1)

    def summing(self, rows: np.ndarray, values: np.ndarray, height: int) -> sparse.csr_matrix:
        """Times a matrix of weights, this sums each note's weight and value into its row."""
        return sparse.csr_matrix(
            (values * self._shares, (rows, self._cells)), shape=(height, len(self._units))
        )

    @property
    def as_seen(self) -> np.ndarray:
        """The one column of weights that leaves the notes as they are."""
        return self._shapes[self._units, None]

    def drawn(self, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The weights of the notes, and of each stratum's unseen note, with a column for each redraw."""
        rng, step = np.random.default_rng(seed), max(1, CELLS // len(self._units))
        total = min(max(step, FEWEST_REDRAWS), MOST_REDRAWS)

        def gamma(shapes: np.ndarray, columns: int) -> np.ndarray:
            return rng.standard_gamma(shapes[:, None], (len(shapes), columns))

        for done in range(0, total, step):
            columns = min(step, total - done)
            weights = gamma(self._shapes, columns)[self._units]
            unseen = self._unseen[:, None] * rng.standard_exponential((len(self._sizes), columns))
            outside = self._steps[:, None] * gamma(np.where(self._unreviewed, 0, self._outside), columns)
            scales = self._sizes[:, None] / (self._by_stratum @ weights + unseen + outside)
            yield weights * scales[self._strata], unseen * scales


def _numbered(rows: np.ndarray) -> np.ndarray:
    """Equal rows get one number, counting from 0."""
    order = np.lexsort(rows.T)
    numbers = np.zeros(len(rows), dtype=int)
    numbers[order[1:]] = (np.diff(rows[order], axis=0) != 0).any(axis=1).cumsum()
    return numbers
