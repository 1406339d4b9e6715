"""Draws notes or patients for review, in one pass that keeps only those that might be drawn."""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from semclf.errors import SemclfError
from semclf.evaluation.planning import SamplingPlan
from semclf.experiments.cohorts import StudyNotes, first_columns, open_notes
from semclf.experiments.reservoir import Reservoir
from semclf.experiments.reviews import Reviews, read_reviews
from semclf.experiments.sheets import Drawn, Sample, StratumSummary
from semclf.experiments.strata import STRATUM, UNFIT, StratumCode, drawer_mark
from semclf.experiments.study import Study
from semclf.formats.rejections import rejection, without_file
from semclf.learning.model import Model
from semclf.notes import Decision, Level, Note, Rejected
from semclf.runtime.batches import batches
from semclf.runtime.conditions import Where
from semclf.runtime.grouping import Timeline
from semclf.runtime.rulesets import Rules

SURE = 0.9
"""Without filters, a model's default is a near miss below this score."""


class Stratum(NamedTuple):
    answer: str
    near_miss: bool


def is_near_miss(decision: Decision, classifier: Rules | Model) -> bool:
    """Whether a note that got the default label had something to do with the task."""
    if (
        isinstance(classifier, Model) and decision.scores
    ):  # where its filters match nothing, a model is certain
        return decision.scores[decision.label] < (1 if classifier.recipe.filtered else SURE)
    return decision.near_miss or decision.rule is not None  # such as a rule for negated mentions


