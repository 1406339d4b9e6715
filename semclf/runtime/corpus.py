"""Reads notes from any input, choosing the reader for each file."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from semclf.blame import describe
from semclf.columns import find_column
from semclf.errors import SemclfError
from semclf.formats import limits
from semclf.formats.dates import LOOK_AHEAD, settled
from semclf.formats.detection import format_of
from semclf.formats.locations import locate, public_name
from semclf.formats.records import ReadOptions, Record
from semclf.formats.rejections import Placed, rejection
from semclf.formats.sources import DAMAGE, AllFiles, InputFile, files_in, members, sources
from semclf.formats.tables.headers import MissingColumnError
from semclf.formats.tables.split_notes import joined
from semclf.notes import Note, Rejected
from semclf.registry import Registry

InputPaths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Corpus:
    """The records of some inputs, in order."""

    def __init__(self, inputs: InputPaths, reading: ReadOptions, plugins: Sequence[Path] = ()) -> None:
        names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        self.inputs = [locate(os.fspath(name)) for name in names]
        self.reading, self.registry = reading, Registry(plugins)
        self._all_files = AllFiles(path for path in self.inputs if isinstance(path, Path))
        self._suffixes = set(self.registry.names("readers")) - {"sql", "text"}
        self._readers = (
            {reading.format: self.registry.get("readers", reading.format)} if reading.format else {}
        )

    def __iter__(self) -> Iterator[Note | Rejected]:
        return map(itemgetter(1), self.placed())

    def requiring(self, *columns: str, own_ids: bool = False) -> "Corpus":
        """With `own_ids`, notes that would be given a count for an id are refused."""
        corpus = copy(self)
        corpus.reading = replace(self.reading, require=(*self.reading.require, *columns), own_ids=own_ids)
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

    def placed(self, having: Sequence[str] = ()) -> Iterator[Placed]:
        """Each record with its place, which a bad record's message also gives.

        Some note must have each of the columns in `having`.
        """
        for (name, row), record in joined(having_columns(self._rows(), having), self.reading.require):
            if row and (isinstance(record, Rejected) or len(record.text) > limits.NOTE):
                cause = record.error if isinstance(record, Rejected) else limits.TOO_LONG
                record = rejection((name, row), record.id, cause, record.metadata)
            yield (name, row), record

    def _rows(self) -> Iterator[Placed]:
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

    def _read(self, source: InputFile, nested: bool = False) -> Iterator[Placed]:
        """An unusable file ends the run, unless it is one of many in a folder or an archive."""
        source.among = self._all_files
        try:
            if not source.is_archive:
                yield from self._identified(source, self._reader(source)(source, self.reading))
            elif nested:
                raise SemclfError("it is an archive in an archive. Unpack the outer one first.")
            else:
                for member in members(source):
                    yield from self._read(member, nested=True)
        except (SemclfError, OSError, *DAMAGE) as error:
            damaged = f"{getattr(error, 'strerror', None) or 'it is damaged or cut short'}."
            cause = str(error) if isinstance(error, SemclfError) else damaged
            message = cause if cause.startswith(source.name) else f"{source.name}: {cause}"
            if source.alone:
                raise SemclfError(message) from None
            yield (source.name, 0), Rejected(source.id, message)
        except Exception as error:
            raise SemclfError(f"{source.name}: its reader failed with {describe(error, None)}") from error
        finally:
            source.close()

    def _identified(self, source: InputFile, records: Iterable[Record]) -> Iterator[Placed]:
        prefix = "" if source.alone and len(self.inputs) == 1 else f"{source.id}:"
        for position, (row, record) in enumerate(settled(records, self.reading.date_order), 1):
            if not record.id:
                if self.reading.own_ids and type(record) is Note:
                    raise SemclfError("its notes need ids of their own in this format. Give --id-column.")
                # A bad record's own id may be unreadable, and a bare number could be another's.
                number = str(position) if type(record) is Note else f"row {row}"
                record = replace(record, id=prefix + number)
            yield (source.name, row), record

    def _reader(self, source: InputFile) -> Any:
        name = self.reading.format or format_of(source, self.reading, self._suffixes)
        if name not in self._readers:
            self._readers[name] = self.registry.get("readers", name)
        return self._readers[name]


def having_columns(records: Iterator[Placed], columns: Sequence[str]) -> Iterator[Placed]:
    """The records, each with all of these columns. One that no note has is an error.

    JSON leaves out empty cells, so the first records wait until each column has been seen in one.
    """
    header, waiting, missing = dict[str, None](), list[Placed](), list(columns)
    while missing and len(waiting) < LOOK_AHEAD and (placed := next(records, None)):
        waiting.append(placed)
        if isinstance(note := placed[1], Note) and not (header and note.metadata.keys() <= header.keys()):
            header |= dict.fromkeys(["id", "text", *note.metadata])
            missing = [name for name in missing if find_column(list(header)[2:], name) is None]
    if missing and header:
        error = MissingColumnError(missing[0], "", list(header), text=1)
        raise SemclfError(f"The rules or the model read a column, but {error}")
    for place, record in chain(waiting, records):
        if blank := [name for name in columns if find_column(list(record.metadata), name) is None]:
            record = replace(record, metadata=record.metadata | dict.fromkeys(blank))
        yield place, record
