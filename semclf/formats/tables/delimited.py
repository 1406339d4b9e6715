"""Reads and writes CSV and TSV."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice
from typing import IO, Any

from semclf.errors import SemclfError
from semclf.formats import limits
from semclf.formats.records import TITLE_ROWS, ReadOptions, Record, split_header
from semclf.formats.sources import InputFile
from semclf.formats.tables.broken_rows import RowChecker
from semclf.formats.tables.column_map import ColumnMap
from semclf.formats.tables.headers import SEPARATORS
from semclf.formats.tables.stores import Rows, Store

_ONE_COLUMN = "\x1f"
_FORMULA = frozenset("=+-@\t\r")


def _dialect(header: list[str]) -> dict[str, Any]:
    """A header is the one row that is safe to sniff: the notes below it are full of commas and quotes."""
    line = " ".join(each.strip("\r\n") for each in header)
    try:
        sniffed = csv.Sniffer().sniff(line[:500].replace("'", ""), SEPARATORS)
    except csv.Error:
        return {"delimiter": _ONE_COLUMN}
    return {"delimiter": sniffed.delimiter, "skipinitialspace": f"{sniffed.delimiter} " in line}


def read(source: InputFile, reading: ReadOptions) -> Iterator[Record]:
    csv.field_size_limit(limits.RECORD)
    lines = source.lines()
    top = list(islice(lines, TITLE_ROWS))
    if not "".join(top).strip():
        raise SemclfError("it is empty.")
    candidates = (_row_lines(top[at:]) for at in range(len(top)))
    parsed = (next(csv.reader(each, **_dialect(each))) for each in candidates)
    number, header = split_header(enumerate(parsed, 1), reading)
    header_lines = _row_lines(top[number - 1 :])
    below, columns = top[number - 1 + len(header_lines) :], ColumnMap(header, reading)
    checker = RowChecker(header, _dialect(header_lines), columns)
    yield from checker.records(chain(below, lines), number)


def _row_lines(lines: list[str]) -> list[str]:
    """The first line, and those that its quoted cells run on to: a spreadsheet's header may be wrapped."""
    for count, row in enumerate(accumulate(lines), 1):
        if row.count('"') % 2 == 0:
            return lines[:count]
        if row.rpartition('"')[0][-1:] not in SEPARATORS:  # no cell opens there, as in 5" long
            break
    return lines[:1]


def inert(row: Iterable[Any]) -> list[Any]:
    """The row, with nothing that a spreadsheet would take for a formula."""
    return [f"'{c}" if c and type(c) is str and c[0] in _FORMULA else c for c in row]


def unguarded(cell: Any) -> Any:
    """A cell of a CSV file that we wrote, as it was before."""
    return cell[1:] if type(cell) is str and cell[:1] == "'" and cell[1:2] in _FORMULA else cell


class Csv(Store):
    dialect = "excel"

    def pack(self, rows: Rows) -> bytes:
        if self.for_people:
            rows = list(map(inert, rows))
        text = io.StringIO()
        csv.writer(text, self.dialect).writerows(rows)
        return text.getvalue().encode()

    def write(self, chunks: Iterable[bytes], file: IO[bytes]) -> None:
        file.writelines(chain([self.pack([list(self.schema)])], chunks))


class Tsv(Csv):
    dialect = "excel-tab"
