"""Writes a table that is already in memory, whole or not at all."""

from pathlib import Path

import msgspec

from semclf.errors import SemclfError
from semclf.formats.results import OutputPlan, Writer
from semclf.formats.tables import Dress, Rows, Schema, TableWriter
from semclf.runtime.outputs import output_for

TABLES = "csv", "tsv", "xlsx", "parquet", "jsonl"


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
