"""Finds a column by its name, in the same way for readers and for rules."""

import re
from collections.abc import Sequence
from functools import lru_cache

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "#null!", "?", "??", "-", "."}
"""How tables write, in lower case, that a cell has no value."""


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
