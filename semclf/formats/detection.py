"""Tells which reader a file needs."""

import csv
import re
from collections.abc import Collection
from contextlib import suppress

from semclf.columns import PATIENT, letters
from semclf.formats.documents import is_document
from semclf.formats.hl7v2 import messages
from semclf.formats.locations import is_database
from semclf.formats.records import TITLE_ROWS, ReadOptions
from semclf.formats.sources import InputFile
from semclf.formats.tables.headers import SEPARATORS, is_usual

_OPENINGS = {
    "json": r"\s*\[\s*\{\s*\"|\s*\{\s*\n\s*\"",
    "jsonl": r"\s*\{ *\"[^\"]*\" *:",
    "xml": r"\s*<(\?xml|(ROOT|root|medlee|notes?)[\s>])",
    "hl7": messages.OPENING,
    "parquet": r"PAR1\x15",
}
_KEY = re.compile(r'"?[A-Za-z]{0,3}[-_]?\d+"?')
"""An id in the first cell of a row."""
_ID_NAME = re.compile(r"(?i:(^|[\W_]|note|doc)(id|key))$|[a-z]I[Dd]$")
_TEXT_NAME = re.compile(r"(text|txt|note|narrative|body|comment|report|transcription)s?$")


def format_of(source: InputFile, reading: ReadOptions, suffixes: Collection[str]) -> str:
    """By the suffix. Where that says nothing, as of a pipe or a .txt file, by the way the text opens."""
    if is_database(source.path):
        return "sql"
    if source.suffix in suffixes:
        return source.suffix
    if is_document(head := source.head()):
        return "text"
    if name := next((name for name, opening in _OPENINGS.items() if re.match(opening, head)), None):
        return name
    lines = [line for line in head.splitlines(keepends=True) if line.strip()]
    tabular = any(_is_table(lines, mark, reading) for mark in SEPARATORS if lines and mark in head)
    # A line that says "Text" may be a heading in a note, unless the user has named it.
    top = [line.strip().strip('"') for line in lines[:TITLE_ROWS]]
    names = top if reading.text_column else [name for name in top[:1] if "_" in name or name.islower()]
    one_column = reading.is_header(names)
    return "csv" if tabular or one_column else "text"


def _is_table(lines: list[str], separator: str, reading: ReadOptions) -> bool:
    """Whether it is a table of notes, and not one note that holds a table of results or a list."""
    for at, line in enumerate(lines[:TITLE_ROWS]):
        if separator not in line or len(line) > 5000:
            continue
        cells = line.rstrip("\r\n").split(separator)
        names = [cell.strip(' "') for cell in cells]
        spaced = any(cell.startswith(" ") for cell in cells)
        keyed = any(_ID_NAME.search(name) or PATIENT.fullmatch(letters(name)) for name in names)
        if reading.is_header(names):
            # "Prefers phone, text, or email" is no header.
            plain = not spaced or sum(map(is_usual, names)) > 1
            if plain and (at == 0 or keyed or reading.text_column or _are_rows(lines[at:], separator)):
                return True
        elif _could_be_header(names):
            worded = at < 3 and not spaced and any(_TEXT_NAME.search(letters(name)) for name in names)
            if (keyed and worded) or ((keyed or worded) and _are_rows(lines[at:], separator)):
                return True
    return any(_are_keyed(lines[start:], separator) for start in ((0, 1) if separator in lines[0] else (0,)))


def _could_be_header(names: list[str]) -> bool:
    """Not the "MRN: 123 | Ward: 4" at the top of a note."""
    return all(re.fullmatch(r"|[^\W\d][\w ./#()-]{0,63}", name) for name in names)


def _are_rows(lines: list[str], separator: str) -> bool:
    """Whether most of the lines below the first have as many cells as it has, or more for want of quotes."""
    with suppress(csv.Error):
        header, *rows = csv.reader(lines, delimiter=separator)
        return 2 * sum(len(row) >= len(header) for row in rows) > len(rows)
    return False


def _are_keyed(lines: list[str], separator: str) -> bool:
    """Whether each line has an id and some words. A numbered list has a tab or a space after each number."""
    rows = [line.split(separator) for line in lines[:-1][:TITLE_ROWS]]  # the last may have been cut short
    least = 3 if separator == "\t" else 2
    keyed = rows and all(len(row) >= least and _KEY.fullmatch(row[0]) and row[1][:1] != " " for row in rows)
    return bool(keyed) and separator in lines[-1] and any(re.search(r"[a-z] [a-z]", line) for line in lines)
