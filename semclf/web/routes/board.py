"""The routes that admit, update, list and discharge the board's patients."""

import datetime
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Request, Response
from msgspec import Meta, Struct

from semclf.web.board import Admission, Board, PatientView
from semclf.web.bodies import GivenNote, Schemas, read, reply
from semclf.web.runners import Local

Id = Annotated[str, Path(min_length=1, max_length=200, description="The patient, or the visit.")]
_TRIAGE_NOTE = "FEVER, CONFUSION. shaking chills, lethargic."


class Standings(Struct):
    model: str
    label: str
    outcome: str
    since: Annotated[datetime.datetime, Meta(description="When the server started, with an empty board.")]
    patients: list[Admission]


def router(board: Board, model: str, schemas: Schemas, local: Local) -> APIRouter:
    routes = APIRouter(prefix="/api/patients", tags=["board"])
    example = {"text": _TRIAGE_NOTE, "metadata": dict.fromkeys(board.model.columns, "")}

    @routes.get("", **schemas.route(Standings))
    async def list_patients() -> Response:
        """The patients who are present, the highest risk first. Any without a score come before them."""
        return reply(Standings(model, board.label, board.outcome, board.since, board.ranking()))

    @routes.put("/{id:path}", **schemas.route(Admission, body=GivenNote, examples={"a triage note": example}))
    async def admit_or_update(id: Id, request: Request) -> Response:
        """Sets a patient's note. An older one gets 409. One that cannot be scored gets 422, and is listed."""
        note = (await read(request, GivenNote)).note(id)
        if note.id != id:
            raise HTTPException(422, "The `id` in the body is not the one in the address.")
        patient = await local(board.put, note, datetime.datetime.now(datetime.UTC), size=len(note.text))
        if patient.error:
            raise HTTPException(422, f"{patient.error} The patient is on the board, without a score.")
        return reply(patient)

    @routes.get("/{id:path}", **schemas.route(PatientView))
    async def view_patient(id: Id) -> Response:
        """The note with its findings, its most probable topics, and what drove the score."""
        return _if_present(await local(board.chart, id))

    @routes.delete("/{id:path}", **schemas.route(Admission))
    async def discharge(id: Id) -> Response:
        """Takes a patient off the board, and forgets their note."""
        return _if_present(await local(board.discharge, id, size=0))

    return routes


def _if_present(answer: Any) -> Response:
    if answer is None:
        raise HTTPException(404, "No patient with that id is on the board.")
    return reply(answer)
