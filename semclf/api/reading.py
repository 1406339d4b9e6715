"""Reads notes from any input, choosing the reader for each file."""

import io
import os
import re
import sys
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from operator import itemgetter
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from semclf.errors import SemclfError, did_you_mean
from semclf.files import shipped
from semclf.formats import limits
from semclf.formats.dates import settled
from semclf.formats.records import ReadOptions, Record, as_text
from semclf.formats.rejections import BadRow, rejection
from semclf.formats.sources import InputFile, files_in, members, sources
from semclf.notes import Note, Rejected
from semclf.registry import Registry

Inputs = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Located = tuple[str, int, Note | Rejected]
"""A file's name, a row of it, and the record there."""

_OPENINGS = {
    "json": r"\s*\[\s*\{\s*\"|\s*\{\s*\n\s*\"",
    "jsonl": r"\s*\{ *\"",
    "xml": r"\s*<(\?xml|(ROOT|root|medlee|notes?)[\s>])",
    "hl7": r"[\s\x0b]*(MSH|FHS|BHS)\|",
    "parquet": r"PAR1\x15",
}


def is_database(name: str) -> bool:
    return re.match(r"[\w+]+://", name) is not None


def public_name(url: str) -> str:
    """A database's URL without its user, password and options."""
    return re.sub(r"(?<=://).*@|\?.*", "", url)


def read_notes(paths: Inputs, *, plugins: Sequence[Path] = (), **reading: Any) -> Iterator[Note | Rejected]:
    """Streams the records of files, folders, archives or a database. It takes `ReadOptions` as keywords."""
    return iter(Corpus(paths, ReadOptions(**reading), plugins))


def labelled(
    records: Iterable[Note | Rejected], column: str, known: Iterable[str] = ()
) -> Iterator[tuple[Note, str] | Rejected]:
    """Each note with its label. Labels that differ in case or spaces get a known spelling, or the first."""

    def plain(label: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", label).casefold().split())

    spellings = {plain(label): label for label in known}
    for record in records:
        if isinstance(record, Rejected):
            yield record
        elif label := " ".join(_as_label(record.metadata.get(column)).split()):
            yield record, spellings.setdefault(plain(label), label)
        else:
            yield rejection("", record.id, f"its label, in the column '{column}', is empty")


def _as_label(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else as_text(value)


class Corpus:
    """The records of some inputs, in order."""

    def __init__(self, inputs: Inputs, reading: ReadOptions, plugins: Sequence[Path] = ()) -> None:
        names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        self.inputs = [_locate(os.fspath(name)) for name in names]
        self.reading, self.registry = reading, Registry(plugins)
        self._suffixes = set(self.registry.names("readers")) - {"sql", "text"}
        self._readers = (
            {reading.format: self.registry.get("readers", reading.format)} if reading.format else {}
        )

    def __iter__(self) -> Iterator[Note | Rejected]:
        return map(itemgetter(2), self.located())

    def requiring(self, *columns: str, **needs: bool) -> "Corpus":
        """The keywords are those of `ReadOptions`."""
        corpus = copy(self)
        corpus.reading = replace(self.reading, require=(*self.reading.require, *columns), **needs)
        return corpus

    def files(self, others: Iterable[Path] = ()) -> Iterator[Path]:
        """Every file that is read, and those of `others`."""
        databases = [
            Path(url.partition(":///")[2]) for url in self.inputs if isinstance(url, str) and ":///" in url
        ]
        judgments = [self.reading.judgments] if self.reading.judgments else []
        redirected = [Path("/dev/stdin")] if "-" in self.inputs else []
        for path in (*self.inputs, *databases, *redirected, *judgments, *self.registry.plugin_files, *others):
            if isinstance(path, Path):
                yield from files_in(path) if path.is_dir() else [path]

    def located(self) -> Iterator[Located]:
        for given in self.inputs:
            if isinstance(given, Path):
                try:
                    for source in sources(given):
                        yield from self._read(source)
                except OSError as error:
                    raise SemclfError(f"Cannot read {error.filename}: {error.strerror}.") from None
            elif given == "-":
                yield from self._read(InputFile("standard input", "stdin", lambda: sys.stdin.buffer))
            else:
                yield from self._read(InputFile(public_name(given), given, io.BytesIO))

    def _read(self, source: InputFile, nested: bool = False) -> Iterator[Located]:
        """An unusable file ends the run, unless it is one of many in a folder or an archive."""
        try:
            if source.suffix != "zip":
                yield from self._checked(source, self._reader(source)(source, self.reading))
            elif nested:
                raise SemclfError("it is an archive in an archive. Unpack the outer one first.")
            else:
                for member in members(source):
                    yield from self._read(member, nested=True)
        except (SemclfError, OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError) as error:
            damaged = f"{getattr(error, 'strerror', None) or 'it is damaged or cut short'}."
            cause = str(error) if isinstance(error, SemclfError) else damaged
            message = cause if cause.startswith(source.name) else f"{source.name}: {cause}"
            if source.alone:
                raise SemclfError(message) from None
            yield source.name, 0, Rejected(source.id, message)
        finally:
            source.close()

    def _checked(self, source: InputFile, records: Iterable[Record]) -> Iterator[Located]:
        name, prefix = source.name, "" if source.alone and len(self.inputs) == 1 else f"{source.id}:"
        for position, (row, record) in enumerate(settled(records, self.reading.date_order), 1):
            if not record.id:
                if self.reading.own_ids and type(record) is Note:
                    raise SemclfError("its notes need ids of their own in this format. Give --id-column.")
                # A bad record's own id may be unreadable, and a bare number could be another's.
                record = replace(
                    record, id=prefix + (str(position) if type(record) is Note else f"row {row}")
                )
            if isinstance(record, Rejected) or len(record.text) > limits.NOTE:
                cause = record.error if isinstance(record, Rejected) else limits.TOO_LONG
                metadata = self.reading.by_patient and getattr(record, "metadata", None)
                record = rejection(f"{name}, row {row}", record.id, cause)
                record = BadRow(record.id, record.error, metadata) if metadata else record
            yield name, row, record

    def _reader(self, source: InputFile) -> Any:
        name = self.reading.format or self._format(source)
        if name not in self._readers:
            self._readers[name] = self.registry.get("readers", name)
        return self._readers[name]

    def _format(self, source: InputFile) -> str:
        """By the suffix. Where that says nothing, as of a pipe or a .txt file, by the way the text opens."""
        if is_database(source.path):
            return "sql"
        if source.suffix in self._suffixes:
            return source.suffix
        head = source.head()
        if name := next((name for name, opening in _OPENINGS.items() if re.match(opening, head)), None):
            return name
        cells = re.split(r'"?[,;\t|]"?', head.partition("\n")[0].strip('"\r'))
        return "csv" if len(cells) > 1 and self.reading.is_header(cells) else "text"


def _locate(name: str) -> Path | str:
    if name == "-" or is_database(name):
        return name
    if name.startswith("demo:"):
        demos = {f"demo:{path.stem}": path for path in shipped("corpora").iterdir() if path.suffix != ".md"}
        if name not in demos:
            raise SemclfError(f"There is no {name}. The demo corpora are {', '.join(sorted(demos))}.")
        return demos[name]
    if not (path := Path(name)).exists():
        beside = map(str, path.parent.iterdir()) if path.parent.is_dir() else ()
        raise SemclfError(f"There is no file or folder {name}.{did_you_mean(name, beside)}")
    return path
