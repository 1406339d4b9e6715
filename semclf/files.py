"""Reading and writing files, the same way in every layer."""

import codecs
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from json import detect_encoding
from os import PathLike
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

from semclf.errors import SemclfError

_ERRORS = "semclf-cp1252"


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
    """A scratch path that replaces `path` when the block ends well, so that a file is whole or absent."""
    scratch = path.with_name(f".{path.name}.{token_hex(4)}.tmp")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def spare_inputs(output: Path, inputs: Iterable[Path]) -> None:
    """Refuses an output that is one of the inputs, under any name."""
    if output.exists() and any(each.exists() and output.samefile(each) for each in inputs):
        raise SemclfError(f"{output} is an input, and is never overwritten. Choose another output.")


def shipped(folder: str) -> Path:
    """The `rules` or `corpora` folder: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


class FileCopy(NamedTuple):
    """A file by its content, so that it can travel to a worker or into a model."""

    name: str
    data: bytes

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "FileCopy":
        try:
            return cls(str(path), Path(path).read_bytes())
        except OSError as error:
            raise SemclfError(f"Cannot read {path}: {error.strerror}.") from None

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def text(self) -> str:
        return decoded(self.data)
