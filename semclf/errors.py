"""Errors that a user can act on. A message gives the place, the cause and the remedy, never note text."""

from collections.abc import Iterable
from difflib import get_close_matches


class SemclfError(Exception):
    """A wrong call or unusable input. The command line prints it and exits 2."""


class RecordError(SemclfError):
    """One note cannot be processed. A run reports it, goes on, and exits 1."""


class StaleError(SemclfError):
    """A change came too late: what it would replace is newer. The server answers 409."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A suggestion to append to a message, or nothing if no known name is close."""
    close = get_close_matches(name, list(known), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""
