"""Stops a rule that runs too long, even inside a regular expression."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread


class OutOfTime(BaseException):
    """Not an Exception, so that no library takes it for a failure of its own."""


def too_long(seconds: float) -> str:
    return f"ran past the limit of {seconds:g} s. Simplify it, or raise the file's `time-limit`."


def _expire(*_: object) -> None:
    raise OutOfTime


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raises OutOfTime after this much processor time, so that a busy machine rejects no more notes.

    Python has such a timer only in the main thread, and not on Windows.
    """
    if not hasattr(signal, "setitimer") or current_thread() is not main_thread():
        yield
        return
    handler = signal.signal(signal.SIGVTALRM, _expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
