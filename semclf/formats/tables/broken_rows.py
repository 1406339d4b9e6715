"""Tells the whole rows of a CSV file from those that a stray separator, quotation mark or line end broke."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from semclf.errors import SemclfError
from semclf.formats.records import Record
from semclf.formats.tables.column_map import ColumnMap

_RETRIES = 5000
"""Thousands of lines that may be read again after unclosed quotes."""
_UNCLOSED = "a quotation mark is not closed, or not doubled in a cell"
_QUOTE = "Quote each cell that holds a separator or a line break"
_AMBIGUOUS = (
    "a quotation mark opens a cell whose other lines look like rows, and they were read as rows. "
    "Remove the mark or, if they are one note, give the file as Excel, Parquet or JSON"
)
_ID = re.compile(r"[\w.-]*\d[\w.-]*|\w")
_DECORATION = re.compile(r"\s*(\(\d+ rows?( affected)?\)|\W+)\s*")
"""A rule or a count, as a database's command line prints below the header and the last row."""
_FOOTER = re.compile(
    r"\W*+(?-i:(?![a-z]))"
    r"(((total|number|of|rows?|records?|notes|count)\W+)+\d[\d,]*+\W*$|\d[\d,]* (rows?|records?)\b"
    r"|(report |file )?(generated|exported|printed|run)( on| by| at|:| \d)|(completion time|elapsed):"
    r"|end of (report|file)|page \d+ of \d|confidential\b)",
    re.IGNORECASE,
)
"""What reporting tools print below a table. Above another row, the same words may be part of a note."""

_Split = tuple[list[str], str, str | None]
"""A row's cells, its first line, and any fault of its quotes."""


class RowChecker:
    """A cell that has slipped must not be misread, nor a note judged by its first line."""

    def __init__(self, header: list[str], dialect: dict[str, Any], columns: ColumnMap) -> None:
        self._header, self._dialect, self._columns = header, dialect, columns
        self._width = max(index for index, name in enumerate(header, 1) if name)

    def records(self, lines: Iterator[str], number: int) -> Iterator[Record]:
        """`number` is the header's row. Each row waits for the next, which may turn out to be its rest."""
        row, held, written, fault = 0, list[str](), "", None
        for cells, line, cause in self._above_footer(_split(lines, self._dialect, self._is_row)):
            number += 1
            if self._is_blank(cells, line):
                continue
            if held and not cause and self._continues(held, written, cells):
                held = [*held[:-1], f"{held[-1]}\n{cells[0]}", *cells[1:]]
                fault = fault or f"the lines below it are not rows, and may be the rest of it. {_QUOTE}"
                continue
            if held:
                yield self._record(row, held, fault)
            row, held, written, fault = number, cells, line, cause
        if held:
            yield self._record(row, held, fault)

    def _above_footer(self, rows: Iterator[_Split]) -> Iterator[_Split]:
        waiting: list[_Split] = []
        for row in rows:
            cells, line, _ = row
            if self._is_footer(cells, line) or (waiting and self._is_blank(cells, line)):
                waiting.append(row)
                continue
            yield from waiting
            waiting.clear()
            yield row

    def _is_footer(self, cells: list[str], line: str) -> bool:
        if self._width == 1 or not _FOOTER.match(line):
            return False
        # A spreadsheet pads it with empty cells, and a date may put a comma in it.
        no_text = self._columns.text_at > 0 and (not any(cells[1:]) or self._is_prose(cells))
        return no_text or len(cells) < self._width

    def _is_blank(self, cells: list[str], line: str) -> bool:
        if not (cells and cells[0].strip()):
            return not "".join(cells).strip()
        decorates = not line[0].isalnum() and _DECORATION.fullmatch(line)
        return self._width > 1 and bool(decorates or cells == self._header)

    def _fits(self, cells: list[str]) -> bool:
        return len(cells) == self._width or (len(cells) > self._width and not any(cells[len(self._header) :]))

    def _continues(self, held: list[str], written: str, cells: list[str]) -> bool:
        """Whether these cells are more of the `held` row, whose first line was `written`."""
        text, id = self._columns.text_at, self._columns.id_at
        unfinished = text < len(held) < self._width
        if self._fits(cells):
            prose = self._is_prose(cells) and self._id(held) and not self._id(cells)
            if not (prose or (unfinished and text == 0)):
                return False
        elif id is not None and id < text:
            if len(cells) > 1 and (self._id(cells) or not (self._id(held) or " " in "".join(cells[id:][:1]))):
                return False
        elif not unfinished and (len(cells) > text or len(cells) > self._width):
            return False
        opening = "".join(held[text:][:1]).partition("\n")[0][:30].replace('"', '""')
        return f'"{opening}' not in written  # a quoted text ends at its closing mark

    def _is_prose(self, cells: list[str]) -> bool:
        spaced = self._dialect.get("skipinitialspace")
        return not spaced and len(cells) > 1 and cells[1].startswith(" ")

    def _is_row(self, line: str) -> bool:
        """Whether a line inside quotation marks could as well be a row of a file that quotes nothing."""
        cells = line.split(self._dialect["delimiter"])
        if not len(cells) == self._width > 1:
            return False
        if self._columns.id_at is not None:
            return bool(self._id(cells))
        return bool(self._dialect.get("skipinitialspace")) or not any(c.startswith(" ") for c in cells[1:])

    def _id(self, cells: list[str]) -> str:
        """The cell in the id's place, if it looks like an id and not like a piece of a note."""
        id = "" if self._columns.id_at is None else "".join(cells[self._columns.id_at :][:1]).strip()
        return id if _ID.fullmatch(id) else ""

    def _record(self, number: int, cells: list[str], fault: str | None) -> Record:
        if not fault and self._fits(cells):
            return self._columns.record(number, cells)
        count = f"it has {len(cells)} cell{'s' * (len(cells) > 1)} and the header has {self._width}. {_QUOTE}"
        # The cells before the text are in their places. So are those after it, counted from the end.
        text, spare = self._columns.text_at, len(cells) - self._width
        placed = [*cells[:text], "", *(cells[text + 1 + spare :] if spare >= 0 else ())]
        sure = [cell if len(cell.split()) == 1 and len(cell) <= 64 else "" for cell in placed]
        sure += [""] * (len(self._header) - len(sure))
        return number, self._columns.rejected(self._id(sure), fault or count, sure)


def _split(lines: Iterator[str], dialect: Any, is_row: Callable[[str], bool]) -> Iterator[_Split]:
    """The other lines of a row whose quotes are at fault are read again."""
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
                first = taken[0]
                taken.clear()
                yield cells, first, None
            else:
                return
        first, *swallowed = taken
        if (retries := retries + len(swallowed) // 1000) > _RETRIES:
            raise SemclfError("too many of its quotation marks are not closed. Export it again.")
        taken.clear()
        again.extendleft(reversed(swallowed))
        cells = first.rstrip("\r\n").split(dialect["delimiter"])
        if dialect["delimiter"] == "\t" and fault is _UNCLOSED:
            yield cells, first, None  # databases write TSV without quoting, so the mark can be plain text
        else:
            yield [cell.strip('"') for cell in cells], first, fault
