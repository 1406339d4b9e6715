"""Words a bad record's place, without showing a piece of a note that has slipped into its id."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from semclf.notes import Note, Rejected

Place = tuple[str, int]
"""A file's name, and a row of it. Records from Python have no file."""
Placed = tuple[Place, Note | Rejected]

_ID = re.compile(r"\S{1,100}( \S{0,40}\d\S{0,40})?")


def without_file(records: Iterable[Any]) -> Iterator[tuple[Place, Any]]:
    """Gives a place to each of some records that are already in memory."""
    return ((("", row), record) for row, record in enumerate(records))


def rejection(at: Place | None, id: str, cause: str, metadata: dict[str, Any] | None = None) -> Rejected:
    place = f"{at[0]}, row {at[1]}" if at and at[0] else ""
    if _ID.fullmatch(id) and not place.endswith(f", {id.rpartition(':')[2]}"):  # it may be just its row
        place = f"{place}, id {id}".removeprefix(", ")
    error = f"{place or 'a record'}: {cause.removesuffix('.')}.".replace("\n", " ")
    return Rejected(id, error, metadata or {})
