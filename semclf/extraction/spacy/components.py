"""The stages of extraction as spaCy components.

They read the text and not the tokens, so they give the same findings behind any tokenizer. What they find
is kept in the span groups themselves, which spaCy saves with a Doc and sends between processes.
"""

import datetime
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import msgspec
import numpy as np
import spacy
from spacy.attrs import IDX, SENT_START
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from semclf.errors import SemclfError
from semclf.extraction.lexicon.cues import Values
from semclf.extraction.pipeline import Extraction
from semclf.extraction.spacy.tokenizer import NAME as TOKENIZER
from semclf.extraction.spacy.tokenizer import text_of
from semclf.files import FileCopy
from semclf.notes import Concept, Finding, Note, Section, Sentence

SECTIONS, FINDINGS = "sections", "findings"
Saved = tuple[tuple[Concept, ...], tuple[FileCopy, ...], tuple[FileCopy, ...]]
_LAYOUT = msgspec.msgpack.Decoder(tuple[tuple[Section, ...], tuple[Sentence, ...], dict[str, Values]])


class Component:
    """Saves what a user added with the pipeline, so that it loads where the files are gone."""

    def __init__(self, read: Callable[[], Extraction]) -> None:
        self._read = read

    @cached_property
    def extraction(self) -> Extraction:
        return self._read()

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        kept = self.extraction.portable()
        return msgspec.msgpack.encode((kept.terms, kept.cues, kept.sections))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Component":
        saved: Saved = msgspec.msgpack.decode(data, type=Saved)
        self.extraction = Extraction(*saved)
        return self

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> "Component":
        return self.from_bytes(Path(path).read_bytes())


class LayoutStage(Component):
    def __call__(self, doc: Doc) -> Doc:
        layout = self.extraction.extractor.layout
        sections, sentences = layout.read(text_of(doc))
        if not doc.has_annotation("DEP"):  # a parser's sentences cannot be changed
            marks = np.full(len(doc), -1, np.int64)
            marks[:1] = 1
            for first, _ in _tokens(doc, sentences[1:]):
                marks[first] = 1
            doc.from_array([SENT_START], marks.view(np.uint64))  # type: ignore[arg-type]
        names = [section.name for section in sections]
        defaults = {name: layout.defaults[name] for name in names if name in layout.defaults}
        attrs = {"layout": msgspec.msgpack.encode((sections, sentences, defaults))}
        doc.spans[SECTIONS] = SpanGroup(doc, name=SECTIONS, attrs=attrs, spans=_spans(doc, sections, names))
        return doc


class FindingsStage(Component):
    def __init__(self, entities: bool | None, read: Callable[[], Extraction]) -> None:
        super().__init__(read)
        self._entities = entities

    def __call__(self, doc: Doc) -> Doc:
        if SECTIONS not in doc.spans or "layout" not in doc.spans[SECTIONS].attrs:
            raise SemclfError(
                "semclf_findings needs sections and sentences. "
                "Add them first: nlp.add_pipe('semclf_layout', before='semclf_findings')."
            )
        given = doc.has_annotation("ENT_IOB") if self._entities is None else self._entities
        if given and not doc.has_annotation("ENT_IOB"):
            raise SemclfError("semclf_findings has entities=True. Add it after the entity recogniser.")
        spans = [(entity.start_char, entity.end_char) for entity in doc.ents] if given else None
        note, defaults = _laid_out(doc)
        (note,) = self.extraction.finish([self.extraction.extractor.find(note, spans, defaults=defaults)])
        attrs = {"lexicon": note.lexicon, FINDINGS: list(map(msgspec.msgpack.encode, note.findings))}
        found = _spans(doc, note.findings, [finding.problem for finding in note.findings])
        doc.spans[FINDINGS] = SpanGroup(doc, name=FINDINGS, attrs=attrs, spans=found)
        return doc


@Language.factory(
    "semclf_layout", default_config={"sections": []}, assigns=["token.is_sent_start", "doc.spans"]
)
def make_layout(nlp: Language, name: str, sections: list[str]) -> LayoutStage:
    return LayoutStage(partial(_extraction, sections=sections))


@Language.factory(
    "semclf_findings",
    default_config={"terms": [], "cues": [], "negex": False, "entities": None},
    requires=["token.is_sent_start", "doc.spans"],
    assigns=["doc.spans"],
)
def make_findings(
    nlp: Language, name: str, terms: list[str], cues: list[str], negex: bool, entities: bool | None
) -> FindingsStage:
    """`entities`: judge `doc.ents` and not our own mentions. By default, where a Doc has been given any."""
    return FindingsStage(entities, partial(_extraction, terms=terms, cues=cues, negex=negex))


_extraction = resolve_name("semclf.runtime.extractions:read_extraction")


def pipeline(extraction: Extraction) -> Language:
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": TOKENIZER}}})
    for stage in (
        nlp.add_pipe("semclf_layout"),
        nlp.add_pipe("semclf_findings", config={"negex": "negex" in extraction.stages}),
    ):
        stage.extraction = extraction  # type: ignore[attr-defined]
    return nlp


def _tokens(doc: Doc, parts: Sequence[Any]) -> list[tuple[int, int]]:
    """For each part, the first token that it touches and the one after its last."""
    starts = doc.to_array(IDX).tolist() if parts else []
    return [(bisect_right(starts, part.start) - 1, bisect_right(starts, part.end - 1)) for part in parts]


def _spans(doc: Doc, parts: Sequence[Any], labels: list[str]) -> list[Span]:
    """A span's id is its place in the list."""
    return [Span(doc, start, end, labels[i], span_id=i) for i, (start, end) in enumerate(_tokens(doc, parts))]


def _laid_out(doc: Doc) -> tuple[Note, dict[str, Values]]:
    sections, sentences, defaults = _LAYOUT.decode(doc.spans[SECTIONS].attrs["layout"])
    date = doc._.note_date and datetime.date.fromisoformat(str(doc._.note_date)[:10])
    return Note("1", text_of(doc), date, {}, sections, sentences), defaults


def _note(doc: Doc) -> Note | None:
    if FINDINGS not in doc.spans:
        return None
    attrs = doc.spans[FINDINGS].attrs
    findings = tuple(msgspec.msgpack.decode(data, type=Finding) for data in attrs[FINDINGS])
    return msgspec.structs.replace(_laid_out(doc)[0], findings=findings, lexicon=attrs["lexicon"])


def _finding(span: Span) -> Finding | None:
    """For a span of `doc.spans["findings"]`, or any other with the same tokens, such as an entity."""
    group = span.doc.spans.get(FINDINGS, ())
    likely = [group[span.id]] if span.id < len(group) else []
    for candidates in likely, group:
        for other in candidates:
            if (other.start, other.end) == (span.start, span.end):
                return msgspec.msgpack.decode(group.attrs[FINDINGS][other.id], type=Finding)
    return None


Doc.set_extension("note_date", default=None, force=True)
Doc.set_extension("note", getter=_note, force=True)
Span.set_extension("finding", getter=_finding, force=True)
