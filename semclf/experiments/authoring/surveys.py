"""How rule files fare on their own examples, and on a corpus."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import Any

import numpy as np
from msgspec import Struct

from semclf.errors import RecordError, SemclfError
from semclf.experiments.authoring.answer_key import TrueLabels
from semclf.experiments.cohorts import Cohort
from semclf.experiments.strata import Membership, SampleRegister
from semclf.formats.labels import LabelReader
from semclf.formats.rejections import rejection
from semclf.notes import Decision, Level, Note, Rejected
from semclf.query.coverage import Coverage, RuleCoverage
from semclf.query.trials import Trial, run_examples
from semclf.runtime.conditions import Where
from semclf.runtime.grouping import Grouping, Timeline
from semclf.runtime.rulesets import Judged, RuleSet

USUAL = Grouping()
NO_LABELS = TrueLabels(None, {})
FOREIGN = "a label that the task lacks"
"""It is a mistake, as in `evaluate`. It is not shown, since it may be a note's text in the wrong cell."""


def try_examples(rules: RuleSet[Any]) -> Trial:
    return run_examples(rules.files, lambda name, note: rules.extractions[name].extract(note))


def units_of(
    records: Iterable[Note | Rejected], level: Level, grouping: Grouping
) -> Iterator[Judged | Rejected]:
    """What gets a label at this level."""
    return map(_judged, grouping.timelines(records) if level == "patient" else records)


def _judged(unit: Note | Timeline | Rejected) -> Judged | Rejected:
    if isinstance(unit, Timeline):
        return unit.patient, unit.notes
    return unit if isinstance(unit, Rejected) else (None, [unit])


def decisions_of(
    rules: RuleSet[Any], units: Iterable[Judged | Rejected], level: Level | None, exhaustive: bool = False
) -> Iterator[dict[str, Decision] | Rejected]:
    """The decisions. The message of a failure names a note, as a patient's id may be a name."""
    units, copies = tee(units)
    for unit, result in zip(copies, rules.decisions(units, level, exhaustive, exhaustive), strict=True):
        failed = isinstance(result, Rejected) and not isinstance(unit, Rejected)
        yield rejection(None, unit[1][-1].id, result.error) if failed else result  # type: ignore[index, union-attr]


class Survey(Struct):
    tasks: list[Coverage]
    rejected: list[Rejected]
    notices: list[str] = []


class DrawnUnits:
    """The notes or patients of a sample, whose weights each rule's precision must take into account."""

    def __init__(self, reader: LabelReader | None, grouping: Grouping | None) -> None:
        self._reader, self._cohort = reader, grouping and Cohort(patient_column=grouping.patient_column)
        self.sample = SampleRegister("patient" if grouping else "note")
        self._judged: list[tuple[Note, RuleCoverage, bool]] = []

    def enter(self, record: Note | Rejected) -> Note | Rejected:
        if self._reader and isinstance(record, Note) and Membership.of(record):
            member = self._cohort.patient(record) if self._cohort else len(self.sample.members)
            self.sample.enter(member, record, reviewed=bool(self._reader.of_note(record)))
        return record

    def judge(self, notes: Sequence[Note], rule: RuleCoverage, is_right: bool) -> None:
        if note := next(filter(Membership.of, notes), None):
            self._judged.append((note, rule, is_right))

    def weigh(self, notices: list[str]) -> None:
        if not self._judged:
            return
        notes, rules, right = zip(*self._judged, strict=True)
        try:
            weights = self.sample.weighting(notes, np.arange(len(notes)), notices).weights
        except SemclfError as error:
            notices.append(f"Precision is not weighted, and holds only for these rows. {error}")
            return
        for rule in {id(rule): rule for rule in rules}.values():
            rule.precision = float(np.average(right, weights=weights * [each is rule for each in rules]))
        notices.append("Precision is weighted to the whole corpus. The counts are of the sample.")


def survey(
    rules: RuleSet[Any],
    records: Iterable[Note | Rejected],
    truths: TrueLabels = NO_LABELS,
    before: RuleSet[Any] | None = None,
    level: Level | None = None,
    grouping: Grouping = USUAL,
    where: Where | None = None,
) -> Survey:
    """`before` is an earlier version of the rules."""
    earlier, level = _counterparts(rules, before) if before else {}, level or rules.level
    result = Survey([Coverage.of(file, name in earlier) for name, file in rules.files.items()], [])
    reader = truths.reader(rules.task.labels)
    drawn = DrawnUnits(reader, grouping if level == "patient" else None)
    records = (where or Where(())).select(map(drawn.enter, records))
    units, copies = tee(grouping.timelines(records) if level == "patient" else records)
    for_now, for_before = tee(map(_judged, copies))
    comparable, unlabelled = not truths.column, 0
    olds = decisions_of(before, for_before, level) if before else ({} for _ in for_before)
    for unit, decisions, old in zip(units, decisions_of(rules, for_now, level, True), olds, strict=True):
        notes: Any = unit.hidden + unit.notes if isinstance(unit, Timeline) else [unit]
        truth = unit if isinstance(unit, Rejected) else _truth(notes, reader)
        if isinstance(truth, Rejected) or isinstance(decisions, Rejected) or isinstance(old, Rejected):
            result.rejected.append(
                next(each for each in (truth, decisions, old) if isinstance(each, Rejected))
            )
            continue
        comparable |= truth not in (None, FOREIGN)
        unlabelled += truth is None
        for coverage in result.tasks:
            was = old[earlier[coverage.task]].label if coverage.task in earlier else None
            decision = decisions[coverage.task]
            answer = truth and truths.answer(truth, decision.label, rules.task.labels)
            rule = coverage.count(decision, answer, was)
            if answer:
                drawn.judge(notes, rule, answer == decision.label)
    if result.tasks[0].notes and not comparable:
        labels = ", ".join(rules.task.labels)
        raise SemclfError(
            f"No note's '{truths.column}' is one of the task's labels: {labels}. See --relabel."
        )
    if truths.column and unlabelled:
        result.notices.append(
            f"Not in any precision, as {drawn.sample.unit}s without a label: {unlabelled:,}."
            + " If `semclf sample` drew the others, give its sheet as --labels too, for their weights."
            * (not drawn.sample.members)
        )
    drawn.weigh(result.notices)
    return result


def _counterparts(rules: RuleSet[Any], before: RuleSet[Any]) -> dict[str, str]:
    """Two files are compared whatever their names; two folders, name by name."""
    if len(rules.files) == len(before.files) == 1:
        return dict(zip(rules.files, before.files, strict=True))
    if shared := rules.files.keys() & before.files.keys():
        return {name: name for name in shared}
    raise SemclfError(
        "The two have no task of the same name. Compare two files, or two versions of a folder."
    )


def _truth(notes: Sequence[Note], reader: LabelReader | None) -> str | Rejected | None:
    if reader is None:
        return None
    try:
        truth = reader.of_patient(notes)
    except RecordError as error:
        return Rejected(notes[-1].id, str(error))
    return truth and (truth if truth in reader.known else FOREIGN)
