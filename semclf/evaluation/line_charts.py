"""Line charts: AUC against the number of topics, and the gap that labels open as C grows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from semclf.evaluation.scorecard import Estimate, SystemResult
from semclf.specs import PluginSpec


class Line(NamedTuple):
    name: str
    points: dict[float, Estimate]
    """By x. A line with the one key 0 is level."""


class LineChart(NamedTuple):
    """Lines over a logarithmic x axis."""

    lines: list[Line]
    x_title: str
    y_title: str

    @property
    def ticks(self) -> list[float]:
        return sorted({x for line in self.lines for x in line.points if x})

    @property
    def estimates(self) -> list[Estimate]:
        return [estimate for line in self.lines for estimate in line.points.values()]

    def across(self, x: float) -> float:
        """From 0 to 1."""
        low, high = self.ticks[0], self.ticks[-1]
        return math.log(x / low) / math.log(high / low) if high > low else 0.5


def by_topics(results: Sequence[SystemResult]) -> LineChart | None:
    """A line for each method that was run with a number of topics, and a level one for each other system.

    There is no chart unless some method was run with two numbers.
    """
    scored = [result for result in results if "auc" in result.metrics]
    fields = "classifier", "level", "filtered"
    shared = {field: None for field in fields if len({getattr(r.system, field) for r in scored}) == 1}
    lines: dict[str, dict[float, Estimate]] = {}
    for result in scored:
        features, size = _without_topics(result.system.features or "")
        method = replace(result.system, features=features, **shared)
        lines.setdefault(method.name, {})[size] = result.metrics["auc"]
    if all(len(points) == 1 for points in lines.values()):
        return None
    ordered = [Line(name, dict(sorted(points.items()))) for name, points in lines.items()]
    return LineChart(ordered, "topics", "AUC")


def _without_topics(features: str) -> tuple[str, int]:
    """The features with K for their number of topics, and that number, or 0 if they have none."""
    texts = features.split("+")
    for place, spec in enumerate(map(PluginSpec.parse, texts)):
        if spec.arguments and type(size := spec.arguments[0]) is int:
            texts[place] = spec.text.replace(f":{size}", ":K", 1)
            return "+".join(texts), size
    return features, 0
