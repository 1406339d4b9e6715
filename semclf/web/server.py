"""Listens, says where, and serves until it is interrupted."""

import ipaddress
import os
import re
import secrets
import socket
from collections.abc import Callable, Sequence

from semclf.errors import SemclfError

try:
    import fastapi_offline  # noqa: F401
    import uvicorn
except ImportError:
    raise SemclfError(
        'The server needs the `web` extra. In a clone of semclf: pip install ".[web]"'
    ) from None

from semclf.web.app import NO_BOARD, create_app
from semclf.web.offer import Offer

TITLES = {"Workbench": "workbench", "Review": "review", "Triage board": "board", "API": "docs"}


class Server:
    """The port is taken first, so that one in use is reported before anything slow is loaded."""

    def __init__(self, host: str, port: int, allowed: Sequence[str] = ()) -> None:
        # The environment, since other users of the machine can read a command line.
        self.token = os.environ.get("SEMCLF_TOKEN") or secrets.token_urlsafe(24)
        if not re.fullmatch(r"[\w.~-]{16,}", self.token, re.ASCII):
            raise SemclfError("SEMCLF_TOKEN must be 16 or more letters, digits, hyphens or underscores.")
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._socket = socket.create_server((host, port), family=family)
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "the name is not known"
            raise SemclfError(
                f"Cannot listen on {host}:{port}: {cause}. Try another --port or --host."
            ) from None
        bound, port = self._socket.getsockname()[:2]
        self._address = ipaddress.ip_address(bound)
        name = socket.gethostname() if self._address.is_unspecified else host
        self._hosts, self.url = [name, *allowed], f"http://{f'[{name}]' if ':' in name else name}:{port}"

    def run(self, offer: Offer, time_limit: float, warn: Callable[[str], None]) -> None:
        app = create_app(offer, self.token, self._hosts, time_limit)
        if not self._address.is_loopback:
            warn("Other machines can connect, and nothing is encrypted. Put a TLS proxy in front.")
        if offer.model_name and not (offer.board or offer.review):
            warn(NO_BOARD)
        for title, page in TITLES.items():
            if page in offer.pages:
                print(f"{title:14}{self.url}/{page}?token={self.token}")
        print(f"{'Token':14}{self.token}\nPress Ctrl-C to stop.", flush=True)
        # An access log would hold the token and patients' ids.
        config = uvicorn.Config(
            app,
            access_log=False,
            log_level="warning",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=2,
        )
        uvicorn.Server(config).run([self._socket])
