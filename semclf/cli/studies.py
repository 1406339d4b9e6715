"""The commands `train`, `evaluate` and `compare`."""

import dataclasses
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from semclf.cli.console import warn
from semclf.cli.options import ChosenLevel, Input, grouped
from semclf.cli.study_options import Labelling, Learning, Relabel, pairs

if TYPE_CHECKING:
    from semclf.evaluation.comparison import Comparison


@dataclass
class ReportOptions:
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A report: .json, .csv, .txt, or .html, which quotes notes. May be repeated.",
        ),
    ] = None
    format: Annotated[
        Literal["text", "json", "csv", "html"] | None,
        Option(help="Default: by the suffix, else text on a terminal and json in a pipe."),
    ] = None
    by: Annotated[
        str | None,
        Option(
            help="Also give the figures for each value of this column, or for each year.", metavar="COLUMN"
        ),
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
    output: Annotated[Path, Option("--output", "-o", metavar="OUT", help="The model file to write.")],
    features: Annotated[
        str,
        Option(
            help="What the model sees, such as words, triples or lda:50. + joins several.", metavar="NAME"
        ),
    ] = "words",
    classifier: Annotated[
        str, Option(help="Such as svm or logistic. `semclf plugins` lists them all.", metavar="NAME")
    ] = "boostexter",
    level: ChosenLevel = None,
    filtered: Annotated[
        bool,
        Option("--filtered/--unfiltered", help="Whether the model sees only what the task's filters select."),
    ] = True,
    relabel: Relabel = None,
) -> None:
    """Learn a model from labelled notes or patients.

    `classify`, `evaluate`, `sample` and `serve` take the file that it writes as --model.

    \b
    Examples:
      semclf train demo:smoking --task smoking --features triples -o smoking.semclf
      semclf train demo:triage --label infection --classifier logistic -o infection.semclf
    """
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
    model: Annotated[Path | None, Option(metavar="FILE", help="A model file to score.")] = None,
    level: ChosenLevel = None,
    relabel: Relabel = None,
) -> None:
    """Score a rule file or a model on labelled notes, or on a reviewed sample.

    Each figure has a 95% interval. A sheet that `sample` drew is weighted to stand for its whole corpus.

    \b
    Examples:
      semclf evaluate demo:triage --rules infection --label infection --by sex -o report.html
    """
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
        str, Option(help="The features to try, such as words,triples,words+triples.", metavar="NAME,NAME")
    ] = "words",
    classifiers: Annotated[
        str,
        Option(
            help="The classifiers to try. A rule file is rules:NAME or its path; rules alone is the task's.",
            metavar="NAME,NAME",
        ),
    ] = "boostexter",
    levels: Annotated[
        str | None,
        Option(
            help="The levels to try: document, sentence, patient or all. Default: --level.",
            metavar="LEVEL,LEVEL",
        ),
    ] = None,
    level: ChosenLevel = None,
    roll_up: Annotated[
        Literal["date", "precedence"],
        Option(help="How rules for notes decide a patient: by the latest note, or the first label."),
    ] = "date",
    filters: Annotated[
        str,
        Option(help="Whether models use the task's filters: filtered, unfiltered or both.", metavar="CHOICE"),
    ] = "filtered",
    rules: Annotated[
        list[str] | None, Option(help="A rule file to score beside the models.", metavar="NAME|PATH")
    ] = None,
    relabel: Relabel = None,
    test: Annotated[
        list[str] | None, Option(help="Notes to score on, in place of folds.", metavar="IN")
    ] = None,
    folds: Annotated[int, Option(metavar="N", min=2, help="Folds of cross-validation.")] = 5,
    repeats: Annotated[int, Option(metavar="N", min=1, help="How often to deal the folds.")] = 3,
) -> None:
    """Compare features, classifiers, levels and rules.

    Every combination is trained and scored on the same folds, and the report says which gaps are real.

    \b
    Examples:
      semclf compare demo:triage --label infection --split split --classifiers svm,logistic -o report.html
    """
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
