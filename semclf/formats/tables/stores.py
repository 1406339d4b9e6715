"""What the writers of tables share: rows of typed columns go into any of several stores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any

import msgspec

from semclf.formats.records import as_text
from semclf.formats.results import OutputPlan, Writer
from semclf.notes import Note

Schema = dict[str, type]
Rows = list[Sequence[Any]]
Dress = Callable[[Any, Any], None]
"""Given XlsxWriter's workbook and a new sheet, sets how that looks."""

_STORES = {
    "csv": "semclf.formats.tables.delimited:Csv",
    "tsv": "semclf.formats.tables.delimited:Tsv",
    "xlsx": "semclf.formats.tables.excel:Xlsx",
    "parquet": "semclf.formats.tables.parquet:Parquet",
    "sql": "semclf.formats.tables.stores:Store",
}


class Store:
    """Packs rows into chunks, and writes the chunks out."""

    def __init__(self, schema: Schema, for_people: bool, scratch: Path | None) -> None:
        self.schema, self.for_people, self.scratch = schema, for_people, scratch
        self.dress: Dress | None = None

    def check(self, rows: Rows) -> None:
        """Raises RecordError if one record's rows cannot be stored whole."""

    def pack(self, rows: Rows) -> bytes:
        return msgspec.msgpack.encode(rows)

    def unpack(self, chunk: bytes) -> Rows:
        row: Any = tuple[*(kind | None for kind in self.schema.values())]  # type: ignore[misc]
        return msgspec.msgpack.decode(chunk, type=list[row])

    def write(self, chunks: Iterable[bytes], file: IO[bytes]) -> None:
        raise NotImplementedError


def store_name(plan: OutputPlan) -> str:
    return next((name for name in (plan.format, plan.suffix) if name in _STORES), "csv")


def carried(name: str, taken: Iterable[str]) -> str:
    """The name of an input column in the output: its own, unless that is taken."""
    return f"input_{name}" if name.lower() in taken else name


class TableWriter(Writer):
    """Its `convert` returns a result's rows."""

    table: str
    """Its name in a database, unless the user gives another."""

    def __init__(self, plan: OutputPlan, schema: Schema, for_people: bool) -> None:
        super().__init__(plan)
        self.store: Store = resolve_name(_STORES[store_name(plan)])(schema, for_people, plan.scratch)

    def kept(self, note: Note) -> list[str | None]:
        return [None if (value := note.metadata[name]) is None else as_text(value) for name in self.plan.keep]

    def pack(self, converted: list[Rows]) -> bytes:
        return self.store.pack(list(chain.from_iterable(converted)))

    def finish(self, chunks: Iterable[bytes], first: int = 1) -> Iterator[bytes]:
        """The store's chunks. A table that numbers its rows starts at `first`."""
        return iter(chunks)

    def write(self, chunks: Iterable[bytes], file: IO[bytes]) -> None:
        self.store.write(self.finish(chunks), file)
