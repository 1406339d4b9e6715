"""`semclf rules`: the commands for writing rule files."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option, Typer

from semclf.cli.console import warn
from semclf.cli.options import Cues, Input, Level, Plugins, Sections, Terms, grouped
from semclf.errors import SemclfError

if TYPE_CHECKING:
    from semclf.api.rules import RuleSet

app = Typer(no_args_is_help=True, help="Write, check, test and measure rule files.")

Names = Annotated[list[str], Argument(help="Library tasks, rule files or folders.", metavar="NAME|PATH...")]


@dataclass
class Knowledge:
    terms: Terms = None
    cues: Cues = None
    sections: Sections = None

    def options(self) -> dict[str, Any]:
        return {"terms": self.terms or (), "cues": self.cues or (), "sections": self.sections or ()}

    def load(self, name: str, plugins: Plugins) -> "RuleSet[Any]":
        from semclf.api.rules import load_rules

        return load_rules(name, plugins=plugins or (), **self.options())


@app.command("list")
def list_() -> None:
    """Show the library."""
    from semclf.api.rules_tools import catalogue
    from semclf.cli.rules_reports import show_library

    show_library(catalogue())


@app.command(no_args_is_help=True)
def new(
    path: Annotated[Path, Argument(help="The file to write.")],
    concept: Annotated[str, Option(help="The problem that it is about.")] = "fracture",
) -> None:
    """Write a working rule file to start from, with the JSON Schema that editors read."""
    from semclf.api.rules_tools import write_starter

    written = write_starter(path, concept)
    print(f"Wrote {written}. Edit it, then run: semclf rules test {written}")


@app.command()
def schema() -> None:
    """Print the JSON Schema of rule files."""
    from semclf.query.spec import json_schema

    print(json_schema())


@app.command(no_args_is_help=True)
@grouped
def check(names: Names, knowledge: Knowledge, plugin: Plugins = None) -> None:
    """Find the mistakes in rule files. Every command that loads one does the same."""
    from semclf.cli.rules_reports import say

    faults = []
    for name in names:
        try:
            files = knowledge.load(name, plugin).files.values()
            say(f"{name}: no faults in {sum(len(file.spec.rules) for file in files)} rules.")
        except SemclfError as error:
            faults.append(str(error))
    if faults:
        raise SemclfError("\n".join(faults))


@app.command(no_args_is_help=True)
@grouped
def test(names: Names, knowledge: Knowledge, plugin: Plugins = None) -> None:
    """Run the examples of rule files. A failure shows the findings and each rule tried."""
    from semclf.api.rules_tools import try_examples
    from semclf.cli.rules_reports import show_trial

    trials = [(name, try_examples(knowledge.load(name, plugin))) for name in names]
    for name, trial in trials:
        show_trial(name, trial)
    if not all(trial.passed for _, trial in trials):
        raise Exit(1)


@app.command(no_args_is_help=True)
@grouped
def coverage(
    rules: Annotated[str, Argument(help="A library task, rule file or folder.", metavar="NAME|PATH")],
    source: Input,
    knowledge: Knowledge,
    label: Annotated[
        str | None, Option(help="True labels, for each rule's precision and mistakes.", metavar="COLUMN")
    ] = None,
    before: Annotated[
        str | None, Option(help="An earlier version, to show which notes moved.", metavar="NAME|PATH")
    ] = None,
    level: Level = None,
    show: Annotated[int, Option(min=0, help="How many notes to list for each rule or move.")] = 5,
    format: Annotated[
        Literal["text", "json"], Option(help="A report to read, or all of it as data.")
    ] = "text",
) -> None:
    """Show how often each rule fires on a corpus, where it is wrong, and what a change does."""
    from tqdm import tqdm

    from semclf.api.rules_tools import survey
    from semclf.cli.rules_reports import show_coverage, show_json

    loaded = knowledge.load(rules, source.plugin)
    earlier = knowledge.load(before, source.plugin) if before else None
    notes = tqdm(source.notes([label] if label else ()), unit=" notes", delay=1, leave=False, disable=None)
    result = survey(loaded, notes, label, earlier, level or "document")
    for rejected in result.rejected:
        warn(rejected.error)
    if not result.tasks[0].notes:
        raise SemclfError("No note could be used, so nothing was measured.")
    if format == "json":
        show_json(result)
    else:
        for task in result.tasks:
            show_coverage(task, show)
    if result.rejected:
        warn(f"{len(result.rejected):,} records were rejected, and are not counted.")
        raise Exit(1)


@app.command(no_args_is_help=True)
@grouped
def query(
    expression: Annotated[str, Argument(help="XPath 3.1, as in a rule's `when`.")],
    source: Input,
    knowledge: Knowledge,
    rules: Annotated[
        str | None, Option(help="A rule file whose variables, concepts and terms apply.", metavar="NAME|PATH")
    ] = None,
    format: Annotated[
        Literal["text", "jsonl"] | None, Option(help="Default: text on a terminal, and jsonl into a pipe.")
    ] = None,
) -> None:
    """Run one expression over a corpus, and show what it selects in each note."""
    from semclf.api.rules_tools import query_rules, search
    from semclf.cli.rules_reports import show_json, show_selection
    from semclf.notes import Rejected

    within = knowledge.load(rules, source.plugin) if rules else None
    read = selected = rejected = 0
    for result in search(query_rules(expression, within, **knowledge.options()), source.notes()):
        read += 1
        if isinstance(result, Rejected):
            rejected += 1
            warn(result.error)
        elif evidence := result[1].evidence:
            selected += 1
            if format == "text" or (format is None and sys.stdout.isatty()):
                show_selection(*result)
            else:
                show_json({"id": result[0].id, "evidence": evidence})
    warn(
        f"Selected in {selected:,} of {read:,} notes." + (f" {rejected:,} were rejected." if rejected else "")
    )
    if rejected:
        raise Exit(1)
