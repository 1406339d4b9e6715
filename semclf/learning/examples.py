"""A labelled note or patient."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from semclf.learning.instances import Instance, as_one_note
from semclf.learning.terms import OWNER
from semclf.notes import Note, wording_of


class Example(Struct, frozen=True, gc=False):
    note: Note
    label: str
    patient: str | None = None
    split: str | None = None
    """train, validate or test."""
    spans: tuple[tuple[int, int, str], ...] = ()
    """Labels of their own for the sentences that these spans touch."""
    timeline: tuple[Note, ...] = ()
    """A labelled patient's notes, oldest first. `note` then stands for them all."""
    weight: float = 1
    """How many of the corpus it stands for when an operating point is chosen."""

    @classmethod
    def of_patient(cls, patient: str, notes: Sequence[Note], label: str) -> Self:
        return cls(as_one_note(patient, notes), label, patient, timeline=tuple(notes))

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.timeline or (self.note,)

    def with_notes(self, notes: Sequence[Note]) -> Self:
        """With other forms of its `notes`, such as extracted ones."""
        return replace(self, timeline=tuple(notes)) if self.timeline else replace(self, note=notes[0])

    def label_of(self, instance: Instance) -> str:
        if instance.sentence is None:
            return self.label
        bounds = instance.source.sentences[instance.sentence]
        return next(
            (label for start, end, label in self.spans if start < bounds.end and bounds.start < end),
            self.label,
        )

    @property
    def wording(self) -> str:
        return wording_of(self.note.text)

    @property
    def owner(self) -> str:
        return self.patient or self.wording

    @property
    def owned(self) -> list[Note]:
        """The notes, marked with whose they are."""
        owner = {OWNER: self.owner}
        return [replace(note, metadata=note.metadata | owner) for note in self.notes]


def rarest_first(labels: Iterable[str]) -> tuple[str, ...]:
    counts = Counter(labels)
    return tuple(sorted(counts, key=lambda label: (counts[label], label)))
