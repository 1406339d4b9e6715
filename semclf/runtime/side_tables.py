"""Reads and writes tables that are not of notes. One is written whole or not at all."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from semclf.errors import SemclfError
from semclf.formats.records import ReadOptions
from semclf.formats.results import OutputPlan, Writer
from semclf.formats.tables.stores import Dress, Rows, Schema, TableWriter
from semclf.notes import Note, Rejected
from semclf.runtime.corpus import Corpus
from semclf.runtime.outputs import output_for

TABLES = "csv", "tsv", "xlsx", "parquet", "jsonl"


def keyed_rows(path: str | os.PathLike[str], key: str, *columns: str) -> Iterator[Note | Rejected]:
    """Readers give notes, and find a header by its text column. So each row's `key` stands as its text."""
    return iter(Corpus(path, ReadOptions(text_column=key, id_column="", date_column="", require=columns)))


def read_table(path: str | os.PathLike[str], key: str, *columns: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's `key` and its other cells, among them `columns`. A row that cannot be read is an error."""
    try:
        for row in keyed_rows(path, key, *columns):
            if isinstance(row, Rejected):
                raise SemclfError(row.error)
            yield row.text.strip(), row.metadata
    except SemclfError as error:
        raise SemclfError(re.sub(r"\btext(?=[-_]column)", "id", str(error))) from None


def write_table(
    name: Path | None, schema: Schema, rows: Rows, format: str | None = None, dress: Dress | None = None
) -> None:
    """By default the suffix picks the format; a terminal gets CSV, and a pipe JSON Lines."""
    target = output_for(name)
    format = format or target.default_format().replace("text", "csv")
    if format not in TABLES:
        raise SemclfError(f"A table is {', '.join(TABLES)}, not '{format}'. Change the suffix.")
    plan = OutputPlan(format, suffix=target.suffix, scratch=target.scratch)
    if format == "jsonl":
        writer = Writer(plan)
        chunk = msgspec.json.Encoder().encode_lines([dict(zip(schema, row, strict=True)) for row in rows])
    else:
        writer = TableWriter(plan, schema, for_people=True)
        writer.store.check(rows)
        writer.store.dress = dress
        chunk = writer.pack([rows])
    target.check(writer, ())
    with target.journal():
        target.write(writer, [chunk])
