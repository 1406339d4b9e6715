"""Cuts a corpus into batches and gets each one done: from the journal, in this process, or by a worker."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing
from itertools import chain, islice
from typing import Any

import msgspec

from semclf.formats.rejections import Place
from semclf.notes import Note, Rejected
from semclf.registry import Registry
from semclf.runtime.grouping import Timeline
from semclf.runtime.journal import Journal
from semclf.runtime.workers import Workers

NOTES, CHARACTERS = 1000, 400_000
"""A batch ends at whichever comes first."""
WORTH_A_WORKER = 6
"""How many batches repay a worker's start, where the user has not said how many workers to use."""


PlacedBatch = list[tuple[Place, Note | Timeline | Rejected]]


def batches(records: Iterable[tuple[Place, Any]]) -> Iterator[PlacedBatch]:
    """Their bounds depend on the input alone, so that any number of jobs writes the same bytes."""
    batch, notes, characters = [], 0, 0
    for placed in records:
        batch.append(placed)
        for note in placed[1].notes if type(placed[1]) is Timeline else placed[1:]:
            notes += 1
            characters += len(note.text) if type(note) is Note else 0
        if characters >= CHARACTERS or notes >= NOTES:
            yield batch
            batch, notes, characters = [], 0, 0
    if batch:
        yield batch


def finish_all(
    records: Iterable[tuple[Place, Any]],
    work: Callable[[PlacedBatch], Any],
    registry: Registry,
    jobs: int | None,
    identity: object = None,
    journal: Journal | None = None,
) -> Iterator[tuple[Any, bool]]:
    """What the work makes of each batch, in order, and whether that came from the journal.

    `identity` is all that the work depends on, other than the batch.
    """
    stream, encode = batches(records), msgspec.msgpack.Encoder(enc_hook=str).encode
    ahead, count = _look_ahead(stream, jobs)
    workers = None
    pending: deque[tuple[bytes, Any, bool]] = deque()

    def settle(leaving: int) -> Iterator[tuple[Any, bool]]:
        while len(pending) > leaving:
            digest, outcome, resumed = pending.popleft()
            done = outcome.result() if isinstance(outcome, Future) else outcome
            if journal and not resumed:
                journal.put(digest, done)
            yield done, resumed

    with ExitStack() as stack:
        for n, batch in enumerate(chain(ahead, stream)):
            digest = hashlib.sha256(encode([identity, n, batch])).digest() if journal else b""
            saved = journal and journal.get(digest)
            if not (saved or workers) and count > 1:
                workers = stack.enter_context(closing(Workers(count, work, registry)))
            pending.append((digest, saved or (workers.submit if workers else work)(batch), bool(saved)))
            yield from settle(3 * count if workers else 0)
        yield from settle(0)


def _look_ahead(stream: Iterator[PlacedBatch], jobs: int | None) -> tuple[list[PlacedBatch], int]:
    """The first batches, and the number of workers that they justify."""
    if jobs:
        ahead = list(islice(stream, jobs if jobs > 1 else 0))
        return ahead, len(ahead)
    ahead = list(islice(stream, 2 * WORTH_A_WORKER))
    if len(ahead) < 2 * WORTH_A_WORKER:
        return ahead, 0
    from semclf.runtime.capacity import affordable_workers  # its imports would slow a short run

    most = affordable_workers()
    ahead += islice(stream, max(0, most - 2) * WORTH_A_WORKER)
    return ahead, min(most, len(ahead) // WORTH_A_WORKER)
