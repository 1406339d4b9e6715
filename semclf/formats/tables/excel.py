"""Reads and writes workbooks."""

import datetime
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from tempfile import TemporaryDirectory
from typing import IO, Any

from semclf.errors import RecordError, SemclfError
from semclf.formats.records import ReadOptions, Record, Row, split_header
from semclf.formats.sources import InputFile, archive
from semclf.formats.tables.column_map import ColumnMap
from semclf.formats.tables.headers import MissingColumnError
from semclf.formats.tables.stores import Rows, Store

SHEET_ROWS, CELL_CHARACTERS = 1_048_576, 32_767


def read(source: InputFile, reading: ReadOptions) -> Iterator[Record]:
    """Every sheet that has the text column."""
    from python_calamine import CalamineError, CalamineWorkbook, CellError

    def filled(rows: Iterator[Row]) -> Iterator[Row]:
        """An error such as #N/A becomes None, which rejects a note and leaves any other cell empty."""
        for number, row in rows:
            row = [None if type(cell) is CellError else cell for cell in row]
            if row.count("") < len(row):
                yield number, row

    stream = source.seekable()
    if zipfile.is_zipfile(stream):
        archive(stream)
    stream.seek(0)
    missing: dict[str, MissingColumnError] = {}
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows: Any = enumerate(sheet.iter_rows(preserve_errors=True) if sheet.height else (), 1)
            try:
                columns = ColumnMap(split_header(rows, reading)[1], reading)
            except MissingColumnError as error:
                missing[name] = error
            else:
                yield from columns.records(filled(rows))
    except CalamineError:
        raise SemclfError("it is not a workbook, or is damaged, locked or over 100 million cells.") from None
    if len(missing) == len(workbook.sheet_names):
        raise max(missing.values(), key=lambda error: len(error.header))
    for name in (name for name, error in missing.items() if error.header):
        message = f"the sheet '{name}' has no column '{reading.text_names[0]}', and was not read."
        warnings.warn(f"{source.name}: {message}", stacklevel=1)


class Xlsx(Store):
    def write(self, chunks: Iterable[bytes], file: IO[bytes]) -> None:
        from xlsxwriter import Workbook
        from xlsxwriter.exceptions import FileCreateError

        # The library keeps rows in temporary files, which belong beside the output, not in a shared folder.
        with TemporaryDirectory(dir=self.scratch) if self.scratch else nullcontext() as folder:
            rows_in = {"constant_memory": True, "tmpdir": folder} if folder else {"in_memory": True}
            book = Workbook(file, {"use_zip64": True, **rows_in})
            # A fixed date gives the same results the same bytes.
            book.set_properties({"created": datetime.datetime(2000, 1, 1)})
            bold = book.add_format({"bold": True})

            def new_sheet() -> Any:
                sheet = book.add_worksheet()
                sheet.freeze_panes(1, 0)
                sheet.set_column(0, len(self.schema) - 1, 16)
                for column, name in enumerate(self.schema):
                    sheet.write_string(0, column, name, bold)
                if self.dress:
                    self.dress(book, sheet)
                return sheet

            sheet, at = new_sheet(), 0
            for row in (row for chunk in chunks for row in self.unpack(chunk)):
                sheet, at = (sheet, at + 1) if at + 1 < SHEET_ROWS else (new_sheet(), 1)
                for column, cell in enumerate(row):
                    if isinstance(cell, int | float):
                        sheet.write_number(at, column, cell)
                    elif cell:
                        sheet.write_string(at, column, str(cell))
            try:
                book.close()
            except FileCreateError as error:
                raise error.args[0] from None

    def check(self, rows: Rows) -> None:
        if any(type(cell) is str and len(cell) > CELL_CHARACTERS for row in rows for cell in row):
            raise RecordError(f"a cell would pass Excel's {CELL_CHARACTERS:,} characters. Write CSV instead")
