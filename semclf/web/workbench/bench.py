"""Answers the workbench page. It runs in a process of its own, since a draft's rules may never end."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import accumulate, compress
from time import monotonic
from typing import Any

from semclf import markup
from semclf.errors import RecordError, SemclfError
from semclf.experiments.authoring.queries import query_rules
from semclf.experiments.authoring.suggestions import Suggestions, suggest
from semclf.extraction.explaining.explainer import explain
from semclf.extraction.pipeline import Extraction
from semclf.notes import Decision, Level, Note
from semclf.query.diagnostics import RuleError, RuleText
from semclf.query.known_names import KnownNames
from semclf.query.rulefile import RuleFile
from semclf.query.yaml_file import MAX_BYTES, read_source
from semclf.registry import Registry
from semclf.runtime.rule_files import engine
from semclf.runtime.rulesets import Rules
from semclf.web.workbench import lists
from semclf.web.workbench.completion import Completions, complete
from semclf.web.workbench.held_corpus import HeldCorpus
from semclf.web.workbench.inspection import Inspection, as_example, shown, tried_examples
from semclf.web.workbench.rewriting import with_example, with_term
from semclf.web.workbench.runs import Scores, VersionPair, VersionRun, decide

SLICE = 0.3
"""Seconds of work on the corpus between answers, so that first results come at once and no edit waits."""
KEPT = 8
"""How many runs and searches are remembered, so that the next request takes them further."""
SUGGESTED_FROM = 5_000_000
"""How many characters of the corpus are read for missed phrases, which takes some seconds."""
Chosen = int | Sequence[Note]
"""A position in the corpus, or notes that were typed: one, or a patient's with the one on show last."""


