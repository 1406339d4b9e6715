"""The settings that training, evaluating and comparing share, and the labelled notes that they select."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from inspect import getfullargspec
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from semclf.errors import SemclfError, did_you_mean
from semclf.experiments.cohorts import StudyLabels, StudyNotes
from semclf.experiments.labelled import LabelColumns, LabelledSet
from semclf.extraction.pipeline import Extraction
from semclf.files import FileCopy
from semclf.learning.examples import Example
from semclf.learning.model import NO_TASK, Model
from semclf.learning.recipes import Recipe
from semclf.notes import Concept, Level, Rejected, Task
from semclf.registry import Registry
from semclf.runtime.extractions import ExtractionKeywords, read_extraction
from semclf.runtime.rule_files import NameOrPath
from semclf.runtime.rulesets import Rules, open_rules


@dataclass(kw_only=True)
class Study(LabelColumns):
    """Each field is a keyword of `train`, `evaluate` and `compare`, and an option of their commands."""

    task: NameOrPath | Task | None = None
    """A rule file, whose labels, default, filters and terms are taken."""
    default: str | None = None
    hotspot: str | None = None
    precedence: Sequence[str] = ()
    gate: str | None = None
    relabel: Mapping[str, str] | None = None
    """From the answers of a task, a rule file or a model to the labels that the notes have."""
    merge: str | None = None
    """By default `confident` where a filter chooses the sentences, and else `strongest`."""
    positive: str | None = None
    """Of two classes, the one that sensitivity and PPV are about."""
    operating_point: str | None = None
    """What a model's threshold is to reach on held-out folds, such as `sensitivity=0.95`."""
    options: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    jobs: int | None = None
    terms: Sequence[Concept | Path] = ()
    cues: Sequence[Path] = ()
    sections: Sequence[Path] = ()
    words: Sequence[Path] = ()
    stages: Sequence[str] = ()
    spacy: NameOrPath | None = None
    negex: bool = False
    plugins: Sequence[Path] = ()
    rejected: list[Rejected] = field(default_factory=list)
    """Pass a list to be given the records that were left out."""

    @classmethod
    def of(cls, settings: Mapping[str, Any], caller: Callable[..., Any]) -> Self:
        """A wrong keyword may have been meant for one of the `caller`'s own."""
        known = [each.name for each in fields(cls) if each.init]
        for name in settings.keys() - known:
            own = getfullargspec(caller).kwonlyargs
            raise TypeError(f"There is no keyword '{name}'.{did_you_mean(name, [*known, *own])}")
        return cls(**settings)

    @cached_property
    def registry(self) -> Registry:
        return Registry(self.plugins)

    @cached_property
    def given_task(self) -> Task:
        task = self.task or NO_TASK
        return task if isinstance(task, Task) else self.load_rules(task).task

    @cached_property
    def resolved_task(self) -> Task:
        """The task in the notes' labels, with what `default`, `hotspot` and `precedence` override."""
        task = self.given_task
        names = (self.relabel or {}) if task.labels else {}
        own = [names.get(label, label) for label in task.labels]
        first = [names.get(label, label) for label in self.precedence]
        default = self.default or task.default
        default = names.get(default, default)
        for label in filter(None, [self.default and default, *first]) if own else ():
            if label not in own:
                raise SemclfError(f"The task has no label '{label}'.{did_you_mean(label, own)}")
        labels = tuple(dict.fromkeys([*first, *own]))
        return replace(task, labels=labels, default=default, hotspot=self.hotspot or task.hotspot)

    @cached_property
    def extraction(self) -> Extraction:
        return self._given_extraction.with_terms(self.resolved_task.terms)

    @cached_property
    def _given_extraction(self) -> Extraction:
        return read_extraction(**{key: getattr(self, key) for key in ExtractionKeywords.__annotations__})

    def load_rules(self, name: NameOrPath) -> Rules:
        """A folder serves only if it holds a single rule file."""
        rules = open_rules(name, self._given_extraction)
        return (
            rules if isinstance(rules, Rules) else self.load_rules(rules.files[rules.task.name].source.path)
        )

    def load_model(self, model: NameOrPath | Model) -> Model:
        return model if isinstance(model, Model) else Model.load(FileCopy.read(model), self.registry)

    def recipe(self, features: str, classifier: str, level: Level, filtered: bool) -> Recipe:
        task = self.resolved_task
        if not (isinstance(features, str) and isinstance(classifier, str)):
            raise SemclfError(
                'Name features and classifier, as in features="words+triples", classifier="logistic". '
                "An estimator of your own is registered as a plugin."
            )
        if (self.gate or self.hotspot) and not task.default:
            raise SemclfError(
                "A gate or a hot spot needs a label for the notes it stops. Give --default or --task."
            )
        filtered = filtered and bool(task.hotspot or task.concepts)
        merge = self.merge or ("confident" if filtered else "strongest")
        recipe = Recipe(
            features,
            classifier,
            level,
            filtered,
            self.gate,
            merge,
            dict(self.options),
            self.seed,
            operating_point=self.operating_point,
            positive=self.positive if self.operating_point else None,
        )
        for spec in recipe.feature_specs():
            columns = [str(name).lower() for name in spec.arguments] if spec.name == "columns" else []
            if self.label.lower() in columns:
                raise SemclfError(f"'{self.label}' is the label, so it cannot be a feature too.")
        return recipe

    def labelled(
        self,
        notes: StudyNotes,
        labels: StudyLabels = None,
        by_patient: bool = False,
        require: Sequence[str] = (),
    ) -> LabelledSet:
        """Records that cannot be used are logged, and kept in `rejected`."""
        found = LabelledSet(self, self.resolved_task, by_patient, self.reject)
        found.read(notes, labels, require, self.plugins)
        if not found.examples:
            missing = f"There is no {found.unit} with a label{' that meets --where' * bool(self.where)}."
            raise SemclfError(" ".join([missing, *found.notices()]))
        if self.default and all(example.label != self.resolved_task.default for example in found.examples):
            logging.getLogger("semclf").warning("No note has the default label, '%s'.", self.default)
        return found

    def examples(self, notes: StudyNotes, labels: StudyLabels = None) -> list[Example]:
        """The labelled notes. What was left out is logged."""
        return self.labelled(notes, labels).logged().examples

    def renamed(self, answer: str) -> str:
        """An answer of rules or a model, as the notes name it."""
        return (self.relabel or {}).get(answer, answer)

    def reject(self, record: Rejected) -> None:
        self.rejected.append(record)
        logging.getLogger("semclf").warning("Left out: %s", record.error)
