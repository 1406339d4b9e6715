"""Runs on Apache Spark: a DataFrame of notes becomes the tidy table of their findings or decisions."""

import pickle
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

from semclf.errors import SemclfError
from semclf.formats.identity import PatientIds, PatientKey, patient_ids
from semclf.notes import Level
from semclf.runtime.classifier import Classifier
from semclf.runtime.frame_jobs import FrameJob, classification_job, extraction_job
from semclf.runtime.jobs import Job

try:
    from pyspark.sql import Column, DataFrame, Window, functions, types
except ModuleNotFoundError:
    raise SemclfError('Spark needs the `spark` extra. In a clone of semclf: pip install ".[spark]"') from None

_TYPES = {str: types.StringType(), int: types.LongType(), float: types.DoubleType()}


def extract(notes: DataFrame, *, spans: str | None = None, **keywords: Any) -> DataFrame:
    """Extract the notes of a Spark DataFrame, and give a tidy table of what they mention.

    Parameters
    ----------
    notes : pyspark.sql.DataFrame
        A row for each note. It needs a column of ids.
    spans : str, optional
        A column of `[[start, end], ...]`. Exactly these spans are judged. By default semclf finds its own.
    **keywords
        Those of `semclf.extract_frame`, such as `mentions`, `keep` and `text_column`.

    Returns
    -------
    pyspark.sql.DataFrame
        A bad record is a row with `error`, and does not fail the job.

    Examples
    --------
    >>> import semclf.spark
    >>> from pyspark.sql import SparkSession
    >>> notes = SparkSession.builder.getOrCreate().createDataFrame([(1, "No fever.")], ["id", "text"])
    >>> semclf.spark.extract(notes).first().certainty
    'no'
    """
    return _apply(extraction_job(spans, keywords), notes, keywords)


def classify(
    notes: DataFrame, classifier: Classifier, *, level: Level | None = None, **keywords: Any
) -> DataFrame:
    """Label the notes of a Spark DataFrame, or their patients, and give a row for each decision.

    Parameters
    ----------
    notes : pyspark.sql.DataFrame
        A row for each note. It needs a column of ids.
    classifier : rules or a model
        What `load_rules`, `train` or `load_model` returns. It travels to the executors with the job.
    level : {"document", "sentence", "patient"}, optional
        What is judged. By default, the level that the rule file states or the model was trained at.
    **keywords
        Those of `semclf.classify_frame`, such as `keep`, `patient_column` and `index_date`.

    Returns
    -------
    pyspark.sql.DataFrame
        A bad record is a row with `error`, and does not fail the job.

    Examples
    --------
    >>> import semclf.spark
    >>> from pyspark.sql import SparkSession
    >>> notes = SparkSession.builder.getOrCreate().createDataFrame([(1, "Smokes.")], ["id", "text"])
    >>> semclf.spark.classify(notes, semclf.load_rules("smoking")).first().label
    'CURRENT SMOKER'
    """
    return _apply(classification_job(classifier, level, keywords), notes, keywords)


def _apply(job: Job, notes: DataFrame, keywords: dict[str, Any]) -> DataFrame:
    work = FrameJob(job, notes.columns, **keywords)
    if not work.note_id:
        raise SemclfError("Rows on Spark have no order, so the notes need ids. Name them with id_column.")
    fields = [types.StructField(name, notes.schema[source].dataType) for name, source in work.copied.items()]
    fields += [types.StructField(name, _TYPES[kind]) for name, kind in work.schema.items()]
    # Spark reads a dot in a name as a step into a struct, so the columns travel under their positions.
    needed = notes.select(*(f"`{name.replace('`', '``')}`" for name in work.needed))
    needed = needed.toDF(*(_alias(work, name) for name in work.needed))
    grouped = bool(job.grouping or work.is_split)
    if grouped:
        key = _patient(work, needed) if job.grouping else functions.col(_alias(work, work.note_id))
        rows = functions.sort_array(functions.collect_list(functions.struct(*needed.columns)))
        needed = needed.withColumn("key", key).groupBy("key").agg(rows.alias("rows")).select("rows")
    schema = types.StructType([types.StructField(f"c{at}", each.dataType) for at, each in enumerate(fields)])
    results = needed.mapInArrow(partial(_partition, pickle.dumps(work), grouped), schema)
    return results.toDF(*(field.name for field in fields))


def _alias(work: FrameJob, name: str) -> str:
    return f"c{work.needed.index(name)}"


def _patient(work: FrameJob, notes: DataFrame) -> Column:
    """Each row's patient. Rows without one are spread by their ids, so that they make no giant group."""
    names, aliases = work.patient_columns, [_alias(work, name) for name in work.patient_columns]
    if len(names) > 1:
        work.key = PatientKey()
        for *cells, count in notes.groupBy(*aliases).count().toLocalIterator():
            work.key.count(_ids(names, cells), count)
        work.key.choose()
    whose = functions.udf(partial(_whose, names, work.key), types.StringType())(*aliases)
    note = functions.col(_alias(work, work.note_id or ""))
    if work.is_split:  # a note's later rows may leave its patient out
        whose = functions.max(whose).over(Window.partitionBy(note))
    return functions.coalesce(whose, note.cast("string"))


def _ids(names: list[str], cells: Sequence[Any]) -> PatientIds:
    row = dict(zip(names, cells, strict=True))
    return patient_ids(row, names[0] if len(names) == 1 else None)


def _whose(names: list[str], key: PatientKey | None, *cells: Any) -> str | None:
    ids = _ids(names, cells)
    return key(ids) if key else ids.get(names[0])


_load = lru_cache(4)(pickle.loads)
"""Spark reuses a worker process from task to task, so each loads the pipeline once."""


def _partition(pickled: bytes, grouped: bool, batches: Iterator[Any]) -> Iterator[Any]:
    import pyarrow as pa

    from semclf.formats.tables.parquet import arrow_batch, arrow_schema, rows_of

    work = _load(pickled)
    for batch in batches:
        if grouped:  # each row of it is the list of one patient's, or one note's, rows
            batch = pa.RecordBatch.from_struct_array(batch.column(0).flatten())
        for positions, rows in work(rows_of(batch)):
            copies = [batch[_alias(work, source)].take(positions) for source in work.copied.values()]
            columns = [*copies, *arrow_batch(rows, arrow_schema(work.schema)).columns]
            yield pa.record_batch(columns, names=[f"c{at}" for at in range(len(columns))])
