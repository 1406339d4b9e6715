"""brat's standoff format: a .txt file for each note, and beside it an .ann file of its mentions."""

import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, get_args
from urllib.parse import quote

import msgspec

from semclf.errors import SemclfError
from semclf.files import decoded
from semclf.formats.results import DECISIONS, FolderWriter, OutputPlan, Result
from semclf.notes import FIELDS, MedicationState, Note, Rejected
from semclf.wording import describe

_ENTITY = re.compile(r"T\w*\t\S+ (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\t(.*)")
_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_CHART = "Medication", "Measurement", "Procedure", "Patient"
_CHART_ENTITY = re.compile(rf"T\w*\t(?:{'|'.join(_CHART)}) ")
_ATTRIBUTES = {
    "certainty": ("Problem", FIELDS["certainty"]),
    "status": ("Problem", FIELDS["status"]),
    "subject": ("Problem|Medication|Measurement|Procedure", FIELDS["subject"]),
    "state": ("Medication|Procedure", (*get_args(MedicationState), "done", "planned")),
}
"""The entities that each may stand on, and its values."""
_CONFIGURATION = "\n".join(
    [
        *("[entities]", "Problem", *_CHART, "[relations]", "[events]", "[attributes]"),
        *(
            f"{name.title()}\tArg:{on}, Value:{'|'.join(values)}"
            for name, (on, values) in _ATTRIBUTES.items()
        ),
        "",
    ]
)


def annotated(note: Note, annotations: bytes) -> Note:
    """The note with its entities' offsets in the column `spans`, ready for `--spans spans`.

    Spans are judged as problems, so entities of our other kinds are left out.
    """
    spans = []
    for number, line in enumerate(re.split(r"\r\n?|\n", decoded(annotations)), 1):
        if not line.startswith("T") or _CHART_ENTITY.match(line):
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
    chooses_mentions = True

    def __init__(self, plan: OutputPlan) -> None:
        super().__init__(plan)
        plan.refuse(*DECISIONS, keep=True)

    def convert(self, result: Result | Rejected) -> tuple[str, str, str | None]:
        if isinstance(result, Rejected):
            return result.id, result.error, None
        return result.note.id, result.note.text, "".join(_annotations(self.plan.chosen(result.note)))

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
    mentions: list[Any] = [*note.mentions, *note.patient.traits]
    for n, mention in enumerate(mentions, 1):
        pieces = list(_LINE.finditer(note.text, mention.start, mention.end))
        offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
        yield f"T{n}\t{mention.kind.title()} {offsets}\t{' '.join(piece[0] for piece in pieces)}\n"
        for field in _ATTRIBUTES:
            if value := getattr(mention, field, None):
                yield f"A{next(attributes)}\t{field.title()} T{n} {value}\n"
        yield f"#{n}\tAnnotatorNotes T{n}\t{' '.join(describe(mention).split())}\n"
