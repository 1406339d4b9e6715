"""The options that `sample`, `train`, `evaluate` and `compare` share."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Exit, Option

from semclf.cli.options import ExtractionOptions, IndexDate, Input, Jobs, Lookback, PatientColumn
from semclf.errors import SemclfError

if TYPE_CHECKING:
    from semclf.notes import Rejected

Relabel = Annotated[
    list[str] | None,
    Option(
        help="What the notes call a label of the rules, task or model, as in present=1. May be repeated.",
        metavar="ANSWER=LABEL",
    ),
]
Conditions = Annotated[
    list[str] | None,
    Option(
        help="Use only the rows that meet it, such as admitted=1 or age>=18. May be repeated.",
        metavar="CONDITION",
    ),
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
    seed: Annotated[
        int,
        Option(
            metavar="N",
            min=0,
            max=2**32 - 1,
            help="The same seed gives the same draws, folds, intervals and models.",
        ),
    ] = 0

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

    split: Annotated[
        str | None,
        Option(help="Says of each row whether it is for train, validate or test.", metavar="COLUMN"),
    ] = None
    gate: Annotated[
        str | None,
        Option(help="Give the default label to every note that this does not match.", metavar="REGEX"),
    ] = None


@dataclass
class Labelling(SplitOptions, CohortOptions):
    """Also what is known of them."""

    label: Annotated[
        str | None,
        Option(help="The column of labels. Default: label, or a scored model's.", metavar="COLUMN"),
    ] = None
    labels: LabelFiles = None
    positive: Annotated[
        str | None,
        Option(
            help="The label that sensitivity and PPV are about. Default: the one that is not a no.",
            metavar="LABEL",
        ),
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
    default: Annotated[
        str | None,
        Option(
            help="The label of a note in which the filters find nothing. Default: the task's.",
            metavar="LABEL",
        ),
    ] = None
    hotspot: Annotated[
        str | None,
        Option(help="Selects the sentences that word features see. Default: the task's.", metavar="REGEX"),
    ] = None
    precedence: Annotated[
        str | None,
        Option(
            help="The order in which labels win. Default: the task's, else the rarest first.",
            metavar="LABEL,LABEL",
        ),
    ] = None
    merge: Annotated[
        Literal["mean", "confident", "strongest", "vote", "precedence"] | None,
        Option(help="How sentences decide a note. Default: confident if filtered, else strongest."),
    ] = None
    sentence_labels: Annotated[
        str | None,
        Option(help="Labels of single sentences, as [[start, end, label], ...].", metavar="COLUMN"),
    ] = None
    operating_point: Annotated[
        str | None,
        Option(help="A figure that the model must reach, such as sensitivity=0.95.", metavar="FIGURE=VALUE"),
    ] = None
    option: Annotated[
        list[str] | None,
        Option(
            "--option",
            "-O",
            help="For a feature or classifier, such as rounds=100 or words.ngrams=3. May be repeated.",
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
