"""The work of a run, as one function over a batch. Files, frames and Spark all go through it."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal

import msgspec

from semclf.blame import describe
from semclf.errors import RecordError, SemclfError
from semclf.extraction.pipeline import DEFAULT, Extraction
from semclf.formats.results import Result
from semclf.isolation import isolating
from semclf.notes import Level, Note, Rejected
from semclf.runtime.classifier import Classifier
from semclf.runtime.grouping import Grouping, Timeline


class Job:
    kind: Literal["findings", "rules", "folder", "model"]
    fingerprint: str
    """Jobs that have the same one give the same results."""
    labels: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """What it needs in `Note.metadata`."""
    reads: tuple[str, ...] = ()
    """The columns that its classifier reads. The input must have them, though a note may lack one."""
    grouping: Grouping | None = None
    """If it has one, it takes the patients' timelines in place of notes."""
    ranks = False
    """Whether it takes each patient's latest note, and its results go in the order of their `risk`."""

    def __call__(self, records: Sequence[Note | Timeline | Rejected]) -> list[Result | Rejected]:
        """One result for each record, in order."""
        usable = [record for record in records if not isinstance(record, Rejected)]
        results = iter(isolating(self._guarded, usable, [record.id for record in usable]))
        return [record if isinstance(record, Rejected) else next(results) for record in records]

    def risk(self, result: Result | Rejected) -> float | None:
        return None

    def _guarded(self, notes: list[Any]) -> list[Result | Rejected]:
        """A fault that a note trips becomes that note's error, and does not show its text."""
        try:
            return self._process(notes)
        except (SemclfError, MemoryError):
            raise
        except Exception as error:
            held = [note for each in notes for note in (each.notes if isinstance(each, Timeline) else [each])]
            raise RecordError(f"it could not be processed ({describe(error, held)})") from None

    def _process(self, notes: list[Any], /) -> list[Result | Rejected]:
        raise NotImplementedError


class ExtractionJob(Job):
    kind = "findings"

    def __init__(self, extraction: Extraction = DEFAULT, spans: str | None = None) -> None:
        """`spans` names a column of `[[start, end], ...]`."""
        self._extraction, self._spans = extraction, spans
        self.columns = (spans,) if spans else ()
        self.fingerprint = f"{extraction.fingerprint} {spans}"

    def _process(self, notes: list[Note]) -> list[Result | Rejected]:
        spans = [read_spans(note.metadata[self._spans]) for note in notes] if self._spans else None
        return [Result(note) for note in self._extraction.extract_all(notes, spans)]


def read_spans(value: Any) -> list[tuple[int, int]]:
    try:
        if isinstance(value, str):
            value = msgspec.json.decode(value.replace("(", "[").replace(")", "]").strip() or "[]")
        return msgspec.convert([] if value is None else value, list[tuple[int, int]], strict=False)
    except (msgspec.DecodeError, RecursionError):
        raise RecordError("its spans are not a list of [start, end] pairs") from None


class ClassificationJob(Job):
    def __init__(self, classifier: Classifier, level: Level | None = None, explain: bool = False) -> None:
        if isinstance(classifier, str | PathLike):
            raise TypeError("A classifier is what semclf.load_rules, train or load_model returns.")
        self._classifier, self.kind, self.labels = classifier, classifier.kind, classifier.labels
        self.reads = classifier.columns
        self._level, self._explain = level, explain
        self.fingerprint = f"{classifier.fingerprint} {level} {explain}"

    def _process(self, notes: list[Note]) -> list[Result | Rejected]:
        decisions = self._classifier.classify_all(notes, self._level, self._explain)
        return [
            decision if isinstance(decision, Rejected) else Result(note, decision)
            for note, decision in zip(notes, decisions, strict=True)
        ]
