"""`--labels`: reviewers' answers in files of their own, joined to the notes by id."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, tee
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from semclf.columns import cell_of, find_column
from semclf.errors import SemclfError
from semclf.evaluation.agreement import Agreement, Disagreement, reviewer_pairs
from semclf.experiments.strata import STRATUM, WEIGHT
from semclf.formats.labels import true_labels
from semclf.formats.records import ID_COLUMNS, as_text
from semclf.formats.tables.delimited import unguarded
from semclf.notes import Note, Rejected
from semclf.runtime.side_tables import keyed_rows

_YES = {"true", "1", "yes", "y", "x"}
_AS_NUMBER = re.compile(r"(\d+|\d{1,3}(?:,\d{3})+)(?:\.0+)?")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.I)


def _plain(id: str) -> str:
    """The same however a spreadsheet rewrote a number: 001234 as 1234, 1234.0 or 1,234."""
    number = _AS_NUMBER.fullmatch(id)
    return (number[1].replace(",", "") if number else id).lstrip("0")


@dataclass
class Reviews:
    answers: dict[str, dict[str, str]] = field(default_factory=dict)
    """By id, and then by reviewer. Every id of the files is here, with or without answers."""
    settlements: dict[str, str] = field(default_factory=dict)
    sampling: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By id, the stratum and weight that a sheet gives."""
    spellings: dict[str, list[str]] = field(default_factory=dict)
    """The ids of `answers`, by their plain form."""
    joined: dict[str, str] = field(default_factory=dict)
    """The ids that `join` has met, each as the notes spell it."""

    @cached_property
    def labels(self) -> dict[str, str]:
        """By id, the label on which the reviewers agree or have settled."""
        agreed = {id: min(own.values()) for id, own in self.answers.items() if len(set(own.values())) == 1}
        return agreed | self.settlements

    @property
    def unresolved(self) -> list[str]:
        return [id for id, own in self.answers.items() if own and id not in self.labels]

    def agreement(self) -> Agreement | None:
        """None unless two reviewers labelled the same note."""
        disputed = {id: own for id, own in self.answers.items() if len(set(own.values())) > 1}
        listed = [Disagreement(id, own, self.settlements.get(id)) for id, own in disputed.items()]
        pairs = reviewer_pairs(self.answers.values())
        return Agreement(pairs, listed, len(self.unresolved)) if pairs else None

    def spelling(self, id: str) -> str | None:
        """As the files have it, if they do."""
        alike = self.spellings.get(_plain(id), [])
        return id if id in self.answers else alike[0] if len(alike) == 1 else None

    def respelt(self, file: Path, rows: Iterable[Note]) -> Iterator[Note]:
        """A file's rows, under the ids that earlier files gave them. Those that it tells apart stay so."""
        rows = list(rows)
        alike = Counter(map(_plain, {row.id for row in rows}))
        for row in rows:
            if _ROUNDED.fullmatch(row.id):
                raise SemclfError(
                    f"{file} has ids such as {row.id}, which a spreadsheet rounded. Make that column text, "
                    "copy the ids back from the sheet as it was drawn, and save it again."
                )
            id = (alike[_plain(row.id)] == 1 and self.spelling(row.id)) or row.id
            if id not in self.answers:
                self.answers[id] = {}
                self.spellings.setdefault(_plain(id), []).append(id)
            yield replace(row, id=id)

    def join(
        self, records: Iterable[Note | Rejected], column: str, patient: Callable[[Note], str] | None = None
    ) -> Iterator[Note | Rejected]:
        """Each note with its label, or None, in `column`. With `patient`, the ids are those that it gives."""
        for record in records:
            if isinstance(record, Note):
                own = patient(record) if patient else record.id
                id = self.spelling(own) or ""
                if id in self.joined and (self.joined[id] != own or not patient):
                    raise SemclfError(f"Several notes answer to the id {id}, so its label cannot be joined.")
                if id:
                    self.joined[id] = own
                given = {column: self.labels.get(id)} | self.sampling.get(id, {})
                record = replace(record, metadata=record.metadata | given)
            yield record


def read_reviews(
    paths: Iterable[str | os.PathLike[str]],
    columns: Sequence[str] = ("label",),
    ids: Sequence[str] = ID_COLUMNS,
) -> Reviews:
    """The labels and the ids are in the first of `columns` and of `ids` that a file has.

    A file that names no reviewers is one reviewer's. JSON Lines is a log, in which a reviewer's later answer
    replaces the earlier one, and an empty one takes it back.
    """
    files, reviews = list(dict.fromkeys(map(Path, paths))), Reviews()
    stems = [file.stem for file in files]
    placed, rows = tee(
        (file, row) for file in files for row in reviews.respelt(file, _rows(file, columns, ids))
    )
    for (file, row), label in zip(placed, true_labels((row for _, row in rows), "label"), strict=True):
        named, settles = (as_text(cell_of(row.metadata, name)).strip() for name in ("reviewer", "settles"))
        answers = reviews.answers[row.id]
        if settles.lower() in _YES:
            book, entry = reviews.settlements, row.id
        else:
            book, entry = answers, named or (file.stem if stems.count(file.stem) == 1 else str(file))
            entry = next((known for known in answers if known.casefold() == entry.casefold()), entry)
        if file.suffix.lower() == ".jsonl" and (named or settles):
            book.pop(entry, None)
        if label and book.setdefault(entry, label) != label:
            raise SemclfError(
                f"{file} gives the id {row.id} two different labels. Keep one, or tell the reviewers apart "
                "in a column named reviewer."
            )
        sampling = {name: cell_of(row.metadata, name) for name in (STRATUM, WEIGHT)}
        if any(sampling.values()):
            reviews.sampling[row.id] = sampling
    return reviews


def holds_labels(path: Path) -> bool:
    """Even if they conflict, or cannot be joined."""
    try:
        return any(true_labels(_rows(path, ["label"], ID_COLUMNS), "label"))
    except SemclfError:  # it is absent, or is no sheet
        return False


def _rows(path: Path, columns: Sequence[str], ids: Sequence[str]) -> Iterator[Note]:
    """Each row as a note without text, whose label is in the column `label`."""
    named = set()
    for row in _keyed(path, ids):
        if isinstance(row, Rejected):
            raise SemclfError(row.error)
        named.add(find_column(list(row.metadata), *columns) is not None)  # JSON may leave a blank out
        if id := unguarded(row.text).strip():
            yield Note(id, "", metadata=row.metadata | {"label": cell_of(row.metadata, *columns)})
    if columns and named == {False}:
        raise SemclfError(f"{path} has no column '{columns[0]}'. Name the column of labels with --label.")


def _keyed(path: Path, ids: Sequence[str]) -> Iterator[Note | Rejected]:
    """By the first of the `ids` that the table has."""
    if not path.is_file():
        raise SemclfError(f"Cannot read {path}: there is no such file.")
    faults = []
    for name in ids if path.stat().st_size else ():
        rows = keyed_rows(path, name)
        try:
            first = next(rows, None)
        except SemclfError as error:
            first = Rejected("", str(error))
        if first is None:
            return iter(())
        if isinstance(first, Note) and "\n" not in first.text.strip():
            return chain([first], rows)
        faults.append(first.error if isinstance(first, Rejected) else f"{path} has no column '{name}'.")
    if faults:
        cause = faults[0].partition(" Choose one with")[0]
        raise SemclfError(
            f"{cause} A file of labels is a table with the columns {ids[0]} and label."
            + " Labels of patients need --level patient; `compare --levels all` scores every level on them."
            * (ids[-1] == ID_COLUMNS[-1])
        )
    return iter(())
