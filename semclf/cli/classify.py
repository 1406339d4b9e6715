"""`semclf classify`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from semclf.cli.console import run_job
from semclf.cli.options import Destination, ExtractionOptions, Input, Level, grouped
from semclf.errors import SemclfError


@grouped
def classify(
    source: Input,
    to: Destination,
    extraction: ExtractionOptions,
    rules: Annotated[
        list[str] | None, Option(help="Shipped rules, a rule file or a folder of them.", metavar="NAME|PATH")
    ] = None,
    model: Annotated[
        list[Path] | None, Option(help="A file that `semclf train` wrote.", metavar="FILE")
    ] = None,
    level: Level = None,
    explain: Annotated[bool, Option("--explain", help="Trace each rule tried, or term weighed.")] = False,
    roll_up: Annotated[
        Literal["date", "precedence"] | None,
        Option(help="With --rules, one decision a patient: the latest note's, or the first label."),
    ] = None,
    rank: Annotated[
        str | None, Option(help="With --model, order the notes by this label's score.", metavar="LABEL")
    ] = None,
) -> None:
    """Label notes by rules or a trained model, with evidence."""
    from semclf.runtime.jobs import ClassificationJob
    from semclf.runtime.regrouping import Ranking, Regrouping, RollUp

    classifier: Any
    regrouping: Regrouping | None = None
    if len(rules or ()) > 1 or len(model or ()) > 1:
        raise SemclfError("Give --rules or --model once. To run several rule files, name a folder of them.")
    if rules and not model:
        if rank:
            raise SemclfError("--rank needs --model: rules give no scores.")
        classifier = extraction.load_rules(rules[0], source.plugin)
        if roll_up:
            if to.keep:
                raise SemclfError("--roll-up cannot --keep a note's columns.")
            regrouping = RollUp(classifier.tasks, to.patient_column, roll_up)
    elif model and not rules:
        from semclf.api.models import load_model

        if extraction.keywords() or roll_up:
            raise SemclfError("--roll-up, --terms, --stage and their like go with --rules, not with a model.")
        classifier = load_model(model[0], plugins=source.plugin or ())
        if rank:
            from semclf.api.topics import Ranker

            classifier, regrouping = (
                Ranker(classifier),
                Ranking(rank, classifier.labels, to.patient_column),
            )
            to.keep = [*filter(None, [to.patient_column]), *(to.keep or ())]
    else:
        raise SemclfError("Give either --rules or --model, for example --rules smoking.")
    read = [*(model or map(Path, rules or ())), *extraction.paths()]
    run_job(source, ClassificationJob(classifier, level, explain), to, read, regrouping)
