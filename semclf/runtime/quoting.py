"""Gives evidence the text of its sentence, for outputs that do not carry the note."""

from bisect import bisect_left, bisect_right
from functools import cache
from typing import Any

from msgspec.structs import replace

from semclf.extraction.layout.sentences import Splitter
from semclf.formats.results import Result
from semclf.notes import Evidence, Note, Rejected

_splitter = cache(Splitter)


def with_sentences(result: Result | Rejected) -> Result | Rejected:
    if isinstance(result, Rejected) or result.decision is None:
        return result
    return Result(result.note, _quoting(result.note, result.decision))


def cited(note: Note, answer: Any) -> Any:
    """For a roll-up, whose result has no text: each piece of evidence also names its note and its date."""
    return _quoting(note, answer, note=note.id, date=note.date)


def _quoting(note: Note, decision: Any, /, **more: Any) -> Any:
    """`decision` is one, or those of a folder by name. `more` sets other fields of the evidence."""
    if isinstance(decision, dict):
        return {task: _quoting(note, each, **more) for task, each in decision.items()}
    if not note.text or all(each.start is None or each.sentence for each in decision.evidence):
        return decision
    spans = [(each.start, each.end) for each in note.sentences] or _splitter().split(note.text)
    starts, ends = [start for start, _ in spans], [end for _, end in spans]

    def quoted(evidence: Evidence) -> Evidence:
        if evidence.start is None or evidence.end is None or evidence.sentence:
            return evidence
        first, after = bisect_right(ends, evidence.start), bisect_left(starts, evidence.end)
        sentence = note.text[starts[first] : ends[after - 1]] if first < after else evidence.text
        return replace(evidence, sentence=" ".join(sentence.split()), **more)

    return replace(decision, evidence=tuple(map(quoted, decision.evidence)))
