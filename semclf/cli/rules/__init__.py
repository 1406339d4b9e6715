"""`semclf rules`: the commands for writing rule files."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

from semclf.cli.console import warn
from semclf.cli.options import ExtractionOptions, Input, Plugins, grouped
from semclf.cli.rules.options import LevelOptions, ReportOutput
from semclf.cli.study_options import Conditions, Relabel, pairs
from semclf.errors import SemclfError

if TYPE_CHECKING:
    from semclf.notes import Decision, Note, Rejected
    from semclf.runtime.rulesets import RuleSet

app = Typer(no_args_is_help=True, help="Write, check, test and measure rule files.")

Names = Annotated[list[str], Argument(help="Library tasks, rule files or folders.", metavar="NAME|PATH...")]


@app.command("list")
def list_() -> None:
    """Show the library of rule files that comes with semclf.

    \b
    Examples:
      semclf rules list
    """
    from semclf.cli.rules.reports import show_library
    from semclf.experiments.authoring.library import catalogue

    show_library(catalogue())


@app.command(no_args_is_help=True)
def new(
    path: Annotated[Path, Argument(help="The file to write.")],
    concept: Annotated[
        list[str] | None,
        Option(
            help="A problem, drug, test or procedure that it is about; may be repeated. Default: fracture."
        ),
    ] = None,
) -> None:
    """Write a working rule file to start from.

    Beside it goes the JSON Schema that gives completion in editors with the YAML language server.

    \b
    Examples:
      semclf rules new falls.yaml --concept fall
    """
    from semclf.experiments.starters import write_starter

    written = write_starter(path, concept or ["fracture"])
    print(f"Wrote {written}. Edit it, then run: semclf rules test {written}")


@app.command()
def schema() -> None:
    """Print the JSON Schema of rule files.

    \b
    Examples:
      semclf rules schema
    """
    from semclf.query.spec import json_schema

    print(json_schema())


@app.command(no_args_is_help=True)
@grouped
def check(names: Names, extraction: ExtractionOptions, plugin: Plugins = None) -> None:
    """Find the mistakes in rule files, each with its line and column.

    It exits 2 if there are any. Every command that loads a rule file makes the same check.

    \b
    Examples:
      semclf rules check smoking alcohol
    """
    from semclf.cli.rules.reports import say

    faults = []
    for name in names:
        try:
            files = extraction.load_rules(name, plugin).files.values()
            say(f"{name}: no faults in {sum(len(file.spec.rules) for file in files)} rules.")
        except SemclfError as error:
            faults.append(str(error))
    if faults:
        raise SemclfError("\n".join(faults))


@app.command(no_args_is_help=True)
@grouped
def test(names: Names, extraction: ExtractionOptions, plugin: Plugins = None) -> None:
    """Run the examples of rule files, and name the rules that none of them reaches.

    A failure shows the mentions and each rule that was tried. It exits 1 if an example fails, or if there
    are none.

    \b
    Examples:
      semclf rules test smoking
    """
    from semclf.cli.rules.reports import show_trial
    from semclf.experiments.authoring.surveys import try_examples

    trials = [(name, try_examples(extraction.load_rules(name, plugin))) for name in names]
    for name, trial in trials:
        show_trial(name, trial)
    if not all(trial.passed for _, trial in trials):
        raise Exit(1)


@app.command(no_args_is_help=True)
@grouped
def coverage(
    rules: Annotated[str, Argument(help="A library task, rule file or folder.", metavar="NAME|PATH")],
    source: Input,
    extraction: ExtractionOptions,
    to: ReportOutput,
    by: LevelOptions,
    label: Annotated[
        str | None, Option(help="True labels, for each rule's precision and mistakes.", metavar="COLUMN")
    ] = None,
    before: Annotated[
        str | None, Option(help="An earlier version, to show which notes moved.", metavar="NAME|PATH")
    ] = None,
    relabel: Relabel = None,
    where: Conditions = None,
    show: Annotated[int, Option(min=0, help="How many notes to list for each rule or move.")] = 5,
) -> None:
    """Show how often each rule fires on a corpus, where it is wrong, and what a change does.

    A rule that matches notes but never fires is shadowed by an earlier one.

    \b
    Examples:
      semclf rules coverage smoking demo:smoking --label label
    """
    from semclf.cli.progress import counted
    from semclf.cli.rules.reports import show_survey
    from semclf.experiments.authoring.answer_key import TrueLabels
    from semclf.experiments.authoring.surveys import survey
    from semclf.runtime.conditions import Where

    loaded = extraction.load_rules(rules, source.plugin)
    earlier = extraction.load_rules(before, source.plugin) if before else None
    with to.printing("text", source, *extraction.paths(), *_paths(loaded, earlier)) as format:
        conditions = Where(where or ())
        notes = counted(by.notes(source, loaded, label, *conditions.columns), "notes")
        result = survey(
            loaded, notes, TrueLabels(label, pairs(relabel)), earlier, by.level, by.grouping(), conditions
        )
        if not result.tasks[0].notes:
            first = [f"The first: {rejected.error}" for rejected in result.rejected[:1]]
            raise SemclfError(" ".join(["No note could be used, so nothing was measured.", *first]))
        show_survey(result, format, show, by.unit(loaded))
    for notice in result.notices:
        warn(notice)
    _report_rejected(result.rejected)


@app.command(no_args_is_help=True)
@grouped
def query(
    expression: Annotated[str, Argument(help="XPath 3.1, as in a rule's `when`.")],
    source: Input,
    extraction: ExtractionOptions,
    to: ReportOutput,
    by: LevelOptions,
    where: Conditions = None,
    rules: Annotated[
        str | None, Option(help="A rule file whose variables, concepts and terms apply.", metavar="NAME|PATH")
    ] = None,
) -> None:
    """Run one expression over a corpus, and show what it selects in each note.

    \b
    Examples:
      semclf rules query "//problem[@subject = 'family']" demo:smoking --format text
    """
    from semclf.cli.rules.reports import show_selections
    from semclf.experiments.authoring.queries import query_rules, search
    from semclf.notes import Rejected

    within = extraction.load_rules(rules, source.plugin) if rules else None
    loaded = query_rules(expression, within, extraction.read(source.plugin))
    counts: Counter[str] = Counter()
    usual = "text" if sys.stdout.isatty() else "jsonl"

    def selections() -> "Iterator[tuple[Sequence[Note], Decision]]":
        for result in search(loaded, by.notes(source, loaded, where=where), by.level, by.grouping()):
            counts["read"] += 1
            if isinstance(result, Rejected):
                counts["rejected"] += 1
                warn(result.error)
            elif result[1].evidence:
                counts["selected"] += 1
                yield result

    with to.printing(usual, source, *extraction.paths(), *_paths(within)) as format:
        show_selections(selections(), format)
    rejected = f" {counts['rejected']:,} were rejected." if counts["rejected"] else ""
    warn(f"Selected in {counts['selected']:,} of {counts['read']:,} {by.unit(loaded)}.{rejected}")
    if rejected:
        raise Exit(1)


@app.command(no_args_is_help=True)
@grouped
def suggest(
    rules: Annotated[str, Argument(help="A library task or rule file.", metavar="NAME|PATH")],
    source: Input,
    extraction: ExtractionOptions,
    to: ReportOutput,
    where: Conditions = None,
    show: Annotated[int, Option(min=1, help="How many phrases, and kinds of near miss, to list.")] = 30,
    least: Annotated[int, Option(min=1, help="How many notes a phrase must be in.")] = 2,
) -> None:
    """Show what a rule file may be missing: wordings that the lexicon lacks, and near misses.

    \b
    Examples:
      semclf rules suggest infection demo:triage --show 5
    """
    from semclf.cli.rules.suggestions import show_suggestions
    from semclf.experiments.authoring import suggestions

    loaded = extraction.load_rules(rules, source.plugin)
    with to.printing("text", source, *extraction.paths(), *_paths(loaded)) as format:
        found = suggestions.suggest(loaded, source.notes(*loaded.columns, where=where or ()), show, least)
        show_suggestions(found, format, show)
    _report_rejected(found.rejected)


def _report_rejected(records: "list[Rejected]") -> None:
    for rejected in records:
        warn(rejected.error)
    if records:
        warn(f"{len(records):,} records were rejected, and are not counted.")
        raise Exit(1)


def _paths(*loaded: "RuleSet[Any] | None") -> list[Path]:
    return [file.source.path for each in loaded if each for file in each.files.values()]
