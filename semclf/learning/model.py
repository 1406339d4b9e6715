"""A trained classifier of notes: selects instances, scores them, and merges the scores into decisions."""

import datetime
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from semclf.errors import RecordError, SemclfError, did_you_mean
from semclf.learning.boosting import Rule
from semclf.learning.examples import Example, rarest_first
from semclf.learning.instances import Instance, Selector
from semclf.learning.knowledge import Knowledge
from semclf.learning.learner import Labelled, Learner
from semclf.learning.merging import MERGES
from semclf.learning.recipes import Recipe
from semclf.learning.terms import OWNER
from semclf.notes import Decision, Evidence, Level, Note, Rejected, Step, Task, as_note

NO_TASK = Task("", (), "")
"""It has no filter and no default. Its labels are learned, and a rarer one takes precedence."""
EVIDENCE = 5
"""How many terms a decision cites. Its trace has up to four times as many for each instance."""
BATCH = 5000
NEGATIVE = {"0", "false", "no", "n", "absent", "negative"}
"""Labels that plainly mean no. Like a default, they come last in precedence even where they are rare."""


class Model:
    def __init__(self, task: Task, recipe: Recipe, knowledge: Knowledge, learner: Learner) -> None:
        if recipe.merge not in MERGES:
            hint = did_you_mean(recipe.merge, MERGES)
            raise SemclfError(f"Sentences merge by {', '.join(MERGES)}, not by '{recipe.merge}'.{hint}")
        self.task, self.recipe, self.knowledge, self.learner = task, recipe, knowledge, learner
        self.selector = self._selector(recipe.level)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.task.labels if self.task.name else tuple(sorted(self.task.labels))

    def fit(
        self, examples: Sequence[Example], validation: Sequence[Example] = (), jobs: int | None = None
    ) -> Self:
        notes, labels = self._labelled(examples)
        if len(classes := set(labels.tolist())) < 2:
            left = f"only the label '{classes.pop()}'" if classes else "nothing"
            raise SemclfError(
                f"The filters leave {left} to learn from. Add notes that mention what the task is about, "
                "or train unfiltered."
            )
        held = self._labelled(validation)
        self.learner.fit((notes, labels), held if held[0] else None, jobs)
        seen = rarest_first([*labels.tolist(), *(example.label for example in examples)])
        ordered = sorted(seen, key=lambda label: (label == self.task.default, label.casefold() in NEGATIVE))
        listed = dict.fromkeys(filter(None, [*self.task.labels, *ordered, self.task.default]))
        self.task = replace(self.task, labels=tuple(listed))
        return self

    def rules(self) -> list[Rule]:
        """What the classifier learned, where it can say."""
        tell = getattr(self.learner.classifier, "rules", None)
        return tell(self.learner.names) if tell else []

    def level_warnings(self, level: Level | None) -> list[str]:
        if level in (None, self.recipe.level):
            return []
        return [
            f"The model was trained at {self.recipe.level} level, so its scores at {level} level may "
            f"mislead. Train one with --level {level}."
        ]

    def vectors(self, notes: Iterable[Note]) -> tuple[list[Instance], Any]:
        """The instances of some notes, and the matrix that the classifier gets for them, if any."""
        instances = [instance for note in notes for instance in self._select(note, self.selector)]
        return instances, self.learner.transform([each.note for each in instances]) if instances else None

    def classify(
        self,
        text_or_note: str | Note,
        level: Level | None = None,
        explain: bool = False,
        *,
        date: datetime.date | str | None = None,
    ) -> Decision:
        return self.decide([as_note(text_or_note, date)], level, explain)[0]

    def classify_all(
        self, notes: Iterable[str | Note | Rejected], level: Level | None = None, explain: bool = False
    ) -> list[Decision | Rejected]:
        """One result a note, in order. A note that cannot be scored is Rejected, never given the default."""
        given = [note if isinstance(note, Rejected) else as_note(note) for note in notes]
        good = [note for note in given if isinstance(note, Note)]
        batches = (good[start : start + BATCH] for start in range(0, len(good), BATCH))
        results = (result for batch in batches for result in self._isolate(batch, level, explain))
        return [note if isinstance(note, Rejected) else next(results) for note in given]

    def decide(
        self, notes: Sequence[Note], level: Level | None = None, explain: bool = False
    ) -> list[Decision]:
        selector = self._selector(level) if level else self.selector
        selected = [self._select(note, selector) for note in notes]
        instances = [instance for own in selected for instance in own]
        places, scores, evidence, known = self._score(instances, EVIDENCE * (4 if explain else 1))
        decisions, order = [], [self.task.labels.index(label) for label in self.labels]
        for note, (start, end) in zip(
            notes, pairwise(accumulate(map(len, selected), initial=0)), strict=True
        ):
            if start == end:
                certain = {label: float(label == self.task.default) for label in self.labels}
                decisions.append(
                    Decision(note.id, self.task.default, (), scores=certain, trace=() if explain else None)
                )
                continue
            place, merged = places[start], scores[start]
            if end - start > 1:
                place, merged = MERGES[self.recipe.merge](places[start:end], scores[start:end])
            rows = [row for row in range(start, end) if places[row] == place]
            drove = {
                (e.start, e.end, e.term): e for row in rows for e in evidence[row] if (e.weight or 0) > 0
            }
            cited = sorted(drove.values(), key=lambda e: -(e.weight or 0))
            cited = cited or [
                e for row in rows or range(start, end) if known[row] for e in instances[row].selection()
            ]
            steps = (
                Step(
                    self.recipe.classifier,
                    self.task.labels[places[row]],
                    tuple(evidence[row]),
                    instances[row].sentence,
                )
                for row in range(start, end)
            )
            named = dict(zip(self.labels, merged[order].tolist(), strict=True))
            trace = tuple(steps) if explain else None
            decisions.append(
                Decision(note.id, self.task.labels[place], tuple(cited[:EVIDENCE]), scores=named, trace=trace)
            )
        return decisions

    def _isolate(
        self, notes: list[Note], level: Level | None, explain: bool
    ) -> Sequence[Decision | Rejected]:
        """Halves a batch until the notes at fault stand alone."""
        try:
            return self.decide(notes, level, explain)
        except RecordError as error:
            if len(notes) == 1:
                return [Rejected(notes[0].id, str(error))]
        half = len(notes) // 2
        return [*self._isolate(notes[:half], level, explain), *self._isolate(notes[half:], level, explain)]

    def _score(
        self, instances: list[Instance], most: int
    ) -> tuple[np.ndarray, np.ndarray, list[list[Evidence]], np.ndarray]:
        """Each instance's label and scores, in the order of precedence, and the terms that moved it most.

        Last, whether it is a selection that can be cited: the model knows one of its terms.
        """
        places, scores = (
            np.zeros(len(instances), dtype=int),
            np.zeros((len(instances), len(self.task.labels))),
        )
        evidence: list[list[Evidence]] = [[] for _ in instances]
        known = np.zeros(len(instances), dtype=bool)
        if instances:
            X = self.learner.transform([instance.note for instance in instances])
            if any(instance.passages for instance in instances):
                known = self.learner.knows(X)
            classes = [str(label) for label in self.learner.classifier.classes_]
            labels, scores[:, [self.task.labels.index(label) for label in classes]] = self.learner.predict(X)
            for label in set(labels.tolist()):
                rows = np.flatnonzero(labels == label)
                places[rows] = self.task.labels.index(label)
                own_rows = X if len(rows) == len(instances) else X[rows]
                cited = self.learner.explain([instances[row].note for row in rows], own_rows, label, most)
                for row, own in zip(rows, cited, strict=True):
                    evidence[row] = [instances[row].place(e) for e in own]
        return places, scores, evidence, known

    def _selector(self, level: Level) -> Selector:
        return Selector(self.task, replace(self.recipe, level=level), *self.learner.reads())

    def _select(self, note: Note, selector: Selector) -> list[Instance]:
        if not selector.passes(note):
            return []
        return selector.select(selector.prepare(note, self.knowledge))

    def _labelled(self, examples: Sequence[Example]) -> Labelled:
        notes, labels = [], []
        for example in examples:
            owned = example.note.metadata | {OWNER: example.patient or example.wording}
            for instance in self._select(replace(example.note, metadata=owned), self.selector):
                notes.append(instance.note)
                labels.append(example.label_of(instance))
        return notes, np.array(labels, dtype=str)
