"""Each system's figures with their 95% intervals, from redraws that all systems share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from semclf.evaluation.metrics import NONE_UNSEEN, Measures, Unseen, auc, class_ranks, f_measures, mean, tally
from semclf.evaluation.scorecard import Estimate
from semclf.evaluation.weighting import Redraws, Weighting

TAIL = 0.025


class Predictions(NamedTuple):
    """What one system said, for each repeat and note."""

    labels: np.ndarray
    possible: np.ndarray
    """For each stratum and class, whether the system could give that answer to a note there."""
    scores: np.ndarray | None = None
    """The last axis has the classes."""

    def of(self, rows: np.ndarray) -> "Predictions":
        scores = None if self.scores is None else self.scores[:, rows]
        return Predictions(self.labels[:, rows], self.possible, scores)


class Spread(NamedTuple):
    """One system's figures: as seen, and in each redraw without, against and with the unseen notes."""

    seen: Measures
    plain: Measures
    lowered: Measures
    raised: Measures

    def estimate(self, name: str, label: int | None = None) -> Estimate:
        """A figure of one class needs that class's number."""
        seen, _, lowered, raised = (each[name] if label is None else each[name][label] for each in self)
        return bounded(seen[0], lowered, raised)


def bounded(value: float, lowered: np.ndarray, raised: np.ndarray) -> Estimate:
    """A quantile of the redraws is itself an estimate, so each bound moves out by its standard error."""
    tail = TAIL - np.sqrt(TAIL * (1 - TAIL) / len(lowered))
    low, high = min(value, np.quantile(lowered, tail)), max(value, np.quantile(raised, 1 - tail))
    return Estimate(*(round(float(number), 6) for number in (value, low, high)))


def spreads(
    gold: np.ndarray, systems: Sequence[Predictions], weighting: Weighting, seed: int
) -> list[Spread]:
    scored = any(system.scores is not None for system in systems)
    kinds = np.arange(len(gold)) if scored else np.vstack([gold, *(system.labels for system in systems)]).T
    redraws = Redraws(weighting, kinds)
    gauges = [_Gauge(gold, system, redraws) for system in systems]
    chunks = [[gauge.redrawn(*drawn) for gauge in gauges] for drawn in redraws.drawn(seed)]
    return [
        Spread(gauge.measure(redraws.as_seen, [NONE_UNSEEN])[0], *map(_joined, zip(*own, strict=True)))
        for gauge, own in zip(gauges, zip(*chunks, strict=True), strict=True)
    ]


class _Gauge:
    """Measures one system under any weights."""

    def __init__(self, gold: np.ndarray, system: Predictions, redraws: Redraws) -> None:
        self.possible, classes = system.possible, system.possible.shape[1]
        self.tallies = [tally(gold, said, classes, redraws.summing) for said in system.labels]
        scores = () if system.scores is None else system.scores
        self.ranks = [class_ranks(gold, each, redraws.summing) for each in scores]

    def redrawn(self, weights: np.ndarray, unseen: np.ndarray) -> list[Measures]:
        other_possible = self.possible.sum(axis=1, keepdims=True) > self.possible
        parts = unseen.sum(axis=0), self.possible.T @ unseen, other_possible.T @ unseen
        return self.measure(weights, [NONE_UNSEEN, Unseen(*parts, right=False), Unseen(*parts, right=True)])

    def measure(self, weights: np.ndarray, allowances: list[Unseen]) -> list[Measures]:
        counts = [each @ weights for each in self.tallies]
        measured = [mean([f_measures(each, unseen) for each in counts]) for unseen in allowances]
        if any(self.ranks):
            area, rarer = np.mean([auc(ranked, weights) for ranked in self.ranks], axis=0)
            for measures, unseen in zip(measured, allowances, strict=True):  # ranked first or last
                measures["auc"] = (area * rarer + unseen.total * unseen.right) / (rarer + unseen.total)
        return measured


def _joined(chunks: Sequence[Measures]) -> Measures:
    return {name: np.concatenate([chunk[name] for chunk in chunks], axis=-1) for name in chunks[0]}
