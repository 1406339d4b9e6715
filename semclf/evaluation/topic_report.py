"""What a topic model learned: its topics' words, weights, coherence and example notes."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from rich.console import RenderableType
from sklearn.base import clone

from semclf.errors import SemclfError
from semclf.evaluation.line_charts import Line, LineChart
from semclf.evaluation.page import Axis, render
from semclf.evaluation.scorecard import Estimate
from semclf.evaluation.terminal import plain, table
from semclf.formats.tables.stores import Rows, Schema
from semclf.learning.topics.features import Topics
from semclf.notes import Note

COHERENT, EXAMPLES = 10, 3
GAP = {"guided": "training notes, with their labels", "unguided": "training notes, without"}


class TopicSummary(Struct, frozen=True):
    number: int
    """From 1."""
    name: str
    words: dict[str, float]
    share: float
    """Its mean proportion in a note."""
    weight: float | None
    coherence: float
    examples: list[int]
    """Rows of `TopicReport.notes`."""


class GuidanceGap(Struct, frozen=True):
    """Balanced accuracy on the training notes, while labels guided their topics and afterwards."""

    C: float
    guided: float
    unguided: float


class TopicReport(Struct, frozen=True):
    features: str
    label: str | None
    """The class for which a positive weight speaks."""
    topics: list[TopicSummary]
    """By weight or else by share, the largest first."""
    gaps: list[GuidanceGap]
    notes: Sequence[Note]
    proportions: np.ndarray
    """Notes by topics, in the order of the topics' numbers."""

    @property
    def summary(self) -> str:
        order = f"the classifier's weight for '{self.label}'" if self.label else "their share of the text"
        return f"{len(self.topics)} topics of {len(self.notes):,} notes, sorted by {order}."

    def table(self) -> tuple[Schema, Rows]:
        """Each note's proportions."""
        schema: Schema = {"id": str, **{f"topic_{n}": float for n in range(1, len(self.topics) + 1)}}
        shares = self.proportions.round(6).tolist()
        return schema, [[note.id, *row] for note, row in zip(self.notes, shares, strict=True)]

    def json(self) -> bytes:
        """It names the example notes, and has no note text."""
        topics = [
            msgspec.structs.asdict(topic) | {"examples": [self.notes[row].id for row in topic.examples]}
            for topic in self.topics
        ]
        fields = {"version": 1, "features": self.features, "label": self.label, "topics": topics}
        return msgspec.json.encode(fields | {"gaps": self.gaps}) + b"\n"

    def html(self) -> bytes:
        lines = [
            Line(title, {gap.C: Estimate(*[getattr(gap, field)] * 3) for gap in self.gaps})
            for field, title in GAP.items()
        ]
        chart = LineChart(lines, "C", "balanced accuracy")
        return render("topics.html", r=self, chart=chart, Axis=Axis).encode(errors="replace")

    def terminal(self) -> Iterator[RenderableType]:
        yield plain(f"{self.features}: {self.summary}\n", "bold")
        rows = (
            [
                str(topic.number),
                ", ".join(list(topic.words)[:COHERENT]),
                f"{topic.share:.1%}",
                f"{topic.coherence:.2f}",
                *([] if topic.weight is None else [f"{topic.weight:+.2f}"]),
            ]
            for topic in self.topics
        )
        header = ["topic", "likeliest words", "share", "coherence", *(["weight"] if self.label else [])]
        yield table("Topics", header, rows, words=2)
        if self.gaps:
            rows = ([f"{gap.C:g}", f"{gap.guided:.3f}", f"{gap.unguided:.3f}"] for gap in self.gaps)
            yield table("Balanced accuracy", ["C", *GAP.values()], rows)


def summarise_topics(
    feature: Topics, notes: Sequence[Note], weights: np.ndarray | None
) -> tuple[list[TopicSummary], np.ndarray]:
    """The topics, sorted, and the notes' proportions."""
    counts, model = feature.vocabulary_.transform(notes), feature.model_
    proportions, lengths = model.infer(counts), np.asarray(counts.sum(axis=1)).ravel()
    columns = {word: n for n, word in enumerate(feature.vocabulary_.get_feature_names_out())}
    present, topics = counts.tocsc() > 0, []
    for index, (name, words) in enumerate(zip(feature.get_feature_names_out(), feature.words(), strict=True)):
        shares = proportions[:, index]
        # A note of a word or two is wholly one topic by chance, and so counts for less.
        typical_first = np.argsort(-shares * lengths / (lengths + 3), kind="stable")
        summary = TopicSummary(
            index + 1,
            name,
            words,
            share=float(shares.mean()),
            weight=None if weights is None else float(weights[index]),
            coherence=coherence(present[:, [columns[word] for word in words][:COHERENT]]),
            examples=_distinct(notes, typical_first) if words else [],
        )
        topics.append(summary)
    return sorted(topics, key=lambda t: -(t.share if t.weight is None else t.weight)), proportions


def coherence(present: Any) -> float:
    """The mean normalised pointwise mutual information of pairs of words, from a matrix of notes by words."""
    first, second = np.triu_indices(present.shape[1], 1)
    joint = (present.T.astype(float) @ present).toarray() / present.shape[0]
    both, chance = joint[first, second], joint[first, first] * joint[second, second]
    some = (both > 0) & (both < 1)
    scores = np.where(both > 0, 1.0, -1.0)
    scores[some] = np.log(both[some] / chance[some]) / -np.log(both[some])
    return float(scores.mean()) if len(scores) else 0.0


def gaps(
    feature: Topics, notes: Sequence[Note], labels: Sequence[str], costs: Sequence[float]
) -> list[GuidanceGap]:
    """Trains the feature's model again at each C, with all else as it was."""
    model, counts = feature.model_, feature.vocabulary_.transform(notes)
    if "C" not in model.get_params():
        raise SemclfError("Only medlda and variational-medlda have a C, and so a gap.")
    fitted = (
        clone(model).set_params(**model.tuned_ | {"C": C}).fit(counts, labels) for C in sorted(set(costs))
    )
    return [GuidanceGap(each.C, each.guided_score_, each.score(counts, labels)) for each in fitted]


def _distinct(notes: Sequence[Note], rows: np.ndarray) -> list[int]:
    chosen: dict[str, int] = {}
    for row in map(int, rows):
        chosen.setdefault(notes[row].text, row)
        if len(chosen) == EXAMPLES:
            break
    return list(chosen.values())
