"""The frozen data that flows between the layers. Offsets count characters of `Note.text`."""

import datetime
from typing import Any, Literal, get_args

from msgspec import Struct

Certainty = Literal["high", "moderate", "low", "no", "hypothetical"]
Status = Literal["now", "history", "previous", "unk"]
Subject = Literal["patient", "family", "other"]
Level = Literal["document", "sentence"]

FIELDS: dict[str, tuple[str, ...]] = {
    "certainty": get_args(Certainty),
    "status": get_args(Status),
    "subject": get_args(Subject),
}

MODIFIERS = {
    "bodyloc": "the body part, by its normal name",
    "region": "side or position: left, right, bilateral, distal...",
    "degree": "mild, moderate or severe",
    "change": "increase, decrease, worse, better, unchanged, new, recurrent or stopped",
    "course": "acute, subacute or chronic",
    "measure": "the test or function of an abnormal result",
    "date": "a calendar date, as YYYY, YYYY-MM or YYYY-MM-DD",
    "ago": "how long before the note; the number is in years",
    "age": "the subject's age at the time; the number is in years",
    "duration": "how long it lasted; the number is in years",
    "amount": "how much is used; the number is in the unit, such as packs/day or pack-years",
    "frequency": "how often it is used: daily, regular or occasional",
}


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


class Cue(Struct, frozen=True, gc=False):
    """The words that set one of a finding's `FIELDS`."""

    field: str
    start: int
    end: int
    text: str


class Modifier(Struct, frozen=True, gc=False, omit_defaults=True):
    """One of `MODIFIERS`. Those that a rule can compare have a number."""

    name: str
    value: str
    start: int
    end: int
    number: float | None = None
    unit: str | None = None


class Finding(Struct, frozen=True, gc=False):
    """One mention of a problem."""

    problem: str
    certainty: Certainty
    status: Status
    subject: Subject
    start: int
    end: int
    text: str
    sentence: int = 0
    """An index into `Note.sentences`."""
    section: str | None = None
    """The name of the outermost section."""
    code: str | None = None
    ancestors: tuple[str, ...] = ()
    """Every concept that the problem is a kind of, nearest first."""
    modifiers: tuple[Modifier, ...] = ()
    cues: tuple[Cue, ...] = ()

    @property
    def triple(self) -> tuple[str, Certainty, Status]:
        return self.problem, self.certainty, self.status

    def is_a(self, *concepts: str) -> bool:
        return any(concept == self.problem or concept in self.ancestors for concept in concepts)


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

    def _repr_html_(self) -> str:
        """Jupyter shows the findings in the text."""
        from semclf.highlight import html

        return html(self)


def as_note(given: str | Note, date: datetime.date | str | None = None) -> Note:
    if isinstance(given, Note):
        return given
    if not isinstance(given, str):
        raise TypeError(f"A note is a str or a Note, not {type(given).__name__}.")
    return Note("1", given, datetime.date.fromisoformat(date) if isinstance(date, str) else date)


class Rejected(Struct, frozen=True):
    """A record that could not be read or processed. It keeps its place in the output."""

    id: str
    error: str


class Concept(Struct, frozen=True, gc=False):
    """One entry of a lexicon."""

    name: str
    synonyms: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    code: str | None = None
    place: str | None = None


class Evidence(Struct, frozen=True, gc=False, omit_defaults=True):
    """What a rule selected, or a term that drove a model. It has offsets where it stands in the note."""

    text: str
    start: int | None = None
    end: int | None = None
    finding: Finding | None = None
    weight: float | None = None
    term: str | None = None
    """The model's own term, such as `smoking#no#unk`."""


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
