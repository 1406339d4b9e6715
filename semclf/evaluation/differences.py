"""Whether one system really is better than another on the same notes."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from semclf.evaluation.intervals import Predictions, Spread, bounded
from semclf.evaluation.metrics import TINY, f_measures, mean, note_by_note, tally
from semclf.evaluation.scorecard import HEADLINES, Gap, SystemDifference
from semclf.evaluation.weighting import CELLS, Weighting

SWAPS = 1000
SWAPPED = "weighted_f1", "macro_f1"
"""Two systems' scores are on different scales, so those behind AUC cannot be swapped."""


class Contender(NamedTuple):
    name: str
    predictions: Predictions
    spread: Spread


@dataclass
class Referee:
    gold: np.ndarray
    weighting: Weighting
    pairs: int
    """How many pairs of systems could have been compared. The best was picked from all, so all count."""
    unit: str
    seed: int

    def difference(self, first: Contender, second: Contender, subject: str, other: str) -> SystemDifference:
        """A gap is real if its interval leaves out zero and a paired test, Bonferroni corrected, agrees."""
        a, b = first.spread, second.spread
        names = [name for name in HEADLINES if name in a.seen and name in b.seen]
        swapped, gaps = self._swapped(first.predictions, second.predictions), {}
        for name in names:
            value = float(a.seen[name][0] - b.seen[name][0])
            gap = bounded(value, a.lowered[name] - b.plain[name], a.plain[name] - b.lowered[name])
            if name in swapped:  # the normal tail serves where too few swaps reach the gap to count them
                reached = np.mean(np.abs(swapped[name]) >= abs(value) - TINY)
                p = max(float(reached), _normal_tail(value, swapped[name]))
            else:
                p = _normal_tail(value, a.plain[name] - b.plain[name])
            p = min(1.0, p * self.pairs * len(names))
            gaps[name] = Gap(gap, p, real=(gap.low > 0 or gap.high < 0) and p < 0.05)
        if clauses := _clauses(gaps, other):
            verdict = f"{subject} really is {', but '.join(clauses)}."
        elif (first.predictions.labels == second.predictions.labels).all():
            verdict = f"No difference: {subject.lower()} and {other} give every {self.unit} the same label."
        else:
            verdict = f"No real difference is shown: chance could explain the gap from {other}."
        return SystemDifference(first.name, second.name, gaps, verdict)

    def _swapped(self, first: Predictions, second: Predictions) -> dict[str, np.ndarray]:
        """The gaps that come of swapping the two systems' answers for groups chosen at random."""
        weights, classes = self.weighting.weights, first.possible.shape[1]
        both = np.broadcast_arrays(first.labels, second.labels)
        disputed = np.flatnonzero((both[0] != both[1]).any(axis=0))
        distinct, groups = np.unique(self.weighting.groups[disputed], return_inverse=True)
        repeats = []
        for labels in zip(*both, strict=True):
            a, b = (tally(self.gold, said, classes, note_by_note) for said in labels)
            repeats.append((a @ weights[:, None], b @ weights[:, None], (b - a)[:, disputed]))
        rng, step, chunks = np.random.default_rng(self.seed), CELLS // (len(disputed) + 1) + 1, []
        for done in range(0, SWAPS, step):
            swaps = rng.integers(2, size=(len(distinct), min(step, SWAPS - done)))
            moved = [(a, b, change @ (swaps[groups] * weights[disputed, None])) for a, b, change in repeats]
            ones = mean([f_measures(a + change) for a, _, change in moved])
            others = mean([f_measures(b - change) for _, b, change in moved])
            chunks.append([ones[name] - others[name] for name in SWAPPED])
        return dict(zip(SWAPPED, np.hstack(chunks), strict=True))


def _normal_tail(value: float, by_chance: np.ndarray) -> float:
    return math.erfc(abs(value) / max(by_chance.std(), TINY) / math.sqrt(2))


def _clauses(gaps: dict[str, Gap], other: str) -> list[str]:
    clauses = []
    for word, sign in ("better", 1), ("worse", -1):
        if names := [HEADLINES[n] for n, gap in gaps.items() if gap.real and gap.estimate.value * sign > 0]:
            clauses.append(f"{word} than {other} in {', '.join([*names[:-2], ' and '.join(names[-2:])])}")
    return clauses
