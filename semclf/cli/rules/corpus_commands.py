"""The `rules` commands that also read notes: coverage, query and suggest."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from semclf.cli.console import warn
from semclf.cli.options import ExtractionOptions, Input, grouped
from semclf.cli.rules.options import LevelOptions, ReportOutput
from semclf.cli.study_options import Conditions, LabelFiles, Relabel, pairs
from semclf.errors import SemclfError

if TYPE_CHECKING:
    from semclf.notes import Decision, Note, Rejected
    from semclf.runtime.rulesets import RuleSet


@grouped
def coverage(
    rules: Annotated[str, Argument(help="A library task, rule file or folder.", metavar="NAME|PATH")],
    source: Input,
    extraction: ExtractionOptions,
    to: ReportOutput,
    by: LevelOptions,
    label: Annotated[
        str | None, Option(help="True labels, for each rule's precision and mistakes.", metavar="COLUMN")
    ] = None,
    labels: LabelFiles = None,
    before: Annotated[
        str | None, Option(help="An earlier version, to show which notes moved.", metavar="NAME|PATH")
    ] = None,
    relabel: Relabel = None,
    where: Conditions = None,
    show: Annotated[
        int, Option(metavar="N", min=0, help="How many notes to list for each rule or move.")
    ] = 5,
) -> None:
    """Show how often each rule fires on a corpus, where it is wrong, and what a change does.

    A rule that matches notes but never fires is shadowed by an earlier one.

    \b
    Examples:
      semclf rules coverage smoking demo:smoking --label label
    """
    from semclf.cli.progress import counted
    from semclf.cli.rules.reports import show_survey
    from semclf.experiments.authoring.answer_key import TrueLabels
    from semclf.experiments.authoring.surveys import survey
    from semclf.experiments.cohorts import Cohort
    from semclf.runtime.conditions import Where

    loaded = extraction.load_rules(rules, source.plugin)
    earlier = extraction.load_rules(before, source.plugin) if before else None
    with to.printing("text", source, *extraction.paths(), *_paths(loaded, earlier), *labels or ()) as format:
        conditions = Where(where or ())
        notes = by.notes(source, loaded, None if labels else label, *conditions.columns)
        if labels:
            label, by_patient = label or "label", by.unit(loaded) == "patients"
            cohort = Cohort(patient_column=by.patient_column)
            _, notes = cohort.join_labels(source.corpus(), notes, labels, [label, "label"], by_patient)
        truths = TrueLabels(label, pairs(relabel))
        result = survey(loaded, counted(notes, "notes"), truths, earlier, by.level, by.grouping(), conditions)
        if not result.tasks[0].notes:
            first = [f"The first: {rejected.error}" for rejected in result.rejected[:1]]
            raise SemclfError(" ".join(["No note could be used, so nothing was measured.", *first]))
        show_survey(result, format, show, by.unit(loaded))
    for notice in result.notices:
        warn(notice)
    _report_rejected(result.rejected)


@grouped
def query(
    expression: Annotated[str, Argument(help="XPath 3.1, as in a rule's `when`.")],
    source: Input,
    extraction: ExtractionOptions,
    to: ReportOutput,
    by: LevelOptions,
    where: Conditions = None,
    rules: Annotated[
        str | None, Option(help="A rule file whose variables, concepts and terms apply.", metavar="NAME|PATH")
    ] = None,
) -> None:
    """Run one expression over a corpus, and show what it selects in each note.

    \b
    Examples:
      semclf rules query "//problem[@subject = 'family']" demo:smoking --format text
    """
    from semclf.cli.rules.reports import show_selections
    from semclf.experiments.authoring.queries import query_rules, search
    from semclf.notes import Rejected

    within = extraction.load_rules(rules, source.plugin) if rules else None
    loaded = query_rules(expression, within, extraction.read(source.plugin))
    counts: Counter[str] = Counter()
    usual = "text" if sys.stdout.isatty() else "jsonl"

    def selections() -> "Iterator[tuple[Sequence[Note], Decision]]":
        for result in search(loaded, by.notes(source, loaded, where=where), by.level, by.grouping()):
            counts["read"] += 1
            if isinstance(result, Rejected):
                counts["rejected"] += 1
                warn(result.error)
            elif result[1].evidence:
                counts["selected"] += 1
                yield result

    with to.printing(usual, source, *extraction.paths(), *_paths(within)) as format:
        show_selections(selections(), format)
    rejected = f" {counts['rejected']:,} were rejected." if counts["rejected"] else ""
    warn(f"Selected in {counts['selected']:,} of {counts['read']:,} {by.unit(loaded)}.{rejected}")
    if rejected:
        raise Exit(1)


@grouped
def suggest(
    rules: Annotated[str, Argument(help="A library task or rule file.", metavar="NAME|PATH")],
    source: Input,
    extraction: ExtractionOptions,
    to: ReportOutput,
    where: Conditions = None,
    show: Annotated[
        int, Option(metavar="N", min=1, help="How many phrases, and kinds of near miss, to list.")
    ] = 30,
    least: Annotated[int, Option(metavar="N", min=1, help="How many notes a phrase must be in.")] = 2,
) -> None:
    """Show what a rule file may be missing: wordings that the lexicon lacks, and near misses.

    \b
    Examples:
      semclf rules suggest infection demo:triage --show 5
    """
    from semclf.cli.rules.suggestions import show_suggestions
    from semclf.experiments.authoring import suggestions

    loaded = extraction.load_rules(rules, source.plugin)
    with to.printing("text", source, *extraction.paths(), *_paths(loaded)) as format:
        found = suggestions.suggest(loaded, source.notes(*loaded.columns, where=where or ()), show, least)
        show_suggestions(found, format, show)
    _report_rejected(found.rejected)


def _report_rejected(records: "list[Rejected]") -> None:
    for rejected in records:
        warn(rejected.error)
    if records:
        warn(f"{len(records):,} records were rejected, and are not counted.")
        raise Exit(1)


def _paths(*loaded: "RuleSet[Any] | None") -> list[Path]:
    return [file.source.path for each in loaded if each for file in each.files.values()]
