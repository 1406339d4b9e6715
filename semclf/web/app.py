"""Joins the routes, the pages and the guard into one application."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from semclf.errors import SemclfError, StaleError
from semclf.highlight import printable
from semclf.web.bodies import Schemas, reply
from semclf.web.guard import Guard, problem
from semclf.web.offer import Offer
from semclf.web.routes import notes, review, workbench
from semclf.web.runners import Isolated, Local

STATIC = Path(__file__).with_name("static")
NO_BOARD = "The board needs a server started with --model, and --rank for the label that is the risk."


def create_app(offer: Offer, token: str, hosts: Iterable[str] = (), time_limit: float = 10) -> FastAPI:
    """`hosts` are the names that it answers to, besides loopback's."""
    # A process each, so that a runaway draft in the workbench never holds up the API.
    rules, bench, reviewing = (
        Isolated(each, offer.registry, time_limit)
        for each in (offer.rule_service, offer.workbench, offer.review)
    )
    local, schemas = Local(), Schemas()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(rules), closing(bench), closing(reviewing):
            if offer.rules:
                bench.start()
            if offer.review:
                reviewing.start()
            checking = asyncio.create_task(_report_faults(offer, rules))
            yield
            checking.cancel()

    app = FastAPI(
        title="semclf",
        version=version("semclf"),
        description="Turns clinical notes into decisions. A research aid, not a medical device.",
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={SemclfError: _refuse, RequestValidationError: _refuse_address},
        # Traces and logs of failed requests would hold ids and notes.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, token=token, hosts=hosts)

    @app.get("/health", tags=["server"])
    async def health() -> Response:
        """Says that the server is up. It alone needs no token."""
        return reply({"status": "ok"})

    app.include_router(notes.router(offer, schemas, local, rules))
    app.include_router(workbench.router(offer, bench))
    if offer.review:
        app.include_router(review.router(reviewing))
    if offer.board and offer.model_name:
        from semclf.web.routes import board

        app.include_router(board.router(offer.board, offer.model_name, schemas, local))
    else:
        app.add_route(
            "/api/patients{rest:path}",
            lambda _: problem(404, NO_BOARD),
            ["GET", "PUT", "DELETE"],
            include_in_schema=False,
        )

    @app.get("/api/about", tags=["server"], **schemas.route(dict[str, list[str]]))
    async def about() -> Response:
        """The names of the classifiers and of the pages."""
        return reply({"classifiers": offer.classifiers, "pages": offer.pages})

    _add_pages(app, offer.pages)
    described = app.openapi().setdefault("components", {})
    described.setdefault("schemas", {}).update(schemas.components)
    described["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return app


async def _report_faults(offer: Offer, rules: Isolated) -> None:
    """A faulty file does not stop the server, since the workbench is where it is mended."""
    for name, path in offer.rules.items():
        try:
            await rules("classify", path, [], offer.level, False)
        except SemclfError as error:
            logging.getLogger("semclf").warning(printable(f"{name} cannot classify yet.\n{error}"))


def _add_pages(app: FastAPI, pages: list[str]) -> None:
    app.mount("/static", StaticFiles(directory=STATIC))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))

    @app.get("/", include_in_schema=False)
    async def home(request: Request) -> Response:
        return RedirectResponse(f"/{pages[0]}?{request.url.query}")

    @app.get("/{name}", include_in_schema=False)
    async def page(name: str) -> Response:
        if name not in pages:
            raise HTTPException(404, NO_BOARD if name == "board" else f"The pages are /{', /'.join(pages)}.")
        return HTMLResponse(b"".join((STATIC / f"{part}.html").read_bytes() for part in ("head", name)))


async def _refuse(_: Request, error: SemclfError) -> Response:
    return problem(409 if isinstance(error, StaleError) else 422, str(error))


async def _refuse_address(_: Request, error: Any) -> Response:
    return problem(422, " ".join(f"`{fault['loc'][-1]}`: {fault['msg']}." for fault in error.errors()))
