"""A note's most probable topics, under a trained model."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from semclf.learning.model import Model
from semclf.learning.topics.features import Topics
from semclf.notes import Note, as_note


class Topic(Struct, frozen=True, gc=False):
    """One of a note's topics."""

    number: int
    name: str
    share: float
    words: dict[str, float]
    """The topic's most probable words, with their probabilities."""


def top_topics(model: Model, notes: Iterable[str | Note], most: int = 3, words: int = 8) -> list[list[Topic]]:
    """Give each note's most probable topics.

    Parameters
    ----------
    model : Model
        One that was trained with a topic feature, such as `lda:50`.
    notes : list of str or Note
        A note gets no topics if the model has none, or knows none of its words.
    most : int, default 3
        How many topics to give for each note.
    words : int, default 8
        How many words to give for each topic, up to 20.

    Examples
    --------
    >>> import semclf
    >>> from semclf.api.topics import top_topics
    >>> model = semclf.train("demo:triage", label="infection", features="lda:5", classifier="logistic")
    >>> len(top_topics(model, ["Fever and cough."], most=2)[0])
    2
    """
    given = [as_note(note) for note in notes]
    if not (found := topic_feature(model)) or not given:
        return [[] for _ in given]
    _, feature = found
    counts = feature.vocabulary_.transform(prepared_for(model, feature, given))
    names, vocabularies = feature.get_feature_names_out().tolist(), feature.words(words)
    proportions = feature.model_.infer(counts)
    best = np.argsort(-proportions, axis=1, kind="stable")[:, :most].tolist()
    return [
        [Topic(topic + 1, names[topic], row[topic], vocabularies[topic]) for topic in top if known]
        for row, top, known in zip(proportions.tolist(), best, counts.getnnz(axis=1).tolist(), strict=True)
    ]


def topic_feature(model: Model) -> tuple[str, Topics] | None:
    return next(((name, f) for name, f in model.learner.features.items() if isinstance(f, Topics)), None)


def prepared_for(model: Model, feature: Topics, notes: Sequence[Note]) -> Sequence[Note]:
    return model.extraction.extract_all(notes, concepts=["findings"]) if feature.needs_findings else notes
