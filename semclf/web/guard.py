"""Stands before every request: checks Host, Origin and the token, and keeps notes out of the log."""

import logging
import re
import traceback
from asyncio import CancelledError
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from secrets import compare_digest

from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "localhost", "127.0.0.1", "::1"
_LOCKED = Path(__file__).with_name("static") / "locked.html"
_AUTHORITY = re.compile(r"(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d+))?")
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; "
        b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
]


class Guard:
    """A browser sends a cookie to every port of a host, and so to other users' servers on this machine.

    The cookie therefore opens only the empty pages. Whatever is under /api needs the token itself.
    """

    def __init__(self, app: ASGIApp, token: str, hosts: Iterable[str]) -> None:
        self.app, self.token = app, token.encode()
        self.hosts = {host.lower().strip("[]") for host in (*LOOPBACK, *hosts)}
        self.pages_key = sha256(b"pages " + self.token).hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        added = list(_HEADERS)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *added]
            await send(message)

        try:
            await (self._refusal(HTTPConnection(scope), added) or self.app)(scope, receive, send_guarded)
        except ClientDisconnect:
            pass
        except CancelledError:
            await problem(503, "The server is stopping.")(scope, receive, send_guarded)
        except Exception as error:
            # A library's message may quote a note, so only the frames and the type are shown.
            cause = f"The server failed with {type(error).__name__}. This is a fault in semclf or a plugin."
            logging.getLogger("semclf").error("".join([*traceback.format_tb(error.__traceback__), cause]))
            await problem(500, cause)(scope, receive, send_guarded)

    def _refusal(self, request: HTTPConnection, added: list[tuple[bytes, bytes]]) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        authority = _AUTHORITY.fullmatch(headers.get("host", "").lower())
        if not authority or (authority[1] or authority[2]) not in self.hosts:
            return problem(403, "The Host header does not name this server. Add the name with --allow-host.")
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{authority[0]}", f"https://{authority[0]}"):
            return problem(403, "The Origin header is another site's. Only this server's pages may call it.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if path == "/health" or (scheme.lower() in ("bearer", "token") and self._is_token(token.strip())):
            return None
        cookie, is_page = f"semclf-{authority[3] or ''}", not path.startswith("/api/")
        if self._is_token(request.query_params.get("token", "")):
            added.append(
                (b"set-cookie", f"{cookie}={self.pages_key}; HttpOnly; SameSite=Lax; Path=/".encode())
            )
            return None
        if is_page and compare_digest(request.cookies.get(cookie, "").encode(), self.pages_key.encode()):
            return None
        if is_page and "text/html" in headers.get("accept", ""):
            refusal: Response = HTMLResponse(_LOCKED.read_bytes(), 401)
        else:
            remedy = "Send `Authorization: Bearer TOKEN`, with the token that `semclf serve` printed."
            refusal = problem(401, f"The token is missing or wrong. {remedy}")
        refusal.headers["www-authenticate"] = "Bearer"
        return refusal

    def _is_token(self, given: str) -> bool:
        return compare_digest(given.encode(), self.token)


def problem(status: int, cause: str) -> Response:
    return JSONResponse({"detail": cause}, status)
