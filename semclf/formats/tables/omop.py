"""Mentions as rows of NOTE_NLP, in version 5.4 of the OMOP Common Data Model."""

import datetime
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import count
from typing import Any

import msgspec
from msgspec import Struct

from semclf.errors import RecordError
from semclf.formats.results import DECISIONS, OutputPlan, Result
from semclf.formats.tables.stores import Rows, Schema, TableWriter, carried, store_name
from semclf.mentions import Finding, Mention, Trait
from semclf.notes import Note, Rejected
from semclf.wording import attributes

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
LENGTHS = {"offset": 50, "term_exists": 1, "term_temporal": 50, "term_modifiers": _LONG}
LENGTHS |= dict.fromkeys(["snippet", "lexical_variant", "nlp_system"], _SHORT)
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\w.]*\Z)")
"""A sign before a bare word or number, as in -LOC, calls nothing."""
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
    chooses_mentions = True

    def __init__(self, plan: OutputPlan) -> None:
        plan.refuse(*DECISIONS)
        self._typed = store_name(plan) in ("parquet", "sql")
        self._delimited = store_name(plan) in ("csv", "tsv")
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
        note, kept = self.plan.chosen(result.note), self.kept(result.note)
        mentions: list[Mention | Trait] = [*note.mentions, *note.patient.traits]
        return Converted(id, [[*_cells(note, mention), *kept] for mention in mentions])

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
        variant = " " if self._typed else ""  # it is required, and Oracle reads "" as NULL
        return [None, None, variant, 0, None, None, modifiers, *[None] * len(self.plan.keep)]

    def _numbered(self, notes: list[Converted], numbers: Iterator[int]) -> bytes:
        made = self._system, self._day, None
        rows: Rows = [
            [next(numbers), note.id, 0, snippet, offset, variant, concept, 0, *made, *rest]
            for note in notes
            for snippet, offset, variant, concept, *rest in note.rows
        ]
        return self.store.pack([[*map(_inert, row)] for row in rows] if self._delimited else rows)


def _inert(cell: Any) -> Any:
    """A space keeps a spreadsheet from running the cell, and does less harm to a loader than a quote."""
    if type(cell) is str and _FORMULA.match(cell):
        return f" {cell[:-1] if len(cell) == _SHORT else cell}"
    return cell


def _cells(note: Note, mention: Mention | Trait) -> list[Any]:
    index = bisect_right(note.sentences, mention.start, key=lambda sentence: sentence.start) - 1
    around = note.sentences[index] if index >= 0 else mention
    start = min(mention.start, max(around.start, mention.end - _SHORT // 2))
    codes = [getattr(mention, "code", None) or ""]
    codes += [f"{each.vocabulary}:{each.code}" for each in getattr(mention, "codes", ())]
    concept = next((int(found[1]) for code in codes if (found := re.fullmatch(r"OMOP:([0-9]+)", code))), 0)
    said = attributes(mention)
    own = len(said) - len(getattr(mention, "modifiers", ()))
    place = [("code", codes[0]), ("section", getattr(mention, "section", None) or "")]
    fields = [(mention.kind, mention.name), *said[:own], *place, *said[own:]]
    exists, past = _standing(mention)
    return [
        note.text[start : min(max(around.end, mention.end), start + _SHORT)],
        str(mention.start),
        mention.text[:_SHORT],
        concept,
        "Y" if exists and getattr(mention, "subject", "patient") == "patient" else "N",
        "past" if past else "present",
        ";".join(f"{name}={value}" for name, value in fields if value)[:_LONG],
    ]


def _standing(mention: Mention | Trait) -> tuple[bool, bool]:
    """Whether its subject has or had it, and whether that is in the past. An allergy is no exposure."""
    if isinstance(mention, Finding):
        return mention.certainty in ("high", "moderate"), mention.status in ("history", "previous")
    state = getattr(mention, "state", "current")
    return state in ("current", "past", "done"), state in ("past", "done")
