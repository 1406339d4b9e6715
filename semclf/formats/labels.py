"""Reads the notes' labels from one of their columns."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from semclf.columns import MISSING
from semclf.errors import RecordError
from semclf.formats.records import as_text
from semclf.notes import Note

_NO_LABEL = MISSING - {"-", "?", "??"}
"""Reviewers do write these marks for "negative" and "unsure"."""
_WHOLE = re.compile(r"^(-?\d\d?)\.0+$")
"""Tables write 1 as 1.0 in a column with gaps. A longer number may be a code, such as 250.0."""


class LabelReader:
    """Reads the label of a note or of a patient, or None.

    Labels that differ in case or spaces get a `known` spelling, or the first. NULL, NA and their like are no
    labels, unless they are `known` ones.
    """

    def __init__(self, column: str, known: Sequence[str] = ()) -> None:
        self.column, self.known = column, known
        self._spellings = {_folded(label): label for label in known if label}
        self._spelt = lru_cache(1024)(self._spelling)

    def of_note(self, note: Note) -> str | None:
        cell = note.metadata.get(self.column)
        return self._spelt(str(cell).lower() if isinstance(cell, bool) else as_text(cell))

    def of_patient(self, notes: Iterable[Note]) -> str | None:
        return self.of_note(bearer) if (bearer := self.bearer(notes)) else None

    def bearer(self, notes: Iterable[Note]) -> Note | None:
        """A note that has its patient's label, which may stand on any of their rows, or on all."""
        bearers = list({label: note for note in notes if (label := self.of_note(note))}.values())
        if len(bearers) > 1:
            raise RecordError(
                f"notes {bearers[0].id} and {bearers[1].id} are one patient's, but conflict in "
                f"'{self.column}'. Give a patient one value, on one of their rows or on all."
            )
        return bearers[0] if bearers else None

    def _spelling(self, cell: str) -> str | None:
        folded = _folded(cell)
        if folded in _NO_LABEL and folded not in self._spellings:
            return None
        label = self._spellings.setdefault(folded, " ".join(cell.split()))
        return label if label in self.known else _WHOLE.sub(r"\1", label)


def true_labels(notes: Iterable[Note], column: str, known: Sequence[str] = ()) -> Iterator[str | None]:
    """Each note's label, as `LabelReader` reads it."""
    return map(LabelReader(column, known).of_note, notes)


def _folded(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())
