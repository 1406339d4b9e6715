"""Where work runs, so that the server goes on answering."""

import asyncio
import signal
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from semclf.errors import SemclfError
from semclf.registry import Registry
from semclf.runtime.workers import WorkerError, Workers

Answer = TypeVar("Answer")
MEMORY = 4 << 30
"""Bytes that a process which runs rules may take, on Linux."""
WHOLE_CORPUS = 120
"""Seconds for a call that reads every note at once."""
BRIEF = 5000
"""Work on fewer characters takes less time than handing it to a thread."""


class Local:
    """Runs our own code, which always ends, one call at a time."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()

    async def __call__(self, work: Callable[..., Answer], *arguments: Any, size: int = BRIEF) -> Answer:
        async with self._turn:
            return work(*arguments) if size < BRIEF else await asyncio.to_thread(work, *arguments)


class Isolated:
    """Runs a user's rules in a process that can be killed, as a thread caught in a regex cannot.

    The process has a copy of `target`, whose `warm` it calls first. A call names one of its methods.
    """

    def __init__(self, target: Any, registry: Registry, seconds: float) -> None:
        self._start = partial(Workers, 1, partial(_dispatch, target), registry)
        self._seconds, self._turn = seconds, asyncio.Lock()
        self._running: tuple[Workers, Any] | None = None

    def start(self) -> tuple[Workers, Any]:
        if self._running is None:
            workers = self._start()
            self._running = workers, workers.submit(("warm", (), 0))
        return self._running

    def close(self) -> None:
        if self._running:
            self._running[0].close()
        self._running = None

    async def __call__(self, method: str, *arguments: Any, seconds: float = 0) -> Any:
        """`seconds` raises the limit, for a call that reads a whole corpus."""
        seconds = max(seconds, self._seconds)
        async with self._turn:
            workers, warming = self.start()
            try:
                if not warming.done():
                    await asyncio.wrap_future(warming)
                async with asyncio.timeout(seconds):
                    return await asyncio.wrap_future(workers.submit((method, arguments, seconds)))
            except TimeoutError:
                cause = f"ran past the limit of {seconds:g} s (--time-limit)"
            except WorkerError:
                cause = "ran out of memory, or met a fault in semclf or a plugin"
            self.close()
            self.start()
            raise SemclfError(f"The rules were stopped: they {cause}.")


def _dispatch(target: Any, call: tuple[str, tuple[Any, ...], float]) -> Any:
    method, arguments, seconds = call
    if sys.platform != "linux":
        return getattr(target, method)(*arguments)
    if method == "warm":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if hard == resource.RLIM_INFINITY or hard > MEMORY:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        return target.warm()
    signal.alarm(int(seconds) + 5)  # ends the process even if the server was killed meanwhile
    try:
        return getattr(target, method)(*arguments)
    finally:
        signal.alarm(0)
