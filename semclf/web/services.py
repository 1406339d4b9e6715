"""Answers for a long-running server: the jobs of the command line, kept loaded."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from semclf.errors import SemclfError
from semclf.extraction.pipeline import Extraction
from semclf.formats.json import JsonLines
from semclf.formats.results import OutputPlan
from semclf.notes import Level, Note, Rejected
from semclf.runtime.jobs import ClassificationJob, ExtractionJob, Job
from semclf.runtime.rulesets import open_rules

if TYPE_CHECKING:
    from semclf.learning.model import Model

Answers = list[bytes | Rejected]
"""For each note, the JSON that the command line would write."""
_WRITER = JsonLines(OutputPlan())
_TRIAL = Note("", "No fever.")


class RuleService:
    """Classifies with rule files as they stand on disk. `members` lists the files of each file or folder."""

    def __init__(self, members: dict[Path, list[Path]], extraction: Extraction) -> None:
        self._extraction = extraction
        # The files beside them are watched too, since they may be included.
        self._watched = {path: [*{*own, *own[0].parent.glob("*.y*ml")}] for path, own in members.items()}

    def warm(self) -> None:
        ExtractionJob()([_TRIAL])

    def classify(self, path: Path, notes: list[Note], level: Level | None, explain: bool) -> Answers:
        states = tuple(map(_state, self._watched[path]))
        return _answers(_rules_job(path, states, self._extraction, level, explain), notes)


@lru_cache(32)
def _rules_job(path: Path, states: object, extraction: Extraction, level: Level | None, explain: bool) -> Job:
    """The files' `states` are part of the cache's key, so that an edit has them read again."""
    return ClassificationJob(open_rules(path, extraction), level, explain)


class NoteService:
    """Extracts, and applies a model."""

    def __init__(self, model: "Model | None", level: Level | None, extraction: Extraction) -> None:
        self.model, self._extraction = model, ExtractionJob(extraction)
        self._job = lru_cache(lambda level, explain: ClassificationJob(model, level, explain))  # type: ignore[arg-type]
        self.extract([_TRIAL])
        if model:
            self.classify([_TRIAL], level, False)

    def extract(self, notes: list[Note]) -> Answers:
        return _answers(self._extraction, notes)

    def classify(self, notes: list[Note], level: Level | None, explain: bool) -> Answers:
        return _answers(self._job(level, explain), notes)

    def topics(self, notes: list[Note]) -> Answers:
        from semclf.learning.topics.shares import top_topics, topic_feature

        if not self.model or not topic_feature(self.model):
            raise SemclfError("Topics need a server started with a --model that has them, such as lda:20.")
        return [
            msgspec.json.encode({"id": note.id, "topics": topics})
            for note, topics in zip(notes, top_topics(self.model, notes), strict=True)
        ]


def _state(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _answers(job: Job, notes: list[Note]) -> Answers:
    return [each if isinstance(each, Rejected) else _WRITER.convert(each).rstrip() for each in job(notes)]
