"""`--where`: the rows that a command is restricted to."""

import logging
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from semclf.columns import MISSING
from semclf.errors import SemclfError
from semclf.formats.records import as_text
from semclf.notes import Note, Rejected

Item = TypeVar("Item")

COMPARISONS = {
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}


class Condition:
    def __init__(self, text: str) -> None:
        if not (match := re.fullmatch(rf"\s*([^<>=!]+?)\s*({'|'.join(COMPARISONS)})\s*(.*?)\s*", text)):
            raise SemclfError(f"'{text}' is not a condition such as admitted=1, sex!=male or age>=18.")
        self.column, self.written, self.value = match[1], match[3], _comparable(match[3])
        self.compare: Callable[..., bool] = COMPARISONS[match[2]]
        self.orders = match[2][0] in "<>"

    def cell(self, note: Note) -> float | str:
        return _comparable(as_text(note.metadata[self.column]))

    def holds(self, note: Note) -> bool:
        cell = self.cell(note)
        if self.orders and cell in MISSING:
            return False
        if self.orders and type(cell) is not type(self.value):
            raise SemclfError(f"Note {note.id}: its '{self.column}' cannot be compared with {self.written}.")
        return self.compare(cell, self.value)


class Where:
    """Keeps the notes that meet every condition, and counts them."""

    def __init__(self, texts: str | Sequence[str]) -> None:
        self.conditions = [Condition(text) for text in ([texts] if isinstance(texts, str) else texts)]
        self.columns = [condition.column for condition in self.conditions]
        self._unseen = [condition for condition in self.conditions if not condition.orders]
        self._read = self._kept = 0

    def select(
        self, items: Iterable[Item], record_of: Callable[[Item], Any] = lambda item: item
    ) -> Iterator[Item]:
        """Bad records pass, to be reported. The counts are logged at the end."""
        for item in items:
            if not self.conditions or isinstance(record := record_of(item), Rejected) or self._keeps(record):
                yield item
        self._report()

    def _keeps(self, note: Note) -> bool:
        self._unseen = [condition for condition in self._unseen if condition.cell(note) != condition.value]
        kept = all(condition.holds(note) for condition in self.conditions)
        self._read += 1
        self._kept += kept
        return kept

    def _report(self) -> None:
        """A value that no row has is likely to be misspelt."""
        log = logging.getLogger("semclf")
        for condition in self._unseen:
            log.warning(f"No row has '{condition.written}' in '{condition.column}'. Check --where.")
        if self.conditions:
            log.warning(f"--where kept {self._kept:,} of {self._read:,} rows.")


def _comparable(text: str) -> float | str:
    text = text.strip().strip("'\"").casefold()
    return float(text.replace(",", ".")) if re.fullmatch(r"-?\d+(\.\d+|,\d\d?)?", text) else text
