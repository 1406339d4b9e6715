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
    from semclf.runtime.rulesets import RuleSet

Inputs = Annotated[
    list[str], Argument(help="Files, folders, a database URL, demo:NAME, or - for stdin.", metavar="IN")
]
Output = Annotated[
    str | None, Option("--output", "-o", help="Where to write. The suffix picks the format.", metavar="OUT")
]
Format = Annotated[
    str | None, Option("--format", help="The output format. `semclf plugins` lists them.", metavar="NAME")
]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, help="Processes to use. Default: as cores and memory allow.", metavar="N"),
]
Level = Annotated[
    Literal["document", "sentence", "patient"] | None,
    Option("--level", help="Judge each note, each sentence (and merge), or a patient's notes at once."),
]
IndexDate = Annotated[
    str | None, Option(help="The date at which each patient is judged. Hides later notes.", metavar="COLUMN")
]
Lookback = Annotated[
    int | None,
    Option(min=0, help="Hides notes this long before the index date or the latest note.", metavar="DAYS"),
]
Terms = Annotated[
    list[Path] | None,
    Option("--terms", help="More terms: a TSV, OBO, RRF, OMOP or rule file.", metavar="FILE"),
]
Cues = Annotated[
    list[Path] | None, Option("--cues", help="More cues: a TSV file or a negspacy termset.", metavar="FILE")
]
Sections = Annotated[
    list[Path] | None, Option("--sections", help="More section headers: a TSV file.", metavar="FILE")
]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", help="A Python file that implements hooks.", metavar="FILE")
]


def _column(meaning: str) -> Any:
    return Option(help=meaning, metavar="COLUMN")


@dataclass
class Input:
    """Where the notes are, and how to read them."""

    inputs: Inputs
    text_column: Annotated[str | None, _column("The notes' text. Default: text or note_text.")] = None
    id_column: Annotated[str | None, _column("Their ids. Default: id or note_id, else a count.")] = None
    date_column: Annotated[str | None, _column("Their dates; '' for none. Default: date or the like.")] = None
    date_order: Annotated[Literal["mdy", "dmy"] | None, Option(help="How to read a date like 1/2/2024.")] = (
        None
    )
    input_format: Annotated[str | None, Option(help="Overrides the inputs' suffixes.", metavar="NAME")] = None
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

    terms: Terms = None
    cues: Cues = None
    sections: Sections = None
    words: Annotated[
        list[Path] | None, Option(help="More small words of the grammar: a TSV file.", metavar="FILE")
    ] = None
    stage: Annotated[
        list[str] | None, Option(help="A plugin's stage, run after ours. May be repeated.", metavar="NAME")
    ] = None
    spacy: Annotated[
        str | None,
        Option(help="A spaCy pipeline that supplies entities, or edits ours.", metavar="NAME|PATH"),
    ] = None
    negex: Annotated[bool, Option("--negex", help="Short for --stage negex, the NegEx baseline.")] = False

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

    def load_rules(self, name: str, plugins: Plugins) -> "RuleSet[Any]":
        from semclf.runtime.rulesets import open_rules

        return open_rules(name, self.read(plugins))


@dataclass
class Destination:
    """Where the results of a run go."""

    output: Output = None
    format: Format = None
    keep: Annotated[list[str] | None, _column("Input columns to carry through; commas join several.")] = None
    patient_column: Annotated[
        str | None,
        _column("Whose each note is. Default: patient_id, mrn or the like."),
    ] = None
    table: Annotated[str | None, Option(help="The table, where OUT is a database.", metavar="NAME")] = None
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
