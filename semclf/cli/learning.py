"""The commands `train`, `evaluate` and `compare`."""

import dataclasses
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from semclf.cli.console import warn
from semclf.cli.options import Input, Level, grouped
from semclf.cli.study import Labelling, Learning, Relabel, pairs

if TYPE_CHECKING:
    from semclf.evaluation.comparison import Comparison


@dataclass
class ReportOptions:
    output: Annotated[
        list[Path] | None,
        Option("--output", "-o", help="A .html, .json, .csv or .txt file. May be repeated."),
    ] = None
    format: Annotated[Literal["text", "json", "csv", "html"] | None, Option(help="Overrides the suffix.")] = (
        None
    )
    by: Annotated[
        str | None, Option(help="Also give the figures for each site, sex or year.", metavar="COLUMN")
    ] = None

    def check(self, source: Input, *inputs: str | Path | None) -> None:
        from semclf.evaluation.reports import choose_format

        for path in self.output or ():
            source.check_output(path, *inputs)
            choose_format(path, self.format)

    def write(self, comparison: "Comparison") -> None:
        from rich.console import Console

        from semclf.evaluation.reports import choose_format
        from semclf.evaluation.terminal import tables

        for path in self.output or ():
            comparison.save(path, self.format)
        if sys.stdout.isatty() and (self.output or self.format in (None, "text")):
            Console().print(*tables(comparison), sep="\n")
        elif not self.output:
            sys.stdout.buffer.write(choose_format(None, self.format)(comparison))
        for warning in comparison.warnings:
            warn(warning)


@grouped
def train(
    source: Input,
    labelling: Labelling,
    learning: Learning,
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    features: Annotated[
        str, Option(help="words, triples, lda:50... + joins several.", metavar="F")
    ] = "words",
    classifier: Annotated[str, Option(help="`semclf plugins` lists them.", metavar="C")] = "boostexter",
    level: Level = None,
    filtered: Annotated[
        bool, Option("--filtered/--unfiltered", help="Whether to use the task's filters.")
    ] = True,
    relabel: Relabel = None,
) -> None:
    """Learn a model from labelled notes."""
    from rich.console import Console

    from semclf.api import models
    from semclf.evaluation.terminal import plain, rules_table

    source.check_output(output, learning.task, *labelling.paths())
    model = models.train(
        source.corpus(),
        features=features,
        classifier=classifier,
        level=level or "document",
        filtered=filtered,
        relabel=pairs(relabel),
        **labelling.settings(source) | learning.settings(),
    )
    model.save(output)
    console = Console(stderr=True)
    if rules := model.rules():
        console.print(rules_table(rules, "Learned rules"))
    if model.threshold:
        console.print(plain(str(model.threshold)), soft_wrap=True)
    console.print(plain(f"{model.training.grouping}."), soft_wrap=True)
    console.print(plain(f"Saved {output}. Its labels are {', '.join(model.labels)}."), soft_wrap=True)
    labelling.finish()


@grouped
def evaluate(
    source: Input,
    labelling: Labelling,
    report: ReportOptions,
    rules: Annotated[str | None, Option(help="A rule file to score.", metavar="NAME|PATH")] = None,
    model: Annotated[Path | None, Option(help="A model file to score.")] = None,
    level: Level = None,
    relabel: Relabel = None,
) -> None:
    """Score a rule file or a model on labelled notes, or on a reviewed sample."""
    from semclf.api import studies

    report.check(source, rules, model, *labelling.paths())
    settings = labelling.settings(source)
    settings.update(relabel=pairs(relabel), by=report.by)
    report.write(studies.evaluate(source.corpus(), rules=rules, model=model, level=level, **settings))
    labelling.finish()


@grouped
def compare(
    source: Input,
    labelling: Labelling,
    learning: Learning,
    report: ReportOptions,
    features: Annotated[
        str, Option(help="Such as words,triples,words+columns:age:sex.", metavar="F,F")
    ] = "words",
    classifiers: Annotated[
        str, Option(help="A rule file is rules:NAME or a path; rules is the task's.", metavar="C,C")
    ] = "boostexter",
    levels: Annotated[
        str | None, Option(help="Of document, sentence and patient, or all. Default: --level.", metavar="L,L")
    ] = None,
    level: Level = None,
    roll_up: Annotated[
        Literal["date", "precedence"],
        Option(help="How rules for notes decide a patient: by the latest note, or the first label."),
    ] = "date",
    filters: Annotated[str, Option(help="filtered, unfiltered or both.", metavar="X,X")] = "filtered",
    rules: Annotated[
        list[str] | None, Option(help="A rule file to score beside them.", metavar="NAME|PATH")
    ] = None,
    relabel: Relabel = None,
    test: Annotated[
        list[str] | None, Option(help="Notes to score on, in place of folds.", metavar="IN")
    ] = None,
    folds: Annotated[int, Option(min=2, help="Folds of cross-validation.")] = 5,
    repeats: Annotated[int, Option(min=1, help="How often to deal the folds.")] = 3,
) -> None:
    """Compare features, classifiers, levels and rules."""
    from semclf.api import studies
    from semclf.cli.progress import counted

    named = [name.strip().removeprefix("rules:") for name in classifiers.split(",")]
    report.check(source, learning.task, *test or (), *rules or (), *named, *labelling.paths())
    comparison = studies.compare(
        source.corpus(),
        features=features,
        classifiers=classifiers,
        levels=levels,
        level=level,
        roll_up=roll_up,
        by=report.by,
        filters=filters,
        rules=rules or (),
        relabel=pairs(relabel),
        test=dataclasses.replace(source, inputs=test).corpus() if test else None,
        folds=folds,
        repeats=repeats,
        progress=lambda fits, total: counted(fits, "fits", total),
        **labelling.settings(source) | learning.settings(),
    )
    report.write(comparison)
    labelling.finish()
