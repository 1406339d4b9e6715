"""Words a bad record's place, without showing a piece of a note that has slipped into its id."""

import re
from typing import Any

from semclf.notes import Rejected

_ID = re.compile(r"\S{1,100}( \S{0,40}\d\S{0,40})?")


class BadRow(Rejected, frozen=True):
    """A bad record whose other columns could be read, so that a roll-up knows its patient."""

    metadata: dict[str, Any]


def rejection(place: str, id: str, cause: str) -> Rejected:
    if _ID.fullmatch(id) and not place.endswith(f", {id.rpartition(':')[2]}"):  # it may be just its row
        place = f"{place}, id {id}".removeprefix(", ")
    return Rejected(id, f"{place or 'a record'}: {cause.removesuffix('.')}.".replace("\n", " "))
