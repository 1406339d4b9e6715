"""The finished batches of a run, kept beside its output until that is whole, so that a killed run resumes."""

import sqlite3
import time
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
    written: int = 0
    without_findings: int = 0


class Journal:
    """A batch is reused only if its digest, which covers its records and the job, is the same as before."""

    def __init__(self, file: Path) -> None:
        self._database = sqlite3.connect(file, timeout=0)
        try:
            self._database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA page_size = 65536; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS done (digest PRIMARY KEY, batch); COMMIT;"
            )
        except sqlite3.DatabaseError as error:
            self._database.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise SemclfError("Another run is writing the same output.") from None
            raise SemclfError(f"Cannot use {file}: {error}. Delete its folder to start afresh.") from None
        self.has_work = bool(self._database.execute("SELECT 1 FROM done").fetchone())
        self._saved_at = time.monotonic()
        self._unsaved: list[tuple[bytes, bytes]] = []

    def get(self, digest: bytes) -> Done | None:
        row = self._database.execute("SELECT batch FROM done WHERE digest = ?", (digest,)).fetchone()
        return row and msgspec.msgpack.decode(row[0], type=Done)

    def put(self, digest: bytes, done: Done) -> None:
        self._unsaved.append((digest, msgspec.msgpack.encode(done)))
        if time.monotonic() - self._saved_at < SAVE_EVERY:
            return
        try:
            with self._database:
                self._database.executemany("INSERT INTO done VALUES (?, ?)", self._unsaved)
        except sqlite3.OperationalError as error:
            raise OSError(0, "the disk is full, or cannot be written") from error
        self.has_work, self._saved_at, self._unsaved = True, time.monotonic(), []

    def close(self) -> None:
        self._database.close()
