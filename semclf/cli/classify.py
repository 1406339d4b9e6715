"""`semclf classify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from semclf.cli.console import run_job
from semclf.cli.options import Destination, ExtractionOptions, IndexDate, Input, Level, Lookback, grouped
from semclf.errors import SemclfError

if TYPE_CHECKING:
    from semclf.learning.model import Model
    from semclf.runtime.rulesets import RuleFolder, Rules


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
    level: Level = None,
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

    classifier: Rules | RuleFolder | Model
    if len(rules or ()) > 1 or len(model or ()) > 1:
        raise SemclfError("Give --rules or --model once. To run several rule files, name a folder of them.")
    if rules and not model:
        if rank:
            raise SemclfError("--rank needs --model: rules give no scores.")
        classifier = extraction.load_rules(rules[0], source.plugin)
        classifier.check_level(level or classifier.level)
    elif model and not rules:
        from semclf.api.models import load_model

        if extraction.keywords() or roll_up:
            raise SemclfError("--roll-up, --terms, --stage and their like go with --rules, not with a model.")
        classifier = load_model(model[0], plugins=source.plugin or ())
    else:
        raise SemclfError("Give either --rules or --model, for example --rules smoking.")

    job: Job
    grouping = Grouping(to.patient_column, index_date, lookback)
    if (roll_up or rank) and (level or classifier.level) == "patient":
        raise SemclfError("--roll-up and --rank choose among notes. They do not go with the patient level.")
    if roll_up and classifier.kind != "model":
        if to.keep:
            raise SemclfError("--roll-up cannot --keep a note's columns.")
        job = RollUpJob(ClassificationJob(classifier, level, explain), classifier.tasks, roll_up, grouping)
    elif rank and classifier.kind == "model":
        from semclf.runtime.ranking import RankingJob

        if grouping.has_window:
            raise SemclfError("--rank takes each patient's latest note. Choose earlier ones with --where.")
        job = RankingJob(classifier, rank, level, explain)
        to.keep = [*filter(None, [to.patient_column]), *(to.keep or ())]
    else:
        job = job_for(classifier, level, grouping, explain)
    run_job(source, job, to, [*(model or map(Path, rules or ())), *extraction.paths()], where or ())
