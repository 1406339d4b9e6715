"""The options that `train`, `evaluate` and `compare` share."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Exit, Option

from semclf.cli.options import ExtractionOptions, Input, Jobs
from semclf.errors import SemclfError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from semclf.notes import Note, Rejected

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


@dataclass
class Labelling(ExtractionOptions):
    """Which notes count, and what is known of them."""

    label: Annotated[str, Option(help="The column of labels.", metavar="COLUMN")] = "label"
    patient_column: PatientColumn = None
    where: Conditions = None
    split: Annotated[str | None, Option(help="Says train, validate or test.", metavar="COLUMN")] = None
    gate: Annotated[str | None, Option(help="Notes that do not match get the default.", metavar="REGEX")] = (
        None
    )
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="For folds, intervals and learners.")] = 0

    def __post_init__(self) -> None:
        self.rejected: list[Rejected] = []

    def notes(self, source: Input) -> "Iterator[Note | Rejected]":
        from semclf.experiments.labelled import LabelColumns

        yield from source.notes(
            *LabelColumns(self.label, self.patient_column, self.where or (), self.split).required()
        )

    def settings(self, source: Input) -> dict[str, Any]:
        own = {name: value for name, value in _given(self).items() if name != "stage"}
        return own | self.keywords(source.plugin) | {"rejected": self.rejected}

    def finish(self) -> None:
        if self.rejected:
            raise Exit(1)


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
