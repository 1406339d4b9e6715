"""Writes FHIR R4: findings as Conditions, and a smoking status as the US Core Observation."""

import re
import uuid
from collections.abc import Iterable
from typing import IO, Any

import msgspec

from semclf.columns import letters, patient_columns
from semclf.errors import RecordError, SemclfError
from semclf.formats.json import array_items
from semclf.formats.records import patient_of
from semclf.formats.results import OutputPlan, Result, Writer
from semclf.highlight import printable
from semclf.notes import Decision, Finding, Note, Rejected

SMOKING_STATUS = {
    "smoker": "77176002",
    "former smoker": "8517006",
    "never smoked": "266919005",
    "non-smoker": "8392000",
    "unknown": "266927001",
}
"""The labels of the rule file us-core-smoking, and their SNOMED CT codes."""
VERIFICATION = {"high": "confirmed", "moderate": "provisional", "low": "differential", "no": "refuted"}

_TERMINOLOGY = "http://terminology.hl7.org/CodeSystem/"


class Fhir(Writer):
    """One resource a line or, in a .json file, a Bundle. A rejected record is an OperationOutcome."""

    def __init__(self, plan: OutputPlan) -> None:
        super().__init__(plan)
        plan.refuse("folder", keep=True)
        if not set(plan.labels) <= set(SMOKING_STATUS):
            raise SemclfError("FHIR has a form for findings, and for the labels of --rules us-core-smoking.")
        self.columns = (plan.patient_column,) if plan.patient_column else ()

    def convert(self, result: Result | Rejected) -> bytes:
        resources: list[dict[str, Any]]
        if isinstance(result, Rejected):
            issue = {"severity": "error", "code": "processing", "diagnostics": printable(result.error)}
            resources = [{"resourceType": "OperationOutcome", "id": _id(result.error), "issue": [issue]}]
        elif isinstance(result.decision, Decision):
            resources = [_observation(result.note, result.decision, self._subject(result.note))]
        else:
            note, subject = result.note, self._subject(result.note)
            resources = [
                _condition(note, n, finding, subject)
                for n, finding in enumerate(note.findings)
                if finding.subject == "patient" and finding.certainty in VERIFICATION
            ]
        if self.plan.suffix == "json":
            resources = [{"fullUrl": f"urn:uuid:{each['id']}", "resource": each} for each in resources]
        return msgspec.json.Encoder().encode_lines(resources)

    def write(self, chunks: Iterable[bytes], file: IO[bytes]) -> None:
        if self.plan.suffix != "json":
            super().write(chunks, file)
            return
        file.write(b'{"resourceType":"Bundle","type":"collection"')
        started = sum(map(file.write, array_items(chunks, b',"entry":[\n')))  # FHIR forbids an empty array
        file.write(b"\n]}\n" if started else b"}\n")

    def _subject(self, note: Note) -> dict[str, Any]:
        columns = self.columns or sorted(patient_columns(note.metadata), key=_is_id, reverse=True)
        if not columns or not (patient := printable(patient_of(note.metadata, columns[0]))):
            raise RecordError("FHIR needs the note's patient. Name the column with --patient-column")
        if re.match(r"urn:|https?://|[A-Z][A-Za-z]+/", patient):
            return {"reference": patient}
        if re.fullmatch(r"[A-Za-z0-9.-]{1,64}", patient) and (self.columns or _is_id(columns[0])):
            return {"reference": f"Patient/{patient}"}
        return {"type": "Patient", "identifier": {"value": patient}}


def _is_id(column: str) -> bool:
    """A record number is no resource's id, and a reference made of it could be to another patient."""
    return letters(column).endswith("id")


def _id(*parts: object) -> str:
    """The same for the same result, so that loading it twice makes no second copy."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"semclf:{parts}"))


def _concept(system: str, code: str) -> dict[str, Any]:
    return {"coding": [{"system": system, "code": code}]}


def _source(note: Note) -> list[dict[str, Any]]:
    return [{"identifier": {"value": printable(note.id)}}]


def _condition(note: Note, n: int, finding: Finding, subject: dict[str, Any]) -> dict[str, Any]:
    coded = re.fullmatch(r"[A-Z]\d\w(\.\w{1,4})?", finding.code or "")
    code: dict[str, Any] = _concept("http://hl7.org/fhir/sid/icd-10-cm", coded[0]) if coded else {}
    site = [each.value for name in ("region", "bodyloc") for each in finding.modifiers if each.name == name]
    active = finding.status == "now" and finding.certainty != "no"
    condition: dict[str, Any] = {
        "resourceType": "Condition",
        "id": _id(subject, note.id, n, finding.problem),
        "clinicalStatus": active and _concept(_TERMINOLOGY + "condition-clinical", "active"),
        "verificationStatus": _concept(
            _TERMINOLOGY + "condition-ver-status", VERIFICATION[finding.certainty]
        ),
        "code": code | {"text": printable(finding.problem)},
        "bodySite": site and [{"text": " ".join(site)}],
        "subject": subject,
        "recordedDate": note.date,
        "evidence": [{"code": [{"text": printable(finding.text)}], "detail": _source(note)}],
        "note": [{"text": f"status={finding.status}; characters {finding.start} to {finding.end}"}],
    }
    return {name: value for name, value in condition.items() if value}


def _observation(note: Note, decision: Decision, subject: dict[str, Any]) -> dict[str, Any]:
    if note.date is None:
        raise RecordError("a US Core Observation needs the note's date. Name the column with --date-column")
    status = _concept("http://snomed.info/sct", SMOKING_STATUS[decision.label])
    return {
        "resourceType": "Observation",
        "id": _id(subject, note.id, "smoking status"),
        "meta": {"profile": ["http://hl7.org/fhir/us/core/StructureDefinition/us-core-smokingstatus"]},
        "status": "final",
        "category": [_concept(_TERMINOLOGY + "observation-category", "social-history")],
        "code": _concept("http://loinc.org", "72166-2") | {"text": "Tobacco smoking status"},
        "subject": subject,
        "effectiveDateTime": note.date,
        "valueCodeableConcept": status | {"text": decision.label},
        "derivedFrom": _source(note),
    }
