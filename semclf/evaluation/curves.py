"""Line charts: AUC against the number of topics, and the gap that labels open as C grows."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from semclf.evaluation.results import Estimate, Result


class Line(NamedTuple):
    name: str
    points: dict[float, Estimate]
    """By x. A line with the one key 0 is level."""


class Chart(NamedTuple):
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


def by_topics(results: Sequence[Result]) -> Chart | None:
    """A line for each method that was run with a number of topics, and a level one for each other system.

    There is no chart unless some method was run with two numbers.
    """
    scored = [result for result in results if "auc" in result.metrics]
    parts = [result.name.split(", ") for result in scored]
    shared = set.intersection(*map(set, parts)) if parts else set()
    lines: dict[str, dict[float, Estimate]] = {}
    for result, own in zip(scored, parts, strict=True):
        name = ", ".join([own[0], *(part for part in own[1:] if part not in shared)])
        size = re.search(r"(?<=[a-z]):([1-9]\d*)\b", result.system.features or "")
        method = f"{name[: size.start()]}:K{name[size.end() :]}" if size else name
        lines.setdefault(method, {})[int(size[1]) if size else 0] = result.metrics["auc"]
    if all(len(points) == 1 for points in lines.values()):
        return None
    ordered = [Line(name, dict(sorted(points.items()))) for name, points in lines.items()]
    return Chart(ordered, "topics", "AUC")
