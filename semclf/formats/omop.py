"""Findings as rows of NOTE_NLP, in version 5.4 of the OMOP Common Data Model."""

import datetime
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import count
from typing import Any

import msgspec
from msgspec import Struct

from semclf.errors import RecordError
from semclf.formats.results import DECISIONS, OutputPlan, Result
from semclf.formats.tables import Rows, Schema, TableWriter, carried, store_name
from semclf.notes import Finding, Note, Rejected

SYSTEM, CLEARED = "semclf", "cleared"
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
_SHORT, _LONG, _BATCH = 250, 2000, 1000
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")
"""What a spreadsheet leaves of a long id."""


class Converted(Struct, array_like=True):
    id: Any
    rows: Rows

    def __bool__(self) -> bool:
        return bool(self.rows)


class NoteNlp(TableWriter):
    """A chunk holds only what depends on its notes. The rows' numbers and the day come as it is written."""

    table, own_ids = "note_nlp", True

    def __init__(self, plan: OutputPlan) -> None:
        plan.refuse(*DECISIONS)
        self._typed = store_name(plan) in ("parquet", "sql")
        others = {carried(name, SCHEMA): str for name in plan.keep}
        super().__init__(plan, SCHEMA | {"note_id": int if self._typed else str} | others, for_people=False)
        self._day, self._system = plan.nlp_date or datetime.date.today(), f"{SYSTEM} {version('semclf')}"

    def convert(self, result: Result | Rejected) -> Converted:
        id: Any = result.id if isinstance(result, Rejected) else result.note.id
        if self._typed:
            id = int(id) if _WHOLE_NUMBER.fullmatch(id) else None
        elif _ROUNDED.fullmatch(id):
            id = None
        if isinstance(result, Rejected):
            return Converted(id, [] if id is None else [self._bare(f"error={result.error}"[:_LONG])])
        if id is None:
            raise RecordError(
                "NOTE_NLP needs an id that is a whole number, with no leading zero or exponent. "
                "Choose one with --id-column"
            )
        kept = self.kept(result.note)
        return Converted(id, [[*_cells(result.note, finding), *kept] for finding in result.note.findings])

    def pack(self, converted: list[Any]) -> bytes:
        return msgspec.msgpack.encode(converted)

    def finish(self, chunks: Iterable[bytes], first: int = 1) -> Iterator[bytes]:
        """After earlier rows, each note without findings gets a last row, `CLEARED`, to replace its own."""
        numbers, cleared = count(first), []
        for chunk in chunks:
            notes = msgspec.msgpack.decode(chunk, type=list[Converted])
            cleared += [note.id for note in notes if first > 1 and not note and note.id is not None]
            yield self._numbered(notes, numbers)
        for start in range(0, len(cleared), _BATCH):
            notes = [Converted(id, [self._bare(CLEARED)]) for id in cleared[start : start + _BATCH]]
            yield self._numbered(notes, numbers)

    def _bare(self, modifiers: str) -> list[Any]:
        return [None, None, "", 0, None, None, modifiers, *[None] * len(self.plan.keep)]

    def _numbered(self, notes: list[Converted], numbers: Iterator[int]) -> bytes:
        made = self._system, self._day, None
        return self.store.pack(
            [
                [next(numbers), note.id, 0, snippet, offset, variant, concept, 0, *made, *rest]
                for note in notes
                for snippet, offset, variant, concept, *rest in note.rows
            ]
        )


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
