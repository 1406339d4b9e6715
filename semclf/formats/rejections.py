"""Words a bad record's place, without showing a piece of a note that has slipped into its id."""

import re
from typing import Any

from semclf.notes import Rejected

_ID = re.compile(r"\S{1,100}( \S{0,40}\d\S{0,40})?")


BadRow = Rejected


def rejection(place: str, id: str, cause: str, metadata: dict[str, Any] | None = None) -> Rejected:
    if _ID.fullmatch(id) and not place.endswith(f", {id.rpartition(':')[2]}"):  # it may be just its row
        place = f"{place}, id {id}".removeprefix(", ")
    error = f"{place or 'a record'}: {cause.removesuffix('.')}.".replace("\n", " ")
    return Rejected(id, error, metadata or {})
