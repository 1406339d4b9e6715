"""What `compare` and `evaluate` return."""

import os
from pathlib import Path

from semclf.evaluation.reports import choose_format, text_report
from semclf.evaluation.scorecard import Scorecard
from semclf.files import write_whole


class Comparison(Scorecard, frozen=True):
    """The figures of one or more systems. Printing it gives tables, and a notebook shows the HTML report.

    Each figure has a `value`, and the `low` and `high` ends of its 95% interval. The JSON report has the
    same fields.

    Attributes
    ----------
    results : list
        One for each system, with the majority baseline last. Each has a `name`, a `confusion` matrix, and
        `metrics` such as "sensitivity", "ppv", "weighted_f1" and "auc".
    prevalence : dict
        The share that truly has each label. For a sample, it is that of the whole corpus.
    expected_cases : dict or None
        For a sample, how many of the whole corpus truly have each label.
    levels, against_best : list
        The gaps between the levels of one system, and between each system and the best, with verdicts.
    warnings : list of str
        What a reader of the figures should know.
    """

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the report.

        Parameters
        ----------
        path : path
            The file to write. Only an HTML report quotes notes.
        format : {"text", "json", "csv", "html"}, optional
            By default the suffix decides.

        Examples
        --------
        >>> import semclf
        >>> semclf.evaluate("demo:smoking", rules="smoking").save("report.html")
        """
        write_whole(path, choose_format(Path(path), format)(self))

    def __str__(self) -> str:
        return "\n".join([text_report(self).decode(), *self.warnings])

    def _repr_html_(self) -> str:
        from semclf.evaluation.page import framed

        return framed(self)
