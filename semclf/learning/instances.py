"""Cuts a note into what a classifier sees: the whole or its sentences, filtered or not."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from semclf.extraction.pipeline import Extraction
from semclf.learning.recipes import Recipe, check_level, compile_pattern
from semclf.learning.tokens import BREAK
from semclf.notes import Evidence, Finding, Note, Sentence, Task


class Instance(Struct, frozen=True, gc=False):
    note: Note
    """The selected text and findings, as a note with offsets of its own."""
    source: Note
    passages: Sequence[tuple[int, int]] = ()
    """Where that text stands in the source. None are listed for a whole note."""
    findings: Sequence[Finding] = ()
    """The selected findings, as the source has them."""
    sentence: int | None = None

    def place(self, evidence: Evidence) -> Evidence:
        """Moves evidence from the instance to its source."""
        if not self.passages or evidence.start is None or evidence.end is None:
            return evidence
        starts = _starts(self.passages)
        index = bisect_right(starts, evidence.start) - 1
        shift = self.passages[index][0] - starts[index]
        finding = evidence.finding and self.findings[self.note.findings.index(evidence.finding)]
        return replace(evidence, start=evidence.start + shift, end=evidence.end + shift, finding=finding)

    def selection(self) -> tuple[Evidence, ...]:
        """What was selected, for a decision that no term accounts for."""
        if self.findings:
            return tuple(Evidence(f.text, f.start, f.end, f) for f in self.findings)
        return tuple(Evidence(self.source.text[start:end], start, end) for start, end in self.passages)


class Selector:
    """`lexical` and `semantic` say whether some feature reads text, and whether some feature reads findings.

    The lexical filter keeps each hot-spot sentence and one on each side. The semantic filter keeps the
    findings of the task's concepts. Where a task has only one of the two, that one serves for both.
    """

    def __init__(self, task: Task, recipe: Recipe, lexical: bool, semantic: bool) -> None:
        self.task, self.lexical, self.semantic = task, lexical, semantic
        self.by_sentence = check_level(recipe.level) == "sentence"
        self.gate = compile_pattern(recipe.gate, "gate") if recipe.gate else None
        self.filtered = recipe.filtered and bool(task.hotspot or task.concepts)
        by_text = self.filtered and (lexical or not task.concepts)
        self.hotspot = compile_pattern(task.hotspot, "hot spot") if by_text and task.hotspot else None
        self.concepts = task.concepts if self.filtered and (semantic or not task.hotspot) else ()
        self.needs_findings = semantic or bool(self.concepts)
        self.needs_sentences = self.by_sentence or self.filtered

    def select(self, notes: Iterable[Note], extraction: Extraction) -> list[list[Instance]]:
        """Each note's instances. There are none only where the task has a default."""
        if not (self.needs_findings or self.needs_sentences or self.gate or self.task.default):
            return [[Instance(note, note)] for note in notes]
        given = [(note, self._passes(note)) for note in notes]
        prepared = iter(self.prepare([note for note, passes in given if passes], extraction))
        return [self._instances(next(prepared)) if passes else [] for _, passes in given]

    def _passes(self, note: Note) -> bool:
        """False for a note that is sure to have no instance, and so need not be extracted."""
        if (self.gate and not self.gate.search(note.text)) or (self.task.default and not note.text.strip()):
            return False
        return not self.hotspot or bool(self.concepts) or bool(self.hotspot.search(note.text))

    def prepare(self, notes: list[Note], extraction: Extraction) -> list[Note]:
        """The notes with no more analysis than the selection needs."""
        if self.needs_findings:
            return extraction.extract_all(notes, concepts=self.concepts or ["findings"])
        return list(map(extraction.extractor.segment, notes)) if self.needs_sentences else notes

    def _instances(self, note: Note) -> list[Instance]:
        if not self.needs_sentences or not (note.sentences or self.filtered):
            return [Instance(note, note)]
        findings: dict[int, list[Finding]] = {}
        for finding in note.findings if self.needs_findings else ():
            if not self.concepts or finding.is_a(*self.concepts):
                findings.setdefault(finding.sentence, []).append(finding)
        hot = self._hot(note) | set(findings if self.concepts else ())
        centres = sorted(hot) if self.filtered else range(len(note.sentences))
        reach = 1 if self.filtered and self.lexical else 0
        windows = [range(max(0, c - reach), min(len(note.sentences), c + reach + 1)) for c in centres]
        if self.by_sentence:
            return [self._cut(note, w, findings.get(c, []), c) for c, w in zip(centres, windows, strict=True)]
        kept = sorted(set().union(*windows))
        return [self._cut(note, kept, [f for index in kept for f in findings.get(index, ())])] if kept else []

    def _hot(self, note: Note) -> set[int]:
        if not self.hotspot or not note.sentences:
            return set()
        ends = [sentence.end for sentence in note.sentences[:-1]]
        return {bisect_right(ends, match.start()) for match in self.hotspot.finditer(note.text)}

    def _cut(
        self, note: Note, kept: Iterable[int], findings: list[Finding], centre: int | None = None
    ) -> Instance:
        """Neighbouring sentences make one passage, and passages are joined by a break."""
        runs = [
            [index for _, index in run] for _, run in groupby(enumerate(kept), lambda pair: pair[1] - pair[0])
        ]
        passages = [(note.sentences[run[0]].start, note.sentences[run[-1]].end) for run in runs]
        shifts = {
            index: new - old
            for run, (old, _), new in zip(runs, passages, _starts(passages), strict=True)
            for index in run
        }
        numbers = {index: number for number, index in enumerate(shifts)}
        cut = replace(
            note,
            text=BREAK.join([note.text[start:end] for start, end in passages]),
            sections=(),
            sentences=tuple(
                [
                    Sentence(note.sentences[i].start + by, note.sentences[i].end + by)
                    for i, by in shifts.items()
                ]
            ),
            findings=tuple(
                [_move_finding(f, shifts[f.sentence], numbers[f.sentence], self.concepts) for f in findings]
            ),
        )
        return Instance(cut, note, passages, findings, centre)


def _starts(passages: Sequence[tuple[int, int]]) -> list[int]:
    return list(accumulate((end - start + len(BREAK) for start, end in passages[:-1]), initial=0))


def _move(span: Any, by: int, **changes: object) -> Any:
    return replace(span, start=span.start + by, end=span.end + by, **changes)


def _move_finding(finding: Finding, by: int, sentence: int, concepts: tuple[str, ...]) -> Finding:
    """Ancestors beyond the filter's concepts are dropped: they tell selected findings no further apart."""
    within = [depth for depth, name in enumerate((finding.problem, *finding.ancestors)) if name in concepts]
    return _move(
        finding,
        by,
        sentence=sentence,
        ancestors=finding.ancestors[: max(within, default=None)],
        modifiers=tuple([_move(modifier, by) for modifier in finding.modifiers]),
        cues=tuple([_move(cue, by) for cue in finding.cues]),
    )
