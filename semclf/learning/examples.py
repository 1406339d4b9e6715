"""A labelled note."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from semclf.learning.instances import Instance
from semclf.learning.terms import OWNER
from semclf.notes import Note


class Example(Struct, frozen=True):
    note: Note
    label: str
    patient: str | None = None
    split: str | None = None
    """train, validate or test."""
    spans: tuple[tuple[int, int, str], ...] = ()
    """Labels of their own for the sentences that these spans touch."""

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
        """The text without its case and spacing, to tell copies of a note."""
        return " ".join(self.note.text.lower().split())

    @property
    def owned(self) -> Note:
        """The note, marked with whose it is."""
        return replace(self.note, metadata=self.note.metadata | {OWNER: self.patient or self.wording})


def rarest_first(labels: Iterable[str]) -> tuple[str, ...]:
    counts = Counter(labels)
    return tuple(sorted(counts, key=lambda label: (counts[label], label)))
