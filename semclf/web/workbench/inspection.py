"""What a draft does to one note and to its own examples, and how a note becomes one of them."""

from collections.abc import Sequence

from lxml import etree
from msgspec import Struct

from semclf import markup
from semclf.columns import cell_of
from semclf.errors import SemclfError
from semclf.extraction.pipeline import Extraction
from semclf.formats.records import as_text
from semclf.notes import Decision, Note
from semclf.query.diagnostics import Diagnostic, Position
from semclf.query.rulefile import RuleFile
from semclf.query.trials import ExampleRun, run_examples
from semclf.web.bodies import GivenNote
from semclf.web.views import Marked, marked


class Tried(Struct, frozen=True):
    """An example, and what it got."""

    line: int
    notes: list[GivenNote]
    expected: str
    passed: bool
    decision: Decision | None
    error: str | None


class Inspection(Struct, frozen=True):
    """A faulty file gives diagnostics and the note's mentions, but nothing that its rules decide."""

    note: Marked
    xml: str
    diagnostics: Sequence[Diagnostic] = ()
    labels: Sequence[str] = ()
    rules: dict[str, Position] = {}
    examples: Sequence[Tried] = ()
    decision: Decision | None = None
    patient: bool = False
    """Whether the decision is of the note's patient."""
    error: str | None = None
    truth: str | None = None


def shown(note: Note, decision: Decision | None = None) -> tuple[Marked, str]:
    evidence = [item for step in (decision and decision.trace) or () for item in step.evidence]
    xml = etree.tostring(markup.to_element(note), encoding="unicode", pretty_print=True)
    return marked(note, evidence), xml


def tried_examples(file: RuleFile, extraction: Extraction) -> list[Tried]:
    return [
        Tried(
            run.example.start.place().line,
            [GivenNote(note.text, note.id, note.date, metadata=note.metadata) for note in run.notes],
            run.example.label + (f" by {run.example.rule}" if run.example.rule else ""),
            run.passed,
            run.decision,
            run.error,
        )
        for run in _example_runs(file, extraction)
    ]


def as_example(
    notes: list[Note], cited: Decision | None, file: RuleFile, extraction: Extraction
) -> list[Note]:
    """The notes with the columns that the rules read, cut down to the sentences that a decision `cited`."""
    kept = []
    for note in notes:
        columns = {name: as_text(cell_of(note.metadata, name)) for name in file.reach.columns}
        text = _cited_sentences(note, cited) if cited else note.text.strip()
        kept += [Note(note.id, text, note.date, columns)] if text else []
    if not kept:
        raise SemclfError("An empty note cannot be an example.")
    for run in _example_runs(file, extraction):
        if list(map(_gist, run.notes)) == list(map(_gist, kept)):
            line = run.example.start.place().line
            raise SemclfError(
                f"That is already the example at line {line}, with the label {run.example.label}."
            )
    return kept


def _example_runs(file: RuleFile, extraction: Extraction) -> list[ExampleRun]:
    return run_examples({file.task.name: file}, lambda _, note: extraction.extract(note)).outcomes


def _gist(note: Note) -> object:
    return (
        note.text.casefold().split(),
        note.date,
        {name: cell for name, cell in note.metadata.items() if cell},
    )


def _cited_sentences(note: Note, decision: Decision) -> str:
    """Each stays under its section's header, which may say whose or how old a finding is."""
    spans = [(e.start, e.end) for e in decision.evidence if e.start is not None and e.note in (None, note.id)]
    parts: dict[str, list[str]] = {}
    for sentence in note.sentences:
        if any(start < sentence.end and sentence.start < (end or 0) for start, end in spans):
            section = next((s for s in note.sections if s.start <= sentence.start < s.end), None)
            header = (
                note.text[section.start : section.body] if section and section.body <= sentence.start else ""
            )
            parts.setdefault(header, []).append(note.text[sentence.start : sentence.end])
    return "\n\n".join(f"{header} {chr(10).join(own)}".strip() for header, own in parts.items())
