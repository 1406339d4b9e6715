"""A model's risk for each patient's latest note. `classify --rank` and the board both take it from here."""

import math
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from semclf.errors import SemclfError, did_you_mean
from semclf.formats.dates import moment
from semclf.formats.rejections import Place, Placed
from semclf.formats.results import Result
from semclf.learning.model import Model
from semclf.learning.topics.shares import top_topics
from semclf.notes import Decision, Level, Note, Rejected
from semclf.runtime.grouping import by_patient
from semclf.runtime.jobs import ClassificationJob


def latest_notes(
    records: Iterable[Placed], column: str | None = None
) -> Iterator[tuple[str | None, Place, Note | Rejected]]:
    """Each patient with their latest note: by date and time, or else the last in the input.

    A bad record may be the latest, so it stands for its patient. A note without a patient stands alone.
    """
    for patient, group in by_patient(records, column):
        notes = [(place, record) for place, record in group if isinstance(record, Note)]
        if len(notes) < len(group):
            yield patient, *next(placed for placed in group if isinstance(placed[1], Rejected))
        elif notes[-1][1].date:
            yield patient, *max(reversed(notes), key=lambda each: moment(each[1]))
        else:
            yield patient, *notes[-1]


def riskiest_first(risk: float | None) -> float:
    """The key to sort by. Those without a score come first, so that none is lost at the bottom."""
    return -math.inf if risk is None else -risk


class RankingJob(ClassificationJob):
    """Scores notes for a `label`, and names their most probable topics.

    A note with nothing that the model knows is rejected, and so is not taken for one of low risk.
    """

    ranks = True

    def __init__(self, model: Model, label: str, level: Level | None = None, explain: bool = False) -> None:
        if label not in model.labels:
            known = f"Its labels are {', '.join(model.labels)}.{did_you_mean(label, model.labels)}"
            raise SemclfError(f"The model has no label '{label}'. {known}")
        super().__init__(model, level, explain)
        self._model, self._label = model, label

    def risk(self, result: Result | Rejected) -> float | None:
        decision = getattr(result, "decision", None)
        return decision.scores[self._label] if isinstance(decision, Decision) and decision.scores else None

    def _process(self, notes: list[Note]) -> list[Result | Rejected]:
        results = super()._process(notes)
        known, topics = self._model.knows(notes), top_topics(self._model, notes)
        for row, (note, result) in enumerate(zip(notes, results, strict=True)):
            if not known[row]:
                cause = (
                    "the model knows none of the note's words" if note.text.strip() else "the note is empty"
                )
                results[row] = Rejected(note.id, f"{cause}, so it is not scored")
            elif topics[row] and isinstance(result, Result) and isinstance(result.decision, Decision):
                shares = {topic.name: round(topic.share, 4) for topic in topics[row]}
                results[row] = Result(note, replace(result.decision, topics=shares))
        return results
