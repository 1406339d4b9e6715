"""Reads and writes JSON and JSON Lines. An object is a table's row, a note of ours, or a FHIR resource."""

import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from typing import IO, Any

import msgspec

from semclf.columns import cell_of
from semclf.errors import RecordError, SemclfError
from semclf.formats import limits
from semclf.formats.fhir.reader import Binaries, notes_in
from semclf.formats.records import ReadOptions, Record, as_text, unless_edited, with_required
from semclf.formats.results import Result, Writer
from semclf.formats.sources import InputFile
from semclf.formats.tables.column_map import ColumnMap
from semclf.formats.tables.headers import MissingColumnError
from semclf.notes import Note, Rejected

VERSION = 1
"""Of the notes that we write. It stands under the key `semclf`."""

_STAMP = b',"semclf":%d}\n' % VERSION
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
_NESTED = frozenset([list, dict])
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_decode = msgspec.json.Decoder().decode
_encode = msgspec.json.Encoder(enc_hook=str).encode


def read_lines(source: InputFile, reading: ReadOptions) -> Iterator[Record]:
    return _records(_any_values(source), reading, partial(_exported_binary, source))


def read(source: InputFile, reading: ReadOptions) -> Iterator[Record]:
    """An array of objects, one object, or several in a row."""
    return _records(enumerate(_values(source), 1), reading, partial(_exported_binary, source))


def _exported_binary(source: InputFile, reference: str) -> dict[str, Any] | None:
    """A FHIR Binary in any file of the inputs. An id that two different resources have names neither."""
    found = set(source.among.index(_binaries).get(reference, ())) if reference.startswith("Binary/") else ()
    return _decode(zlib.decompress(next(iter(found)))) if len(found) == 1 else None


def _binaries(file: InputFile) -> Iterator[tuple[str, bytes]]:
    for _, value in _any_values(file) if re.match(r"[\s\[]*\{", file.head()) else ():
        if type(value) is dict and value.get("resourceType") == "Binary":
            kept = {name: value[name] for name in ("contentType", "data") if name in value}
            yield f"Binary/{value.get('id')}", zlib.compress(_encode(kept), 1)


def _any_values(source: InputFile) -> Iterator[tuple[int, Any]]:
    """A value a line, unless the file opens as an array or an indented object does."""
    whole = re.match(r"\s*(\[\s*\{|\{\s*\n)", source.head())
    return enumerate(_values(source), 1) if whole else _lines(source)


def _lines(source: InputFile) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(source.lines(), 1):
        if line.isspace():
            continue
        try:
            value = _decode(line)
        except (msgspec.DecodeError, RecursionError):
            try:
                value = _encodable(_LENIENT.decode(line.rstrip(", \r\n")))  # Python's own json writes NaN
            except RecursionError:
                value = Rejected("", limits.TOO_DEEP)
            except ValueError as error:
                value = Rejected("", f"it is not JSON ({getattr(error, 'msg', 'a number is too long')})")
        yield number, value


def _values(source: InputFile) -> Iterator[Any]:
    """Streams the values: the buffer grows only until it holds the next one."""
    buffer, at, open_arrays, row = "", 0, 0, 1
    with source.text() as file:
        while True:
            gap: str = _BETWEEN_VALUES.match(buffer, at)[0]  # type: ignore[index]
            at += len(gap)
            if "[" in gap or "]" in gap:
                open_arrays += gap.count("[") - gap.count("]")
            try:
                if open_arrays > limits.NESTING:
                    raise RecursionError
                start = at
                value, at = _LENIENT.raw_decode(buffer, at)
            except RecursionError:
                raise SemclfError(f"row {row}: {limits.TOO_DEEP}.") from None
            except ValueError:
                limits.check_record(len(buffer) - at)
                if more := file.read(max(1 << 16, len(buffer) - at)):
                    buffer, at = buffer[at:] + more, 0
                    continue
                if at < len(buffer) or open_arrays:
                    raise SemclfError(f"row {row}: it is not JSON, or it is cut short.") from None
                return
            yield _encodable(value) if _SURROGATE.search(buffer, start, at) else value
            row += 1


