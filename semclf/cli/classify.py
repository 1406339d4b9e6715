"""`semclf classify`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from semclf.cli.console import run_job
from semclf.cli.options import Cues, Destination, Input, Level, Terms, grouped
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
    terms: Terms = None,
    cues: Cues = None,
) -> None:
    """Label notes by rules or by a trained model, with the evidence for each label."""
    from semclf.api.jobs import Classification

    terms, cues = terms or [], cues or []
    if rules and not model:
        from semclf.api.rules import load_rules

        classifier, path = load_rules(rules, terms=terms, cues=cues), Path(rules)
    elif model and not rules:
        from semclf.api.models import load_model

        if terms or cues:
            raise SemclfError("A model keeps the terms and cues that it was trained with. Leave them out.")
        classifier, path = load_model(model, plugins=source.plugin or ()), model
    else:
        raise SemclfError("Give either --rules or --model, for example --rules smoking.")
    run_job(source, Classification(classifier, level, explain), to, protect=[path, *terms, *cues])
