"""What a note mentions: problems, medications, measurements, procedures and the patient."""

import datetime
from typing import ClassVar, Literal, get_args

from msgspec import Struct

Certainty = Literal["high", "moderate", "low", "no", "hypothetical"]
Status = Literal["now", "history", "previous", "unk"]
Subject = Literal["patient", "family", "other"]
MedicationState = Literal["current", "past", "considered", "no", "allergy"]
ProcedureState = Literal["done", "planned", "no"]
ConceptKind = Literal["problem", "medication", "measurement", "procedure"]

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
    "onset": "how long after an event it began; the number is in years",
    "stage": "a stage, grade, class or TNM, such as `stage 3a`; the number is its figure",
    "amount": "how much is used; the number is in the unit, such as packs/day or pack-years",
    "frequency": "how often it is used: daily, regular or occasional",
    "entity": "the label of the spaCy entity that it came from",
}


class Cue(Struct, frozen=True, gc=False):
    """The words that set one field of a mention, such as a finding's certainty or a drug's dose."""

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

    kind: ClassVar[str] = "problem"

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
    codes: "tuple[Code, ...]" = ()
    """Its concept's codes in vocabularies other than ICD-10-CM."""

    @property
    def name(self) -> str:
        """The problem, as the other kinds of mention call it."""
        return self.problem

    @property
    def triple(self) -> tuple[str, Certainty, Status]:
        return self.problem, self.certainty, self.status

    def is_a(self, *concepts: str) -> bool:
        return _is_a(self.problem, self.ancestors, concepts)


class Code(Struct, frozen=True, gc=False):
    """What one vocabulary, such as RxNorm or OMOP, calls a concept."""

    vocabulary: str
    code: str


class Medication(Struct, frozen=True, gc=False, omit_defaults=True):
    """One mention of a drug, vaccine, supplement or class of drugs."""

    kind: ClassVar[str] = "medication"

    name: str
    state: MedicationState
    subject: Subject
    start: int
    end: int
    text: str
    sentence: int
    section: str | None = None
    ancestors: tuple[str, ...] = ()
    """Its classes and, for a combination, its ingredients."""
    codes: tuple[Code, ...] = ()
    dose: float | None = None
    unit: str | None = None
    route: str | None = None
    frequency: float | None = None
    """Times a day."""
    as_needed: bool = False
    duration: float | None = None
    """In days."""
    action: Literal["start", "stop", "change"] | None = None
    cues: tuple[Cue, ...] = ()

    def is_a(self, *concepts: str) -> bool:
        return _is_a(self.name, self.ancestors, concepts)


class Measurement(Struct, frozen=True, gc=False, omit_defaults=True):
    """One result of a vital sign, test or score. Its offsets run from its name to its result."""

    kind: ClassVar[str] = "measurement"

    name: str
    value: float | None
    """In `unit`. None for a result in words, and where the note's unit cannot be told."""
    unit: str | None
    """The one unit of every measurement that has this name."""
    subject: Subject
    start: int
    end: int
    text: str
    sentence: int
    section: str | None = None
    ancestors: tuple[str, ...] = ()
    codes: tuple[Code, ...] = ()
    written: str | None = None
    """The result as the note has it, such as `102.4 F`."""
    comparator: Literal["<", "<=", ">", ">="] | None = None
    result: str | None = None
    """A result in words, by its normal form: `positive`, `negative`, `normal` and so on."""
    flag: Literal["high", "low", "abnormal"] | None = None
    """The note's own judgement of the value."""
    specimen: str | None = None
    date: str | None = None
    """As YYYY, YYYY-MM or YYYY-MM-DD."""
    cues: tuple[Cue, ...] = ()

    def is_a(self, *concepts: str) -> bool:
        return _is_a(self.name, self.ancestors, concepts)


class Procedure(Struct, frozen=True, gc=False, omit_defaults=True):
    """One mention of an operation, an invasive treatment, an imaging study or a tracing."""

    kind: ClassVar[str] = "procedure"

    name: str
    state: ProcedureState
    subject: Subject
    start: int
    end: int
    text: str
    sentence: int
    section: str | None = None
    ancestors: tuple[str, ...] = ()
    codes: tuple[Code, ...] = ()
    bodyloc: str | None = None
    region: str | None = None
    date: str | None = None
    """As YYYY, YYYY-MM or YYYY-MM-DD."""
    cues: tuple[Cue, ...] = ()

    def is_a(self, *concepts: str) -> bool:
        return _is_a(self.name, self.ancestors, concepts)


Mention = Finding | Medication | Measurement | Procedure


class Trait(Struct, frozen=True, gc=False):
    """The patient's age or sex at the words that give it, so that it can be shown as a mention is."""

    kind: ClassVar[str] = "patient"

    name: str
    value: float | str
    start: int
    end: int
    text: str


class Patient(Struct, frozen=True, gc=False):
    """What the text says of the patient."""

    age: float | None = None
    """In years, at the time of the note."""
    sex: Literal["female", "male"] | None = None
    cues: tuple[Cue, ...] = ()

    @property
    def traits(self) -> list[Trait]:
        values = {"age": self.age, "sex": self.sex}
        return [
            Trait(c.field, v, c.start, c.end, c.text)
            for c in self.cues
            if (v := values.get(c.field)) is not None
        ]


def _is_a(name: str, ancestors: tuple[str, ...], concepts: tuple[str, ...]) -> bool:
    return name in concepts or any(concept in ancestors for concept in concepts)


class Evidence(Struct, frozen=True, gc=False, omit_defaults=True):
    """What a rule selected, or a term that drove a model. It has offsets where it stands in the note."""

    text: str
    start: int | None = None
    end: int | None = None
    finding: Finding | None = None
    weight: float | None = None
    term: str | None = None
    """The model's own term, such as `smoking#no#unk`."""
    medication: Medication | None = None
    measurement: Measurement | None = None
    procedure: Procedure | None = None
    note: str | None = None
    """At patient level, the id of the note that it stands in."""
    date: datetime.date | None = None
    """That note's date."""
    sentence: str | None = None
    """At patient level, the text of its sentence."""

    @property
    def mention(self) -> Mention | None:
        return self.finding or self.medication or self.measurement or self.procedure
