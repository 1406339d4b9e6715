"""A drawn sample, and the sheet on which it is reviewed."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from semclf.errors import SemclfError
from semclf.evaluation.planning import ASSUMED, FORECAST
from semclf.experiments.reviews import holds_labels
from semclf.experiments.strata import STRATUM, UNFIT, WEIGHT, StratumCode
from semclf.files import check_suffix
from semclf.formats.dates import written_at
from semclf.formats.records import as_text
from semclf.formats.tables.stores import Schema, carried
from semclf.notes import Note
from semclf.runtime.grouping import Timeline
from semclf.runtime.side_tables import TABLES, write_table

LONGEST_LIST = 255
"""The characters that Excel allows a list of choices that is not in cells."""


class Drawn(NamedTuple):
    unit: Note | Timeline
    prediction: str
    stratum: str
    weight: float | None


class StratumSummary(NamedTuple):
    answer: str
    near_miss: bool
    size: int
    drawn: int


@dataclass
class Sample:
    """Notes or patients to review. Printing it shows the strata, and how wide the intervals will be."""

    drawn: list[Drawn] = field(repr=False)
    labels: list[str]
    unit: str
    strata: list[StratumSummary] = field(default_factory=list)
    """There are none if the notes were picked for training."""
    widths: dict[str, dict[str, float]] = field(default_factory=dict)
    """By label, the expected widths of the 95% intervals of precision, recall and prevalence."""
    follows: bool = False
    """Whether an earlier round was reviewed."""

    def notes(self, show_prediction: bool = False, blind: bool = False) -> list[Note]:
        """The rows of the sheet: an empty `label`, the stratum, the weight, and the input's other columns.

        The parameters are those of `save`.
        """
        if blind and show_prediction:
            raise SemclfError("Give --blind or --show-prediction, not both.")
        rows = []
        for row, (unit, prediction, stratum, weight) in enumerate(self.drawn, 1):
            if blind and (code := StratumCode.parse(stratum)):
                stratum, weight = code.blinded(row), None
            own = {
                "label": None,
                **({"prediction": prediction} if show_prediction else {}),
                STRATUM: stratum,
                WEIGHT: weight,
            }
            for note in unit.notes if isinstance(unit, Timeline) else [unit]:
                taken = [*own, "id", "text", *(["date"] if note.date else [])]
                others = {carried(name, taken): cell for name, cell in note.metadata.items()}
                rows.append(replace(note, metadata=own | others))
        return rows

    def save(
        self,
        path: str | os.PathLike[str] | None,
        format: str | None = None,
        *,
        show_prediction: bool = False,
        blind: bool = False,
    ) -> None:
        """Write the sheet. It holds the notes' text.

        Parameters
        ----------
        path : path or None
            The file to write, or None for standard output.
        format : {"csv", "tsv", "xlsx", "parquet", "jsonl"}, optional
            By default the suffix decides. In Excel, each label is chosen from a list.
        show_prediction : bool, default False
            Adds the column `prediction`, which may sway a reviewer.
        blind : bool, default False
            Leaves the weights empty and scrambles the strata, from which a reviewer could guess the
            prediction. semclf gives the same figures, but another program cannot weight such a sheet.

        Examples
        --------
        >>> import semclf
        >>> semclf.sample("demo:triage", rules="infection", n=60).save("sheet.csv")
        """
        records = list(map(_record, self.notes(show_prediction, blind)))
        schema: Schema = {name: float if name == WEIGHT else str for record in records for name in record}
        file = None if path is None else Path(path)
        rows: Any = [[_cell(record.get(name), kind) for name, kind in schema.items()] for record in records]
        write_table(
            file,
            schema,
            rows,
            format,
            dress=lambda book, sheet: self._dress(book, sheet, list(schema), len(rows)),
        )

    def _dress(self, book: Any, sheet: Any, columns: list[str], rows: int) -> None:
        text, label, stratum = (columns.index(name) for name in ("text", "label", STRATUM))
        sheet.set_column(text, text, 100, book.add_format({"text_wrap": True, "valign": "top"}))
        sheet.set_column(stratum, stratum + 1, options={"hidden": True})  # a weight hints at the prediction
        choices: Any = self.labels
        if len(",".join(choices)) > LONGEST_LIST or any(re.search('[,"]', each) for each in choices):
            listing = book.add_worksheet("labels")
            for row, each in enumerate(self.labels):
                listing.write_string(row, 0, each)
            choices = f"=labels!$A$1:$A${len(self.labels)}"
        sheet.data_validation(1, label, rows, label, {"validate": "list", "source": choices})

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        count = f"{len(self.drawn):,}"
        if not self.strata:
            yield f"Picked the {count} least certain {self.unit}s: {UNFIT}."
            return
        yield f"Drew {count} of {sum(each.size for each in self.strata):,} {self.unit}s:"
        split = {each.answer for each in self.strata if each.near_miss}
        for answer, near_miss, size, drawn in self.strata:
            part = ", near misses" if near_miss else ", the rest" * (answer in split)
            yield f"  {drawn:,} of {size:,} predicted '{answer}'{part}"
        if self.widths:
            basis = (
                "If this round is like the last"
                if self.follows
                else f"If PPV and sensitivity are near {ASSUMED}"
            )
            yield f"{basis}, the 95% intervals will be about this wide:"
        for label, widths in self.widths.items():
            yield f"  '{label}': " + ", ".join(
                f"{FORECAST[name]} {width:.2f}" for name, width in widths.items()
            )
        if self.follows:
            yield "Give evaluate this sheet together with the earlier ones."


def check_sheet(path: Path, format: str | None) -> None:
    """Before the draw, which may be long. A review is hours of work, and is never overwritten."""
    check_suffix(path, format)
    if not format and path.suffix[1:].lower() not in TABLES:
        raise SemclfError(f"A sheet is {', '.join(TABLES)}. Change the suffix of {path}.")
    if holds_labels(path):
        raise SemclfError(f"{path} holds labels, and is never overwritten. Choose another output.")


def _record(note: Note) -> dict[str, Any]:
    when = written_at(note)
    return {"id": note.id, "text": note.text, **note.metadata, **({"date": str(when)} if when else {})}


def _cell(value: Any, kind: type) -> Any:
    return value if value is None or kind is float else as_text(value)
