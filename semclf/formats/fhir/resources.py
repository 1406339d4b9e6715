"""A note's mentions as FHIR R4 resources. What is another's, or only possible in future, gives none."""

import re
import uuid
from collections.abc import Iterator
from typing import Any

from semclf.highlight import printable
from semclf.notes import MENTION_FIELDS, Finding, Measurement, Medication, Mention, Note, Procedure

Resource = dict[str, Any]

TERMINOLOGY = "http://terminology.hl7.org/CodeSystem/"
LOINC, SNOMED = "http://loinc.org", "http://snomed.info/sct"
VERIFICATION = {"high": "confirmed", "moderate": "provisional", "low": "differential", "no": "refuted"}

_SYSTEMS = {
    "icd10cm": "http://hl7.org/fhir/sid/icd-10-cm",
    "icd10pcs": "http://www.cms.gov/Medicare/Coding/ICD10",
    "rxnorm": "http://www.nlm.nih.gov/research/umls/rxnorm",
    "atc": "http://www.whocc.no/atc",
    "cvx": "http://hl7.org/fhir/sid/cvx",
    **dict.fromkeys(["loinc", "lnc"], LOINC),
    **dict.fromkeys(["snomed", "snomedct", "snomedctus"], SNOMED),
    **dict.fromkeys(["cpt", "cpt4"], "http://www.ama-assn.org/go/cpt"),
}
"""By the letters and digits of a vocabulary's name."""
_UCUM = {
    "°C": "Cel",
    "mmHg": "mm[Hg]",
    "mcg": "ug",
    "mEq": "meq",
    "mIU/L": "m[IU]/L",
    "years": "a",
    "days": "d",
}
_SAME_IN_UCUM = re.compile(r"%|/min|kg/m2|mm/h|10\*\d+/L|[cm]m|([kmnp]?g|[mnp]?mol|U|mL)(/(kg|[dm]?L))?")
_TAKING = {"current": "active", "past": "completed", "no": "not-taken"}
_PERFORMED = {"done": "completed", "no": "not-done"}
_FLAGS = {"high": "H", "low": "L", "abnormal": "A"}


