"""A note as data from which a page draws it."""

from collections.abc import Iterable

from msgspec import Struct

from semclf import highlight, wording
from semclf.notes import Evidence, Finding, Note


class Marked(Struct, frozen=True):
    """A note's text, cut wherever a finding, a cue or some evidence starts or ends."""

    pieces: list[str]
    findings: tuple[Finding, ...]
    tags: list[str]
    """For each finding, what sets it apart from a problem that the patient has."""


def marked(note: Note, evidence: Iterable[Evidence] = ()) -> Marked:
    cues = [highlight.Mark(cue.start, cue.end) for finding in note.findings for cue in finding.cues]
    marks = [*highlight.marks(note), *cues, *highlight.marks(note, evidence)]
    pieces = [piece for piece, _, _ in highlight.pieces(highlight.printable(note.text), marks)]
    tags = [wording.tag(finding).removeprefix(finding.problem).lstrip(", ") for finding in note.findings]
    return Marked(pieces, note.findings, tags)