class Workbench:
    def __init__(self, corpus: HeldCorpus, level: Level | None, extraction: Extraction) -> None:
        self.corpus, self._level, self._extraction = corpus, level, extraction
        self._latest: dict[Hashable, Any] = {}

    def warm(self) -> None:
        self._extraction.extract(Note("", "No fever."))

    def inspect(self, source: RuleText, chosen: Chosen) -> Inspection:
        note = self._note(chosen)
        try:
            file, extraction = self._load(source)
        except RuleError as error:
            return Inspection(*shown(self._extraction.extract(note)), error.diagnostics)
        decision, failure = None, None
        try:
            _, decision = self._decide(file, extraction, chosen)
        except RecordError as error:
            failure = str(error)
        return Inspection(
            *shown(extraction.extract(note), decision),
            labels=file.task.labels,
            rules={str(rule.id): rule.id.place() for rule in file.spec.rules},
            examples=tried_examples(file, extraction),
            decision=decision,
            patient=self._by_patient(file),
            error=failure,
            truth=self._truth(file, chosen, decision) if isinstance(chosen, int) else None,
        )

    def explain(self, source: RuleText, chosen: Chosen) -> list[dict[str, Any]]:
        explanation = explain(self._extraction_of(source), self._note(chosen))
        return [{"sentence": n, "text": text} for n, text in enumerate(explanation.paragraphs())]

    def complete(self, source: RuleText, offset: int) -> Completions:
        """A draft that is being typed seldom loads, so the terms are those of the file on disk."""
        extraction = self._extraction
        with suppress(SemclfError):
            extraction = self._extraction_of(read_source(source.path))
        return complete(source.text, offset, KnownNames(extraction.extractor.lexicon_of))

    def add_example(self, source: RuleText, chosen: Chosen, label: str, whole: bool) -> str:
        """The text with the note, or the sentences of its evidence, as an example. Nothing is written."""
        file, extraction = self._load(source)
        notes, decision = (
            (self._notes(file, chosen)[1], None) if whole else self._decide(file, extraction, chosen)
        )
        example = as_example(notes, decision, file, extraction)
        if decision and self._decide(file, extraction, example)[1].label != decision.label:
            raise SemclfError("The evidence's sentences alone get another label. Add the whole note.")
        return self._checked(source, with_example(source.text, example, label))

    def add_term(self, source: RuleText, name: str, phrase: str) -> str:
        names = KnownNames(self._load(source)[1].extractor.lexicon_of)
        if fault := names.fault(name):
            raise SemclfError(fault)
        concept = names[names.tags_of(name, markup.MENTIONS)[0]].concepts[name]
        return self._checked(source, with_term(source.text, concept, phrase))

    def suggest(self, source: RuleText) -> Suggestions:
        sizes = accumulate(len(note.text) for note in self.corpus.notes)
        return suggest(
            self._rules(source), compress(self.corpus.notes, (size <= SUGGESTED_FROM for size in sizes))
        )

    def score(self, source: RuleText) -> Scores:
        """Compares with the file on disk, unless that is faulty. Call again until the share is 1."""
        return self._advanced(source).scores()

    def select(self, source: RuleText, kind: str, value: str, wanted: slice) -> lists.ListPage:
        return lists.selected(self._advanced(source), kind, value, wanted)

    def search(self, source: RuleText, search: lists.Search, wanted: slice) -> lists.ListPage:
        """A concept may be one of the draft's terms, and an expression may use the draft's variables."""
        extraction = self._extraction_of(source)
        uses_variables = search.kind == "xpath" and "$" in search.value

        def start() -> lists.SearchRun:
            within = self._rules(source) if uses_variables else None
            return lists.SearchRun(search, self.corpus, self._finder(search, extraction, within))

        run = self._kept((search, extraction, source.text if uses_variables else ""), start)
        return run.page(wanted, monotonic() + SLICE)

    def _finder(self, search: lists.Search, extraction: Extraction, within: Rules | None) -> lists.Finder:
        if search.kind == "concept":
            return lists.concept_finder(search.value, self.corpus, extraction)
        if search.kind == "xpath":
            (query,) = query_rules(search.value, within, extraction).files.values()
            return lists.expression_finder(query, self.corpus, extraction)
        return (lists.id_finder if search.kind == "id" else lists.word_finder)(search.value, self.corpus)

    def _rules(self, source: RuleText) -> Rules:
        if len(source.text) > MAX_BYTES:
            raise source.error(0, f"A rule file may hold {MAX_BYTES:,} bytes.")
        return Rules([partial(engine(source.path, self._registry), source)], self._extraction)

    def _load(self, source: RuleText) -> tuple[RuleFile, Extraction]:
        rules = self._rules(source)
        ((name, file),) = rules.files.items()
        if not file.spec.rules:
            raise source.error(0, "This file has no `rules` yet.")
        file.check_level(self._level or file.level)
        return file, rules.extractions[name]

    def _checked(self, source: RuleText, edited: str) -> str:
        self._load(RuleText(source.path, edited))
        return edited

    def _extraction_of(self, source: RuleText) -> Extraction:
        with suppress(RuleError):
            return self._load(source)[1]
        return self._extraction

    def _by_patient(self, file: RuleFile) -> bool:
        return (self._level or file.level) == "patient"

    def _note(self, chosen: Chosen) -> Note:
        return self.corpus.notes[chosen] if isinstance(chosen, int) else chosen[-1]

    def _notes(self, file: RuleFile, chosen: Chosen) -> tuple[str, list[Note]]:
        """Those that are decided together, and the id of their decision."""
        if isinstance(chosen, int) and self._by_patient(file):
            patient = self.corpus.patient(chosen)
            return patient.id, [self.corpus.notes[position] for position in patient.positions]
        return self._note(chosen).id, [self._note(chosen)] if isinstance(chosen, int) else list(chosen)

    def _decide(self, file: RuleFile, extraction: Extraction, chosen: Chosen) -> tuple[list[Note], Decision]:
        id, notes = self._notes(file, chosen)
        notes = extraction.extract_all(notes, concepts=file.needs)
        return notes, decide(file, "patient" if notes[1:] else self._level or file.level, id, notes)

    def _truth(self, file: RuleFile, position: int, decision: Decision | None) -> str | None:
        """As the rules would answer it."""
        by_patient, answers = self._by_patient(file), file.task.labels
        units, truths = self.corpus.units(by_patient), self.corpus.key(answers, by_patient).truths
        at: int | None = position
        if by_patient:
            at = next((n for n, unit in enumerate(units) if position in unit.positions), None)
        if at is None:
            return None
        return self.corpus.truth.answer(truths[at], decision.label if decision else None, answers)

    def _advanced(self, source: RuleText) -> VersionPair:
        draft = saved = self._run(source)
        with suppress(SemclfError):
            saved = self._run(read_source(source.path))
        pair = VersionPair(draft, saved if saved.units == draft.units else draft)
        pair.advance(monotonic() + SLICE)  # counted from here, or rules that load slowly would get nowhere
        return pair

    def _run(self, source: RuleText) -> VersionRun:
        file, extraction = self._load(source)
        # The spec is part of the key, since an included file may have changed.
        key = source.path, source.text, repr(file.spec)
        return self._kept(key, lambda: VersionRun(file, self._level or file.level, extraction, self.corpus))

    def _kept(self, key: Hashable, start: Callable[[], Any]) -> Any:
        """The run or search that has this key, which is started unless it is among the latest."""
        run = self._latest.pop(key, None) or start()
        self._latest[key] = run
        if len(self._latest) > KEPT:
            del self._latest[next(iter(self._latest))]
        return run

    @cached_property
    def _registry(self) -> Registry:
        return Registry(self._extraction.plugins)
