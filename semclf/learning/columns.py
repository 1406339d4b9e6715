"""A note's other columns, such as age and sex, as features."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Self
from unicodedata import normalize

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from semclf.columns import MISSING
from semclf.errors import RecordError, SemclfError, did_you_mean
from semclf.learning.terms import owners
from semclf.notes import Note

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,2})?")
AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def columns(
    *names: str, categorical: bool = False, lenient: bool = False, scale: bool = True, min_patients: int = 2
) -> "Columns":
    """Numeric or categorical columns, as in columns:age:sex."""
    if not names:
        raise SemclfError("Name the columns to use, as in columns:age:sex.")
    listed = [part.strip() for name in names for part in str(name).split(",")]
    return Columns(listed, categorical, lenient, scale, min_patients)


class Columns(TransformerMixin, BaseEstimator):
    """A column that is mostly numbers is numeric, unless `categorical`. Any other gives a 0/1 column for
    each of its values. Text in a numeric column is an error or, if `lenient`, a missing value.

    With `scale`, numbers are standardised and missing ones flagged. Without it they stay NaN.
    """

    needs_findings = reads_text = False

    def __init__(
        self,
        names: Sequence[str] = (),
        categorical: bool = False,
        lenient: bool = False,
        scale: bool = True,
        min_patients: int = 2,
    ) -> None:
        self.names = names
        self.categorical = categorical
        self.lenient = lenient
        self.scale = scale
        self.min_patients = min_patients

    def fit(self, notes: Sequence[Note], y: object = None) -> Self:
        self.optional_: list[str] = []
        """The columns that some training notes lacked, as JSON leaves out what is missing."""
        self.categories_: dict[str, list[str]] = {}
        self.moments_: dict[str, tuple[float, float]] = {}
        owner = owners(notes).tolist()
        for name in self.names:
            cells = [_cell(note, name) for note in notes]
            if cells.count(None) == len(cells):
                raise SemclfError(f"No note has the column '{name}'.{did_you_mean(name, notes[0].metadata)}")
            if None in cells:
                self.optional_.append(name)
            given = [cell for cell in cells if cell]
            if not self.categorical and 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in given) > len(given):
                numbers = self._numbers(notes, name)
                self.moments_[name] = float(np.nanmean(numbers)), float(np.nanstd(numbers)) or 1.0
            else:
                seen = Counter(cell for cell, _ in set(zip(cells, owner, strict=True)))
                self.categories_[name] = sorted(c for c, n in seen.items() if c and n >= self.min_patients)
        return self

    def transform(self, notes: Sequence[Note]) -> sparse.csr_matrix:
        for note in notes:
            if lacking := [f"'{name}'" for name in self.required_columns if _cell(note, name) is None]:
                plural = "s" * (len(lacking) > 1)
                raise RecordError(f"Note {note.id} lacks the model's column{plural} {', '.join(lacking)}.")
        blocks = []
        for name, (mean, spread) in self.moments_.items():
            numbers = self._numbers(notes, name)
            scaled = np.nan_to_num((numbers - mean) / spread), np.isnan(numbers)
            blocks.append(sparse.csr_matrix(np.column_stack(scaled if self.scale else [numbers])))
        for name, categories in self.categories_.items():
            places = {category: place for place, category in enumerate(categories)}
            found = np.array([places.get(cell, -1) for cell in self._cells(notes, name)], dtype=int)
            rows = np.flatnonzero(found >= 0)
            blocks.append(
                sparse.csr_matrix((np.ones(len(rows)), (rows, found[rows])), (len(notes), len(places)))
            )
        return sparse.hstack(blocks, format="csr")

    @property
    def required_columns(self) -> list[str]:
        return [name for name in self.names if name not in self.optional_]

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        names = [
            f"{name}{end}" for name in self.moments_ for end in (("", " missing") if self.scale else ("",))
        ]
        names += [f"{name}={value}" for name, values in self.categories_.items() for value in values]
        return np.array(names, dtype=object)

    def _cells(self, notes: Sequence[Note], name: str) -> list[str]:
        return [_cell(note, name) or "" for note in notes]

    def _numbers(self, notes: Sequence[Note], name: str) -> np.ndarray:
        numbers = np.full(len(notes), np.nan)
        for row, cell in enumerate(self._cells(notes, name)):
            if AMBIGUOUS.fullmatch(cell):
                raise RecordError(
                    f"Note {notes[row].id}: the comma in its '{name}' may be a decimal comma or not. "
                    "Write it with a point, or with no separator."
                )
            if NUMBER.fullmatch(cell):
                numbers[row] = float(cell.replace(",", "."))
            elif cell and not self.lenient:
                raise RecordError(
                    f"Note {notes[row].id} has text in the numeric column '{name}'. Correct it, or train "
                    "with the option lenient=true (text is a missing value) or categorical=true."
                )
        return numbers


def _cell(note: Note, name: str) -> str | None:
    """The value in lower case: empty if it is missing, and None if the note has no such column."""
    for key, value in note.metadata.items():
        if key.strip().lower() == name.lower():
            cell = "" if value is None else " ".join(normalize("NFKC", str(value)).lower().split())
            return "" if cell in MISSING else re.sub(r"^(\d+)\.0$", r"\1", cell)
    return None
