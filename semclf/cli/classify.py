"""`semclf classify`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from semclf.cli.console import run_job
from semclf.cli.options import Cues, Destination, Input, Level, Sections, Terms, grouped
from semclf.errors import SemclfError


@grouped
def classify(
    source: Input,
    to: Destination,
    rules: Annotated[
        str | None, Option(help="Shipped rules, a rule file or a folder of them.", metavar="NAME|PATH")
    ] = None,
    model: Annotated[Path | None, Option(help="A file that `semclf train` wrote.", metavar="FILE")] = None,
    level: Level = None,
    explain: Annotated[
        bool, Option("--explain", help="Trace each rule tried, or each term weighed.")
    ] = False,
    roll_up: Annotated[
        Literal["date", "precedence"] | None,
        Option(
            help="Give one decision for each value of --patient-column, by the latest note or first label."
        ),
    ] = None,
    terms: Terms = None,
    cues: Cues = None,
    sections: Sections = None,
) -> None:
    """Label notes by rules or by a trained model, with the evidence for each label."""
    from semclf.api.jobs import Classification
    from semclf.api.running import RollUp

    terms, cues, sections, plugins = terms or [], cues or [], sections or [], source.plugin or []
    if roll_up and (model or to.keep or not to.patient_column):
        raise SemclfError("--roll-up needs --rules and --patient-column, and cannot --keep a note's columns.")
    classifier: Any
    if rules and not model:
        from semclf.api.rules import load_rules

        classifier, path = (
            load_rules(rules, terms=terms, cues=cues, sections=sections, plugins=plugins),
            Path(rules),
        )
    elif model and not rules:
        from semclf.api.models import load_model

        if terms or cues or sections:
            raise SemclfError(
                "A model keeps the lexicon of its training. Leave out --terms, --cues and --sections."
            )
        classifier, path = load_model(model, plugins=plugins), model
    else:
        raise SemclfError("Give either --rules or --model, for example --rules smoking.")
    patients = RollUp(classifier.tasks, to.patient_column, roll_up) if roll_up and to.patient_column else None
    run_job(
        source, Classification(classifier, level, explain), to, [path, *terms, *cues, *sections], patients
    )
