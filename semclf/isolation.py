"""Keeps a note or patient that cannot be processed from taking its batch with it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from semclf.errors import RecordError
from semclf.notes import Rejected

BATCH = 5000

NoteOrPatient = TypeVar("NoteOrPatient")
Processed = TypeVar("Processed")


def isolating(
    process: Callable[[list[NoteOrPatient]], Sequence[Processed]],
    items: list[NoteOrPatient],
    ids: Sequence[str],
) -> list[Processed | Rejected]:
    """Halves a batch that is too large, or that fails, until the items at fault stand alone."""
    if len(items) <= BATCH:
        try:
            return list(process(items)) if items else []
        except RecordError as error:
            if len(items) == 1:
                return [Rejected(ids[0], str(error))]
    half = len(items) // 2
    return isolating(process, items[:half], ids[:half]) + isolating(process, items[half:], ids[half:])
