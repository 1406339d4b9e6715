"""What commands say on standard error, and the run that `extract` and `classify` share."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Exit

from semclf.cli.options import Destination, Input
from semclf.cli.progress import Meter

if TYPE_CHECKING:
    from semclf.runtime.jobs import Job
    from semclf.runtime.running import Tally


def warn(message: str) -> None:
    from semclf.highlight import printable

    print(printable(message), file=sys.stderr)


def run_job(
    source: Input,
    job: "Job",
    to: Destination,
    protect: Iterable[Path],
    where: Sequence[str] = (),
    mentions: tuple[str, ...] = (),
) -> None:
    """Runs with progress shown, accounts for every record, and exits 1 if any record was rejected."""
    from semclf.runtime.running import run

    progress = Meter("patients" if job.grouping else "notes")
    scrolling = to.output is None and sys.stdout.isatty()  # the results are then the progress

    def report(tally: "Tally", errors: list[str]) -> None:
        for error in errors:
            warn(error)
        if not scrolling:
            progress.show(tally.finished)

    with progress:
        tally = run(
            source.corpus(),
            job,
            to.output,
            format=to.format,
            jobs=to.jobs,
            where=where,
            protect=protect,
            report=report,
            keep=tuple(dict.fromkeys(name.strip() for names in to.keep or () for name in names.split(","))),
            patient_column=to.patient_column,
            table=to.table,
            mentions=mentions,
            nlp_date=to.nlp_date.date() if to.nlp_date else None,
        )
    if tally.resumed:
        warn(f"Resumed: {tally.resumed:,} of {tally.records:,} records were done by an earlier run.")
    if not tally.records:
        warn("The input holds no notes.")
    if tally.empty:
        warn(
            f"{tally.empty:,} of {tally.records:,} notes are empty, and were read as notes that say nothing."
        )
    if tally.written < tally.records:
        rare = {"without findings": tally.without_findings, "merged by patient": tally.merged}
        between = "".join(f"{count:,} {name}, " for name, count in rare.items() if count)
        warn(f"{tally.records:,} read: {tally.written:,} written, {between}{tally.rejected:,} rejected.")
    if tally.rejected:
        raise Exit(1)
