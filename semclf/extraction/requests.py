"""A note as the readers are asked to read it, and the batches in which they do."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from semclf.extraction.layout.plain import PlainText, Spans
from semclf.extraction.lexicon.cues import Values
from semclf.extraction.problems.spans import checked
from semclf.notes import Note

BATCH_CHARACTERS = 100_000
"""Each reader goes through so much text before the next takes its turn, which keeps it in the CPU's cache."""


class Request(Struct, gc=False):
    note: Note
    spans: Spans
    """If there are any, exactly these are to be the findings."""
    defaults: Mapping[str, Values]
    """What each section says."""
    plain: PlainText | None = None
    """Where the note and the spans have been made plain, the way back."""
    written_spans: Spans = None

    @classmethod
    def of(cls, note: Note, spans: object, defaults: Mapping[str, Values]) -> Self:
        given = None if spans is None else checked(spans, note.text)
        if (plain := PlainText.of(note.text)) and (moved := plain.applied(note, given)):
            return cls(*moved, defaults, plain, given)
        return cls(note, given, defaults)

    def answered(self, note: Note) -> Note:
        """The note that has been read, with its offsets in the written text."""
        if not self.plain:
            return note
        note = self.plain.restored(note)
        if self.written_spans is None:
            return note
        pairs = zip(note.findings, self.written_spans, strict=True)
        return replace(
            note, findings=tuple(replace(f, start=a, end=b, text=note.text[a:b]) for f, (a, b) in pairs)
        )


@contextmanager
def collector_paused() -> Iterator[None]:
    """A batch holds many objects until it ends, and no cycles. Looking for some took a sixth of the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def batches(requests: Iterable[Request]) -> Iterator[list[Request]]:
    batch: list[Request] = []
    size = 0
    for request in requests:
        batch.append(request)
        size += len(request.note.text) + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
