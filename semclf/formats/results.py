"""What a writer is given, and what it must do."""

import datetime
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from semclf.errors import SemclfError, did_you_mean
from semclf.notes import Decision, Note, Patient, Rejected

DECISIONS = "rules", "folder", "model"
CHART = "problems", "medications", "measurements", "procedures", "patient"
"""What `--mentions` chooses among."""
_EMPTY: dict[str, tuple[str, Any]] = {part: (part, ()) for part in CHART}
_EMPTY |= {"problems": ("findings", ()), "patient": ("patient", Patient())}
"""For each of those parts, its field in a Note and what that holds without it."""


def chart_parts(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """Those of `CHART` that the names choose, in its order. Commas join several, and `all` is all."""
    given = [names] if isinstance(names, str) else names or ()
    chosen = {name.strip().lower() for each in given for name in each.split(",")}
    for name in sorted(chosen - {"all", *CHART}):
        choices = f"Choose among {', '.join(CHART)} and all."
        raise SemclfError(f"There are no mentions called '{name}'.{did_you_mean(name, CHART)} {choices}")
    return tuple(part for part in CHART if chosen & {part, "all"})


class Result(Struct, frozen=True):
    note: Note
    decision: Decision | dict[str, Decision] | None = None
    """None after extraction alone. A folder of rule files gives one for each, by name."""

    def decisions(self) -> Iterator[tuple[str | None, Decision]]:
        if isinstance(self.decision, dict):
            yield from self.decision.items()
        elif self.decision is not None:
            yield None, self.decision


def describe_topics(decision: Decision) -> str:
    return " | ".join(f"{name} ({share:.0%})" for name, share in (decision.topics or {}).items())


class OutputPlan(Struct, frozen=True):
    """What the results of a run will hold, and what the user asked of the output."""

    format: str = "jsonl"
    kind: Literal["findings", "rules", "folder", "model"] = "findings"
    labels: tuple[str, ...] = ()
    """Those of one rule file or of a model."""
    keep: tuple[str, ...] = ()
    """The keys of `Note.metadata` to carry through."""
    by_patient: bool = False
    """Whether each decision is a patient's, and names the note that made it."""
    ranked: bool = False
    """Whether the decisions are in order of a score, and name their notes' topics."""
    suffix: str = ""
    """The output's, without its dot. It is `sql` for a database."""
    terminal: bool = False
    scratch: Path | None = None
    """A private folder beside the output, for temporary files. Without one, work stays in memory."""
    patient_column: str | None = None
    table: str | None = None
    nlp_date: datetime.date | None = None
    mentions: tuple[str, ...] = ()
    """The parts of `CHART` to write. By default a tidy table has the problems, and other formats all."""

    def refuse(self, *kinds: str, keep: bool = False) -> None:
        """For a format that cannot hold these kinds of result, or other columns."""
        if self.kind in kinds:
            what = {"findings": "findings", "folder": "the labels of a folder"}.get(self.kind, "labels")
            raise SemclfError(f"The format {self.format} cannot hold {what}. Choose another, such as jsonl.")
        if keep and self.keep:
            raise SemclfError(f"The format {self.format} has no place for other columns. Leave out --keep.")

    def chosen(self, note: Note) -> Note:
        """The note without the mentions that were not asked for."""
        unwanted = [part for part in CHART if part not in self.mentions] if self.mentions else []
        return replace(note, **dict(_EMPTY[part] for part in unwanted))

    def kept(self, note: Note) -> dict[str, Any]:
        return {name: note.metadata[name] for name in self.keep}

    def saved(self, bad: Rejected) -> dict[str, Any]:
        """Among saved notes a bad record keeps the columns that a note would, and so its patient.

        In a ranking it has the kept columns, which tell a reader who was not scored.
        """
        names: Iterable[str] = self.keep if self.ranked else ()
        if self.kind == "findings":
            names = self.keep or bad.metadata
        return {name: bad.metadata[name] for name in names if name in bad.metadata}


class Writer:
    """Workers `convert` each result and `pack` a batch into a chunk; one process then `write`s the chunks.

    Chunks are what an interrupted run has saved, so they depend on nothing but their own batch.
    A format that is a head, records and a tail needs only `convert`, returning bytes.
    """

    head = tail = b""
    own_ids = False
    """Whether its ids point into a warehouse, where a count would name another note."""
    needs_sentences = False
    """Whether each piece of evidence must have its `sentence`."""
    chooses_mentions = False
    """Whether it obeys `OutputPlan.mentions`."""

    def __init__(self, plan: OutputPlan) -> None:
        self.plan = plan
        self.columns = plan.keep
        """What it needs in `Note.metadata`."""

    def convert(self, result: Result | Rejected) -> Any:
        """Raises RecordError if the format cannot hold the result. It is then called with the rejection."""
        raise NotImplementedError

    def pack(self, converted: list[Any]) -> bytes:
        return b"".join(converted)

    def write(self, chunks: Iterable[bytes], file: IO[bytes]) -> None:
        file.write(self.head)
        for chunk in chunks:
            file.write(chunk)
        file.write(self.tail)


class FolderWriter(Writer):
    def write_folder(self, chunks: Iterable[bytes], folder: Path) -> None:
        raise NotImplementedError
