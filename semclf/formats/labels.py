"""Reads the notes' labels from one of their columns."""

import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from semclf.formats.records import as_text
from semclf.formats.rejections import rejection
from semclf.notes import Note, Rejected


def labelled(
    records: Iterable[Note | Rejected], column: str, known: Iterable[str] = ()
) -> Iterator[tuple[Note, str] | Rejected]:
    """Each note with its label. Labels that differ in case or spaces get a known spelling, or the first."""

    def plain(label: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", label).casefold().split())

    spellings = {plain(label): label for label in known}
    for record in records:
        if isinstance(record, Rejected):
            yield record
        elif label := " ".join(_as_label(record.metadata.get(column)).split()):
            yield record, spellings.setdefault(plain(label), label)
        else:
            yield rejection("", record.id, f"its label, in the column '{column}', is empty")


def _as_label(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else as_text(value)
