"""The options that the `rules` commands which read notes share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from semclf.cli.options import ChosenLevel, IndexDate, Input, Lookback, Output, PatientColumn
from semclf.errors import SemclfError

if TYPE_CHECKING:
    from semclf.notes import Note, Rejected
    from semclf.runtime.grouping import Grouping
    from semclf.runtime.rulesets import RuleSet

FORMATS = {".txt": "text", ".json": "json", ".jsonl": "jsonl", ".csv": "csv"}


@dataclass
class LevelOptions:
    """What gets a label, and which of a patient's notes count."""

    level: ChosenLevel = None
    patient_column: PatientColumn = None
    index_date: IndexDate = None
    lookback: Lookback = None

    def grouping(self) -> "Grouping":
        from semclf.runtime.grouping import Grouping

        return Grouping(self.patient_column, self.index_date, self.lookback)

    def notes(
        self, source: Input, rules: "RuleSet[Any]", *columns: str | None, where: Sequence[str] | None = None
    ) -> "Iterator[Note | Rejected]":
        """The input, which must have every column that is asked for."""
        level, grouping = self.level or rules.level, self.grouping()
        rules.check_level(level)
        if level != "patient":
            grouping.refuse_window()
        return source.notes(*columns, *rules.columns, *grouping.columns, where=where or ())

    def unit(self, rules: "RuleSet[Any]") -> str:
        return "patients" if (self.level or rules.level) == "patient" else "notes"


@dataclass
class ReportOutput:
    output: Output = None
    format: Annotated[
        Literal["text", "json", "jsonl", "csv"] | None,
        Option(help="A report to read, one JSON document, one a line, or a table."),
    ] = None

    @contextmanager
    def printing(self, default: str, source: Input, *inputs: Path) -> Iterator[str]:
        """Gives the format. What the block prints goes to the output, which gets all of it or none."""
        from semclf.files import atomic, check_suffix

        if self.output is None or self.output == "-":
            yield self.format or default
            return
        path = Path(self.output).resolve()
        source.check_output(path, *inputs)
        if not (format := self.format or FORMATS.get(Path(self.output).suffix.lower())):
            raise SemclfError(f"End {self.output} with one of {', '.join(FORMATS)}, or give --format.")
        check_suffix(path, format)
        with atomic(path) as scratch, scratch.open("w", encoding="utf-8") as file, redirect_stdout(file):
            yield format
