"""Jobs that give one decision a patient: from their whole record, or by rolling up those on their notes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from semclf.formats.dates import moment
from semclf.formats.rejections import rejection
from semclf.formats.results import Result
from semclf.notes import Decision, Level, Note, Rejected, Task
from semclf.query.roll_up import RollUpMethod, roll_up
from semclf.runtime.classifier import Classifier
from semclf.runtime.grouping import Grouping, Timeline
from semclf.runtime.jobs import ClassificationJob, Job
from semclf.runtime.quoting import cited


class PatientJob(Job):
    grouping: Grouping

    def __init__(self, classifier: Classifier, grouping: Grouping, explain: bool = False) -> None:
        self._classifier, self._explain, self.grouping = classifier, explain, grouping
        self.kind, self.labels, self.reads = classifier.kind, classifier.labels, classifier.columns
        self.columns = grouping.columns

    def _process(self, timelines: list[Timeline]) -> list[Result | Rejected]:
        patients = [(timeline.patient, timeline.notes) for timeline in timelines]
        return list(map(_result, timelines, self._classifier.classify_patients(patients, self._explain)))


class RollUpJob(Job):
    grouping: Grouping

    def __init__(
        self, notes: ClassificationJob, tasks: Mapping[str, Task], by: RollUpMethod, grouping: Grouping
    ) -> None:
        """`notes` decides each note, by rules that have these `tasks`."""
        self._notes, self._tasks, self._by = notes, tasks, by
        self.grouping = replace(grouping, needs_dates=by == "date" or grouping.has_window)
        self.kind, self.labels, self.reads = notes.kind, notes.labels, notes.reads
        self.columns = grouping.columns

    def _process(self, timelines: list[Timeline]) -> list[Result | Rejected]:
        results = iter(self._notes([note for timeline in timelines for note in timeline.notes]))
        return [self._rolled_up(each, [next(results) for _ in each.notes]) for each in timelines]

    def _rolled_up(self, timeline: Timeline, results: list[Any]) -> Result | Rejected:
        if bad := next((result for result in results if isinstance(result, Rejected)), None):
            return Rejected(timeline.patient, rejection(None, bad.id, bad.error).error)
        decided = [(moment(result.note), cited(result.note, result.decision)) for result in results]
        return _result(timeline, roll_up(timeline.patient, decided, self._tasks, self._by))


def _result(timeline: Timeline, answer: Decision | dict[str, Decision] | Rejected) -> Result | Rejected:
    """Its note stands for the patient, with the latest note's columns and the deciding one's date."""
    if isinstance(answer, Rejected):
        return answer
    latest, deciding = timeline.notes[-1], getattr(answer, "note", None)
    date = next((note for note in timeline.notes if note.id == deciding), latest).date
    return Result(Note(timeline.patient, "", date, latest.metadata), answer)


def job_for(classifier: Classifier, level: Level | None, grouping: Grouping, explain: bool = False) -> Job:
    """The one for this `level`, or else for the classifier's own."""
    notes = ClassificationJob(classifier, level, explain)
    if (level or classifier.level) == "patient":
        return PatientJob(classifier, grouping, explain)
    grouping.refuse_window()
    return notes
