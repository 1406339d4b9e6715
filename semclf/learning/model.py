"""A trained classifier of notes: selects instances, scores them, and merges the scores into decisions."""

import datetime
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, islice, repeat
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from semclf.errors import RecordError, SemclfError, did_you_mean
from semclf.extraction.pipeline import Extraction
from semclf.learning.boosting import Rule
from semclf.learning.evidence import Explainer
from semclf.learning.examples import Example, rarest_first
from semclf.learning.instances import Instance, Selector
from semclf.learning.learner import Labelled, Learner, Vectors
from semclf.learning.merging import MERGES
from semclf.learning.recipes import Recipe
from semclf.notes import Decision, Evidence, Level, Note, Rejected, Step, Task, as_note

NO_TASK = Task("", (), "")
"""It has no filter and no default. Its labels are learned, and a rarer one takes precedence."""
EVIDENCE = 5
"""How many terms a decision cites. Its trace has up to four times as many for each instance."""
BATCH = 5000
NEGATIVE = {"0", "false", "no", "n", "absent", "negative"}
"""Labels that plainly mean no. Like a default, they come last in precedence even where they are rare."""


class LevelWarning(UserWarning):
    """A model is used at a level other than its own."""


class Model:
    def __init__(self, task: Task, recipe: Recipe, extraction: Extraction, learner: Learner) -> None:
        if recipe.merge not in MERGES:
            hint = did_you_mean(recipe.merge, MERGES)
            raise SemclfError(f"Sentences merge by {', '.join(MERGES)}, not by '{recipe.merge}'.{hint}")
        self.task, self.recipe, self.extraction, self.learner = task, recipe, extraction, learner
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

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.learner)

    def level_warnings(self, level: Level | None) -> list[str]:
        if level in (None, self.recipe.level):
            return []
        return [
            f"The model was trained at {self.recipe.level} level, so its scores at {level} level may "
            f"mislead. Train one with --level {level}."
        ]

    def instances(self, notes: Iterable[Note]) -> list[Instance]:
        return list(chain.from_iterable(self.selector.select(notes, self.extraction)))

    def vectors(self, instances: Sequence[Instance]) -> Vectors:
        return self.learner.transform([instance.note for instance in instances])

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
        selector = self.selector if level in (None, self.recipe.level) else self._selector(level)
        for warning in self.level_warnings(level):
            warnings.warn(warning, LevelWarning, stacklevel=1)
        selected = selector.select(notes, self.extraction)
        judged = iter(self._judge(list(chain.from_iterable(selected)), explain))
        return [
            next(judged) if len(own) == 1 else self._merge(note, own, list(islice(judged, len(own))), explain)
            for note, own in zip(notes, selected, strict=True)
        ]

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

    def _judge(self, instances: list[Instance], explain: bool) -> list[Decision]:
        """A decision for each instance."""
        if not instances:
            return []
        vectors = self.vectors(instances)
        classes, own_scores = self.learner.predict(vectors.X)
        names, labels = list(map(str, self.learner.classifier.classes_)), self.labels
        scores = np.zeros((len(instances), len(labels)))
        scores[:, list(map(labels.index, names))] = own_scores
        terms = self.explainer.cite(vectors, classes, EVIDENCE * (4 if explain else 1), against=explain)
        if cut := any(instance.passages for instance in instances):
            terms = [tuple(map(instance.place, own)) for instance, own in zip(instances, terms, strict=True)]
        said = [names[place] for place in classes.tolist()]
        cited, traces = terms, list[Any]([None] * len(instances))
        if explain:
            cited = [_strongest(own) for own in terms]
            steps = zip(said, terms, [instance.sentence for instance in instances], strict=True)
            traces = [(Step(self.recipe.classifier, *step),) for step in steps]
        if cut:  # Where no term speaks for the label, what was selected does, if the model knows some of it.
            for row in self.explainer.knows(vectors.X).nonzero()[0].tolist():
                cited[row] = cited[row] or instances[row].selection()[:EVIDENCE]
        ids = [instance.source.id for instance in instances]
        named = map(dict, map(zip, repeat(labels), scores.tolist()))
        return list(map(Decision, ids, said, cited, repeat(None), named, traces))

    def _merge(self, note: Note, instances: list[Instance], parts: list[Decision], explain: bool) -> Decision:
        """A note's decision, from those of its sentences. With none, it is the default."""
        trace = tuple([step for part in parts for step in part.trace or ()]) if explain else None
        if not parts:
            certain = {label: float(label == self.task.default) for label in self.labels}
            return Decision(note.id, self.task.default, (), scores=certain, trace=trace)
        order = self.task.labels
        scores = np.array([[(part.scores or {})[label] for label in order] for part in parts])
        place, merged = MERGES[self.recipe.merge](np.array([order.index(p.label) for p in parts]), scores)
        agreeing = [part.evidence for part in parts if part.label == order[place]]
        evidence = list(chain.from_iterable(agreeing or [instance.selection() for instance in instances]))
        named = {label: float(merged[order.index(label)]) for label in self.labels}
        cited = _strongest(evidence) or tuple(evidence[:EVIDENCE])
        return Decision(note.id, order[place], cited, scores=named, trace=trace)

    def _selector(self, level: Level) -> Selector:
        return Selector(self.task, replace(self.recipe, level=level), *self.learner.reads())

    def _labelled(self, examples: Sequence[Example]) -> Labelled:
        selected = self.selector.select([example.owned for example in examples], self.extraction)
        labels = [e.label_of(instance) for e, own in zip(examples, selected, strict=True) for instance in own]
        return [instance.note for own in selected for instance in own], np.array(labels, dtype=str)


def _strongest(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    """The terms that speak most for a label, each once."""
    drove = {(e.start, e.end, e.term): e for e in evidence if (e.weight or 0) > 0}
    return tuple(sorted(drove.values(), key=lambda e: -(e.weight or 0))[:EVIDENCE])
