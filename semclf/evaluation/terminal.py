"""A comparison, and a model's learned rules, as tables for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from semclf.evaluation.results import BASELINE, HEADLINES, MEASURES, Comparison, Difference, Estimate
from semclf.highlight import printable
from semclf.learning.boosting import Rule

DETAILED = 4
"""How many of the best systems are shown class by class."""
RULES = 10


def tables(comparison: Comparison) -> Iterator[RenderableType]:
    ranked, headlines = comparison.ranked, comparison.headlines
    yield plain(f"{comparison.title}. {comparison.design}.\n", "bold")
    rows = ([r.name, *(_interval(r.metrics.get(name)) for name in headlines)] for r in ranked)
    yield table("Systems, with 95% intervals", ["system", *headlines.values()], rows)
    for average, title in ("macro", "Macro: each class counts alike"), ("weighted", "Weighted by class size"):
        rows = ([r.name, *(f"{r.metrics[f'{average}_{m}'].value:.3f}" for m in MEASURES)] for r in ranked)
        yield table(title, ["system", *MEASURES.values()], rows)
    rows = ([r.name, f"{r.metrics['pooled_f1'].value:.3f}"] for r in ranked)
    yield table("Pooled over notes", ["system", "precision = recall = F1"], rows)
    for result in [result for result in ranked if result.system != BASELINE][:DETAILED]:
        rows = (
            [label, f"{comparison.support[label]:,}", *(_interval(figures[m]) for m in MEASURES)]
            for label, figures in result.classes.items()
        )
        yield table(f"By class: {result.name}", ["class", "notes", *MEASURES.values()], rows)
    for result in comparison.with_rules:
        yield rules_table(result.rules[:RULES], f"First rules: {result.name}")
    if comparison.levels:
        yield plain("Sentence level against document level", "bold")
        yield from map(_difference, comparison.levels)


def rules_table(rules: Sequence[Rule], title: str) -> Table:
    rows = ([rule.term, rule.label, f"{rule.weight:+.2f}"] for rule in rules)
    return table(title, ["term", "label", "weight"], rows, words=2)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], words: int = 1) -> Table:
    """The first columns hold words, and the rest figures."""
    made = Table(title=plain(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, min_width=len(title))
    for number, name in enumerate(header):
        made.add_column(name, justify="left" if number < words else "right", overflow="fold")
    for row in rows:
        made.add_row(*map(plain, row))
    return made


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _interval(estimate: Estimate | None) -> str:
    return f"{estimate.value:.3f} ({estimate.low:.2f}-{estimate.high:.2f})" if estimate else "-"


def _difference(difference: Difference) -> Text:
    gaps = (f"{HEADLINES[name]} {gap}" for name, gap in difference.gaps.items())
    return plain("\n    ".join([f"  {difference.pair}", difference.verdict, *gaps]))
