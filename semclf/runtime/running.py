"""Streams a corpus through a job into an output."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import count, islice
from pathlib import Path
from typing import Any

import msgspec

from semclf.errors import RecordError, SemclfError
from semclf.formats.rejections import rejection
from semclf.formats.results import OutputPlan, Result, Writer
from semclf.notes import Note, Rejected
from semclf.runtime.batches import NOTES, finish_all
from semclf.runtime.corpus import Corpus, Placed
from semclf.runtime.jobs import Job
from semclf.runtime.journal import Done, Journal
from semclf.runtime.outputs import output_for
from semclf.runtime.regrouping import Outcome, Ranking, Regrouping, RollUp


@dataclass
class Tally:
    """Each record that was read is written, without findings, rejected or merged."""

    records: int = 0
    written: int = 0
    without_findings: int = 0
    """Notes that left nothing in the output, as in OMOP and FHIR."""
    rejected: int = 0
    empty: int = 0
    """Notes whose text is blank."""
    resumed: int = 0
    """Records whose results an interrupted run had saved."""

    @property
    def merged(self) -> int:
        """Notes whose patient's one result stands for them."""
        return self.records - self.written - self.without_findings - self.rejected


def run(
    corpus: Corpus,
    job: Job,
    output: str | os.PathLike[str] | None = None,
    *,
    format: str | None = None,
    jobs: int | None = None,
    regrouping: Regrouping | None = None,
    protect: Iterable[Path] = (),
    report: Callable[[Tally, list[str]], None] = lambda tally, errors: None,
    **options: Any,
) -> Tally:
    """`report` hears of each batch and its errors. `protect` lists the inputs other than the corpus.

    The other keywords are those of `OutputPlan`.
    """
    target = output_for(output)
    format = format or target.default_format()
    options |= {"suffix": target.suffix, "terminal": target.terminal, "scratch": target.scratch}
    options |= {"by_patient": isinstance(regrouping, RollUp), "ranked": isinstance(regrouping, Ranking)}
    plan = OutputPlan(format, job.kind, job.labels, **options)
    writer = corpus.registry.get("writers", format)(plan)
    target.check(writer, corpus.files(protect))
    patient = regrouping.patient_column if regrouping else None
    columns = [*writer.columns, *([patient] if patient else [])]
    corpus = corpus.requiring(*job.columns, *columns, own_ids=writer.own_ids, by_patient=plan.by_patient)
    work = partial(_collect, job, regrouping, columns) if regrouping else partial(_work, job, writer)
    plugins = [file.read_bytes() for file in corpus.registry.plugin_files]
    identity = version("semclf"), job.fingerprint, plan, plugins
    tally = Tally()

    def counted(done: Done) -> bytes:
        tally.written += done.written
        tally.without_findings += done.without_findings
        tally.rejected += len(done.errors)
        report(tally, done.errors)
        return done.chunk

    def chunks(journal: Journal | None) -> Any:
        for size, empty, done, resumed in finish_all(corpus, work, identity, jobs, journal):
            tally.records += size
            tally.empty += empty
            tally.resumed += size * resumed
            yield counted(done)

    try:
        with target.journal() as journal, closing(chunks(journal)) as stream:
            written = map(counted, _regrouped(stream, regrouping, writer)) if regrouping else stream
            target.write(writer, written)
    except OSError as error:
        failure = SemclfError(f"Cannot write {target.name}: {error.strerror or 'the write failed'}.")
        failure.__notes__ = getattr(error, "__notes__", [])
        raise failure from None
    return tally


def _results(job: Job, batch: list[Placed]) -> Iterator[Result | Rejected]:
    """A note that the job rejects is reported at its place, as one that the reader rejects already is."""
    for (name, row, record), result in zip(batch, job([record for _, _, record in batch]), strict=True):
        placed = type(result) is Result or result is record
        yield result if placed else rejection(f"{name}, row {row}", record.id, result.error)  # type: ignore[union-attr]


def _work(job: Job, writer: Writer, batch: list[Placed]) -> Done:
    return _packed(writer, batch, _results(job, batch))


def _packed(writer: Writer, places: Iterable[tuple[Any, ...]], results: Iterable[Result | Rejected]) -> Done:
    converted, errors, without_findings = [], [], 0
    for result, place in zip(results, places, strict=False):
        if isinstance(result, Result):
            try:
                converted.append(writer.convert(result))
                without_findings += not converted[-1]
                continue
            except RecordError as error:
                result = rejection(f"{place[0]}, row {place[1]}", result.note.id, str(error))
        errors.append(result.error)
        converted.append(writer.convert(result))
    written = len(converted) - len(errors) - without_findings
    return Done(writer.pack(converted), errors, written, without_findings)


def _collect(job: Job, how: Regrouping, columns: list[str], batch: list[Placed]) -> Done:
    outcomes = []
    for (name, row, record), result in zip(batch, _results(job, batch), strict=True):
        if isinstance(record, Note) and (cause := how.fault(record)):
            result = rejection(f"{name}, row {row}", record.id, cause)
        outcomes.append(how.collect(record, result, columns))
    return Done(msgspec.msgpack.encode(outcomes), [])


def _regrouped(chunks: Iterable[bytes], how: Regrouping, writer: Writer) -> Iterator[Done]:
    results = how.results(
        each for chunk in chunks for each in msgspec.msgpack.decode(chunk, type=list[Outcome])
    )
    places = (("the results", n) for n in count(1))
    while batch := list(islice(results, NOTES)):
        yield _packed(writer, places, batch)
