"""Finds the line of a data file behind a match. The compiled tables keep no lines, so it reads the files."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache

from semclf.extraction.tables import DATA, items, rows
from semclf.files import FileCopy

ALIKE = 0.8
"""How like a listed phrase a plural or a misspelling is."""


class Origins:
    """The lines of some tables, by the phrases in one column. As in extraction, a later line wins."""

    def __init__(self, files: Iterable[FileCopy], column: str) -> None:
        self._places = {
            _key(phrase): place
            for file in files
            if file.suffix not in (".json", ".obo")
            for place, (listed,) in rows(file, column)
            for phrase in items(listed) or [listed]
        }

    def of(self, phrase: str) -> str:
        key = _key(phrase)
        if key not in self._places:
            alike = [listed for listed in self._places if listed[:2] == key[:2]]
            key = next(iter(get_close_matches(key, alike, 1, ALIKE)), "")
        return self._places.get(key, "")


@lru_cache(32)
def origins(shipped: tuple[str, ...], column: str, added: Sequence[FileCopy] = ()) -> Origins:
    """`shipped` are patterns for our own files, which are named by their path in the package."""
    paths = [path for pattern in shipped for path in sorted(DATA.glob(f"{pattern}.tsv"))]
    ours = (FileCopy(path.relative_to(DATA).as_posix(), path.read_bytes()) for path in paths)
    return Origins([*ours, *added], column)


def _key(phrase: str) -> str:
    return " ".join(re.findall(r"\w+|[^\w\s.'’-]", phrase.lower())) or phrase
