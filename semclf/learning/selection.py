"""Chooses the instances of notes and of patients: whole notes or sentences, filtered or not."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice
from typing import Any

from semclf.errors import RecordError
from semclf.extraction.pipeline import Extraction
from semclf.learning.instances import Instance, PatientInstance
from semclf.learning.recipes import Recipe, check_level, compile_pattern
from semclf.learning.terms import mention_fields
from semclf.notes import MENTION_FIELDS, Note, Task


class Selector:
    """Selects what these features need. A lexical one reads no mentions.

    The lexical filter keeps each hot-spot sentence and its neighbours. The semantic filter keeps the
    sentences that mention the task's concepts and, of their findings, only those. Where a task has only one
    of the two filters, that one serves for both.
    """

    def __init__(self, task: Task, recipe: Recipe, features: Collection[object]) -> None:
        self.task, self.level = task, check_level(recipe.level)
        fields = tuple(dict.fromkeys(chain.from_iterable(map(mention_fields, features))))
        lexical = [feature for feature in features if not mention_fields(feature)]
        self.reach = max((getattr(feature, "neighbours", 1) for feature in lexical), default=0)
        self.gate = compile_pattern(recipe.gate, "gate") if recipe.gate else None
        self.filtered = recipe.filtered and bool(task.hotspot or task.concepts)
        by_text = self.filtered and (lexical or not task.concepts)
        self.hotspot = compile_pattern(task.hotspot, "hot spot") if by_text and task.hotspot else None
        self.concepts = task.concepts if self.filtered and (fields or not task.hotspot) else ()
        self.fields = tuple(field for field in fields if not (field == "findings" and self.concepts))
        """The kinds of mention that are needed whatever their concepts."""
        self.needs_findings = bool(self.fields or self.concepts)
        self.needs_sentences = self.level == "sentence" or self.filtered

    def select(self, notes: Iterable[Note], extraction: Extraction) -> list[list[Instance]]:
        """Each note's instances. There are none only where the task has a default."""
        if not (self.needs_findings or self.needs_sentences or self.gate or self.task.default):
            return [[Instance(note, note)] for note in notes]
        given = [(note, self._passes(note)) for note in notes]
        prepared = iter(self.prepare([note for note, passes in given if passes], extraction))
        return [self._instances(next(prepared)) if passes else [] for _, passes in given]

    def select_patients(
        self, patients: Sequence[tuple[str, Sequence[Note]]], extraction: Extraction
    ) -> list[list[Instance]]:
        """Each patient's instances: those of their notes or, at patient level, all of those as one."""
        by_note = iter(self.select(chain.from_iterable(notes for _, notes in patients), extraction))
        selected: list[list[Instance]] = []
        for patient, notes in patients:
            if not notes:
                raise RecordError("the patient has no notes")
            parts = list(chain.from_iterable(islice(by_note, len(notes))))
            groups = [parts] if self.level == "patient" and parts else [[part] for part in parts]
            selected.append([PatientInstance.join(patient, group) for group in groups])
        return selected

    def prepare(self, notes: list[Note], extraction: Extraction) -> list[Note]:
        """The notes with no more analysis than the selection needs."""
        if self.needs_findings:
            return extraction.extract_all(notes, concepts=self.concepts + self.fields)
        return list(map(extraction.extractor.segment, notes)) if self.needs_sentences else notes

    def _passes(self, note: Note) -> bool:
        """False for a note that is sure to have no instance, and so need not be extracted."""
        if (self.gate and not self.gate.search(note.text)) or (self.task.default and not note.text.strip()):
            return False
        return not self.hotspot or bool(self.concepts) or bool(self.hotspot.search(note.text))

    def _instances(self, note: Note) -> list[Instance]:
        if not self.needs_sentences or not (note.sentences or self.filtered):
            return [Instance(note, note)]
        found: dict[str, dict[int, list[Any]]] = {}  # by field and sentence
        hot = self._hot(note)
        for field in MENTION_FIELDS if self.needs_findings else ():
            for mention in getattr(note, field):
                if wanted := mention.is_a(*self.concepts):
                    hot.add(mention.sentence)
                if wanted or field in self.fields:
                    found.setdefault(field, {}).setdefault(mention.sentence, []).append(mention)

        def cut(kept: Sequence[int], centre: int | None = None) -> Instance:
            counted = kept if centre is None else [centre]
            mentions = {f: [m for index in counted for m in own.get(index, ())] for f, own in found.items()}
            return Instance.cut(note, kept, mentions, self.concepts, centre)

        centres = sorted(hot) if self.filtered else range(len(note.sentences))
        reach = self.reach if self.filtered else 0
        windows = [range(max(0, c - reach), min(len(note.sentences), c + reach + 1)) for c in centres]
        if self.level == "sentence":
            return list(map(cut, windows, centres))
        return [cut(sorted(set().union(*windows)))] if windows else []

    def _hot(self, note: Note) -> set[int]:
        if not self.hotspot or not note.sentences:
            return set()
        ends = [sentence.end for sentence in note.sentences[:-1]]
        return {bisect_right(ends, match.start()) for match in self.hotspot.finditer(note.text)}
