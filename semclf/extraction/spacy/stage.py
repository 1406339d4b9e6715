"""A user's spaCy pipeline as a stage: it supplies entities, or edits our mentions."""

import spacy
from msgspec.structs import replace
from spacy.tokens import Doc

from semclf.errors import RecordError, SemclfError
from semclf.extraction.pipeline import Extraction
from semclf.extraction.spacy import documents
from semclf.extraction.spacy.components import Component, FindingsComponent
from semclf.extraction.spacy.entities import problem_entities, with_entities
from semclf.notes import MENTION_FIELDS, Note


class SpacyStage:
    """Each Doc enters the pipeline with our mentions in its span groups."""

    def __init__(self, name: str, extraction: Extraction) -> None:
        try:
            self._nlp = spacy.load(name)
        except (OSError, ValueError) as error:
            raise SemclfError(
                f"Cannot load the spaCy pipeline '{name}'. Name an installed one or a folder, and give the "
                f"file that defines its own components with --plugin. {str(error).splitlines()[0]}"
            ) from None
        self._extractor = extraction.extractor
        parts: list[object] = [part for _, part in self._nlp.pipeline]
        ours = [part for part in parts if isinstance(part, Component)]
        for component in ours:
            component.extraction = component.extraction.with_knowledge_of(extraction)
        self._judges_entities = any(isinstance(component, FindingsComponent) for component in ours)

    def __call__(self, notes: list[Note]) -> list[Note]:
        return list(map(self._read, notes, self._nlp.pipe(map(self._doc, notes))))

    def _doc(self, note: Note) -> Doc:
        if len(note.text) > self._nlp.max_length:
            raise RecordError(f"it is over the spaCy pipeline's limit of {self._nlp.max_length:,} characters")
        doc = self._nlp.make_doc(note.text)
        doc._.note_date = note.date and note.date.isoformat()
        documents.put_layout(doc, note, self._extractor.layout.defaults)
        documents.put_mentions(doc, note)
        return doc

    def _read(self, note: Note, doc: Doc) -> Note:
        if doc.text != note.text:
            raise RecordError("the spaCy pipeline changed its text")
        doc.spans.setdefault("findings")
        fields = "sections", "sentences", "patient", *MENTION_FIELDS
        edited = doc._.note
        note = replace(note, **{field: getattr(edited, field) for field in fields})
        if self._judges_entities:
            return note
        return with_entities(
            note, problem_entities(doc, None), self._extractor, self._extractor.layout.defaults
        )
