"""The answers to "does the patient have it?", and what each means for a finding."""

from enum import IntEnum

from msgspec.structs import replace

from semclf import Finding


class Verdict(IntEnum):
    """The numbers index the trained weights."""

    PRESENT = 0
    POSSIBLE = 1
    ABSENT = 2
    HYPOTHETICAL = 3
    FAMILY = 4
    OTHER = 5
    NO_PROBLEM = 6


SETS = {
    Verdict.POSSIBLE: ("certainty", "low"),
    Verdict.ABSENT: ("certainty", "no"),
    Verdict.HYPOTHETICAL: ("certainty", "hypothetical"),
    Verdict.FAMILY: ("subject", "family"),
    Verdict.OTHER: ("subject", "other"),
}
OF_VALUE = {value: verdict for verdict, (_, value) in SETS.items()}


def verdict_of(finding: Finding) -> Verdict:
    return OF_VALUE.get(finding.subject) or OF_VALUE.get(finding.certainty, Verdict.PRESENT)


def withdrawn(finding: Finding, verdict: Verdict) -> Finding:
    """The field that changes loses its cues. What is no problem is kept, as a given span needs a finding."""
    field, value = SETS[Verdict.HYPOTHETICAL if verdict == Verdict.NO_PROBLEM else verdict]
    return replace(finding, **{field: value}, cues=tuple(cue for cue in finding.cues if cue.field != field))
