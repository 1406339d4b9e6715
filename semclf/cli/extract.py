"""`semclf extract`."""

from typing import Annotated

from typer import Option

from semclf.cli.console import run_job
from semclf.cli.options import Destination, Input, KnowledgeFiles, grouped


@grouped
def extract(
    source: Input,
    to: Destination,
    knowledge: KnowledgeFiles,
    spans: Annotated[
        str | None,
        Option(help="Judge exactly these [[start, end], ...], from another tool.", metavar="COLUMN"),
    ] = None,
    negex: Annotated[bool, Option("--negex", help="Judge negation by the NegEx baseline.")] = False,
) -> None:
    """Find problems, with their certainty, status and subject."""
    from semclf.runtime.jobs import Extraction

    run_job(source, Extraction(spans, negex=negex, **knowledge.options()), to, protect=knowledge.paths())
