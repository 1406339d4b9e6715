"""Extraction as two spaCy components. They read the text and not the tokens, so any tokenizer will do."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, Self

import msgspec
import numpy as np
import spacy
from msgspec.structs import replace
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from semclf.errors import SemclfError
from semclf.extraction.lexicon.cues import Values
from semclf.extraction.pipeline import EDITED, Extraction, term_file
from semclf.extraction.spacy import documents
from semclf.extraction.spacy.entities import is_problem, problem_entities, with_entities
from semclf.extraction.spacy.tokenizer import NAME as TOKENIZER
from semclf.extraction.spacy.tokenizer import text_of
from semclf.files import FileCopy
from semclf.notes import Note

Entities = bool | Literal["both"] | None


class Component:
    """Saves what a user added with the pipeline, so that it loads where the files are gone."""

    def __init__(self, read: Callable[[], Extraction]) -> None:
        self._read = read

    @cached_property
    def extraction(self) -> Extraction:
        return self._read()

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        kept = self.extraction.portable()
        return msgspec.msgpack.encode(msgspec.structs.astuple(kept))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        fields = dict(zip(Extraction.__struct_fields__, msgspec.msgpack.decode(data), strict=False))
        self.extraction = msgspec.convert(fields, Extraction)
        return self

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(Path(path).read_bytes())


class LayoutComponent(Component):
    def __call__(self, doc: Doc) -> Doc:
        extractor = self.extraction.extractor
        note = extractor.segment(Note("1", text_of(doc)))
        if not doc.has_annotation("DEP"):  # a parser's sentences cannot be changed
            marks = np.full(len(doc), -1, np.int64)
            marks[:1] = 1
            for first, _ in documents.token_bounds(doc, note.sentences[1:]):
                marks[first] = 1
            doc.from_array([SENT_START], marks.view(np.uint64))  # type: ignore[arg-type]
        documents.put_layout(doc, note, extractor.layout.defaults)
        return doc


class FindingsComponent(Component):
    def __init__(
        self, read: Callable[[], Extraction], nlp: Language, entities: Entities, labels: list[str] | None
    ) -> None:
        super().__init__(read)
        self._nlp, self._entities, self._labels = nlp, entities, labels

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            laid_out, defaults = zip(*map(_laid_out, batch), strict=True)
            notes = self.extraction.extractor.find(laid_out, defaults=defaults)
            found = list(map(self._with_entities, batch, notes, defaults))
            for doc, own, note in zip(batch, found, self.extraction.finish(found), strict=True):
                documents.put_mentions(doc, replace(note, lexicon=EDITED) if own.lexicon else note)
                yield doc

    def _with_entities(self, doc: Doc, note: Note, defaults: Mapping[str, Values]) -> Note:
        recognised = self._entities is not False and doc.has_annotation("ENT_IOB")
        if self._entities is True and not recognised:
            raise SemclfError("semclf_findings has entities=True. Add it after the entity recogniser.")
        if not recognised:
            return note
        entities = problem_entities(doc, self._labels)
        if self._entities is True or (self._entities is None and (entities or self._recognises_problems())):
            note = replace(note, findings=())
        elif not entities:
            return note
        return with_entities(note, entities, self.extraction.extractor, defaults)

    def _recognises_problems(self) -> bool:
        nlp = self._nlp
        recognisers = (name for name in nlp.pipe_names if "doc.ents" in nlp.get_pipe_meta(name).assigns)
        labels = (label for name in recognisers for label in getattr(nlp.get_pipe(name), "labels", ()))
        return any(is_problem(label, self._labels) for label in labels)


def _laid_out(doc: Doc) -> tuple[Note, dict[str, Values]]:
    if not documents.has_layout(doc):
        raise SemclfError(
            "semclf_findings needs sections and sentences. "
            "Add them first: nlp.add_pipe('semclf_layout', before='semclf_findings')."
        )
    return documents.laid_out(doc)


@Language.factory(
    "semclf_layout", default_config={"sections": []}, assigns=["token.is_sent_start", "doc.spans"]
)
def make_layout(nlp: Language, name: str, sections: list[str]) -> LayoutComponent:
    return LayoutComponent(partial(_read, sections=sections))


@Language.factory(
    "semclf_findings",
    default_config={
        "terms": [], "cues": [], "words": [], "stages": [], "negex": False, "entities": None, "labels": None,
    },
    requires=["token.is_sent_start", "doc.spans"],
    assigns=["doc.spans"],
)  # fmt: skip
def make_findings(
    nlp: Language,
    name: str,
    terms: list[str],
    cues: list[str],
    words: list[str],
    stages: list[str],
    negex: bool,
    entities: Entities,
    labels: list[str] | None,
) -> FindingsComponent:
    """docs/reference/spacy.md describes the settings."""
    read = partial(_read, terms=terms, cues=cues, words=words, stages=["negex"] * negex + stages)
    return FindingsComponent(read, nlp, entities, labels)


def _read(terms: Iterable[str] = (), stages: Iterable[str] = (), **files: Iterable[str]) -> Extraction:
    copies = {kind: tuple(map(FileCopy.read, paths)) for kind, paths in files.items()}
    return Extraction(terms=tuple(map(term_file, terms)), stages=tuple(stages), **copies)  # type: ignore[arg-type]


def pipeline(extraction: Extraction) -> Language:
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": TOKENIZER}}})
    for name in "semclf_layout", "semclf_findings":
        nlp.add_pipe(name).extraction = extraction  # type: ignore[attr-defined]
    return nlp