def _encodable(value: Any) -> Any:
    """The value with `?` for each half of a surrogate pair, as a cut through an emoji leaves."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _records(values: Iterable[tuple[int, Any]], reading: ReadOptions, binaries: Binaries) -> Iterator[Record]:
    """A column that some objects lack rejects those objects. One that all lack is a wrong call."""
    columns = lru_cache(256)(partial(ColumnMap, reading=reading))
    missing, usable = None, False
    held: list[Record] = []
    for number, value in values:
        try:
            records = _interpret(number, value, reading, columns, binaries)
        except (RecordError, MissingColumnError) as error:
            missing = error if isinstance(error, MissingColumnError) else missing
            records = [(number, _bad_row(value, str(error), reading))]
        if usable:
            yield from records
            continue
        held += records
        if (usable := any(type(note) is Note for _, note in records)) or not missing:
            yield from held
            held.clear()
        elif len(held) > 1000:
            break
    if missing and not usable:
        raise missing


def _bad_row(value: dict[str, Any], cause: str, reading: ReadOptions) -> Rejected:
    cells = {name: cell for name, cell in value.items() if type(cell) not in _NESTED}
    cells = {name: cell for name, cell in cells.items() if not reading.is_header([name])}  # all but its text
    return Rejected(as_text(cell_of(cells, *reading.id_names)), cause, cells)


def _interpret(
    number: int, value: Any, reading: ReadOptions, columns: Callable[..., ColumnMap], binaries: Binaries
) -> list[Record]:
    if type(value) is not dict:
        return [(number, value if isinstance(value, Rejected) else Rejected("", "it is not a JSON object"))]
    if "semclf" in value:
        return [(number, with_required(_ours(value), reading))]
    if "resourceType" in value:
        return [(number, with_required(note, reading)) for note in notes_in(value, binaries)]
    if "transactionTime" in value and "output" in value:  # the manifest of a FHIR bulk export
        return []
    cells = tuple(value.values())
    if not _NESTED.isdisjoint(map(type, cells)):
        limits.check_nesting(value)
    try:
        return [columns(tuple(value)).record(number, cells)]
    except MissingColumnError:
        if value.keys() >= {"label", "evidence"} or value.keys() >= {"labels", "decisions"}:
            raise SemclfError("it holds semclf's decisions, not notes. Give the notes.") from None
        wrapped = [rows for rows in cells if type(rows) is list and rows and type(rows[0]) is dict]
        if len(wrapped) != 1 or reading.is_header(list(value)):
            raise
        return list(_records(enumerate(wrapped[0], 1), reading, binaries))  # {"notes": [...]}


def _ours(value: dict[str, Any]) -> Note | Rejected:
    if value["semclf"] != VERSION:
        raise SemclfError("another release of semclf wrote it. Upgrade semclf, or extract the notes again.")
    try:
        record: Any = msgspec.convert(value, Rejected if "error" in value else Note)
    except msgspec.ValidationError as error:
        place = str(error).rpartition(" at ")[2]  # the rest of the message may quote the note
        raise RecordError(f"it is not a note as semclf writes it (at {place})") from None
    if isinstance(record, Rejected):
        return record
    limits.check_nesting(record.metadata)
    return unless_edited(record)


class JsonLines(Writer):
    def convert(self, result: Result | Rejected) -> bytes:
        if isinstance(result, Rejected):
            return _encode(msgspec.structs.replace(result, metadata=self.plan.saved(result)))[:-1] + _STAMP
        note, decision = result.note, result.decision
        kept = self.plan.kept(note) if self.plan.keep else None
        if decision is None:
            return _encode(msgspec.structs.replace(note, metadata=kept) if kept else note)[:-1] + _STAMP
        if isinstance(decision, dict):
            labels = {name: each.label for name, each in decision.items()}
            line = _encode({"id": note.id, "labels": labels, "decisions": decision})
        else:
            line = _encode(decision)
        return line[:-1] + b',"metadata":%b}\n' % _encode(kept) if kept else line + b"\n"


class Json(JsonLines):
    """The same objects, as one array."""

    def write(self, chunks: Iterable[bytes], file: IO[bytes]) -> None:
        file.writelines(chain([b"["], array_items(chunks, b"\n"), [b"\n]\n"]))


def array_items(chunks: Iterable[bytes], opening: bytes) -> Iterator[bytes]:
    """Lines of JSON as the inside of an array. If there are any, `opening` stands before them."""
    for index, chunk in enumerate(filter(None, chunks)):
        yield (b",\n" if index else opening) + chunk[:-1].replace(b"\n", b",\n")
