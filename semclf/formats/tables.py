"""What the writers of tables share: rows of typed columns go into any of several stores."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pkgutil import resolve_name
from typing import IO, Any

import msgspec

from semclf.formats.results import Layout, Writer

Schema = dict[str, type]
Rows = list[Sequence[Any]]

_STORES = {
    "csv": "semclf.formats.delimited:Csv",
    "tsv": "semclf.formats.delimited:Tsv",
    "xlsx": "semclf.formats.excel:Workbook",
    "parquet": "semclf.formats.parquet:Parquet",
    "sql": "semclf.formats.sql:Database",
}


class Store:
    """Packs rows into chunks, and writes the chunks out."""

    def __init__(self, schema: Schema, for_people: bool) -> None:
        self.schema, self.for_people = schema, for_people

    def pack(self, rows: Rows) -> bytes:
        return msgspec.msgpack.encode(rows)

    def write(self, chunks: Iterable[bytes], file: IO[bytes]) -> None:
        raise NotImplementedError


class TableWriter(Writer):
    """Its `convert` returns a result's rows."""

    table = ""
    """Its name in a database, unless the user gives another."""

    def __init__(self, layout: Layout, schema: Schema, for_people: bool) -> None:
        super().__init__(layout)
        self.store_name = next((name for name in (layout.format, layout.suffix) if name in _STORES), "csv")
        self.store: Store = resolve_name(_STORES[self.store_name])(schema, for_people)

    def pack(self, converted: list[Rows]) -> bytes:
        return self.store.pack(list(chain.from_iterable(converted)))

    def write(self, chunks: Iterable[bytes], file: IO[bytes]) -> None:
        self.store.write(chunks, file)
