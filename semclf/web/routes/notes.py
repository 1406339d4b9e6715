"""The routes that extract, classify and give topics, for one note or a batch."""

from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import Meta, Struct

from semclf.learning.topics.shares import Topic
from semclf.notes import Decision, Level, Note, Rejected
from semclf.query.diagnostics import unknown
from semclf.web.bodies import GivenNote, Schemas, read, reply
from semclf.web.offer import Offer
from semclf.web.runners import Isolated, Local
from semclf.web.services import Answers

BATCH = 1000
_TEXT = "Fever and cough, no chest pain. Quit smoking in 1985."


def _examples(columns: Sequence[str] = ()) -> dict[str, Any]:
    """A model's columns are blank, which stands for a missing value."""
    more = {"metadata": dict.fromkeys(columns, "")} if columns else {}
    batch = [{"id": "a", "text": _TEXT, **more}, {"text": "Smokes.", **more}]
    return {"one note": {"text": _TEXT, **more}, "a batch": {"notes": batch}}


class GivenNotes(GivenNote):
    """One note, or a batch under `notes`."""

    text: str | None = None  # type: ignore[assignment]
    notes: Annotated[list[GivenNote], Meta(max_length=BATCH)] | None = None

    def each(self) -> list[Note]:
        if self.notes is None and self.text is not None:
            return [self.note()]
        own_fields = self.text is not None or self.id is not None or self.date or self.time or self.metadata
        if self.notes is None or own_fields:
            raise HTTPException(422, 'Send one note as {"text": ...}, or a batch as {"notes": [...]}.')
        return [given.note(str(place)) for place, given in enumerate(self.notes, 1)]

    def answered(self, answers: Answers) -> Response:
        if self.notes is None and isinstance(answers[0], Rejected):
            raise HTTPException(422, answers[0].error)
        results = [answer if isinstance(answer, Rejected) else msgspec.Raw(answer) for answer in answers]
        return reply(results[0] if self.notes is None else {"results": results})


class ClassifyNotes(GivenNotes):
    """One note, or a batch under `notes`."""

    classifier: Annotated[str | None, Meta(description="Needed where the server has several.")] = None
    level: Level | None = None
    explain: Annotated[bool, Meta(description="Trace each rule tried, or each term weighed.")] = False


class FolderDecision(Struct):
    """What a folder of rule files decides, by the files' names."""

    id: str
    labels: dict[str, str]
    decisions: dict[str, Decision]


class NoteTopics(Struct):
    id: str
    topics: list[Topic]


class Batch(Struct):
    results: Annotated[
        list[dict[str, Any]],
        Meta(description='In order, what each note would get alone, or {"id", "error"} if it was rejected.'),
    ]


def router(offer: Offer, schemas: Schemas, local: Local, rules: Isolated) -> APIRouter:
    routes, service = APIRouter(prefix="/api", tags=["notes"]), offer.note_service
    first = offer.classifiers[0]
    columns = service.model.columns if service.model and first == offer.model_name else ()
    named = {title: {"classifier": first, **body} for title, body in _examples(columns).items()}

    @routes.post(
        "/classify", **schemas.route(Decision, FolderDecision, Batch, body=ClassifyNotes, examples=named)
    )
    async def classify(request: Request) -> Response:
        """Labels notes by rules or by the model, with the evidence for each label."""
        given = await read(request, ClassifyNotes)
        name, notes = _chosen(given.classifier, offer.classifiers), given.each()
        options = notes, given.level or offer.level, given.explain
        if name in offer.rules:
            return given.answered(await rules("classify", offer.rules[name], *options))
        return given.answered(await local(service.classify, *options, size=_size(notes)))

    @routes.post("/extract", **schemas.route(Note, Batch, body=GivenNotes, examples=_examples()))
    async def extract(request: Request) -> Response:
        """Finds the problems in notes, each with its certainty, status and subject."""
        notes = (given := await read(request, GivenNotes)).each()
        return given.answered(await local(service.extract, notes, size=_size(notes)))

    @routes.post("/topics", **schemas.route(NoteTopics, Batch, body=GivenNotes, examples=_examples()))
    async def topics(request: Request) -> Response:
        """Gives the most probable of the model's topics for each note, with their words."""
        notes = (given := await read(request, GivenNotes)).each()
        return given.answered(await local(service.topics, notes, size=_size(notes)))

    return routes


def _chosen(name: str | None, known: list[str]) -> str:
    if name is None and len(known) > 1:
        raise HTTPException(422, f"Name a `classifier`: {', '.join(known)}.")
    if name is not None and name not in known:
        raise HTTPException(404, unknown("classifier", name[:100], known))
    return name or known[0]


def _size(notes: list[Note]) -> int:
    """A note costs about as much as a hundred more characters."""
    return sum(len(note.text) + 100 for note in notes)
