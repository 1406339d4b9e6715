"""The HTML report: one file, with no script and nothing to fetch."""

import math
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from typing import NamedTuple, Self

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from semclf import highlight, wording
from semclf.evaluation.line_charts import by_topics
from semclf.evaluation.methods import methods
from semclf.evaluation.scorecard import HEADLINES, MEASURES, Estimate, Scorecard
from semclf.notes import Evidence, Note

PASSAGES = 4
LONGEST_NOTE = 20_000


class Axis(NamedTuple):
    """Round bounds that take in some intervals. Calling it gives a value's place, in per cent."""

    low: float
    high: float
    step: float

    @classmethod
    def around(cls, estimates: Iterable[Estimate], *values: float) -> Self:
        bounds = [*values, *(bound for e in estimates for bound in (e.low, e.value, e.high))]
        step = next(
            s for s in (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1) if 3.5 * s >= max(bounds) - min(bounds)
        )
        low, high = math.floor(min(bounds) / step), math.ceil(max(bounds) / step)
        return cls(min(low, high - 1) * step, high * step, step)

    @property
    def ticks(self) -> list[float]:
        return [
            round(self.low + n * self.step, 3) + 0.0
            for n in range(round((self.high - self.low) / self.step) + 1)
        ]

    def __call__(self, value: float) -> str:
        return f"{100 * min(max((value - self.low) / (self.high - self.low), 0), 1):.2f}%"


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = highlight.printable
    return environment.get_template(template).render(values)


def page(comparison: Scorecard) -> str:
    systems = comparison.systems
    axes = {
        name: Axis.around(r.metrics[name] for r in systems if name in r.metrics)
        for name in comparison.headlines
    }
    return render(
        "report.html",
        c=comparison,
        systems=systems,
        baseline=comparison.results[-1],
        numbers={result.name: number for number, result in enumerate(systems, 1)},
        axes=axes,
        chart=by_topics(systems),
        Axis=Axis,
        methods=methods(comparison),
        zip=zip,
        HEADLINES=HEADLINES,
        MEASURES=MEASURES,
        LONGEST_NOTE=LONGEST_NOTE,
        excerpts=excerpts,
        describe=wording.describe,
    )


def framed(comparison: Scorecard) -> str:
    """For a notebook, whose own styles the report's must not touch."""
    source = escape(page(comparison))
    return f'<iframe sandbox style="width:100%;height:50em;border:0" srcdoc="{source}"></iframe>'


def excerpts(note: Note, evidence: list[Evidence]) -> Iterator[list[tuple[str, highlight.Mark | None]]]:
    """The first few passages that hold evidence, each cut into pieces that are marked or not."""
    for text, marks, _ in highlight.excerpts(note, evidence)[:PASSAGES]:
        yield [(piece, mark) for piece, mark, _ in highlight.pieces(text, marks)]
