"""Our own stage: lays a note out, scans it, and reads each kind of mention."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from pkgutil import resolve_name
from typing import Any, Protocol

from msgspec.structs import replace

from semclf.extraction.assertion.context import UNSAID, Context
from semclf.extraction.layout.plain import PlainText, Spans
from semclf.extraction.layout.sections import Layout
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.lexicon.cues import Values
from semclf.extraction.problems.findings import ProblemReader
from semclf.extraction.problems.spans import checked
from semclf.extraction.scan.cache import cached
from semclf.extraction.scan.glossary import Sources
from semclf.extraction.scan.knowledge import compile_knowledge
from semclf.extraction.scan.phrases import Scan, Scanner
from semclf.extraction.scan.trace import Trace
from semclf.files import FileCopy
from semclf.notes import Concept, Finding, Note, Patient

CHART_READERS: dict[str, str] = {
    "measurements": "semclf.extraction.measurements.reader:MeasurementReader",
    "medications": "semclf.extraction.medications.reader:MedicationReader",
    "procedures": "semclf.extraction.procedures.reader:ProcedureReader",
    "patient": "semclf.extraction.patients.reader:PatientReader",
}
"""For each field of a Note beside `findings`, the class that reads it. They run in this order."""


class ChartReader(Protocol):
    """It is made from the `Sources`, and compiles its tables when it first needs them."""

    @property
    def lexicon(self) -> Lexicon: ...

    def read(self, context: Context, concepts: tuple[str, ...]) -> Any:
        """The value of its field. With `concepts`, only the mentions of these and their kinds."""


class Extractor:
    """`key` names all that was added. `terms` gives the added concepts, and is called only to compile."""

    def __init__(
        self,
        key: str,
        terms: Callable[[], Sequence[Concept]],
        cues: Sequence[FileCopy],
        sections: Sequence[FileCopy],
        words: Sequence[FileCopy],
    ) -> None:
        self._sources, self._cues, self._sections = Sources(key, lru_cache(terms), words), cues, sections
        self._plans: dict[tuple[str, ...], dict[str, tuple[str, ...]]] = {}

    def __call__(
        self, notes: Sequence[Note], spans: Sequence[object] | None = None, concepts: tuple[str, ...] = ()
    ) -> list[Note]:
        """The arguments are those of `Extraction.extract_all`."""
        return [self.find(self._laid_out(note), spans and spans[i], concepts) for i, note in enumerate(notes)]

    def segment(self, note: Note) -> Note:
        """The note with its sections and sentences."""
        return note if note.sentences else self._laid_out(note)

    def _laid_out(self, note: Note) -> Note:
        sections, sentences = self.layout.read(note.text)
        given = note.id, note.text, note.date, note.metadata
        return Note(*given, sections, sentences, time=note.time, date_order=note.date_order)

    def find(
        self,
        note: Note,
        spans: object = None,
        concepts: tuple[str, ...] = (),
        defaults: Mapping[str, Values] | None = None,
    ) -> Note:
        """The mentions in the note's own sentences and sections. `defaults` is what each section says."""
        given = None if spans is None else checked(spans, note.text)

        def read(note: Note, spans: Spans) -> Note:
            return self._read(note, spans, concepts, defaults or self.layout.defaults).extracted()

        if not (plain := PlainText.of(note.text)):
            return read(note, given)
        note = plain.read(read, note, given)
        if given is None:
            return note
        pairs = zip(note.findings, given, strict=True)
        return replace(
            note, findings=tuple(replace(f, start=a, end=b, text=note.text[a:b]) for f, (a, b) in pairs)
        )

    def traced(self, note: Note, spans: Spans, trace: Trace) -> Context:
        """Reads the whole note, and records in `trace` what the grammar does."""
        return self._read(self._laid_out(note), spans, (), self.layout.defaults, trace)

    def _read(
        self,
        note: Note,
        spans: Spans,
        concepts: tuple[str, ...],
        defaults: Mapping[str, Values],
        trace: Trace | None = None,
    ) -> Context:
        plan = self._plan(concepts)
        wanted = plan.get("findings", ())
        context = Context(Scan(self._scanner, note, wanted), note, defaults, self._patient)
        for field, names in plan.items():
            if field != "findings":
                context.found[field] = self._chart[field].read(context, names)
        context.scan.trace = trace
        if spans is not None:
            context.found["findings"] = tuple(ProblemReader(context).findings_at(spans))
        elif "findings" in plan and context.scan.leads:
            findings = ProblemReader(context).findings(context.scan.leads)
            context.found["findings"] = tuple(
                [f for f in findings if f.is_a(*wanted)] if wanted else findings
            )
        return context

    def _patient(self, context: Context) -> Patient:
        patient: Patient = self._chart["patient"].read(context, ())
        return patient

    def _plan(self, concepts: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        """The fields to fill, each with the concepts that are wanted of it. With none, all are.

        A concept may be given with its field, as `measurements:potassium`. `sentences` asks for no mention.
        """
        if concepts not in self._plans:
            fields = ["findings", *CHART_READERS]
            plan: dict[str, tuple[str, ...]] = {f: () for f in fields if f in concepts or not concepts}
            left = [name for name in concepts if name.partition(":")[0] not in (*fields, "sentences")]
            for field in fields:  # the chart's lexicons are not loaded where problems are all that is named
                own = [name for name in left if name in self.lexicon_of(field).concepts]
                left = [name for name in left if name not in own]
                own += [name.partition(":")[2] for name in concepts if name.startswith(f"{field}:")]
                if own:
                    plan.setdefault(field, tuple(own))
            self._plans[concepts] = {field: plan[field] for field in fields if field in plan}
        return self._plans[concepts]

    @cached_property
    def layout(self) -> Layout:
        return Layout(self._sections)

    @property
    def lexicon(self) -> Lexicon:
        """The problems'."""
        return self._scanner.problems.lexicon

    def lexicon_of(self, field: str) -> Lexicon:
        return self.lexicon if field == "findings" else self._chart[field].lexicon

    @cached_property
    def _scanner(self) -> Scanner:
        sources = self._sources
        return Scanner(
            cached(
                sources.key, lambda: compile_knowledge(sources.added("problem"), self._cues, sources.words)
            )
        )

    @cached_property
    def _chart(self) -> dict[str, ChartReader]:
        return {field: resolve_name(name)(self._sources) for field, name in CHART_READERS.items()}

    def renamed(self, note: Note) -> Note:
        """A note of MedLEE's, with its findings under our names."""
        return replace(note, findings=tuple(map(self._renamed, note.findings)))

    @cached_property
    def _read_name(self) -> Callable[[str], tuple[Finding, ...]]:
        return lru_cache(10_000)(lambda name: self([Note("", name)], concepts=("findings",))[0].findings)

    def _renamed(self, finding: Finding) -> Finding:
        """A name such as "nonsmoker" also says something of its own."""
        ours = self._read_name(finding.problem)
        if len(ours) != 1:
            concept = self.lexicon.lookup(finding.problem)
            name, ancestors = (
                (concept.name, self.lexicon.ancestors(concept.name)) if concept else (finding.problem, ())
            )
            return replace(finding, problem=name, ancestors=ancestors)
        said = {cue.field: getattr(ours[0], cue.field) for cue in ours[0].cues}
        said = {field: value for field, value in said.items() if getattr(finding, field) == UNSAID[field]}
        return replace(finding, problem=ours[0].problem, ancestors=ours[0].ancestors, **said)
