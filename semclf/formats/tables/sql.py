"""Reads a query's rows from a database, and writes a table into one."""

import datetime
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from semclf.columns import find_column
from semclf.errors import SemclfError
from semclf.formats.records import ReadOptions, Record
from semclf.formats.sources import InputFile
from semclf.formats.tables.column_map import ColumnMap
from semclf.formats.tables.omop import CLEARED, LENGTHS, SYSTEM, NoteNlp
from semclf.formats.tables.stores import TableWriter

try:
    import sqlalchemy as sa
except ModuleNotFoundError:
    raise SemclfError('Databases need the `sql` extra. In a clone of semclf: pip install ".[sql]"') from None

OMOP_NOTES = "SELECT note_id, person_id, note_date, {}note_text FROM note ORDER BY note_id"
_TYPES = {
    str: sa.Text,
    int: sa.BigInteger,
    float: sa.Double,
    datetime.date: sa.Date,
    datetime.datetime: sa.DateTime,
}


@contextmanager
def _connection(url: str) -> Iterator[sa.Connection]:
    """Whatever is not committed is rolled back."""
    try:
        with sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True).connect() as connection:
            yield connection
    except ModuleNotFoundError as error:
        raise SemclfError(f"This database's driver is missing. Install {error.name} with pip.") from None
    except (sa.exc.ProgrammingError, sa.exc.OperationalError) as error:
        # Names stand bare or in double quotes. What follows a single quote may be a cell.
        said = re.sub(r" '.*", " ...", str(error.orig).strip().partition("\n")[0])
        raise SemclfError(f"The database says: {said}") from None
    except sa.exc.DBAPIError as error:  # its message about a value would quote the value
        raise SemclfError(f"The database refused the data ({type(error.orig).__name__}).") from None
    except sa.exc.ResourceClosedError:
        raise SemclfError("The query returns no rows. Give a SELECT.") from None
    except (sa.exc.ArgumentError, ValueError):
        raise SemclfError("The database's URL is not of the form postgresql://user@host/name.") from None


def read(source: InputFile, reading: ReadOptions) -> Iterator[Record]:
    url = source.path if "://" in source.path else f"sqlite:///{source.name}"
    if url.startswith("sqlite:///") and not Path(url.removeprefix("sqlite:///").partition("?")[0]).is_file():
        raise SemclfError("there is no such file.")  # SQLite would create it
    with _connection(url) as connection:
        streaming = connection.execution_options(stream_results=True, no_parameters=True)
        result = streaming.exec_driver_sql(reading.query or _omop_notes(connection))
        columns = ColumnMap(list(result.keys()), reading)
        rows = chain.from_iterable(result.partitions(1000))
        yield from columns.records(enumerate(rows, 1))


def _omop_notes(connection: sa.Connection) -> str:
    """The time of day is optional in OMOP, and so may its column be."""
    names = list(connection.exec_driver_sql("SELECT * FROM note WHERE 1 = 0").keys())
    return OMOP_NOTES.format("" if find_column(names, "note_datetime") is None else "note_datetime, ")


class Table:
    """A tidy table must be new or empty. In NOTE_NLP, a note's new rows replace those that semclf gave it."""

    def __init__(self, url: str, writer: TableWriter) -> None:
        self._url, self._writer = url, writer
        schema, _, name = (writer.plan.table or writer.table).rpartition(".")
        lengths = LENGTHS if isinstance(writer, NoteNlp) else {}
        columns = (_column(name, kind, lengths.get(name)) for name, kind in writer.store.schema.items())
        self._table = sa.Table(name, sa.MetaData(schema or None), *columns)
        with _connection(url) as connection:
            self._check(connection)

    def _check(self, connection: sa.Connection) -> None:
        if sa.inspect(connection).has_table(self._table.name, self._table.schema):
            filled = connection.execute(self._table.select().limit(1)).first()  # it must have our columns
            if filled and not isinstance(self._writer, NoteNlp):
                raise SemclfError(
                    f"The table {self._table} has rows. Empty it, or name another with --table."
                )

    def insert(self, chunks: Iterable[bytes]) -> None:
        table, store, omop = self._table, self._writer.store, isinstance(self._writer, NoteNlp)
        with _connection(self._url) as connection, connection.begin():
            self._check(connection)
            table.create(connection, checkfirst=True)
            last = (omop and connection.scalar(sa.select(sa.func.max(table.c.note_nlp_id)))) or 0
            for chunk in self._writer.finish(chunks, last + 1):
                rows = [dict(zip(store.schema, map(_cell, row), strict=True)) for row in store.unpack(chunk)]
                if rows:
                    connection.execute(table.insert(), rows)
            if last:
                new = table.alias()
                redone = table.c.note_id.in_(sa.select(new.c.note_id).where(new.c.note_nlp_id > last))
                ours = table.c.nlp_system.startswith(f"{SYSTEM} ")
                connection.execute(table.delete().where(table.c.note_nlp_id <= last, ours, redone))
                connection.execute(
                    table.delete().where(table.c.note_nlp_id > last, table.c.term_modifiers.like(CLEARED))
                )


def _column(name: str, kind: type, length: int | None) -> sa.Column[Any]:
    """The CDM quotes `offset`. On Oracle, text of no stated length is a CLOB, which `=` refuses."""
    return sa.Column(name, sa.String(length) if length else _TYPES[kind], quote=name == "offset" or None)


def _cell(value: Any) -> Any:
    """PostgreSQL's text cannot hold NUL."""
    return value.replace("\0", " ") if type(value) is str else value
