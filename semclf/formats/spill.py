"""Sorts and groups more records than memory holds."""

import pickle
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from typing import Any

from semclf.errors import SemclfError

_FIRSTS = """
    CREATE TABLE firsts (key PRIMARY KEY, first) WITHOUT ROWID;
    INSERT INTO firsts SELECT key, min(min(rowid)) OVER (PARTITION BY merged(key)) FROM items GROUP BY key"""
_GROUPS = "SELECT first, value FROM items CROSS JOIN firsts USING (key) ORDER BY first, items.rowid"


class Spill:
    """Values under keys, in a temporary database of SQLite's.

    SQLite removes the names of its temporary files as it opens them, so that even a killed run leaves no
    note behind. They are in the folder that TMPDIR names, or else in /var/tmp.
    """

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(
            "PRAGMA page_size = 65536; PRAGMA cache_size = -32768; PRAGMA journal_mode = OFF;"
            "PRAGMA temp_store = FILE; CREATE TABLE items (key, value)"
        )

    def add(self, key: str | bytes | float, value: Any) -> None:
        self._database.execute("INSERT INTO items VALUES (?, ?)", (key, pickle.dumps(value)))

    def sorted(self) -> Iterator[Any]:
        """The values in the order of their keys. Those with equal keys stay in the order that they came."""
        for (value,) in self._database.execute("SELECT value FROM items ORDER BY key, rowid"):
            yield pickle.loads(value)

    def groups(self, merged: Callable[[Any], Any] = lambda key: key) -> Iterator[list[Any]]:
        """The values of each key, or of the keys that `merged` makes equal, in the order that they came."""
        self._database.create_function("merged", 1, merged, deterministic=True)
        self._database.executescript(_FIRSTS)
        for _, rows in groupby(self._database.execute(_GROUPS), itemgetter(0)):
            yield [pickle.loads(value) for _, value in rows]

    def close(self) -> None:
        self._database.close()


@contextmanager
def spilling() -> Iterator[Spill]:
    spill = Spill()
    try:
        yield spill
    except sqlite3.OperationalError as error:
        raise SemclfError(
            f"Cannot sort the notes on disk: {error}. Set TMPDIR to a folder with room."
        ) from None
    finally:
        spill.close()
