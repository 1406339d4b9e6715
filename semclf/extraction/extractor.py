"""Our own stage: lays a note out, scans it, and reads each kind of mention."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from pkgutil import resolve_name
from typing import Any, Protocol

from msgspec.structs import replace

from semclf.extraction.assertion.context import UNSAID, Context
from semclf.extraction.layout.plain import Spans
from semclf.extraction.layout.sections import Layout
from semclf.extraction.lexicon.concepts import Lexicon
from semclf.extraction.lexicon.cues import Values
from semclf.extraction.problems.findings import ProblemReader, read_findings
from semclf.extraction.requests import Request, batches, collector_paused
from semclf.extraction.scan.batches import NoteBatch
from semclf.extraction.scan.cache import cached
from semclf.extraction.scan.glossary import Sources
from semclf.extraction.scan.knowledge import compile_knowledge
from semclf.extraction.scan.phrases import Scanner
from semclf.extraction.scan.trace import Trace
from semclf.files import FileCopy
from semclf.notes import Concept, Finding, Note, Patient

CHART_READERS: dict[str, str] = {
    "patient": "semclf.extraction.patients.reader:PatientReader",
    "measurements": "semclf.extraction.measurements.reader:MeasurementReader",
    "medications": "semclf.extraction.medications.reader:MedicationReader",
    "procedures": "semclf.extraction.procedures.reader:ProcedureReader",
}
"""For each field of a Note beside `findings`, the class that reads it. They run in this order."""


class ChartReader(Protocol):
    """It is made from the `Sources`, and compiles its tables when it first needs them."""

    @property
    def lexicon(self) -> Lexicon: ...

    def read(self, batch: NoteBatch, contexts: Sequence[Context], concepts: tuple[str, ...]) -> list[Any]:
        """Each note's value of its field. With `concepts`, only the mentions of these and their kinds."""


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
        return self.find(list(map(self._laid_out, notes)), spans, concepts)

    def segment(self, note: Note) -> Note:
        """The note with its sections and sentences."""
        return note if note.sentences else self._laid_out(note)

    def _laid_out(self, note: Note) -> Note:
        sections, sentences = self.layout.read(note.text)
        given = note.id, note.text, note.date, note.metadata
        return Note(*given, sections, sentences, time=note.time, date_order=note.date_order)

    def find(
        self,
        notes: Sequence[Note],
        spans: Sequence[object] | None = None,
        concepts: tuple[str, ...] = (),
        defaults: Sequence[Mapping[str, Values]] | None = None,
    ) -> list[Note]:
        """The mentions in the notes' own sentences and sections. `defaults` is what their sections say."""
        requests = [
            Request.of(note, spans and spans[i], defaults[i] if defaults else self.layout.defaults)
            for i, note in enumerate(notes)
        ]
        return [note for batch in batches(requests) for note in self._answers(batch, concepts)]

    @collector_paused()
    def _answers(self, requests: Sequence[Request], concepts: tuple[str, ...]) -> list[Note]:
        return list(map(Request.answered, requests, map(Context.extracted, self._read(requests, concepts))))

    def traced(self, note: Note, spans: Spans, trace: Trace) -> Context:
        """Reads the whole note, and records in `trace` what the grammar does."""
        return self._read([Request(self._laid_out(note), spans, self.layout.defaults)], (), trace)[0]

    def _read(
        self, requests: Sequence[Request], concepts: tuple[str, ...], trace: Trace | None = None
    ) -> list[Context]:
        plan, batch = self._plan(concepts), NoteBatch([request.note for request in requests])
        wanted = plan.get("findings", ())
        contexts = [
            Context(scan, request.note, request.defaults, self._patient)
            for scan, request in zip(self._scanner.scan(batch, wanted), requests, strict=True)
        ]
        for field, names in plan.items():
            if field != "findings":
                values = self._chart[field].read(batch, contexts, names)
                for context, value in zip(contexts, values, strict=True):
                    context.found[field] = value
        leading = []
        for context, request in zip(contexts, requests, strict=True):
            context.scan.trace = trace
            if request.spans is not None:
                context.found["findings"] = tuple(ProblemReader(context).findings_at(request.spans))
            elif "findings" in plan and context.scan.leads:
                leading.append(context)
        for context, found in zip(leading, read_findings(leading), strict=True):
            context.found["findings"] = tuple([f for f in found if f.is_a(*wanted)] if wanted else found)
        return contexts

    def _patient(self, context: Context) -> Patient:
        patient: Patient = self._chart["patient"].read(NoteBatch([context.note]), [context], ())[0]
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
