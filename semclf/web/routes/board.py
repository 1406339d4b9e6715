"""The routes that admit, update, list and discharge the board's patients."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Request, Response
from msgspec import Struct

from semclf.web.board import Admission, Board, Chart
from semclf.web.messages import Given, Schemas, read, reply
from semclf.web.runners import Local

Id = Annotated[str, Path(min_length=1, max_length=200, description="The patient, or the visit.")]
_EXAMPLES = {
    "a triage note": {"text": "FEVER, CONFUSION. shaking chills, lethargic.", "metadata": {"age": 84}}
}


class Ranking(Struct):
    model: str
    label: str
    outcome: str
    patients: list[Admission]


def router(board: Board, model: str, schemas: Schemas, local: Local) -> APIRouter:
    routes = APIRouter(prefix="/api/patients", tags=["board"])

    @routes.get("", **schemas.route(Ranking))
    async def list_patients() -> Response:
        """The patients who are present, the highest risk first. Any without a score come before them."""
        return reply(Ranking(model, board.label, board.outcome, board.ranking()))

    @routes.put("/{id:path}", **schemas.route(Admission, body=Given, examples=_EXAMPLES))
    async def admit_or_update(id: Id, request: Request) -> Response:
        """Sets a patient's note. One that cannot be scored gets 422, and the patient is listed as such."""
        note = (await read(request, Given)).note(id)
        if note.id != id:
            raise HTTPException(422, "The `id` in the body is not the one in the address.")
        patient = await local(board.put, note, size=len(note.text))
        if patient.error:
            raise HTTPException(422, f"{patient.error} The patient is on the board, without a score.")
        return reply(patient)

    @routes.get("/{id:path}", **schemas.route(Chart))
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
