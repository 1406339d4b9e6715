"""Turns the systems' answers into figures, paired differences and cases to read."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from semclf.evaluation.metrics import Answers, bootstrap, randomisation
from semclf.evaluation.results import (
    BASELINE,
    HEADLINES,
    Case,
    Comparison,
    Difference,
    Estimate,
    Gap,
    Opinion,
    Result,
    System,
)
from semclf.learning.boosting import Rule
from semclf.learning.examples import Example
from semclf.notes import Decision

CASES = 200
"""How many disagreements are kept to read, and how many errors that all systems share."""


class Run(NamedTuple):
    system: System
    decisions: Sequence[Sequence[Decision]]
    """For each repeat, one for each scored note."""
    rules: Sequence[Rule] = ()


class Analysis:
    def __init__(
        self,
        examples: Sequence[Example],
        groups: np.ndarray,
        runs: Sequence[Run],
        order: Sequence[str],
        seed: int,
    ) -> None:
        """`order` says how to list the labels that it has."""
        self.examples, self.runs, self.seed = examples, {run.system: run for run in runs}, seed
        self.groups = np.unique(groups, return_inverse=True)[1]
        used = {e.label for e in examples} | {
            d.label for run in runs for repeat in run.decisions for d in repeat
        }
        self.labels = [label for label in order if label in used] + sorted(used - set(order))
        self.numbers = {label: number for number, label in enumerate(self.labels)}
        self.gold = np.array([self.numbers[example.label] for example in examples])
        self.answers = {run.system: self._answers(run) for run in runs}
        self.figures = {
            s: bootstrap(self.gold, a, len(self.labels), self.groups, seed) for s, a in self.answers.items()
        }

    def comparison(self, title: str, design: str, warnings: list[str]) -> Comparison:
        truth = [example.label for example in self.examples]
        support = Counter(truth)
        best, *others = sorted(self.runs, key=lambda system: -self.figures[system]["weighted_f1"][0])
        pairs = [(s, replace(s, level="document")) for s in self.runs if s.level == "sentence"]
        said = np.array([answers.labels[0] for system, answers in self.answers.items() if system != BASELINE])
        split = (said != said[0]).any(axis=0)
        wrong = ~split & (said[0] != self.gold)
        return Comparison(
            title,
            design,
            {label: support[label] for label in self.labels},
            warnings,
            results=[self._result(run) for run in self.runs.values()],
            levels=[
                self._difference(a, b, "Sentence level", "document level") for a, b in pairs if b in self.runs
            ],
            against_best=[self._difference(other, best, "It", "the best system") for other in others],
            ids=[example.note.id for example in self.examples],
            truth=truth,
            disagreements=int(split.sum()),
            shared_errors=int(wrong.sum()),
            cases=[self._case(row) for chosen in (split, wrong) for row in np.flatnonzero(chosen)[:CASES]],
        )

    def _answers(self, run: Run) -> Answers:
        labels = np.array([[self.numbers[d.label] for d in repeat] for repeat in run.decisions])
        if run.decisions[0][0].scores is None:
            return Answers(labels)
        scores = [
            [[(d.scores or {}).get(label, 0.0) for label in self.labels] for d in repeat]
            for repeat in run.decisions
        ]
        return Answers(labels, np.array(scores))

    def _result(self, run: Run) -> Result:
        figures, answers, size = self.figures[run.system], self.answers[run.system], len(self.labels)
        cells = np.bincount((self.gold * size + answers.labels).ravel(), minlength=size * size)
        return Result(
            run.system.name,
            run.system,
            metrics={name: _estimate(samples) for name, samples in figures.items() if samples.ndim == 1},
            classes={
                self.labels[n]: {name: _estimate(figures[name][n]) for name in ("precision", "recall", "f1")}
                for n in np.unique(self.gold)
            },
            confusion=(cells.reshape(size, size) / len(answers.labels)).round(2).tolist(),
            roc=self._roc(answers),
            rules=list(run.rules),
            answers=[decision.label for decision in run.decisions[0]],
        )

    def _roc(self, answers: Answers) -> list[tuple[float, float]]:
        from sklearn.metrics import roc_curve

        present, counts = np.unique(self.gold, return_counts=True)
        if answers.scores is None or len(present) != 2:
            return []
        rarer = present[counts.argmin()]
        points = np.column_stack(roc_curve(self.gold == rarer, answers.scores[0, :, rarer])[:2]).round(4)
        _, spaced = np.unique((points.sum(axis=1) * 100).astype(int), return_index=True)
        return [(false, true) for false, true in points[spaced].tolist()]

    def _difference(self, first: System, second: System, subject: str, other: str) -> Difference:
        """A gap is real if its interval leaves out zero and a paired test agrees.

        With few notes in dispute, the interval alone would call a gap real too often.
        """
        a, b = self.answers[first], self.answers[second]
        chances = randomisation(self.gold, a, b, len(self.labels), self.groups, self.seed)
        gaps = {}
        for name in HEADLINES:
            if name in self.figures[first] and name in self.figures[second]:
                samples = self.figures[first][name] - self.figures[second][name]
                gap, p = _estimate(samples), chances[name] if name in chances else _normal_test(samples)
                gaps[name] = Gap(gap, p, real=(gap.low > 0 or gap.high < 0) and p < 0.05)
        clauses = []
        for word, sign in ("better", 1), ("worse", -1):
            if names := [
                HEADLINES[n] for n, gap in gaps.items() if gap.real and gap.estimate.value * sign > 0
            ]:
                clauses.append(f"{word} than {other} in {', '.join([*names[:-2], ' and '.join(names[-2:])])}")
        if clauses:
            verdict = f"{subject} really is {', but '.join(clauses)}."
        elif (a.labels == b.labels).all():
            verdict = f"No difference: {subject.lower()} and {other} give every note the same label."
        else:
            verdict = f"No real difference is shown: chance could explain the gap from {other}."
        return Difference(first.name, second.name, gaps, verdict)

    def _case(self, row: int) -> Case:
        opinions: dict[str, Opinion] = {}
        for system, run in self.runs.items():
            if system != BASELINE:
                decision = run.decisions[0][row]
                opinion = opinions.setdefault(decision.label, Opinion(decision.label, [], []))
                opinion.systems.append(system.name)
                opinion.evidence.extend(decision.evidence)
        return Case(self.examples[row].note, self.examples[row].label, list(opinions.values()))


def _estimate(samples: np.ndarray) -> Estimate:
    low, high = np.nanpercentile(samples, [2.5, 97.5]).tolist()
    return Estimate(round(float(samples[0]), 6), round(low, 6), round(high, 6))


def _normal_test(samples: np.ndarray) -> float:
    """For AUC: two systems' scores are on different scales, and so cannot be swapped."""
    return math.erfc(abs(samples[0]) / max(np.nanstd(samples), 1e-12) / math.sqrt(2))
