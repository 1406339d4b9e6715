"""Reads and writes CSV and TSV."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, chain, islice
from typing import IO, Any

from semclf.errors import SemclfError
from semclf.formats import limits
from semclf.formats.records import TITLE_ROWS, ColumnMap, ReadOptions, Record, Row, split_header
from semclf.formats.sources import InputFile
from semclf.formats.tables import Rows, Store
from semclf.notes import Rejected

_SEPARATORS, _ONE_COLUMN = ",;\t|", "\x1f"
_RETRIES = 5000
"""Thousands of lines that may be read again after unclosed quotes."""
_UNCLOSED = "a quotation mark is not closed, or not doubled in a cell"
_QUOTE = "Quote each cell that holds a separator or a line break"
_AMBIGUOUS = (
    "a quotation mark opens a cell whose other lines look like rows, and they were read as rows. "
    "Remove the mark or, if they are one note, give the file as Excel, Parquet or JSON"
)
_FORMULA = frozenset("=+-@\t\r")


def _dialect(header: list[str]) -> dict[str, Any]:
    """A header is the one row that is safe to sniff: the notes below it are full of commas and quotes."""
    line = " ".join(each.strip("\r\n") for each in header)
    try:
        sniffed = csv.Sniffer().sniff(line[:500].replace("'", ""), _SEPARATORS)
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
    rejected: list[Record] = []
    rows = _rows(chain(below, lines), number, _dialect(header_lines), header, columns, rejected)
    for record in columns.records(rows):
        if rejected:
            yield from rejected
            rejected.clear()
        yield record
    yield from rejected


def _row_lines(lines: list[str]) -> list[str]:
    """The first line, and those that its quoted cells run on to: a spreadsheet's header may be wrapped."""
    for count, row in enumerate(accumulate(lines), 1):
        if row.count('"') % 2 == 0:
            return lines[:count]
        if row.rpartition('"')[0][-1:] not in _SEPARATORS:  # no cell opens there, as in 5" long
            break
    return lines[:1]


def _rows(
    lines: Iterator[str], number: int, dialect: Any, header: list[str], columns: ColumnMap, bad: list[Record]
) -> Iterator[Row]:
    """The rows that fit the header. The others join `bad`: a cell that has slipped must not be misread."""
    width = max(index for index, name in enumerate(header, 1) if name)

    def is_row(line: str) -> bool:
        """Whether a line inside quotation marks could as well be a row of a file that quotes nothing."""
        cells = line.split(dialect["delimiter"])
        prose = not dialect.get("skipinitialspace") and any(cell.startswith(" ") for cell in cells[1:])
        return len(cells) == width > 1 and (not prose if columns.id_at is None else bool(_id(columns, cells)))

    for cells in _split(lines, dialect, is_row):
        number += 1
        if isinstance(cells, str):
            bad.append((number, Rejected("", cells)))
        elif (not (cells and cells[0].strip()) and not "".join(cells).strip()) or (
            cells == header and width > 1
        ):
            continue
        elif len(cells) == width or (len(cells) > width and not any(cells[len(header) :])):
            yield number, cells
        else:
            cause = f"it has {len(cells)} cell{'s' * (len(cells) > 1)} and the header has {width}"
            bad.append((number, Rejected(_id(columns, cells), f"{cause}. {_QUOTE}")))


def _id(columns: ColumnMap, cells: list[str]) -> str:
    """The id of a broken row, if the cell in its place looks like one and not like a piece of a note."""
    id = "" if columns.id_at is None else "".join(cells[columns.id_at :][:1]).strip()
    return id if re.fullmatch(r"[\w.-]*\d[\w.-]*|\w", id) else ""


def _split(lines: Iterator[str], dialect: Any, is_row: Callable[[str], bool]) -> Iterator[list[str] | str]:
    """A row with broken quotes gives its fault, not cells. The lines that it swallowed are read again."""
    taken: list[str] = []
    again: deque[str] = deque()

    def remembered() -> Iterator[str]:
        while again:
            taken.append(again.popleft())
            yield taken[-1]
        for line in lines:
            taken.append(line)
            yield line

    retries = 0
    while True:
        fault = _UNCLOSED
        with suppress(csv.Error):
            for cells in csv.reader(remembered(), strict=True, **dialect):
                if len(taken) > 1 and all(is_row(line) for line in taken if not line.isspace()):
                    fault = _AMBIGUOUS
                    break
                taken.clear()
                yield cells
            else:
                return
        first, *swallowed = taken
        if (retries := retries + len(swallowed) // 1000) > _RETRIES:
            raise SemclfError("too many of its quotation marks are not closed. Export it again.")
        taken.clear()
        again.extendleft(reversed(swallowed))
        # Databases write TSV without quoting, so there a quotation mark can be plain text.
        plain = dialect["delimiter"] == "\t" and fault is _UNCLOSED
        yield first.rstrip("\r\n").split("\t") if plain else fault


class Csv(Store):
    dialect = "excel"

    def pack(self, rows: Rows) -> bytes:
        if self.for_people:
            rows = [
                [f"'{c}" if c and type(c) is str and c[0] in _FORMULA else c for c in row] for row in rows
            ]
        text = io.StringIO()
        csv.writer(text, self.dialect).writerows(rows)
        return text.getvalue().encode()

    def write(self, chunks: Iterable[bytes], file: IO[bytes]) -> None:
        file.writelines(chain([self.pack([list(self.schema)])], chunks))


class Tsv(Csv):
    dialect = "excel-tab"
