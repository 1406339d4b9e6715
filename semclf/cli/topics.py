"""The commands `topics` and `infection`."""

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from semclf.cli.console import warn
from semclf.cli.options import Input, Jobs, grouped
from semclf.cli.study_options import SplitOptions
from semclf.errors import SemclfError
from semclf.files import check_suffix, write_whole

REPORTS = "html", "json"


@dataclass
class TopicRows(SplitOptions):
    label: Annotated[
        str, Option(help="A column of labels, by which to weigh the topics.", metavar="COLUMN")
    ] = ""


@grouped
def topics(
    source: Input,
    selection: TopicRows,
    features: Annotated[
        str | None,
        Option(help="The topic model and its size, such as medlda:10. Default: lda:20.", metavar="NAME"),
    ] = None,
    model: Annotated[Path | None, Option(help="Show the topics of this model.", metavar="FILE")] = None,
    gap: Annotated[
        str | None,
        Option(
            help="Compare a MedLDA's accuracy with and without its labels, at each cost C.", metavar="C,C"
        ),
    ] = None,
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="The topics as .html or .json, or each note's proportions as .csv, .tsv, .xlsx, .parquet "
            "or .jsonl. May be repeated.",
        ),
    ] = None,
    format: Annotated[
        str | None, Option(help="The output's format. Default: by its suffix.", metavar="NAME")
    ] = None,
    option: Annotated[
        list[str] | None,
        Option(
            "--option", "-O", help="An option of the topic model, such as sweeps=500.", metavar="KEY=VALUE"
        ),
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Show topics with their words, and each note's proportions.

    A topic is a group of words that tend to stand in the same notes.

    \b
    Examples:
      semclf topics demo:triage --features lda:5 -o topics.html -o proportions.csv
    """
    from rich.console import Console

    from semclf.api import topics as api
    from semclf.runtime.side_tables import TABLES, write_table
    from semclf.specs import parse_option

    for path in output or ():
        source.check_output(path, model, *selection.paths())
        check_suffix(path, format)
    formats: dict[Path | None, str] = {path: format or path.suffix[1:].lower() for path in output or ()}
    if not output and (format or not sys.stdout.isatty()):
        formats[None] = format or "jsonl"
    if not set(formats.values()) <= {*REPORTS, *TABLES}:
        raise SemclfError(
            f"--format, or else an output's suffix, must be one of {', '.join(REPORTS + TABLES)}."
        )
    try:
        costs = [float(cost) for cost in gap.split(",")] if gap else []
    except ValueError:
        raise SemclfError("--gap takes numbers, as in 0.1,1,10,100,1000.") from None
    settings: dict[str, Any] = selection.settings(source) | {"options": dict(map(parse_option, option or ()))}
    report = api.topics(source.corpus(), features=features, model=model, gap=costs, jobs=jobs, **settings)

    for target, name in formats.items():
        if name in TABLES:
            write_table(target, *report.table(), format=name)
        elif target:
            write_whole(target, getattr(report, name)())
        else:
            sys.stdout.buffer.write(getattr(report, name)())
    if sys.stdout.isatty() and None not in formats:
        Console().print(*report.terminal(), sep="\n")
    selection.finish()


@grouped
def infection(
    source: Input,
    diagnoses: Annotated[
        Path | None, Option(help="A table with a row for each code, joined by --id-column.", metavar="FILE")
    ] = None,
    code_column: Annotated[
        str, Option(help="The codes, in that table or else beside the notes.", metavar="COLUMN")
    ] = "icd_code",
    mapping: Annotated[
        Path | None, Option(help="Lines of an ICD-10 code and its ICD-9 code, such as a GEM.", metavar="FILE")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="OUT", help="A .csv, .tsv, .xlsx, .parquet or .jsonl file."),
    ] = None,
) -> None:
    """Label notes as infection or not, from ICD-9 codes by the Angus list.

    It copies the notes with their columns, and sets the column `infection` to 1 or 0.

    \b
    Examples:
      semclf infection demo:triage --code-column icd_code -o labelled.csv
    """
    from semclf.experiments.infection import DOUBT, LABEL, as_table, label_infection
    from semclf.notes import Note, Rejected
    from semclf.runtime.side_tables import write_table

    if output:
        source.check_output(output, diagnoses, mapping)
    records = list(source.notes(None if diagnoses else code_column))
    notes = [record for record in records if isinstance(record, Note)]
    notes = list(
        label_infection(
            notes, diagnoses, id_column=source.id_column, code_column=code_column, mapping=mapping
        )
    )
    write_table(output, *as_table(notes))
    errors = [record.error for record in records if isinstance(record, Rejected)]
    doubts = Counter(filter(None, (note.metadata[DOUBT] for note in notes)))
    errors += [f"Left without a label, since {doubt}: {count:,}." for doubt, count in doubts.items()]
    positive = sum(note.metadata[LABEL] == 1 for note in notes)
    for line in (
        f"{positive:,} of {len(notes) - doubts.total():,} labelled notes have an infection.",
        *errors,
    ):
        warn(line)
    if errors:
        raise Exit(1)
