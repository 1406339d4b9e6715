"""Results as a tidy table: a row for each finding or decision, and at least one for each record."""

from typing import Any

from semclf.formats.results import OutputPlan, Result, describe_topics
from semclf.formats.tables import Rows, Schema, TableWriter, carried
from semclf.notes import MODIFIERS, Decision, Finding, Rejected

_FINDING: Schema = dict.fromkeys(["problem", "certainty", "status", "subject"], str) | {
    "start": int,
    "end": int,
    "text": str,
    "section": str,
    "code": str,
}
_RENAMED = {"date": "finding_date", "age": "finding_age"}  # users' own columns have these names
_MODIFIER_AT = {name: len(_FINDING) + index for index, name in enumerate(MODIFIERS)}
_NO_MODIFIERS = [None] * len(MODIFIERS)


class TidyRows:
    """The columns between a record's own and `error`."""

    def __init__(self, plan: OutputPlan) -> None:
        self._scored = plan.labels if plan.kind == "model" else ()
        schemas: dict[str, Schema] = {
            "findings": _FINDING | {_RENAMED.get(name, name): str for name in MODIFIERS},
            "rules": dict.fromkeys(["label", "rule", "evidence"], str),
            "folder": dict.fromkeys(["task", "label", "rule", "evidence"], str),
            "model": {"label": str, "evidence": str} | {f"score_{label}": float for label in self._scored},
        }
        more = ["note"] * plan.by_patient + ["topics"] * plan.ranked
        self.schema = schemas[plan.kind] | dict.fromkeys([*more, "error"], str)
        self._empty = [None] * len(self.schema)

    def of(self, result: Result | Rejected) -> list[list[Any]]:
        if isinstance(result, Rejected):
            return [[*self._empty[1:], result.error]]
        if result.decision is None:
            return [_finding(finding) for finding in result.note.findings] or [self._empty]
        return [self._decision(task, decision) for task, decision in result.decisions()]

    def _decision(self, task: str | None, decision: Decision) -> list[Any]:
        # Several of a model's terms may stand on the same words.
        phrases = {(each.start, each.text): each.text for each in decision.evidence}
        evidence = " | ".join(phrases.values()) or None
        if self._scored:
            scores = decision.scores or {}
            topics = [describe_topics(decision) or None] if "topics" in self.schema else []
            return [decision.label, evidence, *map(scores.get, self._scored), *topics, None]
        note = [decision.note] if "note" in self.schema else []
        return [*([task] if task else []), decision.label, decision.rule, evidence, *note, None]


def _finding(f: Finding) -> list[Any]:
    row: list[Any] = [f.problem, f.certainty, f.status, f.subject, f.start, f.end, f.text, f.section, f.code]
    row += _NO_MODIFIERS
    for modifier in f.modifiers:
        at = _MODIFIER_AT[modifier.name]
        row[at] = modifier.value if row[at] is None else f"{row[at]} | {modifier.value}"
    row.append(None)
    return row


class Tidy(TableWriter):
    def __init__(self, plan: OutputPlan) -> None:
        self._rows = TidyRows(plan)
        own = ["id", *(carried(name, ["id", *self._rows.schema]) for name in plan.keep)]
        super().__init__(plan, dict.fromkeys(own, str) | self._rows.schema, for_people=True)
        self.table = "semclf_findings" if plan.kind == "findings" else "semclf_decisions"

    def convert(self, result: Result | Rejected) -> Rows:
        if isinstance(result, Rejected):
            return [[result.id, *[None] * len(self.plan.keep), *row] for row in self._rows.of(result)]
        own = [result.note.id, *self.kept(result.note)] if self.plan.keep else [result.note.id]
        rows: Rows = [own + row for row in self._rows.of(result)]
        self.store.check(rows)
        return rows
