"""A rule file that is open in the editor. An edit from elsewhere is merged, and never overwritten."""

import os
import re
from hashlib import sha256
from pathlib import Path
from typing import Literal

from merge3 import Merge3
from msgspec import Struct

from semclf.errors import SemclfError, StaleError
from semclf.files import atomic
from semclf.query.yaml_file import MAX_BYTES, read_source

Side = Literal["mine", "disk", "both"]
_LINE_END = re.compile(r"\r\n?|\n")


class OnDisk(Struct, frozen=True):
    text: str
    version: str
    """Changes with the bytes on disk."""


class Conflict(Struct, frozen=True):
    """A place that both the editor and the disk have changed."""

    line: int
    mine: str
    disk: str


class Merge(Struct, frozen=True):
    disk: OnDisk
    text: str
    conflicts: list[Conflict]


class RuleDocument(Struct, frozen=True):
    path: Path
    writable: bool

    def read(self) -> OnDisk:
        version = _version(self._bytes())  # first, so that a change in between is never overwritten
        return OnDisk(_LINE_END.sub("\n", read_source(self.path).text), version)

    def merge(self, text: str, base: OnDisk, prefer: Side | None = None) -> Merge:
        """The `text` that grew from `base`, with what has changed on disk since. `prefer` ends conflicts."""
        disk = self.read()
        if disk.version == base.version:
            return Merge(disk, text, [])
        _check_size(max(len(text), len(base.text)))
        lines: list[str] = []
        conflicts = []
        for kind, *sides in Merge3(_lines(base.text), _lines(text), _lines(disk.text)).merge_groups():
            if kind != "conflict":
                lines += sides[0]
                continue
            _, mine, theirs = map(list, sides)
            if prefer is None:
                conflicts.append(Conflict(len(lines) + 1, "".join(mine), "".join(theirs)))
            lines += {"disk": theirs, "both": theirs + mine}.get(prefer or "", mine)
        return Merge(disk, "".join(lines), conflicts)

    def save(self, text: str, base: OnDisk) -> OnDisk:
        """Writes the merged text in one step. Links, permissions and line ends stay."""
        if not self.writable:
            raise SemclfError("The library is not written to. Start the server with a copy of the file.")
        merge, target = self.merge(text, base), self.path.resolve()
        stale = StaleError(f"{self.path.name} has changed on disk in the same place, so it was not saved.")
        if merge.conflicts:
            raise stale
        data = _LINE_END.sub(
            "\r\n" if b"\r\n" in self._bytes().replace(b"\0", b"") else "\n", merge.text
        ).encode()
        _check_size(len(data))
        if not os.access(target, os.W_OK):
            raise SemclfError(f"{self.path} is read-only.")
        try:
            with atomic(target) as scratch, scratch.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
                if _version(self._bytes()) != merge.disk.version:
                    raise stale
        except OSError as error:
            raise SemclfError(f"Cannot write {self.path}: {error.strerror}.") from None
        return OnDisk(merge.text, _version(data))

    def _bytes(self) -> bytes:
        try:
            return self.path.read_bytes()
        except OSError as error:
            raise StaleError(f"Cannot read {self.path}: {error.strerror}.") from None


def _lines(text: str) -> list[str]:
    """The last has a line end too, so that nothing is ever joined to it."""
    return [line + "\n" for line in text.removesuffix("\n").split("\n")]


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise SemclfError(f"A rule file may hold {MAX_BYTES:,} bytes.")


def _version(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]
