"""The routes behind the workbench. They are the page's own, and no part of the documented API."""

import asyncio
from secrets import token_hex
from typing import Annotated

from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import Meta, Struct

from semclf.query.diagnostics import RuleText, unknown
from semclf.web.bodies import GivenNote, read, reply
from semclf.web.offer import Offer
from semclf.web.runners import WHOLE_CORPUS, Isolated
from semclf.web.workbench.bench import Chosen
from semclf.web.workbench.lists import Search
from semclf.web.workbench.open_files import OnDisk, RuleDocument, Side

SEARCHES = 1000
"""How many searches keep their addresses. They stay in memory, since what is looked for may be a name."""
Count = Annotated[int, Meta(ge=0)]


class Draft(Struct, forbid_unknown_fields=True):
    """The editor's text. `file` is one of the names that the server gave out, never a path."""

    file: str
    text: str


class Saving(Draft):
    base: str
    version: str
    prefer: Side | None = None


class Trying(Draft):
    note: GivenNote | int
    """A note, or its position in the corpus."""
    companions: list[GivenNote] = []
    """The earlier notes of an example's patient."""


class Exemplifying(Trying, kw_only=True):
    label: str
    whole: bool = True


class Completing(Draft):
    offset: Count


class Naming(Draft):
    concept: str
    phrase: str


class ListName(Struct):
    kind: str
    value: str | None = None


class Listing(Draft):
    query: ListName
    offset: Count = 0
    limit: Count = 100


class NoteId(Struct):
    id: str


def router(offer: Offer, bench: Isolated) -> APIRouter:
    routes, corpus = APIRouter(prefix="/api/workbench", include_in_schema=False), offer.workbench.corpus
    searches: dict[str, Search] = {}
    saving = asyncio.Lock()

    def document(name: str) -> RuleDocument:
        if name not in offer.documents:
            raise HTTPException(404, unknown("rule file", name[:100], offer.documents))
        return offer.documents[name]

    def source(draft: Draft) -> RuleText:
        return RuleText(document(draft.file).path, draft.text)

    def held(position: int) -> int:
        if position not in range(len(corpus.notes)):
            raise HTTPException(404, f"The corpus has {len(corpus.notes):,} notes, counted from 0.")
        return position

    def chosen(given: Trying) -> Chosen:
        if isinstance(given.note, int):
            return held(given.note)
        return [each.note() for each in (*given.companions, given.note)]

    @routes.get("")
    async def outline() -> Response:
        files = {
            name: {"path": str(each.path.resolve()), "own": each.path, "writable": each.writable}
            for name, each in offer.documents.items()
        }
        return reply({"files": files, "notes": len(corpus.notes)})

    @routes.get("/notes/{position}")
    async def corpus_note(position: int) -> Response:
        note = corpus.notes[held(position)]
        others = ((at, corpus.notes[at]) for at in corpus.patient(position).positions)
        timeline = [{"position": at, "id": each.id, "when": each.date} for at, each in others]
        return reply(
            {"note": GivenNote(note.text, note.id, note.date, metadata=note.metadata), "timeline": timeline}
        )

    @routes.post("/position")
    async def position(request: Request) -> Response:
        if (found := corpus.position((await read(request, NoteId)).id)) is None:
            raise HTTPException(404, "No note has that id. Search by id for a part of one.")
        return reply({"position": found})

    @routes.get("/file")
    async def open_file(name: str) -> Response:
        return reply(document(name).read())

    @routes.post("/merge")
    async def merge(request: Request) -> Response:
        given = await read(request, Saving)
        base = OnDisk(given.base, given.version)
        return reply(await asyncio.to_thread(document(given.file).merge, given.text, base, given.prefer))

    @routes.put("/file")
    async def save(request: Request) -> Response:
        given = await read(request, Saving)
        async with saving:
            base = OnDisk(given.base, given.version)
            return reply(await asyncio.to_thread(document(given.file).save, given.text, base))

    @routes.post("/inspect")
    async def inspect(request: Request) -> Response:
        given = await read(request, Trying)
        return reply(await bench("inspect", source(given), chosen(given)))

    @routes.post("/explain")
    async def explain(request: Request) -> Response:
        given = await read(request, Trying)
        return reply(await bench("explain", source(given), chosen(given)))

    @routes.post("/complete")
    async def complete(request: Request) -> Response:
        given = await read(request, Completing)
        return reply(await bench("complete", source(given), given.offset))

    @routes.post("/example")
    async def add_example(request: Request) -> Response:
        given = await read(request, Exemplifying)
        return reply(
            {"text": await bench("add_example", source(given), chosen(given), given.label, given.whole)}
        )

    @routes.post("/term")
    async def add_term(request: Request) -> Response:
        given = await read(request, Naming)
        return reply({"text": await bench("add_term", source(given), given.concept, given.phrase)})

    @routes.post("/score")
    async def score(request: Request) -> Response:
        return reply(await bench("score", source(await read(request, Draft))))

    @routes.post("/suggest")
    async def suggest(request: Request) -> Response:
        return reply(await bench("suggest", source(await read(request, Draft)), seconds=WHOLE_CORPUS))

    @routes.post("/searches")
    async def keep_search(request: Request) -> Response:
        searches[key := token_hex(4)] = await read(request, Search)
        if len(searches) > SEARCHES:
            del searches[next(iter(searches))]
        return reply({"key": key})

    @routes.post("/list")
    async def list_notes(request: Request) -> Response:
        given = await read(request, Listing)
        kind, value = given.query.kind, given.query.value or ""
        wanted = slice(given.offset, given.offset + given.limit)
        if kind != "search":
            return reply(await bench("select", source(given), kind, value, wanted))
        if value not in searches:
            raise HTTPException(404, "The server has started again since that search. Search again.")
        return reply(await bench("search", source(given), searches[value], wanted))

    return routes
