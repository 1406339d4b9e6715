"""What `compare` and `evaluate` return."""

import os
from pathlib import Path

from semclf.evaluation.reports import as_text, choose_format
from semclf.evaluation.results import Scorecard
from semclf.files import atomic


class Comparison(Scorecard, frozen=True):
    """The figures of one or more systems. Printing it gives tables, and a notebook shows the HTML report."""

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the report.

        Parameters
        ----------
        path : path
            The file to write. Only an HTML report quotes notes.
        format : {"text", "json", "csv", "html"}, optional
            By default the suffix decides.
        """
        report = choose_format(Path(path), format)(self)
        with atomic(Path(path)) as scratch:
            scratch.write_bytes(report)

    def __str__(self) -> str:
        return "\n".join([as_text(self).decode(), *self.warnings])

    def _repr_html_(self) -> str:
        from semclf.evaluation.page import framed

        return framed(self)
