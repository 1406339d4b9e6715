"""pandas and Polars frames in, and tidy frames of the same kind out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from msgspec.structs import replace

from semclf.errors import SemclfError
from semclf.formats import limits
from semclf.formats.dates import settled
from semclf.formats.records import ColumnMap, ReadOptions
from semclf.formats.results import OutputPlan
from semclf.formats.tables import carried
from semclf.formats.tidy import TidyRows
from semclf.notes import Level, Note, Rejected
from semclf.runtime.classifier import Classifier
from semclf.runtime.extractions import take_extraction
from semclf.runtime.jobs import ClassificationJob, ExtractionJob, Job

_BATCH = 1000


class FrameJob:
    """A job over rows. The id and the kept columns are copied from the input, so they keep their types."""

    def __init__(self, job: Job, header: Sequence[str], keep: Sequence[str] = (), **reading: Any) -> None:
        keep = [keep] if isinstance(keep, str) else keep
        self._job, self._tidy = job, TidyRows(OutputPlan(kind=job.kind, labels=job.labels))
        whole = ColumnMap(header, ReadOptions(**reading, require=(*job.columns, *keep)))
        self.needed = [header[at] for at in whole.needed]
        """The columns of the rows that it is to be given."""
        self._columns = ColumnMap(self.needed, ReadOptions(**reading, require=job.columns))
        self._date_order, self.schema = reading.get("date_order"), self._tidy.schema
        self.id = None if whole.id_at is None else header[whole.id_at]
        self.copied = {"id": self.id} if self.id else {}
        """The input's columns, by their names in the output."""
        self.copied |= {carried(name, ["id", *self.schema]): header[whole.required[name]] for name in keep}

    def __call__(self, rows: Iterable[Sequence[Any]]) -> Iterator[tuple[list[int], list[Any]]]:
        """For each batch: its tidy rows, and before them the position of the input row that gave each."""
        records = settled(self._columns.records(enumerate(rows)), self._date_order)
        while batch := list(islice(records, _BATCH)):
            results = self._job([_within_limits(record) for _, record in batch])
            tidy = [
                (n, row)
                for (n, _), result in zip(batch, results, strict=True)
                for row in self._tidy.of(result)
            ]
            yield [n for n, _ in tidy], [row for _, row in tidy]


def _within_limits(record: Note | Rejected) -> Note | Rejected:
    too_long = isinstance(record, Note) and len(record.text) > limits.NOTE
    return Rejected(record.id, limits.TOO_LONG) if too_long else record


def extract_frame(
    frame: Any,
    *,
    spans: str | None = None,
    **columns: Any,
) -> Any:
    """A row for each finding. Takes `keep`, the columns of `read_notes`, and the keywords of `extract`."""
    return _apply(ExtractionJob(take_extraction(columns), spans), frame, columns)


def classify_frame(frame: Any, classifier: Classifier, *, level: Level | None = None, **columns: Any) -> Any:
    """A row for each decision of loaded rules or a model. `columns` are as for `extract_frame`."""
    return _apply(ClassificationJob(classifier, level), frame, columns)


def frame_notes(native: Any, reading: ReadOptions) -> Iterator[Note | Rejected]:
    frame = _wrapped(native)
    rows = enumerate(zip(*(_values(frame[name]) for name in frame.columns), strict=True))
    for row, record in settled(ColumnMap(frame.columns, reading).records(rows), reading.date_order):
        yield _within_limits(replace(record, id=record.id or str(row)))


def _wrapped(native: Any) -> Any:
    import narwhals as nw

    frame = nw.from_native(native, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise SemclfError(f"A pandas or Polars DataFrame is needed, not a {type(native).__name__}.")
    return frame.rename({name: str(name) for name in frame.columns})


def _apply(job: Job, native: Any, columns: dict[str, Any]) -> Any:
    import narwhals as nw
    import pyarrow as pa

    from semclf.formats.parquet import arrow_batch, arrow_schema

    frame = _wrapped(native)
    work = FrameJob(job, frame.columns, **columns)
    positions, rows = [], []
    for at, tidy in work(zip(*(_values(frame[name]) for name in work.needed), strict=True)):
        positions += at
        rows += tidy
    table = arrow_batch(rows, arrow_schema(work.schema))
    if not work.id:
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
