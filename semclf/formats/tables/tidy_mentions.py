"""A note's mentions as the rows of a tidy table.

The table of problems has a `problem` column, and never anything but problems. Any other choice gives the
table of the chart, which has `kind` and `name` in its place, so that neither can be taken for the other.
"""

from typing import Any

from semclf.formats.tables.stores import Schema
from semclf.notes import MODIFIERS, Finding, Mention, Note
from semclf.wording import ATTRIBUTES

_PLACE: Schema = {"start": int, "end": int, "text": str, "section": str, "code": str, "vocabulary_codes": str}
_PATIENT: Schema = {"patient_age": float, "patient_sex": str}
_RENAMED = {"date": "finding_date", "age": "finding_age"}  # users' own columns have these names
_IN_DAYS = {"duration": "duration_days"}  # a problem's duration is in words
_NUMBERS = ("dose", "value", "times_a_day", "duration_days")
_CHART_NAMES = _RENAMED | _IN_DAYS | {"frequency": "times_a_day"}


class ProblemRows:
    table = "semclf_findings"
    schema: Schema = (
        dict.fromkeys(["problem", *ATTRIBUTES["problem"]], str)
        | _PLACE
        | {_RENAMED.get(name, name): str for name in MODIFIERS}
    )

    def of(self, note: Note) -> list[list[Any]]:
        rows = [{"problem": finding.problem} | _cells(finding) for finding in note.findings]
        return [[*map(row.get, self.schema)] for row in rows or [{}]]


class ChartRows:
    """It has the columns of the chosen parts of the chart. The patient's stand on each of a note's rows."""

    table = "semclf_chart"

    def __init__(self, parts: tuple[str, ...]) -> None:
        kinds = [part.removesuffix("s") for part in parts if part != "patient"]
        names = [_CHART_NAMES.get(name, name) for kind in kinds for name in ATTRIBUTES[kind]]
        own: Schema = {name: float if name in _NUMBERS else str for name in ["kind", "name", *names]}
        self.schema = own | _PLACE if kinds else {}
        if "problems" in parts:
            self.schema |= {_RENAMED.get(name, name): str for name in MODIFIERS}
        if "patient" in parts:
            self.schema |= _PATIENT

    def of(self, note: Note) -> list[list[Any]]:
        mentions = sorted(note.mentions, key=lambda mention: mention.start)
        rows = [{"kind": mention.kind, "name": mention.name} | _cells(mention) for mention in mentions]
        patient = dict(zip(_PATIENT, (note.patient.age, note.patient.sex), strict=True))
        return [[*map((row | patient).get, self.schema)] for row in rows or [{}]]


def _cells(mention: Mention) -> dict[str, Any]:
    cells = {_CHART_NAMES.get(name, name): getattr(mention, name) for name in ATTRIBUTES[mention.kind]}
    cells |= {"start": mention.start, "end": mention.end, "text": mention.text, "section": mention.section}
    cells["vocabulary_codes"] = " | ".join(f"{each.vocabulary}:{each.code}" for each in mention.codes) or None
    if isinstance(mention, Finding):
        cells["code"] = mention.code
        for modifier in mention.modifiers:
            name = _RENAMED.get(modifier.name, modifier.name)
            cells[name] = f"{cells[name]} | {modifier.value}" if name in cells else modifier.value
    else:
        cells["as_needed"] = "true" if cells.get("as_needed") else None
    return cells