def resource_id(*parts: object) -> str:
    """The same for the same result, so that loading it twice makes no second copy."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"semclf:{parts}"))


def concept(system: str, code: str) -> Resource:
    return {"coding": [{"system": system, "code": code}]}


def source(note: Note) -> list[Resource]:
    return [{"identifier": {"value": printable(note.id)}}]


def resources(note: Note, subject: Resource) -> Iterator[Resource]:
    for field in MENTION_FIELDS:
        for n, mention in enumerate(getattr(note, field)):
            if mention.subject == "patient" and (made := _resource(mention, note, subject)):
                key = () if isinstance(mention, Finding) else (mention.kind,)
                status = f"status={mention.status}; " if isinstance(mention, Finding) else ""
                made["id"] = resource_id(subject, note.id, n, mention.name, *key)
                made["note"] = [{"text": f"{status}characters {mention.start} to {mention.end}"}]
                yield _filled(made)
    age, sex = note.patient.age, note.patient.sex
    said = [("age", "30525-0", {"valueQuantity": _quantity(age, "years")})] if age is not None else []
    said += [("sex", "46098-0", {"valueCodeableConcept": {"text": sex}})] if sex else []
    for name, code, value in said:
        own = {"id": resource_id(subject, note.id, name), "code": concept(LOINC, code) | {"text": name}}
        yield _filled(observation(note, subject) | own | value)


def observation(note: Note, subject: Resource) -> Resource:
    """What every Observation of ours has."""
    common = {"resourceType": "Observation", "status": "final", "subject": subject}
    return common | {"effectiveDateTime": note.date, "derivedFrom": source(note)}


def _filled(fields: Resource) -> Resource:
    """FHIR forbids an empty value."""
    return {name: value for name, value in fields.items() if value or type(value) in (int, float)}


def _resource(mention: Mention, note: Note, subject: Resource) -> Resource | None:
    if isinstance(mention, Finding):
        return _condition(mention, note, subject) if mention.certainty in VERIFICATION else None
    if isinstance(mention, Measurement):
        return _result(mention, note, subject)
    if isinstance(mention, Procedure):
        return _procedure(mention, note, subject) if mention.state in _PERFORMED else None
    if mention.state == "allergy":
        return _allergy(mention, note, subject)
    return _statement(mention, note, subject) if mention.state in _TAKING else None


def _code(mention: Mention) -> Resource:
    codes = [(re.sub(r"[\W_]", "", c.vocabulary.lower()), c.code) for c in getattr(mention, "codes", ())]
    if isinstance(mention, Finding) and re.fullmatch(r"[A-Z]\d\w(\.\w{1,4})?", mention.code or ""):
        codes.insert(0, ("icd10cm", mention.code))
    coding = [
        {"system": _SYSTEMS[name], "code": code} for name, code in dict.fromkeys(codes) if name in _SYSTEMS
    ]
    return _filled({"coding": coding, "text": printable(mention.name)})


def _quantity(value: float, unit: str | None, comparator: str | None = None) -> Resource:
    code = unit and (unit if _SAME_IN_UCUM.fullmatch(unit) else _UCUM.get(unit))
    coded = {"system": "http://unitsofmeasure.org", "code": code} if code else {}
    return _filled({"value": value, "comparator": comparator, "unit": unit} | coded)


def _site(*words: str | None) -> list[Resource]:
    return [{"text": " ".join(filter(None, words))}] if any(words) else []


def _condition(finding: Finding, note: Note, subject: Resource) -> Resource:
    site = [each.value for name in ("region", "bodyloc") for each in finding.modifiers if each.name == name]
    active = finding.status == "now" and finding.certainty != "no"
    return {
        "resourceType": "Condition",
        "clinicalStatus": active and concept(TERMINOLOGY + "condition-clinical", "active"),
        "verificationStatus": concept(TERMINOLOGY + "condition-ver-status", VERIFICATION[finding.certainty]),
        "code": _code(finding),
        "bodySite": _site(*site),
        "subject": subject,
        "recordedDate": note.date,
        "stage": [{"summary": {"text": each.value}} for each in finding.modifiers if each.name == "stage"],
        "evidence": [{"code": [{"text": printable(finding.text)}], "detail": source(note)}],
    }


def _statement(drug: Medication, note: Note, subject: Resource) -> Resource:
    repeat: Resource = {"boundsDuration": drug.duration and _quantity(drug.duration, "days")}
    if times := drug.frequency:
        whole = float(times).is_integer()
        period = 1 if whole else round(1 / times, 1 if times < 1 else 3)
        repeat |= {"frequency": int(times) if whole else 1, "period": period, "periodUnit": "d"}
    dosage = {
        "timing": _filled({"repeat": _filled(repeat)}),
        "asNeededBoolean": drug.as_needed,
        "route": drug.route and {"text": drug.route},
        "doseAndRate": drug.dose is not None and [{"doseQuantity": _quantity(drug.dose, drug.unit)}],
    }
    return {
        "resourceType": "MedicationStatement",
        "status": "stopped" if (drug.state, drug.action) == ("past", "stop") else _TAKING[drug.state],
        "medicationCodeableConcept": _code(drug),
        "subject": subject,
        "dateAsserted": note.date,
        "derivedFrom": source(note),
        "dosage": list(filter(None, [_filled(dosage)])),
    }


def _allergy(drug: Medication, note: Note, subject: Resource) -> Resource:
    """It has no `type`, since the state covers an intolerance too."""
    return {
        "resourceType": "AllergyIntolerance",
        "clinicalStatus": concept(TERMINOLOGY + "allergyintolerance-clinical", "active"),
        "category": ["medication"],
        "code": _code(drug),
        "patient": subject,
        "recordedDate": note.date,
    }


def _result(measurement: Measurement, note: Note, subject: Resource) -> Resource:
    value: Resource
    if measurement.value is not None:
        value = {"valueQuantity": _quantity(measurement.value, measurement.unit, measurement.comparator)}
    elif measurement.result:
        value = {"valueCodeableConcept": {"text": measurement.result}}
    else:
        value = {"valueString": printable(measurement.written or "")}
    flag = measurement.flag and concept(
        TERMINOLOGY + "v3-ObservationInterpretation", _FLAGS[measurement.flag]
    )
    return observation(note, subject) | {
        "code": _code(measurement),
        "effectiveDateTime": measurement.date or note.date,
        **value,
        "interpretation": flag and [flag],
        "specimen": measurement.specimen and {"display": measurement.specimen},
    }


def _procedure(procedure: Procedure, note: Note, subject: Resource) -> Resource:
    """The note's date is not the procedure's, which may be years before."""
    return {
        "resourceType": "Procedure",
        "status": _PERFORMED[procedure.state],
        "code": _code(procedure),
        "subject": subject,
        "performedDateTime": procedure.date,
        "bodySite": _site(procedure.region, procedure.bodyloc),
        "report": source(note),
    }
