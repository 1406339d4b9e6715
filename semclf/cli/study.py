"""The options that `sample`, `train`, `evaluate` and `compare` share."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Exit, Option

from semclf.cli.options import ExtractionOptions, IndexDate, Input, Jobs, Lookback
from semclf.errors import SemclfError

if TYPE_CHECKING:
    from semclf.notes import Rejected

Relabel = Annotated[
    list[str] | None,
    Option(help="Gives an answer of a task, rules or a model its name in the notes.", metavar="ANSWER=LABEL"),
]
PatientColumn = Annotated[
    str | None, Option(help="Default: one with a usual name, such as patient_id or mrn.", metavar="COLUMN")
]
Conditions = Annotated[
    list[str] | None, Option(help="Use only some rows: admitted=1, age>=18.", metavar="CONDITION")
]


LabelFiles = Annotated[
    list[Path] | None,
    Option("--labels", help="A table of id and label, joined by id. May be repeated.", metavar="FILE"),
]


@dataclass
class RowOptions(ExtractionOptions):
    """Which rows count, and whose they are."""

    patient_column: PatientColumn = None
    where: Conditions = None
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="For draws, folds, intervals and learners.")] = 0

    def __post_init__(self) -> None:
        self.rejected: list[Rejected] = []

    def settings(self, source: Input) -> dict[str, Any]:
        own = {name: value for name, value in _given(self).items() if name != "stage"}
        return own | self.keywords(source.plugin) | {"rejected": self.rejected}

    def finish(self) -> None:
        if self.rejected:
            raise Exit(1)


@dataclass
class CohortOptions(RowOptions):
    """Also which of a patient's notes count."""

    index_date: IndexDate = None
    lookback: Lookback = None


@dataclass
class SplitOptions(RowOptions):
    """Also which rows are learned from."""

    split: Annotated[str | None, Option(help="Says train, validate or test.", metavar="COLUMN")] = None
    gate: Annotated[str | None, Option(help="Notes that do not match get the default.", metavar="REGEX")] = (
        None
    )


@dataclass
class Labelling(SplitOptions, CohortOptions):
    """Also what is known of them."""

    label: Annotated[
        str | None,
        Option(help="The column of labels. Default: label, or a scored model's.", metavar="COLUMN"),
    ] = None
    labels: LabelFiles = None
    positive: Annotated[
        str | None, Option(help="The class that sensitivity and PPV are about.", metavar="LABEL")
    ] = None

    def paths(self) -> list[Path]:
        return [*super().paths(), *(self.labels or ())]


@dataclass
class Learning:
    """What is learned, and how."""

    task: Annotated[
        str | None,
        Option(help="A rule file that gives the labels, default and filters.", metavar="NAME|PATH"),
    ] = None
    default: Annotated[str | None, Option(help="Overrides the task's default.", metavar="LABEL")] = None
    hotspot: Annotated[str | None, Option(help="Overrides the task's lexical filter.", metavar="REGEX")] = (
        None
    )
    precedence: Annotated[
        str | None, Option(help="Overrides the order of labels.", metavar="LABEL,LABEL")
    ] = None
    merge: Annotated[
        Literal["mean", "confident", "strongest", "vote", "precedence"] | None,
        Option(help="How sentences decide a note. Default: confident if filtered, else strongest."),
    ] = None
    sentence_labels: Annotated[
        str | None, Option(help="Holds [[start, end, label], ...] for sentences.", metavar="COLUMN")
    ] = None
    operating_point: Annotated[
        str | None,
        Option(help="Sets the threshold on held-out folds, as in sensitivity=0.95.", metavar="FIGURE=VALUE"),
    ] = None
    option: Annotated[
        list[str] | None,
        Option(
            "--option",
            "-O",
            help="For a feature or classifier: rounds=100, words.ngrams=3.",
            metavar="KEY=VALUE",
        ),
    ] = None
    jobs: Jobs = None

    def settings(self) -> dict[str, Any]:
        from semclf.specs import parse_option

        given = _given(self)
        given["options"] = dict(map(parse_option, given.pop("option", ())))
        given["precedence"] = (
            [label.strip() for label in self.precedence.split(",")] if self.precedence else ()
        )
        return given


def pairs(texts: list[str] | None) -> dict[str, str]:
    if any("=" not in text for text in texts or ()):
        raise SemclfError("--relabel takes ANSWER=LABEL, as in present=1.")
    return {answer.strip(): label.strip() for answer, label in (text.split("=", 1) for text in texts or ())}


def _given(group: Any) -> dict[str, Any]:
    return {f.name: getattr(group, f.name) for f in fields(group) if getattr(group, f.name) is not None}
