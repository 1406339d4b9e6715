"""How large an input may be. Each limit is far above real use."""

from typing import Any

from semclf.errors import RecordError, SemclfError

NOTE = 5_000_000
"""Characters in a note."""
RECORD = 100_000_000
"""Characters in a line, a JSON value or an HL7 message; bytes in a text file."""
NESTING = 100
"""Levels of lists and objects in a record."""
MARKUP = 20_000_000
"""Characters of HTML, RTF or C-CDA in one document, with its tags and pictures."""
MARKUP_NESTING = 250
"""Levels of elements or groups in such a document."""
EXPANSION = 500
"""How many times larger than its compressed form a file may be, once it passes `SMALL` bytes."""
SMALL = 10_000_000

TOO_LONG = f"the note is longer than the limit of {NOTE:,} characters"
TOO_DEEP = f"the record is nested deeper than the limit of {NESTING} levels"


def check_record(size: int) -> None:
    if size > RECORD:
        raise SemclfError(f"a record is longer than the limit of {RECORD:,} characters.")


def check_markup(size: int = 0, depth: int = 0) -> None:
    if size > MARKUP:
        raise RecordError(f"the document is longer than the limit of {MARKUP:,} characters")
    if depth > MARKUP_NESTING:
        raise RecordError(f"the document is nested deeper than the limit of {MARKUP_NESTING} levels")


def check_expansion(size: int, compressed: int) -> None:
    if size > max(SMALL, EXPANSION * compressed):
        raise SemclfError(f"it expands more than the limit of {EXPANSION} times. Decompress it first.")


def check_nesting(record: dict[str, Any]) -> None:
    level: list[Any] = [record]
    for _ in range(NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) is dict or type(inner) is list
        ]
        if not level:
            return
    raise RecordError(TOO_DEEP)
