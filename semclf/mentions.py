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
    """One mention of a problem.

    Attributes
    ----------
    problem : str
        Its normal name. `name` is the same, and `triple` adds the certainty and the status.
    certainty : {"high", "moderate", "low", "no", "hypothetical"}
        Whether the note says that it is so.
    status : {"now", "history", "previous", "unk"}
        When it is, or was.
    subject : {"patient", "family", "other"}
        Whose it is.
    start, end, text, sentence, section
        Its offsets and words, its index into `Note.sentences`, and the name of its outermost section.
    ancestors : tuple of str
        Every concept that it is a kind of, nearest first. `is_a(*concepts)` tests the name and these.
    code, codes
        Its ICD-10-CM code, and its concept's codes in other vocabularies.
    modifiers : tuple
        Its place, degree, dates and amounts. Each has a `name` and a `value`, and may have a `number`.
    cues : tuple
        The words that set its fields. Each has a `field`, offsets and a `text`.

    Examples
    --------
    >>> import semclf
    >>> (finding,) = semclf.extract("Mother had colon cancer.").findings
    >>> finding.problem, finding.subject, finding.is_a("cancer")
    ('colon cancer', 'family', True)
    """

    kind: ClassVar[str] = "problem"

    problem: str
    certainty: Certainty
    status: Status
    subject: Subject
    start: int
    end: int
    text: str
    sentence: int = 0
    section: str | None = None
    code: str | None = None
    ancestors: tuple[str, ...] = ()
    modifiers: tuple[Modifier, ...] = ()
    cues: tuple[Cue, ...] = ()
    codes: "tuple[Code, ...]" = ()

    @property
    def name(self) -> str:
        """The problem, as the other kinds of mention call it."""
        return self.problem

    @property
    def triple(self) -> tuple[str, Certainty, Status]:
        return self.problem, self.certainty, self.status

    def is_a(self, *concepts: str) -> bool:
        """Whether it is one of these concepts, or a kind of one.

        Parameters
        ----------
        *concepts : str
            Normal names, as `semclf terms` shows them.

        Examples
        --------
        >>> import semclf
        >>> semclf.extract("Has pneumonia.").findings[0].is_a("infection", "injury")
        True
        """
        return _is_a(self.problem, self.ancestors, concepts)


class Code(Struct, frozen=True, gc=False):
    """What one vocabulary, such as RxNorm or OMOP, calls a concept."""

    vocabulary: str
    code: str


class Medication(Struct, frozen=True, gc=False, omit_defaults=True):
    """One mention of a drug, vaccine, supplement or class of drugs.

    Attributes
    ----------
    name : str
        The generic name. `is_a` also tests its classes and, for a combination, its ingredients.
    state : {"current", "past", "considered", "no", "allergy"}
        Whether it is taken.
    action : {"start", "stop", "change"} or None
        What the note says was done or is ordered.
    dose, unit, route, frequency, as_needed, duration
        How it is taken. `frequency` is times a day, and `duration` is in days.
    subject, start, end, text, sentence, section, ancestors, codes, cues
        As a `Finding` has them.

    Examples
    --------
    >>> import semclf
    >>> (drug,) = semclf.extract("Start Eliquis 5 mg twice daily.").medications
    >>> drug.name, drug.dose, drug.frequency
    ('apixaban', 5.0, 2.0)
    """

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
    codes: tuple[Code, ...] = ()
    dose: float | None = None
    unit: str | None = None
    route: str | None = None
    frequency: float | None = None
    as_needed: bool = False
    duration: float | None = None
    action: Literal["start", "stop", "change"] | None = None
    cues: tuple[Cue, ...] = ()

    def is_a(self, *concepts: str) -> bool:
        """As `Finding.is_a`."""
        return _is_a(self.name, self.ancestors, concepts)


class Measurement(Struct, frozen=True, gc=False, omit_defaults=True):
    """One result of a vital sign, test or score. Its offsets run from its name to its result.

    Attributes
    ----------
    name, unit : str
        The test, and the one unit of every measurement that has this name.
    value : float or None
        In `unit`. It is None for a result in words, and where the note's unit cannot be told.
    written, comparator : str or None
        The result as the note has it, such as `102.4 F`, and any `<`, `<=`, `>` or `>=` before it.
    result : str or None
        A result in words, such as `positive` or `negative`.
    flag : {"high", "low", "abnormal"} or None
        The note's own judgement of the value.
    specimen, date : str or None
        Where the note gives them. A date is YYYY, YYYY-MM or YYYY-MM-DD.
    subject, start, end, text, sentence, section, ancestors, codes, cues
        As a `Finding` has them.

    Examples
    --------
    >>> import semclf
    >>> (result,) = semclf.extract("Temp 102.2 F.").measurements
    >>> result.name, result.value, result.unit
    ('temperature', 39.0, '°C')
    """

    kind: ClassVar[str] = "measurement"

    name: str
    value: float | None
    unit: str | None
    subject: Subject
    start: int
    end: int
    text: str
    sentence: int
    section: str | None = None
    ancestors: tuple[str, ...] = ()
    codes: tuple[Code, ...] = ()
    written: str | None = None
    comparator: Literal["<", "<=", ">", ">="] | None = None
    result: str | None = None
    flag: Literal["high", "low", "abnormal"] | None = None
    specimen: str | None = None
    date: str | None = None
    cues: tuple[Cue, ...] = ()

    def is_a(self, *concepts: str) -> bool:
        """As `Finding.is_a`."""
        return _is_a(self.name, self.ancestors, concepts)


class Procedure(Struct, frozen=True, gc=False, omit_defaults=True):
    """One mention of an operation, an invasive treatment, an imaging study or a tracing.

    Attributes
    ----------
    name : str
        Its normal name.
    state : {"done", "planned", "no"}
        Whether it took place.
    bodyloc, region, date : str or None
        Its body part, its side, and its date as YYYY, YYYY-MM or YYYY-MM-DD.
    subject, start, end, text, sentence, section, ancestors, codes, cues
        As a `Finding` has them.

    Examples
    --------
    >>> import semclf
    >>> (surgery,) = semclf.extract("s/p CABG in 2015.").procedures
    >>> surgery.name, surgery.state, surgery.date
    ('coronary artery bypass graft', 'done', '2015')
    """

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
    cues: tuple[Cue, ...] = ()

    def is_a(self, *concepts: str) -> bool:
        """As `Finding.is_a`."""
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
    """What the text says of the patient.

    Attributes
    ----------
    age : float or None
        In years, at the time of the note.
    sex : {"female", "male"} or None
        From a phrase such as "58 yo F", or else from the pronouns.
    cues : tuple
        The words that gave them.
    """

    age: float | None = None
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
    """What a rule selected, or a term that drove a model. It has offsets where it stands in the note.

    Attributes
    ----------
    text, start, end
        Its words, and their offsets.
    finding, medication, measurement, procedure
        The mention that it is, if any. `mention` gives whichever is set.
    term, weight
        A model's own term, such as `smoking#no#unk`, and how far it moved the score.
    note, date, sentence
        At patient level, the id and the date of the note that it stands in, and its sentence's text.
    """

    text: str
    start: int | None = None
    end: int | None = None
    finding: Finding | None = None
    weight: float | None = None
    term: str | None = None
    medication: Medication | None = None
    measurement: Measurement | None = None
    procedure: Procedure | None = None
    note: str | None = None
    date: datetime.date | None = None
    sentence: str | None = None

    @property
    def mention(self) -> Mention | None:
        return self.finding or self.medication or self.measurement or self.procedure
