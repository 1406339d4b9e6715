"""Reads and writes JSON as msgspec's Structs, and describes them to OpenAPI."""

import asyncio
import datetime
from contextlib import suppress
from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import HTTPException, Request, Response
from msgspec import Meta, Struct

from semclf.formats import limits
from semclf.formats.documents import plain_text
from semclf.notes import Note

Message = TypeVar("Message")
BYTES = 5_000_000
_REFERENCE = "#/components/schemas/{name}"
_encode = msgspec.json.Encoder(enc_hook=str).encode


class Refusal(Struct):
    detail: Annotated[str, Meta(description="The cause.")]


class GivenNote(Struct, forbid_unknown_fields=True):
    """A note. A text that is HTML, RTF or C-CDA is converted, and offsets count the converted text."""

    text: Annotated[str, Meta(examples=["Fever and cough, no chest pain. Quit smoking in 1985."])]
    id: Annotated[str | int | None, Meta(description="By default, its place in the request.")] = None
    date: datetime.date | None = None
    time: Annotated[
        Annotated[datetime.time, Meta(tz=False)] | None, Meta(description="Local, as 14:05:00.")
    ] = None
    metadata: Annotated[dict[str, Any], Meta(description="Other columns, for rules and models.")] = {}

    def note(self, default_id: str = "1") -> Note:
        limits.check_nesting(self.metadata)
        id = default_id if self.id is None else str(self.id)
        return Note(id, plain_text(self.text), self.date, self.metadata, time=self.time)


async def read(request: Request, kind: type[Message]) -> Message:
    body = await _body(request)
    try:
        return msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf"), type=kind)
    except msgspec.ValidationError as error:
        raise HTTPException(422, f"{error}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HTTPException(400, f"The body is not JSON in UTF-8. {error}.") from None
    except RecursionError:
        raise HTTPException(422, f"{limits.TOO_DEEP.capitalize()}.") from None


async def _body(request: Request) -> bytearray:
    body, chunks = bytearray(), request.stream()
    if int(request.headers.get("content-length", 0)) <= BYTES:
        async for chunk in chunks:
            body += chunk
            if len(body) > BYTES:
                break
        else:
            return body
    # A client that is cut off while it sends never reads the answer, so the rest is dropped for a moment.
    with suppress(TimeoutError):
        async with asyncio.timeout(0.5):
            async for _ in chunks:
                pass
    raise HTTPException(413, f"The request is over the limit of {BYTES:,} bytes. Send less at a time.")


def reply(value: Any) -> Response:
    return Response(_encode(value), media_type="application/json")


class Schemas:
    """Gathers the types that routes name, for the `components` of the OpenAPI document."""

    def __init__(self) -> None:
        self.components: dict[str, Any] = {}

    def route(
        self, *answers: Any, body: Any = None, examples: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        """The keywords that describe a route to FastAPI."""
        responses = {
            200: {"description": "Done.", "content": self._content(*answers)},
            "4XX": {"description": "Refused.", "content": self._content(Refusal)},
        }
        extra: dict[str, Any] = {"security": [{"token": []}]}
        if body:
            extra["requestBody"] = {"required": True, "content": self._content(body, examples=examples)}
        return {"responses": responses, "openapi_extra": extra}

    def _content(self, *kinds: Any, examples: dict[str, Any] | None = None) -> dict[str, Any]:
        schemas, components = msgspec.json.schema_components(kinds, ref_template=_REFERENCE)
        self.components |= components
        shown = {"examples": {name: {"value": value} for name, value in examples.items()}} if examples else {}
        return {
            "application/json": {"schema": {"anyOf": list(schemas)} if kinds[1:] else schemas[0], **shown}
        }
