"""Reads the notes' labels from one of their columns."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from semclf.columns import MISSING
from semclf.formats.records import as_text
from semclf.formats.rejections import rejection
from semclf.notes import Note, Rejected

_NO_LABEL = MISSING - {"-", "?", "??"}
"""Reviewers do write these marks for "negative" and "unsure"."""


def labelled(
    records: Iterable[Note | Rejected], column: str, known: Iterable[str] = ()
) -> Iterator[tuple[Note, str] | Rejected]:
    """Each note with its label. Labels that differ in case or spaces get a known spelling, or the first.

    NULL, NA and their like are no labels, unless they are `known` ones.
    """

    def plain(label: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", label).casefold().split())

    spellings = {plain(label): label for label in known if label}

    @lru_cache(1024)
    def spelt(cell: str) -> str | None:
        label = " ".join(cell.split())
        missing = plain(label) in _NO_LABEL and plain(label) not in spellings
        return None if missing else spellings.setdefault(plain(label), label)

    for record in records:
        if isinstance(record, Rejected):
            yield record
        elif (label := spelt(_as_label(record.metadata.get(column)))) is not None:
            yield record, label
        else:
            yield rejection("", record.id, f"its label, in the column '{column}', is empty", record.metadata)


def _as_label(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else as_text(value)
