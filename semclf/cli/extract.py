"""`semclf extract`."""

from typing import Annotated

from typer import Option

from semclf.cli.console import run_job
from semclf.cli.options import Destination, ExtractionOptions, Input, grouped


@grouped
def extract(
    source: Input,
    to: Destination,
    extraction: ExtractionOptions,
    spans: Annotated[
        str | None,
        Option(help="Judge exactly these [[start, end], ...], from another tool.", metavar="COLUMN"),
    ] = None,
) -> None:
    """Find problems, with their certainty, status and subject."""
    from semclf.runtime.jobs import ExtractionJob

    run_job(source, ExtractionJob(extraction.read(source.plugin), spans), to, protect=extraction.paths())
