"""`semclf classify`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from semclf.cli.console import run_job
from semclf.cli.options import (
    ChosenLevel,
    Destination,
    ExtractionOptions,
    IndexDate,
    Input,
    Lookback,
    grouped,
)
from semclf.errors import SemclfError


@grouped
def classify(
    source: Input,
    to: Destination,
    extraction: ExtractionOptions,
    rules: Annotated[
        list[str] | None,
        Option(
            help="A name that `semclf rules list` shows, a rule file, or a folder of them.",
            metavar="NAME|PATH",
        ),
    ] = None,
    model: Annotated[
        list[Path] | None, Option(help="A file that `semclf train` wrote.", metavar="FILE")
    ] = None,
    level: ChosenLevel = None,
    index_date: IndexDate = None,
    lookback: Lookback = None,
    where: Annotated[
        list[str] | None,
        Option(help="Label only the rows that meet it, such as ward=ICU or age>=18.", metavar="CONDITION"),
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Show each rule that was tried, or each term that was weighed.")
    ] = False,
    roll_up: Annotated[
        Literal["date", "precedence"] | None,
        Option(
            help="With --rules, give each patient the label of their latest note, or the first in precedence."
        ),
    ] = None,
    rank: Annotated[
        str | None,
        Option(
            help="With --model, list the patients by this label's score for their latest note.",
            metavar="LABEL",
        ),
    ] = None,
) -> None:
    """Label notes or patients by rules or a trained model, with evidence.

    Give either --rules or --model. A record that cannot be read gets no label, and the command then exits 1.

    \b
    Examples:
      semclf classify demo:smoking --rules smoking -o labels.csv
      semclf classify demo:patients --rules phenotypes/heart-failure --format text
    """
    from semclf.runtime.grouping import Grouping
    from semclf.runtime.jobs import ClassificationJob, Job
    from semclf.runtime.patient_jobs import RollUpJob, job_for

    if len(rules or ()) > 1 or len(model or ()) > 1:
        raise SemclfError("Give --rules or --model once. To run several rule files, name a folder of them.")
    grouping = Grouping(to.patient_column, index_date, lookback)
    job: Job
    if rules and not model:
        if rank:
            raise SemclfError("--rank needs --model: rules give no scores.")
        loaded = extraction.load_rules(rules[0], source.plugin)
        loaded.check_level(level or loaded.level)
        if roll_up:
            _refuse_patient_level(level or loaded.level)
            if to.keep:
                raise SemclfError("--roll-up cannot --keep a note's columns.")
            job = RollUpJob(ClassificationJob(loaded, level, explain), loaded.tasks, roll_up, grouping)
        else:
            job = job_for(loaded, level, grouping, explain)
    elif model and not rules:
        from semclf.api.models import load_model

        if extraction.keywords() or roll_up:
            raise SemclfError("--roll-up, --terms, --stage and their like go with --rules, not with a model.")
        trained = load_model(model[0], plugins=source.plugin or ())
        if rank:
            from semclf.runtime.ranking import RankingJob

            _refuse_patient_level(level or trained.level)
            if grouping.has_window:
                raise SemclfError(
                    "--rank takes each patient's latest note. Choose earlier ones with --where."
                )
            job = RankingJob(trained, rank, level, explain)
            to.keep = [*filter(None, [to.patient_column]), *(to.keep or ())]
        else:
            job = job_for(trained, level, grouping, explain)
    else:
        raise SemclfError("Give either --rules or --model, for example --rules smoking.")
    run_job(source, job, to, [*(model or map(Path, rules or ())), *extraction.paths()], where or ())


def _refuse_patient_level(level: str) -> None:
    if level == "patient":
        raise SemclfError("--roll-up and --rank choose among notes. They do not go with the patient level.")
