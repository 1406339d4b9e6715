"""Shows what the unsaved text of a rule file does: to one note, to its examples and to a corpus."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from importlib import import_module
from pathlib import Path
from time import monotonic

from lxml import etree
from msgspec import Struct

from semclf import markup
from semclf.errors import RecordError, SemclfError
from semclf.experiments.scoring import Scores, TrueLabels, VersionRun
from semclf.extraction.pipeline import Extraction
from semclf.notes import Concept, Decision, Level, Note
from semclf.query.diagnostics import Diagnostic, Position, RuleError, RuleText
from semclf.query.examples import run_examples
from semclf.query.rulefile import RuleFile
from semclf.query.vocabulary import KnownNames
from semclf.query.yaml_file import MAX_BYTES, read_source
from semclf.registry import Registry
from semclf.runtime.rulesets import engine
from semclf.web.editing import with_example
from semclf.web.views import Marked, marked

SLICE = 0.5
"""Seconds of scoring between answers, so that a later edit need not wait for a large corpus."""
Terms = tuple[Concept, ...]


class Tried(Struct, frozen=True):
    """An example, and what it got."""

    line: int
    text: str
    date: str | None
    expected: str
    passed: bool
    decision: Decision | None
    error: str | None


class Inspection(Struct, frozen=True):
    """A faulty file gives diagnostics and the note's findings, but nothing that its rules decide."""

    note: Marked
    xml: str
    diagnostics: Sequence[Diagnostic] = ()
    labels: Sequence[str] = ()
    rules: dict[str, Position] = {}
    examples: Sequence[Tried] = ()
    decision: Decision | None = None
    error: str | None = None
    truth: str | None = None


class Progress(Struct, frozen=True):
    share: float
    scores: Scores | None = None


class Workbench:
    def __init__(
        self,
        notes: Sequence[Note],
        truth: TrueLabels,
        level: Level,
        registry: Registry,
        extraction: Extraction,
    ) -> None:
        self.notes, self.truth, self.level, self.registry = notes, truth, level, registry
        self._given = extraction

    def warm(self) -> None:
        self._extraction(()).extract(Note("", "No fever."))
        if self.truth.column:
            import_module("sklearn.metrics")

    def inspect(self, source: RuleText, note: Note) -> Inspection:
        try:
            file = self._load(source)
        except RuleError as error:
            return Inspection(*_shown(self._extraction(()).extract(note)), error.diagnostics)
        extraction, decision, failure = self._extraction(file.task.terms), None, None
        note = extraction.extract(note)
        try:
            decision = file.decide(note, self.level, explain=True)
        except RecordError as error:
            failure = str(error)
        trial = run_examples({file.task.name: file}, lambda _, example: extraction.extract(example))
        examples = [
            Tried(
                outcome.example.start.place().line,
                "\n".join(note.text for note in outcome.notes),
                outcome.example.date,
                outcome.example.label + (f" by {outcome.example.rule}" if outcome.example.rule else ""),
                outcome.passed,
                outcome.decision,
                outcome.error,
            )
            for outcome in trial.outcomes
        ]
        return Inspection(
            *_shown(note, decision),
            labels=file.task.labels,
            rules={str(rule.id): rule.id.place() for rule in file.spec.rules},
            examples=examples,
            decision=decision,
            error=failure,
            truth=self.truth.as_answers([note], [decision.label if decision else None], file.task.labels)[0],
        )

    def add_example(self, source: RuleText, note: Note, label: str) -> str:
        """The text with the note as an example. Nothing is written."""
        self._load(source)
        if not note.text.strip():
            raise SemclfError("An empty note cannot be an example.")
        edited = with_example(source.text, note.text, label, note.date)
        self._load(RuleText(source.path, edited))
        return edited

    def score(self, source: RuleText) -> Progress:
        """Compares with the file on disk, unless that is faulty. Call again until there are scores."""
        draft = saved = self._run(self._load(source))
        with suppress(SemclfError):
            saved = self._run(self._load(read_source(source.path)))
        deadline = monotonic() + SLICE
        if draft.advance(deadline) and saved.advance(deadline):
            return Progress(1, draft.scores(saved))
        return Progress((len(draft.results) + len(saved.results)) / (2 * len(self.notes)))

    def _load(self, source: RuleText) -> RuleFile:
        if len(source.text) > MAX_BYTES:
            raise source.error(0, f"A rule file may hold {MAX_BYTES:,} bytes.")
        load = engine(source.path, self.registry)
        file = load(source, lambda own: KnownNames(self._extraction(own).extractor.lexicon_of))
        if not file.spec.rules:
            raise source.error(0, "This file has no `rules` yet.")
        return file

    def _run(self, file: RuleFile) -> VersionRun:
        # The spec is part of the key, since an included file may have changed.
        runs = self._runs(file.source.path, file.source.text, repr(file.spec))
        if not runs:
            extracted = self._extracted(file.task.terms, file.needs)
            runs.append(VersionRun(file, self.notes, extracted, self.truth, self.level))
        return runs[0]

    @cached_property
    def _runs(self) -> Callable[[Path, str, str], list[VersionRun]]:
        return lru_cache(4)(lambda *_: [])

    @cached_property
    def _extraction(self) -> Callable[[Terms], Extraction]:
        return lru_cache(4)(self._given.with_terms)

    @cached_property
    def _extracted(self) -> Callable[[Terms, tuple[str, ...]], Callable[[int], Note]]:
        """The corpus is extracted once for all the versions that have the same terms and concepts."""

        def corpus(terms: Terms, concepts: tuple[str, ...]) -> Callable[[int], Note]:
            extraction = self._extraction(terms)
            return cache(lambda position: extraction.extract(self.notes[position], concepts=concepts))

        return lru_cache(3)(corpus)


def _shown(note: Note, decision: Decision | None = None) -> tuple[Marked, str]:
    evidence = [item for step in (decision and decision.trace) or () for item in step.evidence]
    return marked(note, evidence), etree.tostring(
        markup.to_element(note), encoding="unicode", pretty_print=True
    )
