"""The options that commands share. A command decorated with `grouped` takes a dataclass of them at once."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from semclf.errors import SemclfError

if TYPE_CHECKING:
    from semclf.extraction.pipeline import Extraction
    from semclf.notes import Note, Rejected
    from semclf.runtime.corpus import Corpus
    from semclf.runtime.rulesets import RuleFolder, Rules

Inputs = Annotated[
    list[str], Argument(help="Files, folders, a database URL, demo:NAME, or - for stdin.", metavar="IN")
]
Output = Annotated[
    str | None,
    Option(
        "--output",
        "-o",
        help="The file to write; its suffix picks the format. Default: stdout.",
        metavar="OUT",
    ),
]
Format = Annotated[
    str | None,
    Option(
        "--format",
        help="Such as csv, jsonl, text or omop. Default: by the suffix, else text on a terminal and "
        "jsonl in a pipe. `semclf plugins` lists them all.",
        metavar="NAME",
    ),
]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, help="Processes to use. Default: as cores and memory allow.", metavar="N"),
]
PatientColumn = Annotated[
    str | None, Option(help="Whose each note is. Default: patient_id, mrn or the like.", metavar="COLUMN")
]
ChosenLevel = Annotated[
    Literal["document", "sentence", "patient"] | None,
    Option(
        "--level",
        help="Judge each note whole, each sentence alone, or all of a patient's notes at once. "
        "Default: the level of the rules or the model, else document.",
    ),
]
IndexDate = Annotated[
    str | None,
    Option(help="The date at which each patient is judged. Later notes are hidden.", metavar="COLUMN"),
]
Lookback = Annotated[
    int | None,
    Option(
        min=0,
        help="Hide notes from more days than this before the index date, or else before the latest note.",
        metavar="DAYS",
    ),
]
TermFiles = Annotated[
    list[Path] | None,
    Option(
        "--terms",
        help="More names to look for: a term list, a rule file, an OBO file, or a UMLS or OMOP folder.",
        metavar="FILE",
    ),
]
Cues = Annotated[
    list[Path] | None,
    Option(
        "--cues", help="More phrases that deny, doubt or date: a table or a negspacy termset.", metavar="FILE"
    ),
]
Sections = Annotated[
    list[Path] | None, Option("--sections", help="A table of more section headers.", metavar="FILE")
]
Plugins = Annotated[
    list[Path] | None,
    Option(
        "--plugin", help="A Python file that adds a classifier, feature, stage or format.", metavar="FILE"
    ),
]


def _column(meaning: str) -> Any:
    return Option(help=meaning, metavar="COLUMN")


@dataclass
class Input:
    """Where the notes are, and how to read them."""

    inputs: Inputs
    text_column: Annotated[str | None, _column("The notes' text. Default: text or note_text.")] = None
    id_column: Annotated[str | None, _column("The notes' ids. Default: id or the like, else a count.")] = None
    date_column: Annotated[
        str | None, _column("The notes' dates, or '' for none. Default: date or the like.")
    ] = None
    date_order: Annotated[
        Literal["mdy", "dmy"] | None,
        Option(help="How to read a date like 1/2/2024. Default: as the other dates show."),
    ] = None
    input_format: Annotated[
        str | None, Option(help="The format of IN, such as csv. Default: by its suffix.", metavar="NAME")
    ] = None
    query: Annotated[
        str | None, Option(help="Selects the notes of a database. Default: OMOP's NOTE.", metavar="SQL")
    ] = None
    judgments: Annotated[
        Path | None, Option(help="The labels of the i2b2 2008 obesity notes.", metavar="FILE")
    ] = None
    plugin: Plugins = None

    def corpus(self, require: Sequence[str] = ()) -> "Corpus":
        from semclf.formats.records import ReadOptions
        from semclf.runtime.corpus import Corpus

        columns = self.text_column, self.id_column, self.date_column
        reading = ReadOptions(
            *columns, self.date_order, tuple(require), self.query, self.input_format, self.judgments
        )
        return Corpus(self.inputs, reading, self.plugin or ())

    def notes(self, *require: str | None, where: Sequence[str] = ()) -> "Iterator[Note | Rejected]":
        """A `require`d column is in `Note.metadata` under that name, whatever its header's case."""
        from semclf.runtime.conditions import Where

        conditions = Where(where)
        return conditions.select(
            self.corpus(list(dict.fromkeys(filter(None, [*require, *conditions.columns]))))
        )

    def check_output(self, path: Path, *others: str | Path | None) -> None:
        """Before the work, which may be long. `others` are the files and folders that it reads besides."""
        from semclf.files import spare_inputs

        if not path.parent.is_dir() or (path.exists() and not path.is_file()):
            raise SemclfError(f"Cannot write {path}. Name a file in a folder that exists.")
        spare_inputs(path, self.corpus().files(map(Path, filter(None, others))))


@dataclass
class ExtractionOptions:
    """How notes are extracted."""

    terms: TermFiles = None
    cues: Cues = None
    sections: Sections = None
    words: Annotated[
        list[Path] | None, Option(help="A table of more of the grammar's small words.", metavar="FILE")
    ] = None
    stage: Annotated[
        list[str] | None,
        Option(help="A plugin's stage, to run after semclf's own. May be repeated.", metavar="NAME"),
    ] = None
    spacy: Annotated[
        str | None,
        Option(help="A spaCy pipeline that supplies entities, or edits semclf's.", metavar="NAME|PATH"),
    ] = None
    negex: Annotated[bool, Option("--negex", help="Let NegEx set every certainty, as a baseline.")] = False

    def keywords(self, plugins: Plugins = None) -> dict[str, Any]:
        """Those that were given, as Python names them."""
        given = {field.name: getattr(self, field.name) for field in dataclasses.fields(ExtractionOptions)}
        given |= {"stages": given.pop("stage"), "plugins": plugins}
        return {key: value for key, value in given.items() if value}

    def paths(self) -> list[Path]:
        return [path for paths in (self.terms, self.cues, self.sections, self.words) for path in paths or ()]

    def read(self, plugins: Plugins) -> "Extraction":
        from semclf.runtime.extractions import read_extraction

        return read_extraction(**self.keywords(plugins))

    def load_rules(self, name: str, plugins: Plugins) -> "Rules | RuleFolder":
        from semclf.runtime.rulesets import open_rules

        return open_rules(name, self.read(plugins))


@dataclass
class Destination:
    """Where the results of a run go."""

    output: Output = None
    format: Format = None
    keep: Annotated[list[str] | None, _column("Input columns to carry through; commas join several.")] = None
    patient_column: PatientColumn = None
    table: Annotated[
        str | None,
        Option(
            help="The table to write, where OUT is a database. Default: semclf_findings or the like.",
            metavar="NAME",
        ),
    ] = None
    nlp_date: Annotated[
        datetime | None,
        Option(help="OMOP's nlp_date. Default: today.", formats=["%Y-%m-%d"], metavar="YYYY-MM-DD"),
    ] = None
    jobs: Jobs = None


def grouped(command: Callable[..., Any]) -> Callable[..., Any]:
    """Shows Typer the fields of each dataclass parameter, and gives the command the dataclass."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in declared.items() if dataclasses.is_dataclass(p.annotation)
    }
    parameters = [p for name, p in declared.items() if name not in groups]
    parameters += [p for group in groups.values() for p in inspect.signature(group).parameters.values()]

    @functools.wraps(command)
    def call(**given: Any) -> Any:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in dataclasses.fields(group)})
        return command(**given)

    keywords = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
    call.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    call.__annotations__ = {p.name: p.annotation for p in parameters}
    return call
