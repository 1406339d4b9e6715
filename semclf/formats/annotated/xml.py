"""Reads every kind of XML that holds notes, and writes our own."""

from collections.abc import Callable, Iterable, Iterator

from lxml.etree import _Element as Element
from msgspec.structs import replace

from semclf import markup
from semclf.errors import RecordError, SemclfError
from semclf.files import decoded
from semclf.formats.annotated import i2b2, medlee
from semclf.formats.annotated.elements import DECLARATION, add, elements, rejected, serialised
from semclf.formats.documents import is_document
from semclf.formats.documents.reader import read as read_document
from semclf.formats.records import ReadOptions, Record, as_text, unless_edited, with_required
from semclf.formats.results import Result, Writer
from semclf.formats.sources import InputFile
from semclf.notes import Evidence, Note, Rejected

_ROOTS = ("notes", "note", "ROOT", "root", "docs", "medlee", "diseaseset")


def read(source: InputFile, reading: ReadOptions) -> Iterator[Record]:
    head = decoded(source.stream.peek())
    if is_document(head) and ("ClinicalDocument" in head or "<html" in head):  # other XML may be a <table>
        yield from read_document(source, reading)
        return
    judgments = i2b2.Judgments(reading.judgments)
    readers: dict[str, Callable[[Element], Note | Rejected]] = {
        "note": lambda element: unless_edited(markup.from_element(element)),
        "RECORD": i2b2.smoking_note,
        "doc": judgments.note,
        "medlee": lambda element: medlee.note(element, source.id if element.getparent() is None else ""),
        "rejected": _rejected,
        "result": _no_note,
    }
    for element in elements(source, readers, _ROOTS):
        try:
            record = readers[element.tag](element)
        except RecordError as error:
            record = Rejected(element.get("id") or element.get("ID", ""), str(error))
        yield element.sourceline, with_required(record, reading)


def _rejected(element: Element) -> Rejected:
    metadata = {meta.get("name", ""): meta.text for meta in element.iterchildren("meta")}
    return Rejected(element.get("id", ""), element.get("error", ""), metadata)


def _no_note(element: Element) -> Note:
    raise SemclfError("it holds decisions, not notes.")


class Xml(Writer):
    """Extracted notes in the form that rules query, or a `<result>` for each note that was classified."""

    head, tail = DECLARATION + b'<notes version="%b">\n' % markup.VERSION.encode(), b"</notes>\n"

    def convert(self, result: Result | Rejected) -> bytes:
        if isinstance(result, Rejected):
            return rejected(result, self.plan.saved(result))
        note, kept = result.note, self.plan.kept(result.note)
        if result.decision is None:
            return serialised(markup.to_element(replace(note, metadata=kept) if kept else note))
        root = add(None, "result", id=note.id)
        for name, value in kept.items():
            add(root, "meta", as_text(value), name=name)
        for task, decision in result.decisions():
            element = add(
                root, "decision", task=task, label=decision.label, rule=decision.rule, note=decision.note
            )
            for label, score in (decision.scores or {}).items():
                add(element, "score", str(score), label=label)
            for name, share in (decision.topics or {}).items():
                add(element, "topic", str(share), name=name)
            _add_evidence(element, decision.evidence)
            for step in decision.trace or ():
                tried = add(element, "step", rule=step.rule, label=step.label, sentence=step.sentence)
                _add_evidence(tried, step.evidence)
        return serialised(root)


def _add_evidence(parent: Element, evidence: Iterable[Evidence]) -> None:
    for each in evidence:
        place = {"start": each.start, "end": each.end, "note": each.note, "date": each.date}
        named = {each.mention.kind: each.mention.name} if each.mention else {}
        add(parent, "evidence", each.text, **place, **named, term=each.term, weight=each.weight)
