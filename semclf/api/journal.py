"""The finished batches of a run, kept beside its output until that is whole, so that a killed run resumes."""

import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from semclf.errors import SemclfError

SAVE_EVERY = 1.0
"""Seconds."""


class Done(NamedTuple):
    """What a batch has become."""

    chunk: bytes
    errors: list[str]


class Journal:
    """A batch is reused only if its digest, which covers its records and the job, is the same as before."""

    def __init__(self, file: Path) -> None:
        self._database = sqlite3.connect(file, timeout=0)
        try:
            self._database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA page_size = 65536; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS done (n INTEGER PRIMARY KEY, digest, errors, chunk); COMMIT;"
            )
        except sqlite3.DatabaseError as error:
            self._database.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise SemclfError("Another run is writing the same output.") from None
            raise SemclfError(f"Cannot use {file}: {error}. Delete its folder to start afresh.") from None
        (self.saved,) = self._database.execute("SELECT count(*) FROM done").fetchone()
        self._saved_at = time.monotonic()
        self._length = 0

    def get(self, n: int, digest: bytes) -> Done | None:
        self._length = n + 1
        query = "SELECT chunk, errors FROM done WHERE n = ? AND digest = ?"
        row = self._database.execute(query, (n, digest)).fetchone()
        return row and Done(row[0], msgspec.json.decode(row[1]))

    def put(self, n: int, digest: bytes, done: Done) -> None:
        row = n, digest, msgspec.json.encode(done.errors), done.chunk
        try:
            self._database.execute("REPLACE INTO done VALUES (?, ?, ?, ?)", row)
            if time.monotonic() - self._saved_at >= SAVE_EVERY:
                self._database.commit()
                self.saved, self._saved_at = max(self.saved, n + 1), time.monotonic()
        except sqlite3.OperationalError as error:
            raise OSError(0, "The disk is full, or cannot be written") from error

    def chunks(self) -> Iterator[bytes]:
        """Those of this run, which may be shorter than an earlier one."""
        rows = self._database.execute("SELECT chunk FROM done WHERE n < ? ORDER BY n", (self._length,))
        return (chunk for (chunk,) in rows)

    def close(self) -> None:
        self._database.close()
