"""Says whose a note is. Training, roll-ups, rankings, the board and the writers all ask here."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from semclf.columns import MISSING, cell_of, patient_columns
from semclf.formats.records import as_text

PatientIds = dict[str, str]
"""The ids that one record gives its patient, by their columns."""

_PLACEHOLDER = re.compile(r'[0 .-]+|-1|-9+|(9[ -]?){7,}|x{3,}|""|none|nil|unk|unknown|missing')


def is_placeholder(id: str) -> bool:
    """Whether it stands for "not known", as 0 and UNKNOWN do, with or without the authority that gave it."""
    own = id.partition("^")[0].rpartition("|")[2].strip().casefold()
    return own in MISSING or _PLACEHOLDER.fullmatch(own) is not None


def patient_ids(metadata: Mapping[str, Any], column: str | None = None) -> PatientIds:
    """From the `column`, or else from each that has a usual name. A placeholder is no id."""
    cells = {column: cell_of(metadata, column)} if column else {n: metadata[n] for n in _usual(*metadata)}
    return {name: id for name, cell in cells.items() if not is_placeholder(id := as_text(cell).strip())}


@lru_cache(256)
def _usual(*header: str) -> list[str]:
    return patient_columns(header)


class PatientKey:
    """Chooses among an input's patient columns, once it has counted the ids of every record.

    The fullest column serves, and the others fill its gaps. One with the same value throughout may hold a
    placeholder that we do not know, and so comes last.
    """

    def __init__(self, records: Iterable[PatientIds] = ()) -> None:
        self._filled: Counter[str] = Counter()
        self._first: PatientIds = {}
        self._varied: set[str] = set()
        self._records = 0
        self.columns: list[str] = []
        """The best first, as `choose` left them."""
        for ids in records:
            self.count(ids)
        self.choose()

    def count(self, ids: PatientIds, times: int = 1) -> None:
        self._records += times
        for name, id in ids.items():
            self._filled[name] += times
            if self._first.setdefault(name, id) != id:
                self._varied.add(name)

    def choose(self) -> None:
        def rank(name: str) -> tuple[bool, int]:
            return name not in self._varied and self._filled[name] == self._records, -self._filled[name]

        self.columns = sorted(self._filled, key=rank)

    def column(self, ids: PatientIds) -> str | None:
        """The one that names this record's patient."""
        return next((name for name in self.columns if name in ids), None)

    def __call__(self, ids: PatientIds) -> str | None:
        """The patient. An id that fills a gap has its column's name before it, so as not to meet another."""
        if (name := self.column(ids)) is None:
            return None
        return ids[name] if name == self.columns[0] else f"{name} {ids[name]}"
