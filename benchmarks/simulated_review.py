"""`semclf sample` and then `semclf evaluate`, on arrays, for a rule that answers 1 or, by default, 0.

A test holds the two equal.
"""

from typing import NamedTuple

import numpy as np

from semclf.evaluation.intervals import Predictions, spreads
from semclf.evaluation.planning import SamplingPlan
from semclf.evaluation.weighting import Weighting
from semclf.experiments.sampling import is_near_miss

FIGURES = {"sensitivity": "recall", "PPV": "precision", "prevalence": "prevalence"}
ANSWERS = np.array([0, 0, 1])
"""Of each stratum: the rest, the near misses, and where the rule fires."""


class Review(NamedTuple):
    rows: np.ndarray
    weighting: Weighting
    possible: np.ndarray
    """The answers that each stratum can have."""

    @classmethod
    def by_strata(cls, rows, strata, sizes):
        """`strata` are those of the rows."""
        steps = sizes / np.maximum(np.bincount(strata, minlength=len(sizes)), 1)
        weighting = Weighting(np.arange(len(rows)), strata, steps[strata], sizes, steps)
        return cls(rows, weighting, np.eye(2, dtype=bool)[ANSWERS])

    def part(self, n, rng):
        """As if the reviewer stopped after so many rows of the sheet."""
        done = rng.choice(len(self.rows), n, replace=False)
        return self.by_strata(self.rows[done], self.weighting.strata[done], self.weighting.sizes)


def strata_of(notes, rules):
    decisions = rules.classify_all(notes, explain=True)
    return np.array([2 if d.label == "1" else int(is_near_miss(d, rules)) for d in decisions])


def lowest_keys(strata, seed, most):
    """Each stratum's rows, in the order in which the seed draws them."""
    keys = np.random.RandomState([seed]).random(len(strata))  # the numbers of Python's random.Random(seed)
    members = [np.flatnonzero(strata == stratum) for stratum in range(len(ANSWERS))]
    return [rows[keys[rows].argsort()[:most]] for rows in members]


def stratified(strata, n, orders):
    """A sample for each result of `lowest_keys`."""
    sizes = np.bincount(strata)
    counts = SamplingPlan(sizes, ANSWERS, classes=2, default=0).first_round(n, sizes)
    drawn = (
        np.concatenate([rows[:count] for rows, count in zip(own, counts, strict=True)]) for own in orders
    )
    return [Review.by_strata(rows, strata[rows], sizes) for rows in drawn]


def simple(notes, n, rng):
    return Review(
        rng.choice(notes, n, replace=False), Weighting.even(np.arange(n)), np.ones((1, 2), dtype=bool)
    )


def estimates(gold, said, review, changed=False):
    """By figure. Rules that `changed` since the draw may give any answer in any stratum."""
    system = Predictions(said[None, review.rows], review.possible | changed)
    (spread,) = spreads(gold[review.rows], [system], review.weighting, seed=0)
    return {figure: spread.estimate(name, 1) for figure, name in FIGURES.items()}
