"""The frozen data that flows between the layers. Offsets count characters of `Note.text`.

The kinds of mention are defined in `mentions`, and can be imported from here.
"""

import datetime
from typing import Any, Literal

from msgspec import Struct

from semclf import highlight
from semclf.mentions import (  # noqa: F401
    FIELDS,
    MODIFIERS,
    Certainty,
    Code,
    ConceptKind,
    Cue,
    Evidence,
    Finding,
    Measurement,
    Medication,
    MedicationState,
    Mention,
    Modifier,
    Patient,
    Procedure,
    ProcedureState,
    Status,
    Subject,
)

Level = Literal["document", "sentence", "patient"]
DateOrder = Literal["mdy", "dmy"]

MENTION_FIELDS = "findings", "medications", "measurements", "procedures"
"""The fields of a Note that hold mentions."""


class Section(Struct, frozen=True, gc=False):
    """From a header to the end of what it governs. A nested section lies inside its parent."""

    name: str
    start: int
    end: int
    body: int
    """Where the header ends."""


class Sentence(Struct, frozen=True, gc=False):
    start: int
    end: int


class Note(Struct, frozen=True):
    id: str
    text: str
    date: datetime.date | None = None
    metadata: dict[str, Any] = {}
    """The record's other columns."""
    sections: tuple[Section, ...] = ()
    sentences: tuple[Sentence, ...] = ()
    findings: tuple[Finding, ...] = ()
    lexicon: str | None = None
    """The fingerprint of the knowledge that made the findings; None before extraction."""
    medications: tuple[Medication, ...] = ()
    measurements: tuple[Measurement, ...] = ()
    procedures: tuple[Procedure, ...] = ()
    patient: Patient = Patient()
    time: datetime.time | None = None
    """The time of day on `date`."""
    date_order: DateOrder | None = None
    """Which comes first in a date of the text, such as 1/2/2024. By default, the month."""

    @property
    def mentions(self) -> tuple[Mention, ...]:
        """The findings, then the medications, the measurements and the procedures."""
        return self.findings + self.medications + self.measurements + self.procedures

    def _repr_html_(self) -> str:
        """Jupyter shows the mentions in the text."""
        return highlight.html(self)


def as_note(given: str | Note, date: datetime.date | str | None = None) -> Note:
    if isinstance(given, Note):
        return given
    if not isinstance(given, str):
        raise TypeError(f"A note is a str or a Note, not {type(given).__name__}.")
    return Note("1", given, datetime.date.fromisoformat(date) if isinstance(date, str) else date)


class Rejected(Struct, frozen=True, omit_defaults=True):
    """A record that could not be read or processed. It keeps its place in the output."""

    id: str
    error: str
    metadata: dict[str, Any] = {}
    """Those of its other columns that could be read, which tell whose it is."""


class Concept(Struct, frozen=True, gc=False, omit_defaults=True):
    """One entry of a lexicon."""

    name: str
    synonyms: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    code: str | None = None
    place: str | None = None
    kind: ConceptKind = "problem"
    unit: str | None = None
    """A measurement's one standard unit."""
    codes: tuple[Code, ...] = ()
    """Its codes in vocabularies other than that of `code`."""


class Step(Struct, frozen=True, omit_defaults=True):
    """One rule that was tried, with what it selected."""

    rule: str
    label: str
    evidence: tuple[Evidence, ...]
    sentence: int | None = None


class Decision(Struct, frozen=True, gc=False, omit_defaults=True):
    id: str
    label: str
    evidence: tuple[Evidence, ...]
    rule: str | None = None
    """The rule that decided; None for a model's decision and for the default."""
    scores: dict[str, float] | None = None
    trace: tuple[Step, ...] | None = None
    note: str | None = None
    """In a patient's roll-up, the id of the note that decided."""
    topics: dict[str, float] | None = None
    """In a ranking by a topic model, the note's most probable topics and their shares."""
    near_miss: bool = False
    """Given with a trace: no rule fired, though a concept of the rules, or their hotspot, matched."""


class Task(Struct, frozen=True):
    """What a rule file says of its task, which trained classifiers share."""

    name: str
    labels: tuple[str, ...]
    """In order of precedence."""
    default: str
    hotspot: str | None = None
    """The lexical filter: a regular expression, matched without regard to case."""
    concepts: tuple[str, ...] = ()
    """The semantic filter: these concepts and their kinds."""
    terms: tuple[Concept, ...] = ()
    """Added to the lexicon for this task alone."""
