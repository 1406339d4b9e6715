"""Runs one expression over a corpus."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import tee
from pathlib import Path
from typing import Any

from semclf.experiments.authoring.surveys import USUAL, decisions_of, units_of
from semclf.extraction.pipeline import DEFAULT, Extraction
from semclf.highlight import excerpts
from semclf.notes import Decision, Evidence, Level, Note, Rejected
from semclf.query.diagnostics import Located, RuleText
from semclf.query.spec import RuleEntry, Spec
from semclf.query.xpath.engine import build
from semclf.runtime.grouping import Grouping
from semclf.runtime.rulesets import Rules, RuleSet

SELECTION_COLUMNS = "id", "note", "date", "kind", "name", "value", "unit", "text", "start", "end", "sentence"


def query_rules(
    expression: str, within: RuleSet[Any] | None = None, extraction: Extraction = DEFAULT
) -> Rules:
    """An expression as a task of one rule. It may use the concepts, terms and variables of a rule file."""
    source = RuleText(Path("expression"), expression)
    selected, unselected, when = (Located.at(text, source, 0) for text in ("selected", "none", expression))
    base = within.files[within.task.name].spec if within else Spec()
    spec = Spec(
        labels=[selected, unselected],
        default=unselected,
        concepts=base.concepts,
        terms=base.terms,
        level=base.level,
        optional_columns=base.optional_columns,
        time_limit=base.time_limit,
        let=base.let,
        rules=[RuleEntry(selected, selected, when)],
    )
    return Rules([partial(build, spec, source)], extraction)


def search(
    query: Rules, records: Iterable[Note | Rejected], level: Level | None = None, grouping: Grouping = USUAL
) -> Iterator[tuple[Sequence[Note], Decision] | Rejected]:
    """Each note, or at patient level each patient's notes, with what the query selects."""
    units, copies = tee(units_of(records, level or query.level, grouping))
    for unit, result in zip(copies, decisions_of(query, units, level), strict=True):
        if isinstance(result, Rejected):
            yield result
        elif not isinstance(unit, Rejected):
            yield unit[1], result[query.task.name]


def with_notes(notes: Sequence[Note], decision: Decision) -> Iterator[tuple[Note, Evidence]]:
    """Each piece of evidence, with the note that it stands in."""
    by_id: dict[object, Note] = {(note.id, note.date): note for note in notes}
    return ((by_id.get((item.note, item.date), notes[0]), item) for item in decision.evidence)


def selection_rows(notes: Sequence[Note], decision: Decision) -> Iterator[list[Any]]:
    """A row of `SELECTION_COLUMNS` for each item that a query selects."""
    for note, item in with_notes(notes, decision):
        kind, name = (item.mention.kind, item.mention.name) if item.mention else (None, None)
        result = [item.measurement.value, item.measurement.unit] if item.measurement else [None, None]
        sentence = item.sentence or next((passage.text for passage in excerpts(note, [item])), None)
        place = [decision.id, note.id, note.date]
        yield [*place, kind, name, *result, item.text, item.start, item.end, sentence]
