"""Streams a corpus through a job into an output, in batches, on one core or several."""

import hashlib
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from semclf.api.jobs import Job
from semclf.api.journal import Done, Journal
from semclf.api.outputs import output_for
from semclf.api.reading import Corpus, Located, rejection
from semclf.api.workers import Workers
from semclf.errors import RecordError, SemclfError
from semclf.formats.results import Layout, Writer
from semclf.notes import Note, Rejected

BATCH_NOTES, BATCH_CHARACTERS = 1000, 400_000
ALONE_SECONDS = 1.5
"""How long a run lasts before workers repay their start, where the user has not said how many to use."""


@dataclass
class Tally:
    records: int = 0
    rejected: int = 0
    resumed: int = 0
    """Records whose results an interrupted run had saved."""


def run(
    corpus: Corpus,
    job: Job,
    output: str | os.PathLike[str] | None = None,
    *,
    format: str | None = None,
    jobs: int | None = None,
    protect: Iterable[Path] = (),
    report: Callable[[Tally, list[str]], None] = lambda tally, errors: None,
    **layout: Any,
) -> Tally:
    """`report` hears of each batch and its errors. `protect` lists the inputs other than the corpus.

    The other keywords are those of `Layout`.
    """
    target = output_for(output)
    format = format or target.default_format()
    layout |= {"suffix": target.suffix, "terminal": target.terminal}
    writer = corpus.registry.get("writers", format)(Layout(format, job.kind, job.labels, **layout))
    target.check(writer, corpus.files(protect))
    corpus = corpus.requiring(*job.columns, *writer.columns)
    tally = Tally()

    def chunks(journal: Journal | None) -> Iterator[bytes]:
        for size, done, resumed in _finished(corpus, job, writer, jobs, journal):
            tally.records += size
            tally.rejected += len(done.errors)
            tally.resumed += size * resumed
            report(tally, done.errors)
            yield done.chunk

    try:
        with target.journal() as journal, closing(chunks(journal)) as stream:  # type: ignore[type-var]
            target.write(writer, stream, journal)
    except OSError as error:
        failure = SemclfError(f"Cannot write {target.name}: {error.strerror or 'the write failed'}.")
        failure.__notes__ = getattr(error, "__notes__", [])
        raise failure from None
    return tally


def _batches(records: Iterable[Located]) -> Iterator[list[Located]]:
    """Their bounds depend on the input alone, so that any number of jobs writes the same bytes."""
    batch, characters = [], 0
    for located in records:
        batch.append(located)
        characters += len(located[2].text) if isinstance(located[2], Note) else 0
        if characters >= BATCH_CHARACTERS or len(batch) == BATCH_NOTES:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _work(job: Job, writer: Writer, batch: list[Located]) -> Done:
    converted, errors = [], []
    for (name, row, record), result in zip(batch, job([record for _, _, record in batch]), strict=True):
        if not isinstance(result, Rejected):
            try:
                converted.append(writer.convert(result))
                continue
            except RecordError as error:
                result = Rejected(record.id, str(error))
        if isinstance(record, Note):
            result = rejection(name, row, record.id, result.error)
        errors.append(result.error)
        converted.append(writer.convert(result))
    return Done(writer.pack(converted), errors)


def _finished(
    corpus: Corpus, job: Job, writer: Writer, jobs: int | None, journal: Journal | None
) -> Iterator[tuple[int, Done, bool]]:
    """Each batch's size, what it became, and whether that came from the journal; in order."""
    work = partial(_work, job, writer)
    count = jobs or _cores()
    plugins = [Path(file).read_bytes() for file in corpus.registry.plugin_files]
    identity = msgspec.msgpack.encode([version("semclf"), job.fingerprint, writer.layout, plugins])
    pending: deque[tuple[int, bytes, int, Done | Future[Done], bool]] = deque()
    workers, alone = None, 0.0

    def settle(leaving: int) -> Iterator[tuple[int, Done, bool]]:
        while len(pending) > leaving:
            n, digest, size, outcome, resumed = pending.popleft()
            done = outcome.result() if isinstance(outcome, Future) else outcome
            if journal and not resumed:
                journal.put(n, digest, done)
            yield size, done, resumed

    with ExitStack() as stack:
        for n, batch in enumerate(_batches(corpus.located())):
            digest = hashlib.sha256(identity + msgspec.msgpack.encode(batch, enc_hook=str)).digest()
            saved = journal and journal.get(n, digest)
            if not (saved or workers) and count > 1 and (n > 0 if jobs else alone > ALONE_SECONDS):
                workers = stack.enter_context(closing(Workers(count, work, corpus.registry)))
            started = time.monotonic()
            outcome = saved or (workers.submit if workers else work)(batch)
            alone += time.monotonic() - started if n else 0
            pending.append((n, digest, len(batch), outcome, bool(saved)))
            yield from settle(3 * count if workers else 0)
        yield from settle(0)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
