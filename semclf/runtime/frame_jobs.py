"""Runs a job over the rows of a pandas, Polars or Spark frame, and gives tidy rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from semclf.columns import patient_columns
from semclf.errors import SemclfError
from semclf.formats import limits
from semclf.formats.dates import settled
from semclf.formats.identity import PatientKey
from semclf.formats.records import ReadOptions
from semclf.formats.rejections import Placed
from semclf.formats.results import OutputPlan, chart_parts
from semclf.formats.tables.column_map import ColumnMap
from semclf.formats.tables.split_notes import joined
from semclf.formats.tables.stores import carried
from semclf.formats.tables.tidy import TidyRows
from semclf.notes import Level, Note, Rejected
from semclf.runtime.batches import batches
from semclf.runtime.classifier import Classifier
from semclf.runtime.extractions import take_extraction
from semclf.runtime.grouping import Grouping
from semclf.runtime.jobs import ExtractionJob, Job
from semclf.runtime.patient_jobs import job_for
from semclf.runtime.quoting import with_sentences


class FrameJob:
    """A job over rows. The id and the kept columns are copied from the input, so they keep their types."""

    def __init__(self, job: Job, header: Sequence[str], keep: Sequence[str] = (), **options: Any) -> None:
        keep = [keep] if isinstance(keep, str) else keep
        mentions = chart_parts(options.pop("mentions", None))
        plan = OutputPlan(kind=job.kind, labels=job.labels, by_patient=bool(job.grouping), mentions=mentions)
        self._job, self._tidy = job, TidyRows(plan)
        self._reading = reading = ReadOptions(**options, require=(*job.columns, *job.reads))
        whole = ColumnMap(header, replace(reading, require=(*reading.require, *keep)))
        self.note_id = None if whole.id_at is None else header[whole.id_at]
        self.is_split = whole.line_at is not None
        """Whether several rows make one note."""
        self.patient_columns = _patient_columns(job, header, whole)
        self.key: PatientKey | None = None
        """Chooses among those columns, where the rows of one call are not the whole input."""
        self.needed = list(dict.fromkeys([*(header[at] for at in whole.needed), *self.patient_columns]))
        """The columns of the rows that it is to be given."""
        self._columns = ColumnMap(self.needed, reading)
        ids = self.patient_columns if job.grouping else [self.note_id]
        self.copied: dict[str, str] = {"id": ids[0]} if len(ids) == 1 and ids[0] else {}
        """The input's columns, by their names in the output."""
        self._makes_ids = len(ids) > 1
        self.schema = ({"id": str} if self._makes_ids else {}) | self._tidy.schema
        self.copied |= {carried(name, ["id", *self.schema]): header[whole.required[name]] for name in keep}

    def __call__(self, rows: Iterable[Sequence[Any]]) -> Iterator[tuple[list[int], list[Any]]]:
        """For each batch: its tidy rows, and before them the position of the input row that gave each."""
        records: Iterator[Any] = _placed(self._columns, rows, self._reading)
        if self._job.grouping:
            records = self._job.grouping.placed(records, self.key)
        for batch in batches(records):
            positions, tidy = list[int](), list[Any]()
            for ((_, row), given), result in zip(batch, self._job([each for _, each in batch]), strict=True):
                made = self._tidy.of(with_sentences(result))
                tidy += [[given.id, *cells] for cells in made] if self._makes_ids else made
                positions += [row] * len(made)
            yield positions, tidy


def _patient_columns(job: Job, header: Sequence[str], columns: ColumnMap) -> list[str]:
    if not job.grouping:
        return patient_columns(header) if columns.line_at is not None else []
    if chosen := job.grouping.patient_column:
        return [header[columns.required[chosen]]]
    if not (usual := patient_columns(header)):
        raise SemclfError("No column names the patients. Name one with patient_column.")
    return usual


def _placed(columns: ColumnMap, rows: Iterable[Sequence[Any]], reading: ReadOptions) -> Iterator[Placed]:
    records = settled(columns.records(enumerate(rows)), reading.date_order)
    for row, record in joined(records, reading.require):
        if isinstance(record, Note) and len(record.text) > limits.NOTE:
            record = Rejected(record.id, limits.TOO_LONG, record.metadata)
        yield ("", row), record if record.id else replace(record, id=str(row))


def extraction_job(spans: str | None, keywords: dict[str, Any]) -> Job:
    """It takes its own keywords out of `keywords`."""
    return ExtractionJob(take_extraction(keywords), spans)


def classification_job(classifier: Classifier, level: Level | None, keywords: dict[str, Any]) -> Job:
    """It takes its own keywords out of `keywords`."""
    given = {name: keywords.pop(name, None) for name in ("patient_column", "index_date", "lookback")}
    return job_for(classifier, level, Grouping(**given))


def frame_notes(native: Any, reading: ReadOptions) -> Iterator[Note | Rejected]:
    frame = _wrapped(native)
    rows = zip(*(_values(frame[name]) for name in frame.columns), strict=True)
    return (record for _, record in _placed(ColumnMap(frame.columns, reading), rows, reading))


def _wrapped(native: Any) -> Any:
    import narwhals as nw

    frame = nw.from_native(native, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise SemclfError(f"A pandas or Polars DataFrame is needed, not a {type(native).__name__}.")
    return frame.rename({name: str(name) for name in frame.columns})


def apply_job(job: Job, native: Any, columns: dict[str, Any]) -> Any:
    import narwhals as nw
    import pyarrow as pa

    from semclf.formats.tables.parquet import arrow_batch, arrow_schema

    frame = _wrapped(native)
    work = FrameJob(job, frame.columns, **columns)
    positions, rows = [], []
    for at, tidy in work(zip(*(_values(frame[name]) for name in work.needed), strict=True)):
        positions += at
        rows += tidy
    table = arrow_batch(rows, arrow_schema(work.schema))
    if "id" not in (*work.copied, *work.schema):
        table = table.add_column(0, "id", pa.array(positions, pa.int64()))
    result = nw.from_arrow(pa.table(table), backend=frame.implementation)
    if frame.implementation.is_pandas() and "start" in work.schema:  # NumPy's integers cannot be missing
        result = nw.from_native(result.to_native().astype({"start": "Int64", "end": "Int64"}))
    copies = {name: nw.maybe_reset_index(frame[source][positions]) for name, source in work.copied.items()}
    return result.with_columns(**copies)[:, list(dict.fromkeys(["id", *copies, *work.schema]))].to_native()


def _values(series: Any) -> Iterator[Any]:
    """With None for each kind of missing value, and lists for arrays."""
    for value, missing in zip(series.to_list(), series.is_null().to_list(), strict=True):
        yield None if missing else value.tolist() if hasattr(value, "tolist") else value
