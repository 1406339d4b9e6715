"""`semclf extract`."""

from typing import Annotated

from typer import Option

from semclf.cli.console import run_job
from semclf.cli.explain import explain_notes
from semclf.cli.options import Destination, ExtractionOptions, Input, grouped


@grouped
def extract(
    source: Input,
    to: Destination,
    extraction: ExtractionOptions,
    spans: Annotated[
        str | None,
        Option(
            help="Another tool's entities, as [[start, end], ...]. Each gets one finding.", metavar="COLUMN"
        ),
    ] = None,
    mentions: Annotated[
        list[str] | None,
        Option(
            help="What to write: problems, medications, measurements, procedures, patient or all; commas "
            "join several. Default: problems in a tidy table, and all in other formats.",
            metavar="KIND",
        ),
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Show why: what matched in each sentence, and what each cue did.")
    ] = False,
) -> None:
    """Find problems, medications, measurements, procedures and the patient's age and sex.

    Each mention comes with what the note says of it, such as that it is denied, is past or is a relative's.

    \b
    Examples:
      semclf extract demo:patients --format text
      semclf extract demo:patients --mentions all -o chart.xlsx
    """
    from semclf.formats.results import chart_parts
    from semclf.runtime.jobs import ExtractionJob

    chosen = extraction.read(source.plugin)
    if explain:
        explain_notes(source, chosen, spans, to, extraction.paths())
    else:
        job = ExtractionJob(chosen, spans)
        run_job(source, job, to, protect=extraction.paths(), mentions=chart_parts(mentions))
