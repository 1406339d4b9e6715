"""A comparison, and a model's learned rules, as tables for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from semclf.evaluation.agreement import Agreement
from semclf.evaluation.scorecard import (
    HEADLINES,
    MEASURES,
    Estimate,
    Scorecard,
    SystemDifference,
    SystemResult,
)
from semclf.highlight import printable
from semclf.learning.boosting import Rule

DETAILED = 4
"""How many of the best systems are shown class by class."""
RULES, DISAGREEMENTS = 10, 20


def tables(card: Scorecard) -> Iterator[RenderableType]:
    ranked, detailed = card.ranked, card.systems[:DETAILED]
    yield plain(f"{card.title}. {card.design}.\n", "bold")
    if card.positive:
        yield from (_two_by_two(card, result) for result in detailed)
        yield _systems(f"Finding '{card.positive}', with 95% intervals", ranked, card.leading)
    if card.expected_cases:
        rows: Iterable[list[str]] = (
            [label, _per_cent(card.prevalence[label]), f"{e.value:,.0f} ({e.low:,.0f}-{e.high:,.0f})"]
            for label, e in card.expected_cases.items()
        )
        title = f"In the whole corpus of {card.corpus:,} {card.unit}s"
        yield table(title, ["label", "prevalence", "expected cases"], rows)
    yield _systems("Systems, with 95% intervals", ranked, card.headlines)
    for average, title in ("macro", "Macro: each class counts alike"), ("weighted", "Weighted by class size"):
        rows = ([r.name, *(f"{r.metrics[f'{average}_{m}'].value:.3f}" for m in MEASURES)] for r in ranked)
        yield table(title, ["system", *MEASURES.values()], rows)
    rows = ([r.name, f"{r.metrics['pooled_f1'].value:.3f}"] for r in ranked)
    yield table(f"Pooled over {card.unit}s", ["system", "precision = recall = F1"], rows)
    for result in detailed:
        rows = (
            [label, f"{card.support[label]:,}", *_intervals(figures, MEASURES)]
            for label, figures in result.classes.items()
        )
        yield table(f"By class: {result.name}", ["class", f"{card.unit}s", *MEASURES.values()], rows)
        if card.by:
            rows = (
                [value, f"{subgroup.notes:,}", *_intervals(subgroup.metrics, card.leading)]
                for value, subgroup in result.subgroups.items()
            )
            yield table(
                f"By {card.by}: {result.name}", [card.by, f"{card.unit}s", *card.leading.values()], rows
            )
    for result in card.with_rules:
        yield rules_table(result.rules[:RULES], f"First rules: {result.name}")
    if card.agreement:
        yield from _reviewers(card.agreement)
    if card.levels:
        yield plain("Other levels against document level", "bold")
        yield from (_difference(each.first, each) for each in card.levels)
    if card.systems[1:]:
        yield plain(f"Against the best: {card.ranked[0].name}", "bold")
        yield from (_difference(each.first, each) for each in card.against_best)


def rules_table(rules: Sequence[Rule], title: str) -> Table:
    rows = ([rule.term, rule.label, f"{rule.weight:+.2f}"] for rule in rules)
    return table(title, ["term", "label", "weight"], rows, words=2)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], words: int = 1) -> Table:
    """The first columns hold words, and the rest figures."""
    made = Table(title=plain(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, min_width=len(title))
    for number, name in enumerate(header):
        made.add_column(plain(name), justify="left" if number < words else "right", overflow="fold")
    for row in rows:
        made.add_row(*map(plain, row))
    return made


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _systems(title: str, results: Iterable[SystemResult], figures: dict[str, str]) -> Table:
    rows = ([result.name, *_intervals(result.metrics, figures)] for result in results)
    return table(title, ["system", *figures.values()], rows)


def _two_by_two(card: Scorecard, result: SystemResult) -> Table:
    reviewed = card.two_by_two(result.confusion)
    truths = [f"truly {label}" for label, *_ in reviewed[:2]]
    rows = [[label, *(f"{round(count, 1):,.10g}" for count in counts)] for label, *counts in reviewed]
    if result.corpus_confusion:
        truths = [f"{where}: {truth}" for where in ("reviewed", "corpus") for truth in truths]
        for row, (_, *counts) in zip(rows, card.two_by_two(result.corpus_confusion), strict=True):
            row += [f"{count:,.0f}" for count in counts]
    made = table(f"2x2 table: {result.name}", ["answer", *truths], rows)
    if result.operating_point:
        made.caption, made.caption_justify = plain(f"{result.operating_point}\n"), "left"
    return made


def _reviewers(agreement: Agreement) -> Iterator[RenderableType]:
    yield plain("Reviewers", "bold")
    yield from (plain(f"  {pair}.") for pair in agreement.pairs)
    yield plain("")
    if listed := sorted(agreement.disagreements, key=lambda each: each.settled is not None):
        rows = ([each.id, each.summary, each.settled or "left out"] for each in listed[:DISAGREEMENTS])
        more = f": {DISAGREEMENTS} of {len(listed):,}. JSON and HTML list all" * bool(listed[DISAGREEMENTS:])
        yield table(f"Disagreements{more}", ["id", "answers", "settled as"], rows, words=3)


def _intervals(figures: dict[str, Estimate], names: Iterable[str]) -> list[str]:
    return [str(figures.get(name, "-")) for name in names]


def _per_cent(share: Estimate) -> str:
    return f"{share.value:.1%} ({share.low:.1%}-{share.high:.1%})"


def _difference(name: str, difference: SystemDifference) -> Text:
    gaps = (f"{HEADLINES[figure]} {gap}" for figure, gap in difference.gaps.items())
    return plain("\n    ".join([f"  {name}", difference.verdict, *gaps]))
