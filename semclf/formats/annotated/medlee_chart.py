"""Medications, measurements, procedures and the patient, to and from the elements of MedLEE's XML."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from semclf.notes import Code, Measurement, Medication, Procedure
from semclf.wording import spelt

Detail = tuple[str, str, str]
"""An element inside a mention: its tag, its `v`, and the field whose cues it points at."""
Details = list[tuple[str, str]]

TAGS = ("med", "labtest", "bodymeas", "procedure")

_STATES = {
    "past": ("status", "previous"),
    "considered": ("certainty", "conditional"),
    "planned": ("status", "future"),
    "no": ("certainty", "no"),
    "allergy": ("reaction", "allergy"),
}
_ENDED = ("previous", "end", "history", "past history", "resolved", "removed", "discontinue", "hold")
_AHEAD = ("future", "need", "planned", "scheduled", "recommend", "conditional", "risk", "rule out")
_FLAGS = {"high": "increase", "low": "decrease", "abnormal": "abnormal"}
_DAILY = {"qd": 1, "daily": 1, "qhs": 1, "bid": 2, "tid": 3, "qid": 4}
"""MedLEE's own values of `frequency`."""
_AMOUNT = re.compile(r"([<>]=?)? ?(-?\d+(?:\.\d+)?|\.\d+)(?: ?([^\d\s.,-].*|10\*.*))?")


def as_medlee_date(date: str) -> str:
    return date.replace("-", "").ljust(8, "0")


def from_medlee_date(value: str) -> str | None:
    date = re.match(r"(?!0000)(\d{4})(\d\d)(\d\d)", value)
    return "-".join(date.groups()).partition("-00")[0] if date else None


def tag_of(mention: Medication | Measurement | Procedure) -> str:
    if isinstance(mention, Measurement):
        return "bodymeas" if mention.is_a("vital sign") else "labtest"
    return "med" if isinstance(mention, Medication) else "procedure"


def details_of(mention: Medication | Measurement | Procedure) -> Iterator[Detail]:
    if isinstance(mention, Measurement):
        number = _amount(mention.value, mention.unit)
        details = [
            ("measure", (mention.comparator or "") + number if number else mention.result, "value"),
            ("written", mention.written, "written"),
            ("change", _FLAGS.get(mention.flag or ""), "flag"),
            ("bodyloc", mention.specimen, "specimen"),
        ]
    else:
        details = [(*_STATES.get(mention.state, ("certainty", "high certainty")), "state")]
    if isinstance(mention, Medication):
        details += [
            ("dose", _amount(mention.dose, mention.unit), "dose"),
            ("manner", mention.route, "route"),
            ("frequency", _amount(mention.frequency, "per day"), "frequency"),
            ("frequency", "prn" if mention.as_needed else None, "as_needed"),
            ("duration", _amount(mention.duration, "day"), "duration"),
            ("change", mention.action, "action"),
        ]
    else:
        details.append(("date", mention.date and as_medlee_date(mention.date), "date"))
    if isinstance(mention, Procedure):
        details += [("bodyloc", mention.bodyloc, "bodyloc"), ("region", mention.region, "region")]
    details += [("code", f"{each.vocabulary}:{each.code}", "code") for each in mention.codes]
    return ((tag, value, field) for tag, value, field in details if value)


def _amount(number: float | None, unit: str | None) -> str | None:
    return None if number is None else f"{spelt(number)} {unit or ''}".strip()


def codes_of(values: Iterable[str]) -> tuple[Code, ...]:
    """Those that name their vocabulary, without the name that MedLEE adds: `UMLS:C0036572_seizure`."""
    parts = (value.partition("_")[0].partition(":") for value in values)
    return tuple(Code(vocabulary, code) for vocabulary, _, code in parts if code)


def mention_of(tag: str, details: Details, **common: Any) -> Medication | Measurement | Procedure:
    """`common` holds the fields that every mention has. Names and units stay as MedLEE gives them."""
    first = dict(reversed(details))
    common["codes"] = codes_of(value for name, value in details if name == "code")
    denied = ("certainty", "no") in details or ("certainty", "negative") in details
    said = {value for name, value in details if name in ("status", "certainty")}
    date = from_medlee_date(first.get("date", ""))
    if tag == "procedure":
        state: Any = "no" if denied else "done" if said.isdisjoint(_AHEAD) else "planned"
        return Procedure(
            state=state, bodyloc=first.get("bodyloc"), region=first.get("region"), date=date, **common
        )
    if tag == "med":
        allergy = "allerg" in f"{first.get('reaction')} {said} {common['section']}"
        state = "considered" if said & {*_AHEAD} else "past" if said & {*_ENDED} else "current"
        return _medication(details, state="no" if denied else "allergy" if allergy else state, **common)
    measure = first.get("measure", "")
    amount = _AMOUNT.fullmatch(measure)
    comparator, number, unit = amount.groups() if amount else (None, None, None)
    worded = measure if measure and not re.search(r"\d", measure) else "negative" if denied else None
    flag = next((ours for ours, theirs in _FLAGS.items() if theirs == first.get("change")), None)
    fields: dict[str, Any] = {"comparator": comparator, "flag": flag, "specimen": first.get("bodyloc")}
    written = first.get("written") or measure or None
    value = float(number) if number else None
    return Measurement(value=value, unit=unit, written=written, result=worded, date=date, **fields, **common)


def _medication(details: Details, **fields: Any) -> Medication:
    for tag, value in details:
        amount = _AMOUNT.fullmatch(value)
        number, unit = (float(amount[2]), amount[3]) if amount else (None, None)
        if tag == "dose" and amount:
            fields |= {"dose": number, "unit": unit}
        elif tag == "manner":
            fields["route"] = value
        elif tag == "frequency" and value in ("prn", "as needed"):
            fields["as_needed"] = True
        elif tag == "frequency" and (unit == "per day" or value in _DAILY):
            fields["frequency"] = float(number or _DAILY.get(value, 0))
        elif tag == "duration" and number and unit in ("day", "week"):
            fields["duration"] = number * (7 if unit == "week" else 1)
        elif tag == "change" and value in ("start", "stop", "change"):
            fields["action"] = value
    return Medication(**fields)
