"""Results as a tidy table: a row for each mention or decision, and at least one for each record."""

from collections.abc import Iterable
from typing import Any

from semclf.formats.records import as_text
from semclf.formats.results import OutputPlan, Result, describe_topics
from semclf.formats.tables.stores import Rows, Schema, TableWriter, carried
from semclf.formats.tables.tidy_mentions import ChartRows, ProblemRows
from semclf.notes import Decision, Rejected

_LONGEST_CELL = 30_000
"""Below Excel's limit, so that long sentences never cost a note its label."""


class TidyRows:
    """The columns between a record's own and `error`."""

    def __init__(self, plan: OutputPlan) -> None:
        self._plan = plan
        self._mentions = ProblemRows() if plan.mentions in ((), ("problems",)) else ChartRows(plan.mentions)
        self._scores = {label: f"score_{label}" for label in plan.labels if plan.kind == "model"}
        schemas: dict[str, Schema] = {
            "findings": self._mentions.schema,
            "rules": dict.fromkeys(["label", "rule", "evidence"], str),
            "folder": dict.fromkeys(["task", "label", "rule", "evidence"], str),
            "model": {"label": str, "evidence": str} | dict.fromkeys(self._scores.values(), float),
        }
        more = ["note", "evidence_date"] * plan.by_patient + ["topics"] * plan.ranked
        more += ["sentence"] * (plan.kind != "findings")
        self.schema = schemas[plan.kind] | dict.fromkeys([*more, "error"], str)
        self.table = self._mentions.table if plan.kind == "findings" else "semclf_decisions"

    def of(self, result: Result | Rejected) -> list[list[Any]]:
        if isinstance(result, Rejected):
            return [[*[None] * (len(self.schema) - 1), result.error]]
        if result.decision is None:
            return [[*row, None] for row in self._mentions.of(self._plan.chosen(result.note))]
        return [self._decision(task, decision) for task, decision in result.decisions()]

    def _decision(self, task: str | None, decision: Decision) -> list[Any]:
        evidence = decision.evidence
        # Several of a model's terms may stand on the same words.
        phrases = {(each.note, each.start, each.text): each.text for each in evidence}
        sources = {each.note: each.date for each in evidence if each.note}
        cells: dict[str, Any] = {
            "task": task,
            "label": decision.label,
            "rule": decision.rule,
            "evidence": _joined(phrases.values()),
            "sentence": _joined(dict.fromkeys(each.sentence for each in evidence if each.sentence)),
            "note": decision.note or _joined(sources),
            "evidence_date": _joined(str(date or "") for date in sources.values()),
            "topics": describe_topics(decision) or None,
        }
        cells |= {name: (decision.scores or {}).get(label) for label, name in self._scores.items()}
        return [*map(cells.get, self.schema)]


def _joined(parts: Iterable[str]) -> str | None:
    whole = " | ".join(parts)
    return (whole if len(whole) <= _LONGEST_CELL else f"{whole[:_LONGEST_CELL]}…") or None


class Tidy(TableWriter):
    needs_sentences = True
    chooses_mentions = True

    def __init__(self, plan: OutputPlan) -> None:
        self._rows = TidyRows(plan)
        own = ["id", *(carried(name, ["id", *self._rows.schema]) for name in plan.keep)]
        super().__init__(plan, dict.fromkeys(own, str) | self._rows.schema, for_people=True)
        self.table = self._rows.table

    def convert(self, result: Result | Rejected) -> Rows:
        if isinstance(result, Rejected):
            known = self.plan.saved(result) if self.plan.ranked else {}
            kept = [as_text(known.get(name)) or None for name in self.plan.keep]
            return [[result.id, *kept, *row] for row in self._rows.of(result)]
        own = [result.note.id, *self.kept(result.note)] if self.plan.keep else [result.note.id]
        rows: Rows = [own + row for row in self._rows.of(result)]
        self.store.check(rows)
        return rows
