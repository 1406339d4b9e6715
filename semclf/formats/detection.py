"""Tells which reader a file needs."""

import re
from collections.abc import Collection

from semclf.formats.headers import is_usual
from semclf.formats.locations import is_database
from semclf.formats.records import ReadOptions
from semclf.formats.sources import InputFile

_OPENINGS = {
    "json": r"\s*\[\s*\{\s*\"|\s*\{\s*\n\s*\"",
    "jsonl": r"\s*\{ *\"",
    "xml": r"\s*<(\?xml|(ROOT|root|medlee|notes?)[\s>])",
    "hl7": r"[\s\x0b]*(MSH|FHS|BHS)\|",
    "parquet": r"PAR1\x15",
}


def format_of(source: InputFile, reading: ReadOptions, suffixes: Collection[str]) -> str:
    """By the suffix. Where that says nothing, as of a pipe or a .txt file, by the way the text opens."""
    if is_database(source.path):
        return "sql"
    if source.suffix in suffixes:
        return source.suffix
    head = source.head()
    if name := next((name for name, opening in _OPENINGS.items() if re.match(opening, head)), None):
        return name
    cells = re.split(r'"?[,;\t|]"?', head.partition("\n")[0].strip('"\r'))
    # "Prefers phone, text, or email" is no header.
    prose = any(cell.startswith(" ") for cell in cells) and sum(map(is_usual, cells)) < 2
    return "csv" if len(cells) > 1 and reading.is_header(cells) and not prose else "text"
