"""`semclf extract`."""

from typing import Annotated

from typer import Option

from semclf.cli.console import run_job
from semclf.cli.options import Cues, Destination, Input, Sections, Terms, grouped


@grouped
def extract(
    source: Input,
    to: Destination,
    spans: Annotated[
        str | None,
        Option(help="Judge exactly these [[start, end], ...], from another tool.", metavar="COLUMN"),
    ] = None,
    terms: Terms = None,
    cues: Cues = None,
    sections: Sections = None,
    negex: Annotated[bool, Option("--negex", help="Judge negation by the NegEx baseline.")] = False,
) -> None:
    """Find problems, with their certainty, status and subject."""
    from semclf.api.jobs import Extraction

    terms, cues, sections = terms or [], cues or [], sections or []
    job = Extraction(spans, terms=terms, cues=cues, sections=sections, negex=negex)
    run_job(source, job, to, protect=[*terms, *cues, *sections])