class Sampler:
    def __init__(
        self,
        study: Study,
        classifier: Rules | Model,
        n: int,
        level: Level,
        exclude: Sequence[Path],
        after: Sequence[Path],
    ) -> None:
        if n < 1:
            raise SemclfError("A sample needs one note or more.")
        self.study, self.classifier, self.n, self.level = study, classifier, n, level
        self.exclude, self.after, self._earlier = exclude, after, Reviews()
        task, self._grouping = classifier.task, study.grouping(level == "patient")
        self._unit = "patient" if self._grouping else "note"
        self._labels = list(dict.fromkeys(map(study.renamed, task.labels)))
        self._default = study.renamed(task.default or task.labels[-1])
        self._mark, self._random = drawer_mark(classifier, level), random.Random(study.seed)

    def stratified(self, notes: StudyNotes) -> Sample:
        reservoirs: dict[Stratum, Reservoir] = defaultdict(lambda: Reservoir(self.n))
        sizes: Counter[Stratum] = Counter()
        found: Counter[tuple[Stratum, str]] = Counter()
        for unit, decision in self._decided(notes):
            stratum, id = self._stratum(decision), self._earlier.spelling(unit.id)
            if id is None:
                reservoirs[stratum].offer(self._random.random(), unit)
            elif self._code(id):  # an earlier round of this sample, and so still a part of its stratum
                found[stratum, self._earlier.labels.get(id, "").casefold()] += 1
            else:
                continue
            sizes[stratum] += 1
        # A stratum's number must not give its answer away.
        strata = sorted(sizes, key=lambda stratum: random.Random(f"{self._mark} {stratum}").random())
        room = np.array([reservoirs[stratum].offered for stratum in strata], dtype=int)
        self._check(sizes, room)
        reviewed = np.array(
            [[found[stratum, label.casefold()] for label in self._labels] for stratum in strata]
        )
        if self.after and not reviewed.any():
            raise SemclfError(
                f"--after needs a sheet with labels among {', '.join(self._labels)}. See --relabel."
            )
        plan = SamplingPlan(
            np.array([float(sizes[stratum]) for stratum in strata]),
            np.array([self._labels.index(stratum.answer) for stratum in strata]),
            len(self._labels),
            self._labels.index(self._default),
        )
        counts = plan.next_round(self.n, room, reviewed) if self.after else plan.first_round(self.n, room)
        drawn, summaries = [], []
        for number, (stratum, count) in enumerate(zip(strata, counts.tolist(), strict=True), 1):
            code = StratumCode(number, sizes[stratum], sizes.total(), self._unit, self._mark)
            units = reservoirs[stratum].lowest(count)
            drawn += [Drawn(unit, stratum.answer, str(code), code.size / count) for unit in units]
            summaries.append(StratumSummary(*stratum, code.size, count))
        drawn.sort(key=lambda each: each.unit.id)  # the seed alone is to decide the order
        self._random.shuffle(drawn)  # so that the first rows are a random sample too
        widths = plan.widths(counts + reviewed.sum(axis=1), plan.rates(reviewed))
        summaries.sort(key=lambda each: (self._labels.index(each.answer), not each.near_miss))
        forecast = {self._labels[label]: own for label, own in widths.items()}
        return Sample(drawn, self._labels, self._unit, summaries, forecast, follows=bool(reviewed.any()))

    def least_certain(self, notes: StudyNotes) -> Sample:
        if not isinstance(self.classifier, Model):
            raise SemclfError("--uncertain needs --model: rules give no scores.")
        reservoir, threshold = Reservoir(self.n), self.classifier.threshold
        for unit, decision in self._decided(notes):
            if self._earlier.spelling(unit.id) is None:
                scores = decision.scores or {}
                best, second = heapq.nlargest(2, scores.values())
                margin = abs(scores[threshold.label] - threshold.score) if threshold else best - second
                reservoir.offer(margin, Drawn(unit, self.study.renamed(decision.label), UNFIT, None))
        self._check_room(reservoir.offered)
        return Sample(reservoir.lowest(self.n), self._labels, self._unit)

    def _decided(self, notes: StudyNotes) -> Iterator[tuple[Note | Timeline, Decision]]:
        classifier, explain = self.classifier, not isinstance(self.classifier, Model)
        header, records = first_columns(
            open_notes(notes, [*self.study.required(), *classifier.columns], self.study.plugins)
        )
        self._earlier = read_reviews(
            [*self.after, *self.exclude],
            ["label"] if self.after else [],
            self.study.id_columns(notes, header, bool(self._grouping)),
        )
        records = Where(self.study.where).select(records)
        units = self._grouping.timelines(records) if self._grouping else records
        for batch in batches(without_file(self._usable(units))):
            own: list[Any] = [unit for _, unit in batch]
            if self._grouping:
                patients = [(unit.patient, unit.notes) for unit in own]
                decisions = classifier.classify_patients(patients, explain)
            else:
                decisions = classifier.classify_all(own, self.level, explain)
            for unit, decision in zip(own, decisions, strict=True):
                if isinstance(decision, Rejected):
                    self.study.reject(rejection(None, decision.id, decision.error))
                else:
                    yield unit, decision

    def _usable(self, units: Iterable[Note | Timeline | Rejected]) -> Iterator[Note | Timeline]:
        for unit in units:
            if isinstance(unit, Rejected):
                self.study.reject(unit)
            else:
                yield unit

    def _stratum(self, decision: Decision) -> Stratum:
        answer = self.study.renamed(decision.label)
        return Stratum(answer, answer == self._default and is_near_miss(decision, self.classifier))

    def _code(self, id: str) -> StratumCode | None:
        """Where an earlier sheet has this id, if the same rules drew it."""
        code = StratumCode.parse(str(self._earlier.sampling.get(id, {}).get(STRATUM)))
        return code if code and code.drawer == self._mark else None

    def _check(self, sizes: Counter[Stratum], room: np.ndarray) -> None:
        corpora = {code.corpus for code in map(self._code, self._earlier.sampling) if code}
        if self.after and corpora != {sizes.total()}:
            raise SemclfError(
                "--after needs a sheet that the same rules or model drew from the same notes, with the same "
                "--where and --exclude. To start afresh without its notes, give it to --exclude."
            )
        self._check_room(room.sum())
        if not self.after and self.n < (needed := np.count_nonzero(room)):
            raise SemclfError(f"There are {needed} strata, and each needs a {self._unit}. Raise -n.")

    def _check_room(self, room: int) -> None:
        if not room:
            raise SemclfError(f"There is no {self._unit} left to draw.")
