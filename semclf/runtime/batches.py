"""Cuts a corpus into batches and gets each one done: from the journal, in this process, or by a worker."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from semclf.notes import Note
from semclf.runtime.corpus import Corpus, Placed
from semclf.runtime.journal import Done, Journal
from semclf.runtime.workers import Workers

NOTES, CHARACTERS = 1000, 400_000
"""A batch ends at whichever comes first."""
WORTH_A_WORKER = 6
"""How many batches repay a worker's start, where the user has not said how many workers to use."""


class Finished(NamedTuple):
    size: int
    empty: int
    """Notes without a word."""
    done: Done
    resumed: bool


def batches(records: Iterable[Placed]) -> Iterator[list[Placed]]:
    """Their bounds depend on the input alone, so that any number of jobs writes the same bytes."""
    batch, characters = [], 0
    for placed in records:
        batch.append(placed)
        characters += len(placed[2].text) if type(placed[2]) is Note else 0
        if characters >= CHARACTERS or len(batch) == NOTES:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def finish_all(
    corpus: Corpus,
    work: Callable[[list[Placed]], Done],
    identity: object,
    jobs: int | None,
    journal: Journal | None,
) -> Iterator[Finished]:
    """In order. `identity` is all that the work depends on, other than the batch."""
    stream, encode = batches(corpus.placed()), msgspec.msgpack.Encoder(enc_hook=str).encode
    ahead, count = _look_ahead(stream, jobs)
    workers = None
    pending: deque[tuple[bytes, int, int, Done | Future[Done], bool]] = deque()

    def settle(leaving: int) -> Iterator[Finished]:
        while len(pending) > leaving:
            digest, size, empty, outcome, resumed = pending.popleft()
            done = outcome.result() if isinstance(outcome, Future) else outcome
            if journal and not resumed:
                journal.put(digest, done)
            yield Finished(size, empty, done, resumed)

    with ExitStack() as stack:
        for n, batch in enumerate(chain(ahead, stream)):
            digest = hashlib.sha256(encode([identity, n, batch])).digest() if journal else b""
            saved = journal and journal.get(digest)
            if not (saved or workers) and count > 1:
                workers = stack.enter_context(closing(Workers(count, work, corpus.registry)))
            outcome = saved or (workers.submit if workers else work)(batch)
            empty = sum(type(note) is Note and not note.text.strip() for _, _, note in batch)
            pending.append((digest, len(batch), empty, outcome, bool(saved)))
            yield from settle(3 * count if workers else 0)
        yield from settle(0)


def _look_ahead(stream: Iterator[list[Placed]], jobs: int | None) -> tuple[list[list[Placed]], int]:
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
