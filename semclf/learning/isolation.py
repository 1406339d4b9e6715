"""Keeps a note or patient that cannot be scored from taking its batch with it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from semclf.errors import RecordError
from semclf.notes import Decision, Rejected

BATCH = 5000

NoteOrPatient = TypeVar("NoteOrPatient")


def isolating(
    decide: Callable[[Sequence[NoteOrPatient]], Sequence[Decision]],
    items: Sequence[NoteOrPatient],
    ids: Sequence[str],
) -> list[Decision | Rejected]:
    """Halves a batch that is too large, or that fails, until the items at fault stand alone."""
    if len(items) <= BATCH:
        try:
            return list(decide(items))
        except RecordError as error:
            if len(items) == 1:
                return [Rejected(ids[0], str(error))]
    half = len(items) // 2
    return isolating(decide, items[:half], ids[:half]) + isolating(decide, items[half:], ids[half:])
