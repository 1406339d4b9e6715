"""Turns files, folders, archives and standard input into streams for the readers."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

from semclf.errors import SemclfError
from semclf.files import decoded, decoding
from semclf.formats import limits

_NOT_NOTES = (
    *(".*", "__MACOSX", "~$*", "Thumbs.db", "desktop.ini", "*.ann", "*.conf", "*.log"),
    *("_SUCCESS", "_metadata", "_common_metadata", "_started_*", "_committed_*"),  # beside Parquet's parts
)
_DECOMPRESSORS: dict[str, Any] = {"gz": gzip.open, "tgz": gzip.open, "bz2": bz2.open, "xz": lzma.open}
DAMAGE = EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, NotImplementedError
"""What the libraries raise for a broken archive."""


Found = TypeVar("Found")


class AllFiles:
    """The files of all the inputs, for a format in which one file may refer to another. A pipe is not one."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self.paths = [path for path in paths if path.is_file() or path.is_dir()]
        self._indexes: dict[object, dict[Any, list[Any]]] = {}

    def index(self, find: Callable[["InputFile"], Iterable[tuple[Any, Found]]]) -> dict[Any, list[Found]]:
        """The values of each key that `find` yields from any file. The search is made only once.

        A file that cannot be read is reported when its own turn comes.
        """
        if find not in self._indexes:
            index: dict[Any, list[Found]] = {}
            for source in (source for path in self.paths for source in sources(path)):
                with closing(source), suppress(SemclfError, OSError, *DAMAGE):
                    for file in members(source) if source.is_archive else [source]:
                        with closing(file), suppress(SemclfError, OSError, *DAMAGE):
                            for key, value in find(file):
                                index.setdefault(key, []).append(value)
            self._indexes[find] = index
        return self._indexes[find]


@dataclass
class InputFile:
    """One file, member of an archive or database. Its stream opens on first use."""

    name: str
    """What messages call it."""
    path: str
    """Its path inside the input that holds it, or a database's URL."""
    open: Callable[[], IO[bytes]]
    alone: bool = True
    """Whether it is the whole of an input, and not one file of a folder or archive."""
    annotations: Callable[[], IO[bytes]] | None = None
    """Opens the brat file beside it."""
    among: AllFiles = field(default_factory=AllFiles)

    @cached_property
    def _unpacked(self) -> tuple[str, Any]:
        """Its path without a suffix such as `.gz`, and the function that opens what that suffix names."""
        stem, _, last = self.path.rpartition(".")
        return (stem, _DECOMPRESSORS[last.lower()]) if last.lower() in _DECOMPRESSORS else (self.path, None)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self._unpacked[0].lower()).suffix[1:]

    @property
    def id(self) -> str:
        """The id of a file that is one note. A suffix like the 2 of `17.2` is part of it."""
        path = self._unpacked[0]
        return path[: -len(self.suffix) - 1] if self.suffix[:1].isalpha() else path

    @cached_property
    def stream(self) -> io.BufferedReader:
        raw: Any = self.open()
        decompressor = self._unpacked[1]
        return io.BufferedReader(_Decompressed(raw, decompressor) if decompressor else raw, 1 << 16)

    @property
    def is_archive(self) -> bool:
        return self.suffix in ("zip", "tar") or self.stream.peek()[257:263] in (b"ustar\0", b"ustar ")

    def head(self) -> str:
        """How the text begins. It stays in the stream."""
        return decoded(self.stream.peek()[: 1 << 14])

    def text(self) -> io.TextIOWrapper:
        return decoding(self.stream)

    def lines(self) -> Iterator[str]:
        """The lines with their ends, whichever kind those are."""
        with self.text() as text:
            for line in iter(partial(text.readline, limits.RECORD + 1), ""):
                if len(line) > limits.RECORD:
                    limits.check_record(len(line))
                yield line

    def seekable(self) -> IO[bytes]:
        return self.stream if self.stream.seekable() else io.BytesIO(self.stream.read())

    def close(self) -> None:
        if "stream" in vars(self):
            self.stream.close()


class _Decompressed(io.RawIOBase):
    def __init__(self, compressed: IO[bytes], decompressor: Callable[[IO[bytes]], Any]) -> None:
        self._compressed, self._plain = compressed, decompressor(compressed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        limits.check_expansion(self._plain.tell(), self._compressed.tell())
        return self._plain.readinto(buffer)

    def close(self) -> None:
        self._compressed.close()
        super().close()


class _Member(io.RawIOBase):
    """A file in a tar stream, which fails when asked whether it can seek."""

    def __init__(self, content: Any) -> None:
        self.readinto, self.tell = content.readinto, content.tell  # type: ignore[method-assign]

    def readable(self) -> bool:
        return True


def files_in(folder: Path) -> Iterator[Path]:
    """The files below a folder that may hold notes, in order of their names."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if _may_hold_notes(entry.name):
            yield from files_in(folder / entry.name) if entry.is_dir() else [folder / entry.name]


def sources(path: Path) -> Iterator[InputFile]:
    folder = path.is_dir()
    for file in files_in(path) if folder else [path]:
        name = file.relative_to(path).as_posix() if folder else file.name
        beside = file.with_suffix(".ann")
        annotations = partial(io.FileIO, beside) if file.suffix == ".txt" and beside.is_file() else None
        yield InputFile(str(file), name, partial(io.FileIO, file), not folder, annotations)


def archive(stream: IO[bytes]) -> zipfile.ZipFile:
    """A zip file that does not expand past the limit. No member yields more than the size it declares."""
    opened = zipfile.ZipFile(stream)
    limits.check_expansion(sum(member.file_size for member in opened.infolist()), stream.seek(0, os.SEEK_END))
    return opened


def members(source: InputFile) -> Iterator[InputFile]:
    return _zipped(source) if source.suffix == "zip" else _tarred(source)


def _tarred(source: InputFile) -> Iterator[InputFile]:
    """In the archive's own order, since a compressed one can only be read from its start."""
    with tarfile.open(fileobj=source.stream, mode="r|") as opened:
        for member in opened:
            if member.isfile() and _may_hold_notes(*member.name.split("/")):
                content: Any = partial(_Member, opened.extractfile(member))
                path = member.name.removeprefix("./")
                yield InputFile(f"{source.name}/{path}", path, content, alone=False)


def _zipped(source: InputFile) -> Iterator[InputFile]:
    with archive(source.seekable()) as opened:
        if any(member.flag_bits & 1 for member in opened.infolist()):
            raise SemclfError("it is protected by a password. Unpack it first.")
        names = set(opened.namelist())
        found = [m for m in opened.infolist() if not m.is_dir() and _may_hold_notes(*m.filename.split("/"))]
        for member in sorted(found, key=lambda member: member.filename):
            path, beside = member.filename, member.filename.removesuffix(".txt") + ".ann"
            annotations = partial(opened.open, beside) if beside in names else None
            alone = source.alone and len(found) == 1
            yield InputFile(f"{source.name}/{path}", path, partial(opened.open, member), alone, annotations)


def _may_hold_notes(*parts: str) -> bool:
    names = (part for part in parts if part not in (".", ".."))
    return not any(fnmatch(name, pattern) for name in names for pattern in _NOT_NOTES)
