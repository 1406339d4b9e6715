"""Where a run writes: a stream, a file, a folder or a database. The last three get all of it or none."""

import gzip
import hashlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from semclf.errors import SemclfError
from semclf.files import check_suffix, named_when_whole, replace_file, spare_inputs
from semclf.formats.locations import is_database, public_name
from semclf.formats.results import FolderWriter, Writer
from semclf.runtime.journal import Journal
from semclf.runtime.workers import WorkerError


class OutputTarget:
    """Standard output, or something like it that cannot be replaced whole, such as /dev/null."""

    scratch: Path | None = None

    def __init__(self, name: str | None = None) -> None:
        self.name, self.suffix = name or "standard output", ""
        self._device = name
        self.terminal = name is None and sys.stdout.isatty()

    def default_format(self) -> str:
        return "text" if self.terminal else "jsonl"

    def check(self, writer: Writer, inputs: Iterable[Path]) -> None:
        """Refuses what would go wrong, before any work is done."""
        if isinstance(writer, FolderWriter) or writer.plan.format == "sql":
            raise SemclfError(f"The format {writer.plan.format} needs a folder or a database. Give -o.")
        if self.terminal and writer.plan.format in ("xlsx", "parquet"):
            raise SemclfError(f"The format {writer.plan.format} cannot be shown. Give -o.")

    @contextmanager
    def journal(self) -> Iterator[Journal | None]:
        yield None

    def write(self, writer: Writer, chunks: Iterable[bytes]) -> None:
        with Path(self._device).open("wb") if self._device else nullcontext(sys.stdout.buffer) as file:
            writer.write(_flushing(chunks, file), file)
            file.flush()


def _flushing(chunks: Iterable[bytes], file: IO[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        yield chunk
        file.flush()


class _Resumable(OutputTarget):
    """Work in hand stays in a private folder, which goes when the run ends, unless it can be resumed."""

    def __init__(self, name: str, suffix: str, work: Path) -> None:
        super().__init__(name)
        self.suffix, self.work = suffix, work
        self.scratch: Path = work / "scratch"

    @contextmanager
    def journal(self) -> Iterator[Journal]:
        self.work.mkdir(mode=0o700, exist_ok=True)
        self.work.chmod(0o700)  # which fails if the folder is another user's
        journal, keep = Journal(self.work / "journal"), False
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir()
        try:
            yield journal
        except BaseException as error:
            if keep := journal.has_work:
                advice = "Run the same command to resume." if _is_accident(error) else "A new run reuses it."
                error.add_note(f"The work so far is in {self.work}. {advice}")
            raise
        finally:
            journal.close()
            shutil.rmtree(self.scratch if keep else self.work)


def _is_accident(error: BaseException) -> bool:
    return isinstance(error, KeyboardInterrupt | OSError | WorkerError)


class File(_Resumable):
    def __init__(self, name: str) -> None:
        self._path = path = Path(name).resolve()
        suffix = Path(name.lower().removesuffix(".gz")).suffix[1:]
        super().__init__(name, suffix, path.parent / f".{path.name}.partial")

    def default_format(self) -> str:
        if not self.suffix:
            raise SemclfError(f"{self.name} has no suffix to tell its format. Add one, or give --format.")
        return self.suffix

    def check(self, writer: Writer, inputs: Iterable[Path]) -> None:
        path = self._path
        if not path.parent.is_dir():
            raise SemclfError(f"Cannot write {self.name}: its folder does not exist.")
        if "sql" in (writer.plan.format, self.suffix):
            raise SemclfError("The format sql needs a database's URL, such as -o sqlite:///results.db.")
        check_suffix(self.name, writer.plan.format)
        if not path.exists():
            return
        spare_inputs(Path(self.name), inputs)
        if not isinstance(writer, FolderWriter):
            if path.is_dir():
                raise SemclfError(f"{self.name} is a folder. Name a file.")
        elif not path.is_dir() or any(path.iterdir()):
            raise SemclfError(f"{self.name} exists. Name a new or empty folder.")

    def write(self, writer: Writer, chunks: Iterable[bytes]) -> None:
        scratch = self.scratch / "output"
        if isinstance(writer, FolderWriter):
            scratch.mkdir()
            writer.write_folder(chunks, scratch)
        else:
            with named_when_whole(scratch) as file:
                zipped = self.name.lower().endswith(".gz")
                stream: Any = gzip.GzipFile("", "wb", 3, file, mtime=0) if zipped else nullcontext(file)
                with stream as target:
                    writer.write(chunks, target)
        replace_file(self._path, scratch)


class Database(_Resumable):
    def __init__(self, url: str) -> None:
        self._url, name = url, public_name(url)
        super().__init__(
            name, "sql", Path(f".semclf-{hashlib.sha256(name.encode()).hexdigest()[:8]}.partial")
        )

    def default_format(self) -> str:
        return "sql"

    def check(self, writer: Any, inputs: Iterable[Path]) -> None:
        from semclf.formats.tables.sql import Table

        if writer.plan.format not in ("sql", "omop"):
            raise SemclfError("A database takes the formats sql and omop.")
        self._table = Table(self._url, writer)

    def write(self, writer: Writer, chunks: Iterable[bytes]) -> None:
        """All is spooled first, so that the one transaction is short and never waits on our own reading."""
        with TemporaryFile(dir=self.scratch) as spool:
            sizes = [spool.write(chunk) for chunk in chunks]
            spool.seek(0)
            self._table.insert(map(spool.read, sizes))


def output_for(name: str | os.PathLike[str] | None) -> OutputTarget:
    name = "-" if name is None else os.fspath(name)
    if name in ("-", "/dev/stdout"):
        return OutputTarget()
    if is_database(name):
        return Database(name)
    if Path(name).suffix.lower() in (".db", ".sqlite", ".sqlite3"):
        return Database(f"sqlite:///{name}")
    return OutputTarget(name) if Path(name).is_char_device() or Path(name).is_fifo() else File(name)
