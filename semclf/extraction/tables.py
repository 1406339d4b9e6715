"""The data files: tab-separated, with a header, and one entry a line. `|` joins the items of a list."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from semclf.errors import SemclfError, did_you_mean
from semclf.files import FileCopy

DATA = Path(__file__).parent
SEPARATORS = "\t;,"


def rows(source: FileCopy, *columns: str) -> Iterator[tuple[str, list[str]]]:
    """Each row's place, for messages, and its cells in these columns. The first column must be there.

    The header is the first line that names it, so a title may stand above, and it shows the separator.
    """
    path, lines = source.name, io.StringIO(source.text(), newline=None)
    for top, line in enumerate(lines, 1):  # noqa: B007
        separator = max(SEPARATORS, key=line.count)
        header = [name.strip().lower() for name in next(csv.reader([line], delimiter=separator), [])]
        if columns[0] in header:
            break
    else:
        raise SemclfError(f"{path} has no header. Give it a first line that names: {', '.join(columns)}.")
    for name in set(header) - set(columns):
        if name and (advice := did_you_mean(name, set(columns) - set(header))):
            raise SemclfError(f"{path}, line {top}: unknown column '{name}'.{advice}")

    reader = csv.reader(lines, delimiter=separator, strict=True)
    try:
        for row in reader:
            place = f"{path}, line {top + reader.line_num}"
            if not any(map(str.strip, row)) or row[0].startswith("# "):
                continue
            if any(row[len(header) :]):
                raise SemclfError(f"{place} has more cells than the header. Join a list's items with '|'.")
            cells = dict(zip(header, row, strict=False))
            if not cells.get(columns[0], "").strip():
                raise SemclfError(f"{place}: '{columns[0]}' is empty.")
            yield place, [" ".join(cells.get(column, "").split()) for column in columns]
    except csv.Error as error:
        raise SemclfError(f"{path}, line {top + reader.line_num}: {error}. Check the quotes.") from None


def own(name: str) -> FileCopy:
    return FileCopy.read(DATA / f"{name}.tsv")


def shipped(name: str, *columns: str) -> list[list[str]]:
    return [cells for _, cells in rows(own(name), *columns)]


def items(cell: str) -> tuple[str, ...]:
    return tuple(item for item in map(str.strip, cell.split("|")) if item)
