"""Reading and writing files, the same way in every layer."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

from semclf.errors import SemclfError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, source: object) -> str:
    """The text of a file's bytes, with its line ends as they are."""
    from charset_normalizer import from_bytes

    # The threshold is lifted because notes full of symbols look like noise to the library.
    match = from_bytes(data, cp_isolation=ENCODINGS, threshold=10).best()
    if match is None:
        raise SemclfError(f"{source} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match)


def read_text(path: Path) -> str:
    return Source.read(path).text()


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` when the block ends well, so that a file is whole or absent."""
    scratch = path.with_name(f".{path.name}.{token_hex(4)}.tmp")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def shipped(folder: str) -> Path:
    """The `rules` or `corpora` folder: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


class Source(NamedTuple):
    """A file by its content, so that it can travel to a worker or into a model."""

    name: str
    data: bytes

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "Source":
        try:
            return cls(str(path), Path(path).read_bytes())
        except OSError as error:
            raise SemclfError(f"Cannot read {path}: {error.strerror}.") from None

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def text(self) -> str:
        return decode(self.data, self.name)
