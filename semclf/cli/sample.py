"""`semclf sample`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from semclf.cli.console import warn
from semclf.cli.options import ChosenLevel, Input, grouped
from semclf.cli.study_options import CohortOptions, Relabel, pairs


@grouped
def sample(
    source: Input,
    cohort: CohortOptions,
    rules: Annotated[
        str | None, Option(help="The rule file whose answers make the strata.", metavar="NAME|PATH")
    ] = None,
    model: Annotated[
        Path | None, Option(help="A trained model, in place of --rules.", metavar="FILE")
    ] = None,
    n: Annotated[int, Option("-n", min=1, help="How many notes or patients to draw.", metavar="N")] = 200,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="OUT", help="The sheet to write, such as sheet.xlsx or sheet.csv."),
    ] = None,
    format: Annotated[
        Literal["csv", "tsv", "xlsx", "parquet", "jsonl"] | None,
        Option(help="The sheet's format. Default: by its suffix."),
    ] = None,
    level: ChosenLevel = None,
    exclude: Annotated[
        list[Path] | None, Option(help="A table of ids not to draw. May be repeated.", metavar="FILE")
    ] = None,
    after: Annotated[
        list[Path] | None,
        Option(help="A reviewed sheet. Draw another round, to narrow its widest interval.", metavar="SHEET"),
    ] = None,
    uncertain: Annotated[
        bool, Option("--uncertain", help="Pick the model's least certain notes, for training only.")
    ] = False,
    show_prediction: Annotated[
        bool, Option("--show-prediction", help="Put the prediction in the sheet. It may sway a reviewer.")
    ] = False,
    blind: Annotated[
        bool, Option("--blind", help="Scramble the strata and weights, which hint at the prediction.")
    ] = False,
    relabel: Relabel = None,
) -> None:
    """Draw notes or patients to review, so that `evaluate` can give figures for the whole corpus.

    The sheet has an empty column `label` for a reviewer to fill in.

    \b
    Examples:
      semclf sample demo:triage --rules infection -n 100 -o sheet.xlsx
    """
    from semclf.api import studies
    from semclf.experiments.sheets import check_sheet

    if output:
        source.check_output(output, rules, model, *exclude or (), *after or (), *cohort.paths())
        check_sheet(output, format)
    drawn = studies.sample(
        source.corpus(),
        rules=rules,
        model=model,
        n=n,
        level=level,
        exclude=exclude or (),
        after=after or (),
        uncertain=uncertain,
        relabel=pairs(relabel),
        **cohort.settings(source),
    )
    drawn.save(output, format, show_prediction=show_prediction, blind=blind)
    for line in str(drawn).splitlines():
        warn(line)
    cohort.finish()
