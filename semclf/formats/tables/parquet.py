"""Reads and writes Parquet."""

import datetime
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import IO, Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from semclf.errors import SemclfError
from semclf.formats import limits
from semclf.formats.records import ReadOptions, Record
from semclf.formats.sources import InputFile
from semclf.formats.tables.column_map import ColumnMap
from semclf.formats.tables.stores import Rows, Schema, Store

_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), datetime.date: pa.date32()}
_TYPES[datetime.datetime] = pa.timestamp("us")
_GROUP_BYTES = 8 << 20


def read(source: InputFile, reading: ReadOptions) -> Iterator[Record]:
    try:
        file = pq.ParquetFile(source.seekable(), buffer_size=1 << 20, pre_buffer=False)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
        limits.check_expansion(
            sum(chunk.total_uncompressed_size for chunk in chunks),
            sum(chunk.total_compressed_size for chunk in chunks),
        )
        names = file.schema_arrow.names
        partition = {name: value for name, value in _partition(source.name).items() if name not in names}
        columns, shared = ColumnMap([*names, *partition], reading), tuple(partition.values())
        batches = file.iter_batches(1024, use_threads=False)
        rows = (row + shared for batch in batches for row in rows_of(batch))
        yield from columns.records(enumerate(rows, 1))
    except (pa.ArrowException, UnicodeError):
        raise SemclfError("it is not Parquet, or it is damaged.") from None


def _partition(path: str) -> dict[str, str | None]:
    """The columns that Hive, Spark and Arrow leave out of a file and put in its folders, as `ward=ICU`."""
    pairs = (map(unquote, folder.split("=", 1)) for folder in PurePath(path).parent.parts if "=" in folder)
    return {name: None if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in pairs}


def rows_of(batch: pa.RecordBatch) -> Iterator[tuple[Any, ...]]:
    return zip(*map(_values, batch.columns), strict=True)


def _values(column: pa.Array) -> list[Any]:
    if pa.types.is_timestamp(column.type):  # Python's datetime has no nanoseconds
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    elif pa.types.is_binary(column.type):  # Hive and Impala do not mark their strings as such
        with suppress(pa.ArrowInvalid):
            column = column.cast(pa.string())
    return column.to_pylist()


def arrow_schema(schema: Schema) -> pa.Schema:
    return pa.schema({name: _TYPES[kind] for name, kind in schema.items()})


def arrow_batch(rows: Rows, schema: pa.Schema) -> pa.RecordBatch:
    columns = zip(*rows, strict=True) if rows else [()] * len(schema)
    arrays = [pa.array(column, field.type) for column, field in zip(columns, schema, strict=True)]
    return pa.record_batch(arrays, schema=schema)


class Parquet(Store):
    def pack(self, rows: Rows) -> bytes:
        return arrow_batch(rows, arrow_schema(self.schema)).serialize().to_pybytes()

    def write(self, chunks: Iterable[bytes], file: IO[bytes]) -> None:
        schema, group, size = arrow_schema(self.schema), [], 0
        with pq.ParquetWriter(file, schema) as writer:
            for chunk in chunks:
                group.append(pa.ipc.read_record_batch(pa.py_buffer(chunk), schema))
                size += len(chunk)
                if size >= _GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group, size = [], 0
            if group:
                writer.write_table(pa.Table.from_batches(group))
