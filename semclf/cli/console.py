"""What commands say on standard error, and the run that `extract` and `classify` share."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Exit

from semclf.cli.options import Destination, Input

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
) -> None:
    """Runs with progress shown, accounts for every record, and exits 1 if any record was rejected."""
    from tqdm import tqdm

    from semclf.runtime.running import run

    live, unit = sys.stderr.isatty(), " patients" if job.grouping else " notes"
    # A log gets an occasional line. Where results scroll by on the same terminal, they are the progress.
    progress = tqdm(
        unit=unit,
        delay=1 if live else 10,
        mininterval=0.2 if live else 10,
        maxinterval=3600,
        leave=False,
        disable=to.output is None and sys.stdout.isatty(),
        bar_format="{n:,}{unit} in {elapsed}, {rate_noinv_fmt}" + ("" if live else "\n"),
        unit_scale=True,
    )

    def report(tally: "Tally", errors: list[str]) -> None:
        if errors and live:
            progress.clear()
        for error in errors:
            warn(error)
        progress.update(tally.finished - progress.n)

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
