"""The `rules` commands that need only rule files: list, new, schema, check and test."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from semclf.cli.options import ExtractionOptions, Plugins, grouped
from semclf.errors import SemclfError

Names = Annotated[list[str], Argument(help="Library tasks, rule files or folders.", metavar="NAME|PATH...")]


def list_() -> None:
    """Show the library of rule files that comes with semclf.

    \b
    Examples:
      semclf rules list
    """
    from semclf.cli.rules.reports import show_library
    from semclf.experiments.authoring.library import catalogue

    show_library(catalogue())


def new(
    path: Annotated[Path, Argument(help="The file to write.")],
    concept: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A problem, drug, test or procedure that it is about; may be repeated. Default: fracture.",
        ),
    ] = None,
) -> None:
    """Write a working rule file to start from.

    Beside it goes the JSON Schema that gives completion in editors with the YAML language server.

    \b
    Examples:
      semclf rules new falls.yaml --concept fall
    """
    from semclf.experiments.authoring.starters import write_starter

    written = write_starter(path, concept or ["fracture"])
    print(f"Wrote {written}. Edit it, then run: semclf rules test {written}")


def schema() -> None:
    """Print the JSON Schema of rule files.

    \b
    Examples:
      semclf rules schema
    """
    from semclf.query.spec import json_schema

    print(json_schema())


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
