"""Streams a corpus through a job into an output."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from semclf.blame import describe
from semclf.errors import RecordError, SemclfError
from semclf.formats.rejections import Place, Placed, rejection
from semclf.formats.results import CHART, OutputPlan, Result, Writer
from semclf.formats.spill import spilling
from semclf.notes import Note, Rejected
from semclf.runtime.batches import NOTES, PlacedBatch, finish_all
from semclf.runtime.conditions import Where
from semclf.runtime.corpus import Corpus
from semclf.runtime.grouping import NO_RESULT, Grouping, Timeline
from semclf.runtime.jobs import Job
from semclf.runtime.journal import Done, Journal
from semclf.runtime.outputs import output_for
from semclf.runtime.quoting import with_sentences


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
    def finished(self) -> int:
        return self.written + self.without_findings + self.rejected

    @property
    def merged(self) -> int:
        """Notes whose patient's one result stands for them."""
        return self.records - self.finished

    def counting(self, records: Iterable[Placed]) -> Iterator[Placed]:
        for placed in records:
            self.records += 1
            self.empty += type(placed[1]) is Note and not placed[1].text.strip()
            yield placed


def run(
    corpus: Corpus,
    job: Job,
    output: str | os.PathLike[str] | None = None,
    *,
    format: str | None = None,
    jobs: int | None = None,
    where: Sequence[str] = (),
    protect: Iterable[Path] = (),
    report: Callable[[Tally, list[str]], None] = lambda tally, errors: None,
    **options: Any,
) -> Tally:
    """`report` hears of each batch and its errors. `protect` lists the inputs other than the corpus.

    `where` holds conditions that a note must meet. The other keywords are those of `OutputPlan`.
    """
    target = output_for(output)
    format = format or target.default_format()
    scratch = None if job.grouping else target.scratch  # a kill would leave the quoted notes there
    options |= {"suffix": target.suffix, "terminal": target.terminal, "scratch": scratch}
    plan = OutputPlan(
        format, job.kind, job.labels, by_patient=bool(job.grouping), ranked=job.ranks, **options
    )
    writer = corpus.registry.get("writers", format)(plan)
    if plan.mentions not in ((), CHART) and not writer.chooses_mentions:
        raise SemclfError(f"The format {format} always holds the whole note. Leave out --mentions.")
    target.check(writer, corpus.files(protect))
    conditions, tally = Where(where), Tally()
    corpus = corpus.requiring(*job.columns, *writer.columns, *conditions.columns, own_ids=writer.own_ids)
    records = tally.counting(conditions.select(corpus.placed(having=job.reads), lambda placed: placed[1]))
    finish = partial(finish_all, registry=corpus.registry, jobs=jobs)

    def counted(done: Done, resumed: bool = False) -> bytes:
        tally.written += done.written
        tally.without_findings += done.without_findings
        tally.rejected += len(done.errors)
        tally.resumed += resumed * (done.written + done.without_findings + len(done.errors))
        report(tally, done.errors)
        return done.chunk

    def by_note(journal: Journal | None) -> Generator[bytes, None, None]:
        plugins = [file.read_bytes() for file in corpus.registry.plugin_files]
        identity = version("semclf"), job.fingerprint, plan, plugins
        for each in finish(records, partial(_work, job, writer), identity=identity, journal=journal):
            yield counted(*each)

    def by_patient(grouping: Grouping) -> Generator[bytes, None, None]:
        """Results quote notes, so they wait in the spill, and not in a journal that a kill leaves behind."""
        with spilling() as spill:
            for each in finish(grouping.placed(records), partial(_work, job, writer)):
                spill.add(0, counted(*each))
            yield from spill.sorted()

    def by_risk() -> Generator[bytes, None, None]:
        from semclf.runtime.ranking import latest_notes, riskiest_first

        latest = ((place, record) for _, place, record in latest_notes(records, plan.patient_column))
        with spilling() as spill:
            for batch, _ in finish(latest, partial(_convert, job, writer)):
                for converted in batch:
                    spill.add(riskiest_first(converted.risk), converted)
            ranked = spill.sorted()
            while batch := list(islice(ranked, NOTES)):
                yield counted(_packed(writer, batch))

    try:
        with target.journal() as journal:
            if job.ranks:
                chunks = by_risk()
            else:
                chunks = by_patient(job.grouping) if job.grouping else by_note(journal)
            with closing(chunks):
                target.write(writer, chunks)
    except OSError as error:
        failure = SemclfError(f"Cannot write {target.name}: {error.strerror or 'the write failed'}.")
        failure.__notes__ = getattr(error, "__notes__", [])
        raise failure from None
    return tally


class _Converted(NamedTuple):
    """A result in the writer's form."""

    value: Any
    error: str | None = None
    risk: float | None = None


def _work(job: Job, writer: Writer, batch: PlacedBatch) -> Done:
    return _packed(writer, _convert(job, writer, batch))


def _convert(job: Job, writer: Writer, batch: PlacedBatch) -> list[_Converted]:
    converted = []
    for (place, given), result in zip(batch, job([given for _, given in batch]), strict=True):
        if isinstance(result, Result):
            shown = with_sentences(result) if writer.needs_sentences else result
            try:
                converted.append(_Converted(writer.convert(shown), None, job.risk(result)))
                continue
            except RecordError as error:
                result = Rejected(given.id, str(error))
            except (SemclfError, MemoryError):
                raise
            except Exception as error:
                notes = [given] if isinstance(given, Note) else None
                raise SemclfError(f"The writer failed with {describe(error, notes)}") from error
        bad = given if isinstance(given, Rejected) else _at(place, given, result.error)
        converted.append(_Converted(writer.convert(bad), bad.error))
    return converted


def _at(place: Place, given: Note | Timeline, cause: str) -> Rejected:
    """What a job or a writer rejects is reported at its place, as what a reader rejects already is."""
    if isinstance(given, Note):
        return rejection(place, given.id, cause, given.metadata)
    error = rejection(place, "", f"among its patient's notes, {cause}").error
    return Rejected(given.patient, f"{error} {NO_RESULT}")


def _packed(writer: Writer, batch: list[_Converted]) -> Done:
    errors = [each.error for each in batch if each.error]
    without_findings = sum(not (each.value or each.error) for each in batch)
    written = len(batch) - len(errors) - without_findings
    return Done(writer.pack([each.value for each in batch]), errors, written, without_findings)
