"""Turns the systems' answers into figures, paired differences and cases to read."""

from collections import Counter
from collections.abc import Sequence
from math import comb

import numpy as np
from msgspec.structs import replace

from semclf.evaluation import score_curves
from semclf.evaluation.comparison import Comparison
from semclf.evaluation.differences import Contender, Referee
from semclf.evaluation.intervals import Predictions, Spread, spreads
from semclf.evaluation.reference import Reference, SystemRun
from semclf.evaluation.scorecard import (
    BASELINE,
    FAILED,
    MEASURES,
    Estimate,
    Opinion,
    Subgroup,
    System,
    SystemDifference,
    SystemResult,
    TellingNote,
)

CASES = 200
"""How many disagreements are kept to read, and how many errors that all systems share."""


class Assessment:
    def __init__(self, reference: Reference, runs: Sequence[SystemRun], seed: int) -> None:
        self.reference, self.runs, self.seed = reference, {run.system: run for run in runs}, seed
        self.labels, self.weighting = reference.labels, reference.weighting
        self.numbers = {label: number for number, label in enumerate(self.labels)}
        self.gold = np.array([self.numbers[label] for label in reference.truth])
        self.predictions = {run.system: self._predictions(run) for run in runs}
        self.spreads = self._spreads(np.arange(len(self.gold)))

    def comparison(self, title: str, design: str, warnings: list[str]) -> Comparison:
        reference, support = self.reference, Counter(self.reference.truth)
        said = np.array([p.labels[0] for system, p in self.predictions.items() if system != BASELINE])
        split = (said != said[0]).any(axis=0)
        wrong = ~split & (said[0] != self.gold)
        any_spread, subgroups = next(iter(self.spreads.values())), self._subgroups()
        prevalence, expected = (
            {label: any_spread.estimate(name, n) for label, n in self.numbers.items() if label != FAILED}
            for name in ("prevalence", "cases")
        )
        levels, against_best = self.differences()
        return Comparison(
            title=title,
            design=design,
            unit=reference.unit,
            support={label: support[label] for label in self.labels},
            positive=reference.positive,
            prevalence=prevalence,
            expected_cases=expected if reference.sampled else None,
            strata=len(self.weighting.sizes) if reference.sampled else None,
            by=reference.by,
            agreement=reference.agreement,
            warnings=warnings,
            results=[self._result(run, subgroups[run.system]) for run in self.runs.values()],
            levels=levels,
            against_best=against_best,
            ids=[note.id for note in reference.notes],
            truth=reference.truth,
            disagreements=int(split.sum()),
            shared_errors=int(wrong.sum()),
            cases=[self._case(row) for chosen in (split, wrong) for row in np.flatnonzero(chosen)[:CASES]],
        )

    def _predictions(self, run: SystemRun) -> Predictions:
        labels = np.array([[self.numbers[d.label] for d in repeat] for repeat in run.decisions])
        given = np.zeros((len(self.weighting.sizes), len(self.labels)), dtype=bool)
        given[self.weighting.strata, labels[0]] = True
        # The system that drew a sample is known to give all notes of a stratum one answer.
        drew = run.may_have_drawn and len(given) > 1 and given.sum(axis=1).max() == 1
        possible = given | ~given.any(axis=1, keepdims=True) if drew else np.ones_like(given)
        if not any(decision.scores for decision in run.decisions[0]):
            return Predictions(labels, possible)
        scores = [
            [[(d.scores or {}).get(label, 0.0) for label in self.labels] for d in repeat]
            for repeat in run.decisions
        ]
        return Predictions(labels, possible, np.array(scores))

    def _spreads(self, rows: np.ndarray) -> dict[System, Spread]:
        own = [predictions.of(rows) for predictions in self.predictions.values()]
        return dict(
            zip(self.runs, spreads(self.gold[rows], own, self.weighting.of(rows), self.seed), strict=True)
        )

    def _metrics(self, spread: Spread, said: np.ndarray, gold: np.ndarray) -> dict[str, Estimate]:
        metrics = {}
        if self.reference.positive:
            yes = self.numbers[self.reference.positive]
            for name, measure, label, counted in (
                ("sensitivity", "recall", yes, gold),
                ("specificity", "recall", 1 - yes, gold),
                ("ppv", "precision", yes, said),
                ("npv", "precision", 1 - yes, said),
            ):
                if label in counted:
                    metrics[name] = spread.estimate(measure, label)
        return metrics | {name: spread.estimate(name) for name, seen in spread.seen.items() if seen.ndim == 1}

    def _subgroups(self) -> dict[System, dict[str, Subgroup]]:
        found: dict[System, dict[str, Subgroup]] = {system: {} for system in self.runs}
        values = np.array(self.reference.subgroups)
        for value in dict.fromkeys(sorted(self.reference.subgroups, key=_numbers_in_order)):
            rows = np.flatnonzero(values == value)
            for system, spread in self._spreads(rows).items():
                metrics = self._metrics(spread, self.predictions[system].labels[:, rows], self.gold[rows])
                found[system][value] = Subgroup(len(rows), metrics)
        return found

    def _result(self, run: SystemRun, subgroups: dict[str, Subgroup]) -> SystemResult:
        spread, (said, _, scores) = self.spreads[run.system], self.predictions[run.system]
        result = SystemResult(
            run.system.name,
            run.system,
            metrics=self._metrics(spread, said, self.gold),
            classes={
                self.labels[n]: {name: spread.estimate(name, n) for name in MEASURES}
                for n in np.unique(self.gold)
            },
            confusion=self._confusion(said, 1),
            corpus_confusion=self._confusion(said, self.weighting.weights)
            if self.reference.sampled
            else None,
            rules=list(run.rules),
            answers=[decision.label for decision in run.decisions[0]],
            subgroups=subgroups,
            operating_point=str(run.threshold) if run.threshold else None,
        )
        if scores is None or not self.reference.positive or "auc" not in result.metrics:
            return result
        yes = self.numbers[self.reference.positive]
        scored = self.gold == yes, scores[0, :, yes], self.weighting.weights
        return replace(
            result,
            roc=score_curves.roc(*scored),
            precision_recall=score_curves.precision_recall(*scored),
            calibration=score_curves.calibration(*scored),
        )

    def _confusion(self, said: np.ndarray, weights: np.ndarray | int) -> list[list[float]]:
        cells = np.zeros((len(self.labels), len(self.labels)))
        np.add.at(cells, (self.gold, said), np.broadcast_to(weights, said.shape) / len(said))
        return cells.round(2).tolist()

    def differences(self) -> tuple[list[SystemDifference], list[SystemDifference]]:
        """Each other level against document level, and each system against the best."""
        contenders = {s: Contender(s.name, self.predictions[s], self.spreads[s]) for s in self.runs}
        pairs = max(1, comb(len(self.runs.keys() - {BASELINE}), 2))
        judge = Referee(self.gold, self.weighting, pairs, self.reference.unit, self.seed).difference
        levels = []
        for system, contender in contenders.items():
            by_document = contenders.get(replace(system, level="document"))
            if by_document and by_document is not contender:
                found = judge(contender, by_document, f"{system.level} level".capitalize(), "document level")
                levels.append(replace(found, pair=replace(system, level=None).name))
        best, *others = sorted(contenders.values(), key=lambda each: -each.spread.seen["weighted_f1"][0])
        return levels, [judge(other, best, "It", "the best system") for other in others]

    def _case(self, row: int) -> TellingNote:
        opinions: dict[str, Opinion] = {}
        for system, run in self.runs.items():
            if system != BASELINE:
                decision = run.decisions[0][row]
                opinion = opinions.setdefault(decision.label, Opinion(decision.label, [], []))
                opinion.systems.append(system.name)
                opinion.evidence.extend(decision.evidence)
        return TellingNote(self.reference.notes[row], self.reference.truth[row], list(opinions.values()))


def _numbers_in_order(value: str) -> str:
    return value.zfill(20) if value.isdigit() else value
