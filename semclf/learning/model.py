"""A trained classifier of notes and patients: how it is fitted, saved and loaded, and how it decides."""

import datetime
import os
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from hashlib import sha256
from itertools import chain
from typing import Any, Final, Self

from msgspec.structs import replace

from semclf.files import FileCopy, write_whole
from semclf.isolation import isolating
from semclf.learning import storage
from semclf.learning.boosting import Rule
from semclf.learning.examples import Example
from semclf.learning.fitting import fit_learner, held_out_threshold, notes_and_labels, with_labels
from semclf.learning.instances import Instance
from semclf.learning.judging import Judge
from semclf.learning.learner import Learner
from semclf.learning.recipes import build
from semclf.learning.selection import Selector
from semclf.learning.storage import ModelHeader
from semclf.learning.thresholds import Threshold
from semclf.notes import Decision, Evidence, Level, Note, Rejected, Task, as_note
from semclf.registry import Registry

NO_TASK = Task("", (), "")
"""It has no filter and no default. Its labels are learned, and a rarer one takes precedence."""


class LevelWarning(UserWarning):
    """A model is used at a level other than its own."""


class Model:
    """A trained classifier, as `train` and `load_model` give it.

    Attributes
    ----------
    labels : tuple of str
        The labels that it can give.
    level : str
        The level at which it was trained.
    """

    kind: Final = "model"

    def __init__(self, header: ModelHeader, learner: Learner, registry: Registry) -> None:
        self.header, self.learner, self.registry = header, learner, registry
        self.recipe, self.extraction, self.level = header.recipe, header.extraction, header.recipe.level
        self.selector = self._selector(self.level)

    @classmethod
    def blank(cls, header: ModelHeader, registry: Registry) -> Self:
        """A model that has yet to be fitted."""
        return cls(header, build(header.recipe, registry.get).learner, registry)

    @classmethod
    def load(cls, file: FileCopy, registry: Registry) -> Self:
        model = cls(*storage.read(file, registry), registry)
        model.saved = file.data
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        return self.load, (FileCopy("the model", self.saved), self.registry)

    @cached_property
    def saved(self) -> bytes:
        """The content of the model's file."""
        return storage.dump(self.header, self.learner)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which `load_model` and `--model` read. It holds no note text.

        Parameters
        ----------
        path : str or path
            The file to write.

        Examples
        --------
        >>> import semclf
        >>> semclf.train("demo:triage", label="infection").save("infection.semclf")
        """
        write_whole(path, self.saved)

    @property
    def fingerprint(self) -> str:
        return sha256(self.saved).hexdigest()[:16]

    @property
    def task(self) -> Task:
        return self.header.task

    @property
    def labels(self) -> tuple[str, ...]:
        return self.header.labels

    @property
    def training(self) -> storage.Training:
        return self.header.training

    @property
    def threshold(self) -> Threshold | None:
        """That of the operating point, if the model was trained to one."""
        return self.header.threshold

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that the input must have."""
        features = self.learner.features.values()
        return tuple(name for feature in features for name in getattr(feature, "required_columns", ()))

    def fit(
        self, examples: Sequence[Example], validation: Sequence[Example] = (), jobs: int | None = None
    ) -> Self:
        selected = self.select(examples)
        notes, labels = notes_and_labels(examples, selected)
        held = notes_and_labels(validation, self.select(validation))
        self.header = replace(self.header, task=with_labels(self.task, labels, examples))
        fit_learner(self.learner, (notes, labels), held, jobs)
        if self.recipe.operating_point:
            threshold = held_out_threshold(self.header, self.learner, examples, selected, held, jobs)
            self.header = replace(self.header, threshold=threshold)
        return self

    def select(self, examples: Sequence[Example]) -> list[list[Instance]]:
        """The instances of each labelled note or patient."""
        if any(example.timeline for example in examples):
            return self.selector.select_patients([(e.note.id, e.owned) for e in examples], self.extraction)
        if self.selector.needs_sentences or any(example.patient for example in examples):
            return self.selector.select(chain.from_iterable(e.owned for e in examples), self.extraction)
        # A whole note without a patient need not be marked, since its text tells whose it is.
        return self.selector.select([example.note for example in examples], self.extraction)

    def rules(self) -> list[Rule]:
        """What the classifier learned, where it can say."""
        tell = getattr(self.learner.classifier, "rules", None)
        return tell(self.learner.names) if tell else []

    def classify(
        self,
        text_or_note: str | Note,
        level: Level | None = None,
        explain: bool = False,
        *,
        date: datetime.date | str | None = None,
    ) -> Decision:
        """Decide one note.

        Parameters
        ----------
        text_or_note : str or Note
            A Note also brings its columns.
        level : {"document", "sentence", "patient"}, optional
            By default the level of training. Another gets a warning, since its scores may mislead.
        explain : bool, default False
            Adds a trace, with each instance's label and the terms for and against it.
        date : date or str, optional
            The date of a text, from which the dates in it are counted.

        Examples
        --------
        >>> import semclf
        >>> semclf.train("demo:triage", label="infection").classify("Twisted her ankle.").label
        '0'
        """
        return self.decide([as_note(text_or_note, date)], level, explain)[0]

    def classify_all(
        self, notes: Iterable[str | Note | Rejected], level: Level | None = None, explain: bool = False
    ) -> list[Decision | Rejected]:
        """Decide many notes, in order. One that cannot be scored is `Rejected`, and never given the default.

        Parameters
        ----------
        notes : iterable of str, Note or Rejected
            Such as `read_notes` gives. A `Rejected` is passed on.
        level, explain
            As for `classify`.

        Examples
        --------
        >>> import semclf
        >>> model = semclf.train("demo:triage", label="infection")
        >>> [each.label for each in model.classify_all(["Twisted her ankle.", "Fever and chills."])]
        ['0', '1']
        """
        given = [note if isinstance(note, Rejected) else as_note(note) for note in notes]
        good = [note for note in given if isinstance(note, Note)]
        decide = partial(self.decide, level=level, explain=explain)
        results = iter(isolating(decide, good, [note.id for note in good]))
        return [note if isinstance(note, Rejected) else next(results) for note in given]

    def classify_patients(
        self, patients: Sequence[tuple[str, Sequence[Note]]], explain: bool = False
    ) -> list[Decision | Rejected]:
        """Decide each patient once.

        A model of patient level reads the notes as one. Any other merges its decisions on each of them.

        Parameters
        ----------
        patients : list of (str, list of Note)
            Each patient's id, which becomes the decision's, with their notes, oldest first.
        explain : bool, default False
            As for `classify`.

        Examples
        --------
        >>> import semclf
        >>> model = semclf.train("demo:triage", label="infection")
        >>> model.classify_patients([("A", [semclf.Note("1", "Fever and chills.")])])[0].label
        '1'
        """
        decide = partial(self._decide_patients, explain=explain)
        return isolating(decide, list(patients), [patient for patient, _ in patients])

    def decide(
        self, notes: Sequence[Note], level: Level | None = None, explain: bool = False
    ) -> list[Decision]:
        """As `classify_all`, but a note that cannot be scored raises RecordError."""
        selector = self.selector if level in (None, self.level) else self._selector(level)
        for warning in self.level_warnings(level):
            warnings.warn(warning, LevelWarning, stacklevel=1)
        selected = selector.select(notes, self.extraction)
        return self._judge.decide([note.id for note in notes], selected, explain)

    def decide_examples(self, examples: Sequence[Example]) -> list[Decision]:
        """One decision for each labelled note or patient."""
        return self._judge.decide([e.note.id for e in examples], self.select(examples), explain=False)

    def knows(self, notes: Sequence[Note]) -> list[bool]:
        """For each note, whether its text or its columns hold anything that the model learned from.

        A note that the task's filters pass over counts as known: it has the default, which is an answer.
        """
        return self._judge.knows(self.selector.select(notes, self.extraction))

    def contributions(self, note: Note, label: str) -> list[Evidence]:
        """The terms, topics and columns that raise or lower a label's score, the strongest first."""
        return self._judge.contributions(self.selector.select([note], self.extraction)[0], label)

    def level_warnings(self, level: Level | None) -> list[str]:
        if level in (None, self.level, "patient"):
            return []
        return [
            f"The model was trained at {self.level} level, so its scores at {level} level may "
            f"mislead. Train one with --level {level}."
        ]

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.header, self.learner)

    def _decide_patients(
        self, patients: Sequence[tuple[str, Sequence[Note]]], explain: bool
    ) -> list[Decision]:
        selected = self.selector.select_patients(patients, self.extraction)
        return self._judge.decide([patient for patient, _ in patients], selected, explain)

    def _selector(self, level: Level) -> Selector:
        return Selector(self.task, replace(self.recipe, level=level), self.learner.features.values())
