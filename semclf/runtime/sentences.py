"""Gives evidence the text of its sentence, for outputs that do not carry the note."""

from bisect import bisect_left, bisect_right
from functools import cache

from msgspec.structs import replace

from semclf.extraction.layout.sentences import Splitter
from semclf.formats.results import Result
from semclf.notes import Decision, Evidence, Note, Rejected

_splitter = cache(Splitter)


def with_sentences(result: Result | Rejected) -> Result | Rejected:
    if isinstance(result, Rejected) or not any(each.evidence for _, each in result.decisions()):
        return result
    quoted = {task: quoting(result.note, decision) for task, decision in result.decisions()}
    return replace(result, decision=quoted.get(None) or quoted)


def quoting(note: Note, decision: Decision) -> Decision:
    """The decision with the sentences of the evidence that stands in this note."""
    if not note.text or all(each.start is None or each.sentence for each in decision.evidence):
        return decision
    spans = [(each.start, each.end) for each in note.sentences] or _splitter().split(note.text)
    starts, ends = [start for start, _ in spans], [end for _, end in spans]

    def quoted(evidence: Evidence) -> Evidence:
        if evidence.start is None or evidence.end is None or evidence.sentence:
            return evidence
        first, after = bisect_right(ends, evidence.start), bisect_left(starts, evidence.end)
        sentence = note.text[starts[first] : ends[after - 1]] if first < after else evidence.text
        return replace(evidence, sentence=" ".join(sentence.split()))

    return replace(decision, evidence=tuple(map(quoted, decision.evidence)))
