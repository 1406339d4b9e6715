"""The routes behind the review page. They are the page's own, and no part of the documented API."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct

from semclf.web.bodies import read, reply
from semclf.web.runners import WHOLE_CORPUS, Isolated


class Reviewing(Struct, forbid_unknown_fields=True):
    reviewer: Annotated[str, Meta(pattern=r"\S", max_length=60)]


class Opening(Reviewing):
    position: int | None = None


class Answering(Reviewing):
    position: int
    label: str
    settles: bool = False


def router(review: Isolated) -> APIRouter:
    routes = APIRouter(prefix="/api/review", include_in_schema=False)

    @routes.post("/note")
    async def note(request: Request) -> Response:
        given = await read(request, Opening)
        return reply(await review("note", given.reviewer.strip(), given.position))

    @routes.post("/answer")
    async def answer(request: Request) -> Response:
        given = await read(request, Answering)
        return reply(
            await review("answer", given.reviewer.strip(), given.position, given.label, given.settles)
        )

    @routes.post("/undo")
    async def undo(request: Request) -> Response:
        return reply(await review("undo", (await read(request, Reviewing)).reviewer.strip()))

    @routes.post("/results")
    async def results() -> Response:
        return reply(await review("results", seconds=WHOLE_CORPUS))

    return routes
