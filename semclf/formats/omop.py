"""Findings as rows of NOTE_NLP, in version 5.4 of the OMOP Common Data Model."""

import datetime
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import chain, count
from typing import Any

import msgspec

from semclf.errors import RecordError
from semclf.formats.results import DECISIONS, OutputPlan, Result
from semclf.formats.tables import Rows, Schema, TableWriter, carried, store_name
from semclf.notes import Finding, Note, Rejected

SYSTEM = "semclf"
SCHEMA: Schema = {
    "note_nlp_id": int,
    "note_id": int,
    "section_concept_id": int,
    "snippet": str,
    "offset": str,
    "lexical_variant": str,
    "note_nlp_concept_id": int,
    "note_nlp_source_concept_id": int,
    "nlp_system": str,
    "nlp_date": datetime.date,
    "nlp_datetime": datetime.datetime,
    "term_exists": str,
    "term_temporal": str,
    "term_modifiers": str,
}
_SHORT, _LONG = 250, 2000
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class NoteNlp(TableWriter):
    """A chunk holds only what depends on its notes. The rows' numbers and the day come as it is written."""

    table, own_ids = "note_nlp", True

    def __init__(self, plan: OutputPlan) -> None:
        plan.refuse(*DECISIONS)
        self._typed = store_name(plan) in ("parquet", "sql")
        others = {carried(name, SCHEMA): str for name in plan.keep}
        super().__init__(plan, SCHEMA | {"note_id": int if self._typed else str} | others, for_people=False)
        self._day = plan.nlp_date or datetime.date.today()

    def convert(self, result: Result | Rejected) -> Rows:
        id: Any = result.id if isinstance(result, Rejected) else result.note.id
        if self._typed:
            id = int(id) if _WHOLE_NUMBER.fullmatch(id) else None
        if isinstance(result, Rejected):
            row = [id, None, None, "", 0, None, None, f"error={result.error}"[:_LONG]]
            return [] if id is None else [row + [None] * len(self.plan.keep)]
        if id is None:
            raise RecordError("NOTE_NLP needs an id that is a whole number. Choose one with --id-column")
        kept = self.kept(result.note)
        return [[id, *_cells(result.note, finding), *kept] for finding in result.note.findings]

    def pack(self, converted: list[Rows]) -> bytes:
        return msgspec.msgpack.encode(list(chain.from_iterable(converted)))

    def finish(self, chunks: Iterable[bytes], first: int = 1) -> Iterator[bytes]:
        numbers, system = count(first), f"{SYSTEM} {version('semclf')}"
        for chunk in chunks:
            rows: Rows = [
                [next(numbers), id, 0, snippet, offset, variant, concept, 0, system, self._day, None, *rest]
                for id, snippet, offset, variant, concept, *rest in msgspec.msgpack.decode(chunk)
            ]
            yield self.store.pack(rows)


def _cells(note: Note, finding: Finding) -> list[Any]:
    around = note.sentences[finding.sentence] if finding.sentence < len(note.sentences) else finding
    start = min(finding.start, max(around.start, finding.end - _SHORT // 2))
    snippet = note.text[start : min(max(around.end, finding.end), start + _SHORT)]
    concept = re.fullmatch(r"OMOP:([0-9]+)", finding.code or "")
    exists = finding.subject == "patient" and finding.certainty in ("high", "moderate")
    fields = [
        (name, getattr(finding, name)) for name in ("problem", "certainty", "status", "subject", "code")
    ]
    fields += [("section", finding.section), *((each.name, each.value) for each in finding.modifiers)]
    return [
        snippet,
        str(finding.start),
        finding.text[:_SHORT],
        int(concept[1]) if concept else 0,
        "Y" if exists else "N",
        "past" if finding.status in ("history", "previous") else "present",
        ";".join(f"{name}={value}" for name, value in fields if value)[:_LONG],
    ]
