"""Finds a column by its name, in the same way for readers and for rules."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "#null!", "\\n", "<na>", "(null)", "?", "??", "-", "."}
"""How tables write, in lower case, that a cell has no value."""
PATIENT = re.compile(
    r"(patient|pat|pt|person|subject|subj|participant|member)(id|identifier|key|no|nr|nbr|num|number)|patient"
    r"|(patient|pat|pt)?(mrn|e?mpi)(id|no|num|number)?|(med(ical)?rec(ord)?|nhs)(id|no|nbr|num|number)"
)
"""The names of patient columns, as `letters` gives them."""


@lru_cache(1024)
def _plain(name: str) -> str:
    return re.sub(r"[\s_\ufeff-]", "", name).casefold()


def find_column(header: Sequence[str], *names: str) -> int | None:
    """Where the first of the names stands, whatever its case and spacing."""
    for name in names:
        if name in header:
            return header.index(name)
        for index, column in enumerate(header):
            if _plain(column) == _plain(name):
                return index
    return None


_found_column = lru_cache(256)(find_column)
"""The rows of a table have the same columns."""


def cell_of(row: Mapping[str, Any], *names: str) -> Any:
    """The value in the first of these columns that the row has, or None."""
    at = _found_column(header := tuple(row), *names)
    return None if at is None else row[header[at]]


@lru_cache(1024)
def letters(name: str) -> str:
    """In lower case, and without spaces or marks."""
    return re.sub(r"[\W_]", "", name).casefold()


def patient_columns(header: Iterable[str]) -> list[str]:
    """Those that have a usual name for the patient."""
    return [name for name in header if PATIENT.fullmatch(letters(name))]
