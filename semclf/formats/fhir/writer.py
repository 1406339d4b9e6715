"""Writes FHIR R4: what notes mention, and a smoking status as the US Core Observation."""

import re
from collections.abc import Iterable
from typing import IO, Any

import msgspec

from semclf.columns import letters
from semclf.errors import RecordError, SemclfError
from semclf.formats.fhir.resources import (
    LOINC,
    SNOMED,
    TERMINOLOGY,
    concept,
    observation,
    resource_id,
    resources,
)
from semclf.formats.identity import patient_ids
from semclf.formats.json import array_items
from semclf.formats.results import OutputPlan, Result, Writer
from semclf.highlight import printable
from semclf.notes import Decision, Note, Rejected

SMOKING_STATUS = {
    "smoker": "77176002",
    "former smoker": "8517006",
    "never smoked": "266919005",
    "non-smoker": "8392000",
    "unknown": "266927001",
}
"""The labels of the rule file us-core-smoking, and their SNOMED CT codes."""


class Fhir(Writer):
    """One resource a line or, in a .json file, a Bundle. A rejected record is an OperationOutcome."""

    chooses_mentions = True

    def __init__(self, plan: OutputPlan) -> None:
        super().__init__(plan)
        plan.refuse("folder", keep=True)
        if not set(plan.labels) <= set(SMOKING_STATUS):
            raise SemclfError("FHIR has a form for findings, and for the labels of --rules us-core-smoking.")
        self.columns = (plan.patient_column,) if plan.patient_column else ()

    def convert(self, result: Result | Rejected) -> bytes:
        made: list[dict[str, Any]]
        if isinstance(result, Rejected):
            issue = {"severity": "error", "code": "processing", "diagnostics": printable(result.error)}
            made = [{"resourceType": "OperationOutcome", "id": resource_id(result.error), "issue": [issue]}]
        elif isinstance(result.decision, Decision):
            made = [_observation(result.note, result.decision, self._subject(result.note))]
        else:
            made = [*resources(self.plan.chosen(result.note), self._subject(result.note))]
        if self.plan.suffix == "json":
            made = [{"fullUrl": f"urn:uuid:{each['id']}", "resource": each} for each in made]
        return msgspec.json.Encoder().encode_lines(made)

    def write(self, chunks: Iterable[bytes], file: IO[bytes]) -> None:
        if self.plan.suffix != "json":
            super().write(chunks, file)
            return
        file.write(b'{"resourceType":"Bundle","type":"collection"')
        started = sum(map(file.write, array_items(chunks, b',"entry":[\n')))  # FHIR forbids an empty array
        file.write(b"\n]}\n" if started else b"}\n")

    def _subject(self, note: Note) -> dict[str, Any]:
        ids = patient_ids(note.metadata, self.plan.patient_column)
        if not ids:
            raise RecordError("FHIR needs the note's patient. Name the column with --patient-column")
        column = max(ids, key=_is_id)
        patient = printable(ids[column])
        if "|" not in patient and re.match(r"urn:|https?://|[A-Z][A-Za-z]+/", patient):
            return {"reference": patient}
        is_resource = (self.columns or _is_id(column)) and not note.metadata.get(f"{column}_type")
        if is_resource and re.fullmatch(r"[A-Za-z0-9.-]{1,64}", patient):
            return {"reference": f"Patient/{patient}"}
        return {"type": "Patient", "identifier": _identifier(patient)}


def _identifier(patient: str) -> dict[str, Any]:
    """An id may name the authority that gave it, in FHIR's way or in HL7 v2's."""
    if scoped := re.fullmatch(r"(\w+:\S+)\|(.+)", patient):
        return {"system": scoped[1], "value": scoped[2]}
    number, _, authority = patient.partition("^^^")
    if re.fullmatch(r"[0-2](\.\d+)+", authority):
        return {"system": f"urn:oid:{authority}", "value": number}
    return {"value": number, "assigner": {"display": authority}} if authority else {"value": patient}


def _is_id(column: str) -> bool:
    """A record number is no resource's id, and a reference made of it could be to another patient."""
    return letters(column).endswith("id")


def _observation(note: Note, decision: Decision, subject: dict[str, Any]) -> dict[str, Any]:
    if note.date is None:
        raise RecordError("a US Core Observation needs the note's date. Name the column with --date-column")
    return observation(note, subject) | {
        "id": resource_id(subject, note.id, "smoking status"),
        "meta": {"profile": ["http://hl7.org/fhir/us/core/StructureDefinition/us-core-smokingstatus"]},
        "category": [concept(TERMINOLOGY + "observation-category", "social-history")],
        "code": concept(LOINC, "72166-2") | {"text": "Tobacco smoking status"},
        "valueCodeableConcept": concept(SNOMED, SMOKING_STATUS[decision.label]) | {"text": decision.label},
    }
