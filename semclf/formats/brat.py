"""brat's standoff format: a .txt file for each note, and beside it an .ann file of its findings."""

import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import count
from pathlib import Path
from urllib.parse import quote

import msgspec

from semclf.errors import SemclfError
from semclf.files import decoded
from semclf.formats.results import DECISIONS, FolderWriter, OutputPlan, Result
from semclf.highlight import describe
from semclf.notes import FIELDS, Note, Rejected

_ENTITY = re.compile(r"T\w*\t\S+ (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\t(.*)")
_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_CONFIGURATION = "[entities]\nProblem\n[relations]\n[events]\n[attributes]\n" + "".join(
    f"{field.title()}\tArg:Problem, Value:{'|'.join(values)}\n" for field, values in FIELDS.items()
)


def annotated(note: Note, annotations: bytes) -> Note:
    """The note with its entities' offsets in the column `spans`, ready for `--spans spans`."""
    spans = []
    for number, line in enumerate(re.split(r"\r\n?|\n", decoded(annotations)), 1):
        if not line.startswith("T"):
            continue
        entity = _ENTITY.match(line)
        pieces = [tuple(map(int, piece.split())) for piece in entity[1].split(";")] if entity else []
        if not entity or " ".join(note.text[a:b] for a, b in pieces).split() != entity[2].split():
            raise SemclfError(
                f"line {number} of its .ann file does not point at its text. Were line ends changed?"
            )
        spans.append([min(pieces)[0], max(pieces)[1]])
    return Note(note.id, note.text, metadata={"spans": spans})


class Brat(FolderWriter):
    def __init__(self, plan: OutputPlan) -> None:
        super().__init__(plan)
        plan.refuse(*DECISIONS, keep=True)

    def convert(self, result: Result | Rejected) -> tuple[str, str, str | None]:
        if isinstance(result, Rejected):
            return result.id, result.error, None
        return result.note.id, result.note.text, "".join(_annotations(result.note))

    def pack(self, converted: list[tuple[str, str, str | None]]) -> bytes:
        return msgspec.msgpack.encode(converted)

    def write_folder(self, chunks: Iterable[bytes], folder: Path) -> None:
        (folder / "annotation.conf").write_text(_CONFIGURATION)
        repeats = count(2)
        for id, text, annotations in (record for chunk in chunks for record in msgspec.msgpack.decode(chunk)):
            if annotations is None:
                with (folder / "rejected.log").open("ab") as log:
                    log.write(f"{text}\n".encode())
                continue
            name = re.sub(r"^[.~]", lambda first: f"%{ord(first[0]):X}", quote(id, safe=" "))
            name = name if len(name) < 200 else f"{name[:100]}-{sha256(name.encode()).hexdigest()[:16]}"
            if (folder / f"{name}.txt").exists():  # ids may repeat
                name = f"{name}~{next(repeats)}"
            (folder / f"{name}.txt").write_bytes(text.encode())
            (folder / f"{name}.ann").write_bytes(annotations.encode())


def _annotations(note: Note) -> Iterator[str]:
    """An entity cannot hold a line break, so one that runs over lines is written in fragments."""
    attributes = count(1)
    for n, finding in enumerate(note.findings, 1):
        pieces = list(_LINE.finditer(note.text, finding.start, finding.end))
        offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
        yield f"T{n}\tProblem {offsets}\t{' '.join(piece[0] for piece in pieces)}\n"
        for field in FIELDS:
            yield f"A{next(attributes)}\t{field.title()} T{n} {getattr(finding, field)}\n"
        yield f"#{n}\tAnnotatorNotes T{n}\t{' '.join(describe(finding).split())}\n"
