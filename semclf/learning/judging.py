"""Turns a learner's scores for instances into decisions with evidence."""

import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice, repeat
from typing import Any

import numpy as np

from semclf.learning.evidence import TermWeigher
from semclf.learning.instances import Instance
from semclf.learning.learner import Learner, Vectors
from semclf.learning.merging import MERGES
from semclf.learning.storage import ModelHeader
from semclf.notes import Decision, Evidence, Step

EVIDENCE = 5
"""How many terms a decision cites. Its trace has up to four times as many for each instance."""


class Judge:
    def __init__(self, header: ModelHeader, learner: Learner) -> None:
        """The learner is fitted."""
        self.task, self.recipe, self.labels = header.task, header.recipe, header.labels
        self.threshold = header.threshold
        self.learner, self.weigher = learner, TermWeigher(learner)

    def decide(self, ids: Sequence[str], selected: Sequence[list[Instance]], explain: bool) -> list[Decision]:
        """One decision for each note or patient, from the instances that were selected of it."""
        judged = iter(self._judge(list(chain.from_iterable(selected)), explain))
        return [
            next(judged) if len(own) == 1 else self._merge(id, own, list(islice(judged, len(own))), explain)
            for id, own in zip(ids, selected, strict=True)
        ]

    def knows(self, selected: Sequence[list[Instance]]) -> list[bool]:
        instances = list(chain.from_iterable(selected))
        known = iter(self.weigher.knows(self._vectors(instances).X).tolist() if instances else ())
        return [any(list(islice(known, len(own)))) or not own for own in selected]

    def contributions(self, instances: list[Instance], label: str) -> list[Evidence]:
        if label not in self.learner.classes or not instances:
            return []
        places = np.full(len(instances), self.learner.classes.index(label))
        cited = self.weigher.cite(self._vectors(instances), places, sys.maxsize, against=True)
        placed = [instance.place(e) for instance, own in zip(instances, cited, strict=True) for e in own]
        return sorted(placed, key=lambda e: -abs(e.weight or 0))

    def _vectors(self, instances: list[Instance]) -> Vectors:
        return self.learner.transform([instance.note for instance in instances])

    def _judge(self, instances: list[Instance], explain: bool) -> list[Decision]:
        """A decision for each instance."""
        if not instances:
            return []
        vectors = self._vectors(instances)
        classes, own_scores = self.learner.predict(vectors.X)
        if self.threshold:
            classes = self.threshold.choose(own_scores, self.learner.classes.index(self.threshold.label))
        scores = np.zeros((len(instances), len(self.labels)))
        scores[:, list(map(self.labels.index, self.learner.classes))] = own_scores
        terms = self.weigher.cite(vectors, classes, EVIDENCE * (4 if explain else 1), against=explain)
        if cut := any(instance.note is not instance.source for instance in instances):
            terms = [tuple(map(instance.place, own)) for instance, own in zip(instances, terms, strict=True)]
        said = [self.learner.classes[place] for place in classes.tolist()]
        cited, traces = terms, list[Any]([None] * len(instances))
        if explain:
            cited = [_strongest(own) for own in terms]
            steps = zip(said, terms, [instance.sentence for instance in instances], strict=True)
            traces = [(Step(self.recipe.classifier, *step),) for step in steps]
        if cut:  # Where no term speaks for the label, what was selected does, if the model knows some of it.
            for row in self.weigher.knows_text(vectors.X).nonzero()[0].tolist():
                cited[row] = cited[row] or instances[row].selection()[:EVIDENCE]
        ids = [instance.note.id for instance in instances]
        named = map(dict, map(zip, repeat(self.labels), scores.tolist()))
        return list(map(Decision, ids, said, cited, repeat(None), named, traces))

    def _merge(self, id: str, instances: list[Instance], parts: list[Decision], explain: bool) -> Decision:
        """One decision from those of several sentences or notes. With none, it is the default."""
        trace = tuple([step for part in parts for step in part.trace or ()]) if explain else None
        if not parts:
            certain = {label: float(label == self.task.default) for label in self.labels}
            return Decision(id, self.task.default, (), scores=certain, trace=trace)
        order = self.task.labels
        scores = np.array([[(part.scores or {})[label] for label in order] for part in parts])
        places = np.array([order.index(part.label) for part in parts])
        if self.threshold:  # it was chosen for the highest of a note's or patient's scores
            highest = scores[:, order.index(self.threshold.label)].argmax()
            place, merged = places[highest], scores[highest]
        else:
            place, merged = MERGES[self.recipe.merge](places, scores)
        agreeing = [part.evidence for part in parts if part.label == order[place]]
        evidence = list(chain.from_iterable(agreeing or [instance.selection() for instance in instances]))
        named = {label: float(merged[order.index(label)]) for label in self.labels}
        cited = _strongest(evidence) or tuple(evidence[:EVIDENCE])
        return Decision(id, order[place], cited, scores=named, trace=trace)


def _strongest(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    """The terms that speak most for a label, each once."""
    drove = {(e.note, e.start, e.end, e.term): e for e in evidence if (e.weight or 0) > 0}
    return tuple(sorted(drove.values(), key=lambda e: -(e.weight or 0))[:EVIDENCE])
