"""The frozen data that flows between the layers. Offsets count characters of `Note.text`.

The kinds of mention are defined in `mentions`, and can be imported from here.
"""

import datetime
from typing import Any, Literal, get_args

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
LEVELS = get_args(Level)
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


class Note(Struct, frozen=True, gc=False):
    """A clinical note and, once it has been extracted, what it mentions. It is frozen data.

    Attributes
    ----------
    id, text : str
        Every offset counts the characters of this text, from 0.
    date, time : optional
        When it was written.
    date_order : {"mdy", "dmy"}, optional
        Which comes first in a date of the text, such as 1/2/2024. By default, the month.
    metadata : dict
        The record's other columns.
    sections, sentences : tuple
        Each has a `start` and an `end`. A section also has a `name`.
    findings, medications, measurements, procedures : tuple
        The mentions of each kind. `mentions` gives them all.
    patient : Patient
        The age and sex that the text gives.
    lexicon : str or None
        The fingerprint of the knowledge that made the mentions. It is None before extraction.

    Examples
    --------
    >>> import semclf
    >>> note = semclf.Note("7", "Knee pain.", metadata={"ward": "A"})
    >>> [mention.name for mention in semclf.extract(note).mentions]
    ['pain']
    """

    id: str
    text: str
    date: datetime.date | None = None
    metadata: dict[str, Any] = {}
    sections: tuple[Section, ...] = ()
    sentences: tuple[Sentence, ...] = ()
    findings: tuple[Finding, ...] = ()
    lexicon: str | None = None
    medications: tuple[Medication, ...] = ()
    measurements: tuple[Measurement, ...] = ()
    procedures: tuple[Procedure, ...] = ()
    patient: Patient = Patient()
    time: datetime.time | None = None
    date_order: DateOrder | None = None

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


def wording_of(text: str) -> str:
    """The text without its case and spacing, to tell copies of a note."""
    text = text.lower()
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


class Rejected(Struct, frozen=True, omit_defaults=True):
    """A record that could not be read or processed. It keeps its place among the results.

    Attributes
    ----------
    id : str
        The record's id or, at patient level, the patient's.
    error : str
        The place and the cause. It never quotes the note.
    metadata : dict
        Those of its other columns that could be read, which tell whose it is.
    """

    id: str
    error: str
    metadata: dict[str, Any] = {}


class Concept(Struct, frozen=True, gc=False, omit_defaults=True):
    """One entry of a lexicon, as a row of a term list gives it.

    Attributes
    ----------
    name : str
        Its normal name.
    synonyms : tuple of str, default ()
        Its other wordings.
    parents : tuple of str, default ()
        The concepts that it is a kind of.
    code, place : str, optional
        A problem's ICD-10-CM code, and the body part that the concept implies.
    kind : {"problem", "medication", "measurement", "procedure"}, default "problem"
        Which kind of mention it gives.
    unit : str, optional
        A measurement's one standard unit.
    codes : tuple, default ()
        Its codes in other vocabularies.

    Examples
    --------
    >>> import semclf
    >>> spell = semclf.Concept("hangry spell", parents=("irritability",))
    >>> semclf.extract("Two hangry spells.", terms=[spell]).findings[0].is_a("irritability")
    True
    """

    name: str
    synonyms: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    code: str | None = None
    place: str | None = None
    kind: ConceptKind = "problem"
    unit: str | None = None
    codes: tuple[Code, ...] = ()


class Step(Struct, frozen=True, omit_defaults=True):
    """One rule that was tried, with what it selected."""

    rule: str
    label: str
    evidence: tuple[Evidence, ...]
    sentence: int | None = None


class Decision(Struct, frozen=True, gc=False, omit_defaults=True):
    """The label that rules or a model gave to a note or a patient, and why.

    Attributes
    ----------
    id : str
        The note's id, or the patient's.
    label : str
        The answer.
    evidence : tuple of Evidence
        What the rule selected, or the terms that spoke most for the label.
    rule : str or None
        The rule that decided. It is None for the default label and for a model.
    scores : dict or None
        A model's score for each label.
    trace : tuple or None
        With `explain`, each rule that was tried, or each instance that a model scored.
    near_miss : bool
        With `explain`, whether no rule fired, though a concept of the rules or their hotspot matched.
    note : str or None
        In a patient's roll-up, the id of the note that decided.
    topics : dict or None
        In a ranking by a topic model, the note's most probable topics and their shares.

    Examples
    --------
    >>> import semclf
    >>> decision = semclf.load_rules("smoking").classify("Denies tobacco.")
    >>> decision.label, decision.evidence[0].text
    ('NON-SMOKER', 'tobacco')
    """

    id: str
    label: str
    evidence: tuple[Evidence, ...]
    rule: str | None = None
    scores: dict[str, float] | None = None
    trace: tuple[Step, ...] | None = None
    note: str | None = None
    topics: dict[str, float] | None = None
    near_miss: bool = False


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
