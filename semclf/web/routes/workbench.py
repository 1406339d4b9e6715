"""The routes behind the workbench. They are the page's own, and no part of the documented API."""

from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import Struct

from semclf.notes import Note
from semclf.query.diagnostics import RuleText, unknown
from semclf.web.editing import Document
from semclf.web.messages import Given, read, reply
from semclf.web.offer import Offer
from semclf.web.runners import Isolated


class Draft(Struct, forbid_unknown_fields=True):
    """The editor's text. `file` is one of the names that the server gave out, never a path."""

    file: str
    text: str


class Saving(Draft):
    version: str


class Trying(Draft):
    note: Given | int
    """A note, or its position in the corpus."""


class Exemplifying(Trying):
    label: str


def router(offer: Offer, bench: Isolated) -> APIRouter:
    routes, notes = APIRouter(prefix="/api/workbench", include_in_schema=False), offer.workbench.notes

    def document(name: str) -> Document:
        if name not in offer.documents:
            raise HTTPException(404, unknown("rule file", name[:100], offer.documents))
        return offer.documents[name]

    def source(draft: Draft) -> RuleText:
        return RuleText(document(draft.file).path, draft.text)

    def note(given: Given | int) -> Note:
        if isinstance(given, int) and given not in range(len(notes)):
            raise HTTPException(404, f"The corpus has {len(notes):,} notes, counted from 0.")
        return notes[given] if isinstance(given, int) else given.note()

    @routes.get("")
    async def outline() -> Response:
        files = {
            name: {"path": each.path, "writable": each.writable} for name, each in offer.documents.items()
        }
        return reply({"files": files, "notes": len(notes), "labelled": bool(offer.workbench.truth.column)})

    @routes.get("/notes/{position}")
    async def corpus_note(position: int) -> Response:
        found = note(position)
        return reply(Given(found.text, found.id, found.date, found.metadata))

    @routes.get("/file")
    async def open_file(name: str) -> Response:
        return reply(document(name).read())

    @routes.put("/file")
    async def save(request: Request) -> Response:
        given = await read(request, Saving)
        return reply(document(given.file).save(given.text, given.version))

    @routes.post("/inspect")
    async def inspect(request: Request) -> Response:
        given = await read(request, Trying)
        return reply(await bench("inspect", source(given), note(given.note)))

    @routes.post("/example")
    async def add_example(request: Request) -> Response:
        given = await read(request, Exemplifying)
        return reply({"text": await bench("add_example", source(given), note(given.note), given.label)})

    @routes.post("/score")
    async def score(request: Request) -> Response:
        return reply(await bench("score", source(await read(request, Draft))))

    return routes
