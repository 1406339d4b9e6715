"""What a run needs of whatever decides its notes."""

from collections.abc import Iterable, Sequence
from typing import Literal, Protocol, runtime_checkable

from semclf.notes import Decision, Level, Note, Rejected

Verdict = Decision | dict[str, Decision] | Rejected
"""A folder of rule files gives one decision for each file, by its name."""


@runtime_checkable
class Classifier(Protocol):
    """A rule file, a folder of them or a trained model: what `load_rules`, `train` and `load_model` give."""

    @property
    def kind(self) -> Literal["rules", "folder", "model"]: ...

    @property
    def labels(self) -> tuple[str, ...]:
        """A folder has none of its own."""

    @property
    def fingerprint(self) -> str:
        """Classifiers that have the same one give the same decisions."""

    @property
    def level(self) -> Level:
        """What it judges, unless it is asked for another level."""

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of the input that it reads."""

    def classify_all(
        self, notes: Iterable[str | Note | Rejected], level: Level | None = None, explain: bool = False
    ) -> Sequence[Verdict]:
        """One result a note, in order. A note that cannot be decided is Rejected, never given the default."""

    def classify_patients(
        self, patients: Sequence[tuple[str, Sequence[Note]]], explain: bool = False
    ) -> Sequence[Verdict]:
        """One result for each patient, who is given by their id and their notes, oldest first."""
