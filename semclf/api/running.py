"""Streams a corpus through a job into an output."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import count, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from semclf.api.batches import NOTES, finish_all
from semclf.api.jobs import Job
from semclf.api.journal import Done, Journal
from semclf.api.outputs import output_for
from semclf.api.reading import Corpus, Located, rejection
from semclf.errors import RecordError, SemclfError
from semclf.formats.records import as_text
from semclf.formats.results import Layout, Result, Writer
from semclf.notes import Decision, Note, Rejected, Task


@dataclass
class Tally:
    records: int = 0
    rejected: int = 0
    resumed: int = 0
    """Records whose results an interrupted run had saved."""


class RollUp(NamedTuple):
    """Asks for one result a patient, in place of one a note."""

    tasks: Mapping[str, Task]
    column: str
    by: Literal["date", "precedence"]


def run(
    corpus: Corpus,
    job: Job,
    output: str | os.PathLike[str] | None = None,
    *,
    format: str | None = None,
    jobs: int | None = None,
    roll_up: RollUp | None = None,
    protect: Iterable[Path] = (),
    report: Callable[[Tally, list[str]], None] = lambda tally, errors: None,
    **layout: Any,
) -> Tally:
    """`report` hears of each batch and its errors. `protect` lists the inputs other than the corpus.

    The other keywords are those of `Layout`.
    """
    target = output_for(output)
    format = format or target.default_format()
    layout |= {"suffix": target.suffix, "terminal": target.terminal, "scratch": target.scratch}
    plan = Layout(format, job.kind, job.labels, by_patient=bool(roll_up), **layout)
    writer = corpus.registry.get("writers", format)(plan)
    target.check(writer, corpus.files(protect))
    corpus = corpus.requiring(*job.columns, *([roll_up.column] if roll_up else writer.columns))
    work = partial(_collect, job, roll_up.column) if roll_up else partial(_work, job, writer)
    plugins = [file.read_bytes() for file in corpus.registry.plugin_files]
    identity = version("semclf"), job.fingerprint, plan, plugins
    tally = Tally()

    def counted(done: Done) -> bytes:
        tally.rejected += len(done.errors)
        report(tally, done.errors)
        return done.chunk

    def chunks(journal: Journal | None) -> Any:
        for size, done, resumed in finish_all(corpus, work, identity, jobs, journal):
            tally.records += size
            tally.resumed += size * resumed
            yield counted(done)

    try:
        with target.journal() as journal, closing(chunks(journal)) as stream:
            target.write(writer, map(counted, _by_patient(stream, roll_up, writer)) if roll_up else stream)
    except OSError as error:
        failure = SemclfError(f"Cannot write {target.name}: {error.strerror or 'the write failed'}.")
        failure.__notes__ = getattr(error, "__notes__", [])
        raise failure from None
    return tally


def _results(job: Job, batch: list[Located]) -> Iterator[Result | Rejected]:
    """A note that the job rejects is reported at its place, as one that the reader rejects already is."""
    for (name, row, record), result in zip(batch, job([record for _, _, record in batch]), strict=True):
        placed = type(result) is Result or result is record
        yield result if placed else rejection(name, row, record.id, result.error)  # type: ignore[union-attr]


def _work(job: Job, writer: Writer, batch: list[Located]) -> Done:
    return _packed(writer, batch, _results(job, batch))


def _packed(writer: Writer, places: Iterable[tuple[Any, ...]], results: Iterable[Result | Rejected]) -> Done:
    converted, errors = [], []
    for result, place in zip(results, places, strict=False):
        if isinstance(result, Result):
            try:
                converted.append(writer.convert(result))
                continue
            except RecordError as error:
                result = rejection(place[0], place[1], result.note.id, str(error))
        errors.append(result.error)
        converted.append(writer.convert(result))
    return Done(writer.pack(converted), errors)


_Collected = tuple[Note | None, Decision | None, dict[str, Decision] | None, Rejected | None]


def _collect(job: Job, column: str, batch: list[Located]) -> Done:
    """All that a roll-up needs of each record: its note without the text, and its outcome."""
    collected: list[_Collected] = []
    for (_, _, record), result in zip(batch, _results(job, batch), strict=True):
        patient = {column: as_text(record.metadata[column])} if isinstance(record, Note) else None
        note = Note(record.id, "", record.date, patient) if patient else None  # type: ignore[union-attr]
        if isinstance(result, Rejected):
            collected.append((note, None, None, result))
        elif isinstance(result.decision, dict):
            collected.append((note, None, result.decision, None))
        else:
            collected.append((note, result.decision, None, None))
    return Done(msgspec.msgpack.encode(collected), [])


def _by_patient(chunks: Iterable[bytes], how: RollUp, writer: Writer) -> Iterator[Done]:
    from semclf.query.patients import roll_up

    collected = (each for chunk in chunks for each in msgspec.msgpack.decode(chunk, type=list[_Collected]))
    outcomes: Any = ((note, one or many or bad) if note else bad for note, one, many, bad in collected)
    results = (each if isinstance(each, Rejected) else Result(*each) for each in roll_up(outcomes, *how))
    places = (("the patients", n) for n in count(1))
    while batch := list(islice(results, NOTES)):
        yield _packed(writer, places, batch)
