"""Reads the notes' labels from one of their columns."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from semclf.columns import MISSING
from semclf.formats.records import as_text
from semclf.notes import Note

_NO_LABEL = MISSING - {"-", "?", "??"}
"""Reviewers do write these marks for "negative" and "unsure"."""
_WHOLE = re.compile(r"^(-?\d\d?)\.0+$")
"""Tables write 1 as 1.0 in a column with gaps. A longer number may be a code, such as 250.0."""


def true_labels(notes: Iterable[Note], column: str, known: Sequence[str] = ()) -> Iterator[str | None]:
    """Each note's label, or None. Labels that differ in case or spaces get a `known` spelling, or the first.

    NULL, NA and their like are no labels, unless they are `known` ones.
    """
    spellings = {_folded(label): label for label in known if label}

    @lru_cache(1024)
    def label_of(cell: str) -> str | None:
        folded = _folded(cell)
        if folded in _NO_LABEL and folded not in spellings:
            return None
        label = spellings.setdefault(folded, " ".join(cell.split()))
        return label if label in known else _WHOLE.sub(r"\1", label)

    for note in notes:
        cell = note.metadata.get(column)
        yield label_of(str(cell).lower() if isinstance(cell, bool) else as_text(cell))


def _folded(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())
