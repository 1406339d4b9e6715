"""Runs on Apache Spark: a DataFrame of notes becomes the tidy table of their findings or decisions."""

import pickle
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

from semclf.errors import SemclfError
from semclf.notes import Level
from semclf.runtime.classifier import Classifier
from semclf.runtime.extractions import take_extraction
from semclf.runtime.frames import FrameJob
from semclf.runtime.jobs import ClassificationJob, ExtractionJob, Job

try:
    from pyspark.sql import DataFrame, types
except ModuleNotFoundError:
    raise SemclfError('Spark needs the `spark` extra. In a clone of semclf: pip install ".[spark]"') from None

_TYPES = {str: types.StringType(), int: types.LongType(), float: types.DoubleType()}


def extract(
    notes: DataFrame,
    *,
    spans: str | None = None,
    **columns: Any,
) -> DataFrame:
    """A row for each finding. The keywords are those of `semclf.extract_frame`."""
    return _apply(ExtractionJob(take_extraction(columns), spans), notes, columns)


def classify(
    notes: DataFrame, classifier: Classifier, *, level: Level | None = None, **columns: Any
) -> DataFrame:
    """A row for each decision of loaded rules or a model. The keywords are those of `classify_frame`."""
    return _apply(ClassificationJob(classifier, level), notes, columns)


def _apply(job: Job, notes: DataFrame, columns: dict[str, Any]) -> DataFrame:
    work = FrameJob(job, notes.columns, **columns)
    if not work.id:
        raise SemclfError("Rows on Spark have no order, so the notes need ids. Name them with id_column.")
    fields = [types.StructField(name, notes.schema[source].dataType) for name, source in work.copied.items()]
    fields += [types.StructField(name, _TYPES[kind]) for name, kind in work.schema.items()]
    needed = notes.select(*(f"`{name.replace('`', '``')}`" for name in work.needed))
    return needed.mapInArrow(partial(_partition, pickle.dumps(work)), types.StructType(fields))


_load = lru_cache(4)(pickle.loads)
"""Spark reuses a worker process from task to task, so each loads the pipeline once."""


def _partition(pickled: bytes, batches: Iterator[Any]) -> Iterator[Any]:
    import pyarrow as pa

    from semclf.formats.parquet import arrow_batch, arrow_schema, rows_of

    work = _load(pickled)
    for batch in batches:
        for positions, rows in work(rows_of(batch)):
            copies = [batch[source].take(positions) for source in work.copied.values()]
            made = arrow_batch(rows, arrow_schema(work.schema))
            yield pa.record_batch([*copies, *made.columns], names=[*work.copied, *work.schema])
