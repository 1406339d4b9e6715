"""Reading and writing files, the same way in every layer."""

import codecs
import io
import os
import re
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from json import detect_encoding
from pathlib import Path
from secrets import token_hex
from typing import IO, Any, NamedTuple

from semclf.errors import SemclfError

FilePath = str | os.PathLike[str]

SEAL = 4
"""Bytes in the checksum that ends a file of a cache."""

_ERRORS = "semclf-cp1252"
_DATABASE = re.compile(rb"SQLite format 3\0|.{8}DUCK|.{4}Standard (Jet|ACE) DB", re.DOTALL)
_SUFFIXES = {
    **{name: {name} for name in ("csv", "tsv", "xlsx", "parquet", "json", "xml")},
    **{name: {"jsonl", "ndjson"} for name in ("jsonl", "ndjson")},
    **{name: {"xml"} for name in ("i2b2", "medlee")},
    **{name: set[str]() for name in ("text", "txt", "brat")},
    "html": {"html", "htm"},
    "omop": {"csv", "tsv", "xlsx", "parquet"},
    "fhir": {"json", "jsonl", "ndjson"},
}
"""Those that fit each of our formats. A suffix that is not here or below, such as `txt`, fits them all."""
_NEVER_WRITTEN = "xls", "xlsm", "ods", "pdf", "doc", "docx", "rtf", "hl7", "zip", "tar", "bz2", "xz"


def _as_cp1252(error: Any) -> tuple[str, int]:
    """A stream's first accented letter may come after any sample, so Windows-1252 is read where it is met."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_ERRORS, _as_cp1252)


def decoded(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252. A statistical detector misreads short texts such as "38°C ± 2"."""
    return data.decode(detect_encoding(data), _ERRORS)


def decoding(stream: io.BufferedReader) -> io.TextIOWrapper:
    """With the line ends as they are."""
    return io.TextIOWrapper(stream, detect_encoding(stream.peek()), _ERRORS, newline="")


def read_text(path: Path) -> str:
    return FileCopy.read(path).text()


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` when the block ends well, so that a file is whole or absent.

    A file that is rewritten keeps its permissions, and a link still leads to it. A database is refused.
    """
    spare_database(path)
    path = path.resolve()
    scratch = path.with_name(f".{path.name}.{token_hex(4)}.tmp")
    try:
        if path.exists():
            scratch.touch(0o600)
        yield scratch
        replace_file(path, scratch)
    finally:
        scratch.unlink(missing_ok=True)


def write_whole(path: FilePath, data: bytes) -> None:
    """Writes a file at once, as `atomic` does."""
    try:
        with atomic(Path(path)) as scratch:
            scratch.write_bytes(data)
    except OSError as error:
        raise SemclfError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def named_when_whole(path: Path) -> Iterator[IO[bytes]]:
    """A new file. Where the system can, as Linux does, a kill before the block ends leaves nothing of it."""
    try:
        file = os.fdopen(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    except (AttributeError, OSError):
        file = path.open("wb")
    with file:
        yield file
        file.flush()
        os.fsync(file.fileno())
        if not path.exists():  # only when it is given a descriptor does Python follow this link
            os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())


def replace_file(path: Path, new: Path) -> None:
    """Puts `new` in the place of `path`, with the permissions, owner and group that that had."""
    if path.exists():
        old = path.stat()
        for owner in old.st_uid, -1:  # only root may give a file away
            with suppress(OSError, AttributeError):
                os.chown(new, owner, old.st_gid)
        group = 0 if new.stat().st_gid == old.st_gid else stat.S_IRWXG  # they were for another group
        new.chmod(stat.S_IMODE(old.st_mode) & ~group)
    new.replace(path)


def spare_inputs(output: Path, inputs: Iterable[Path]) -> None:
    """Refuses an output that is one of the inputs, under any name, or a database."""
    if output.exists() and any(each.exists() and output.samefile(each) for each in inputs):
        raise SemclfError(f"{output} is an input, and is never overwritten. Choose another output.")
    spare_database(output)


def spare_database(output: Path) -> None:
    if output.is_file():
        with output.open("rb") as file:
            if _DATABASE.match(file.read(32)):
                raise SemclfError(f"{output} is a database, and is never replaced. Choose another output.")


def check_suffix(output: str | Path | None, format: str | None) -> None:
    """Refuses to write a format into a file whose suffix names another, which no program would open."""
    suffix = Path(str(output).lower().removesuffix(".gz")).suffix[1:]
    named = any(suffix in own for own in (*_SUFFIXES.values(), _NEVER_WRITTEN))
    if named and format in _SUFFIXES and suffix not in _SUFFIXES[format]:
        raise SemclfError(f"The format {format} cannot go into {output}. Change the suffix or --format.")


def sealed(data: bytes) -> bytes:
    """With a checksum at the end, for a cache."""
    return data + zlib.crc32(data, 1).to_bytes(SEAL)


def is_sealed(data: bytes) -> bool:
    return data[-SEAL:] == zlib.crc32(memoryview(data)[:-SEAL], 1).to_bytes(SEAL)


def shipped(folder: str) -> Path:
    """The `rules` or `corpora` folder: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


class FileCopy(NamedTuple):
    """A file by its content, so that it can travel to a worker or into a model."""

    name: str
    data: bytes

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "FileCopy":
        try:
            return cls(str(path), Path(path).read_bytes())
        except OSError as error:
            raise SemclfError(f"Cannot read {path}: {error.strerror}.") from None

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def text(self) -> str:
        return decoded(self.data)
