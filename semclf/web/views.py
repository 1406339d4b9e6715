"""A note as data from which a page draws it."""

from collections.abc import Iterable

from msgspec import Struct

from semclf import highlight, wording
from semclf.notes import Evidence, Finding, Measurement, Medication, Note, Patient, Procedure


class Marked(Struct, frozen=True):
    """A note's text, cut wherever a mention, a cue or some evidence starts or ends."""

    pieces: list[str]
    findings: tuple[Finding, ...]
    medications: tuple[Medication, ...]
    measurements: tuple[Measurement, ...]
    procedures: tuple[Procedure, ...]
    patient: Patient
    tags: list[str]
    """For each of those mentions in turn, what sets it apart from what the patient has or takes."""


def marked(note: Note, evidence: Iterable[Evidence] = ()) -> Marked:
    mentions = note.mentions
    cues = [highlight.Mark(cue.start, cue.end) for mention in mentions for cue in mention.cues]
    marks = [*highlight.marks(note), *cues, *highlight.marks(note, evidence)]
    pieces = [piece for piece, _, _ in highlight.pieces(highlight.printable(note.text), marks)]
    tags = [wording.tag(mention).removeprefix(mention.name).partition(", ")[2] for mention in mentions]
    return Marked(
        pieces, note.findings, note.medications, note.measurements, note.procedures, note.patient, tags
    )
