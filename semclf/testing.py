"""Contract checks for the authors of plugins. Each raises AssertionError and says what is wrong."""

import io
import zipfile
from collections.abc import Callable
from itertools import chain, product
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace
from scipy import sparse
from sklearn.base import clone, is_classifier

from semclf.errors import SemclfError
from semclf.extraction.pipeline import DEFAULT, Extraction
from semclf.learning import storage
from semclf.learning.examples import Example
from semclf.learning.model import NO_TASK, Model
from semclf.learning.recipes import Recipe, build
from semclf.notes import Note
from semclf.registry import Registry
from semclf.specs import PluginSpec

Factory = Callable[..., Any]

SURNAME = "Quillfeather"
"""It stands in two notes of one patient."""
COMPLAINTS = {
    "chest": ["Cough and wheezing.", "Cough with dyspnea.", "Dyspnea and wheezing."],
    "gut": ["Nausea and vomiting.", "Vomiting with diarrhea.", "Diarrhea and nausea."],
    "skin": ["Rash and itching.", "Rash with hives.", "Hives and itching."],
}
ASIDES = [
    "Seen in clinic",
    "No fever",
    "Came by car",
    "Slept badly",
    "Works nights",
    "Back in a week",
    "Lives alone",
]
VISITS = ["Takes aspirin", "Pulse 88", "Had an appendectomy"]
"""They make enough notes for a tree whose leaves must each hold twenty."""


def check_classifier(factory: Factory, arguments: str = "", *, multiclass: bool = True) -> None:
    """Check that a classifier learns easy notes, is seeded, survives a model file and ignores its batch.

    Parameters
    ----------
    factory : callable
        What the plugin's hook gives for the name, such as a class.
    arguments : str, default ""
        What would follow the name and a colon, such as `5:b=0.5`.
    multiclass : bool, default True
        Whether it must also learn three classes.

    Examples
    --------
    >>> from sklearn.naive_bayes import MultinomialNB
    >>> from semclf.testing import check_classifier
    >>> check_classifier(MultinomialNB, "alpha=0.5")
    """
    recipe = Recipe("words", _spec(arguments))
    classifier = _blank(recipe, factory).learner.classifier
    _require(
        hasattr(classifier, "__sklearn_tags__") and is_classifier(classifier),
        "It must be a scikit-learn classifier.",
    )
    for classes in (2, 3) if multiclass else (2,):
        examples = _examples(classes)
        decisions = _check(recipe, factory, examples).decide([example.note for example in examples])
        right = np.mean([d.label == e.label for d, e in zip(decisions, examples, strict=True)])
        _require(
            right >= 0.8, f"It must learn {classes} easy classes, but got {right:.0%} of its own notes right."
        )


def check_feature(factory: Factory, arguments: str = "") -> None:
    """Check that a feature names its columns, survives a model file and keeps no word of a single patient.

    Parameters
    ----------
    factory : callable
        What the plugin's hook gives for the name, such as a class.
    arguments : str, default ""
        What would follow the name and a colon, such as `5:b=0.5`.

    Examples
    --------
    >>> from semclf.learning.words import Words
    >>> from semclf.testing import check_feature
    >>> check_feature(Words, "ngrams=2")
    """
    examples = _examples(2)
    model = _check(Recipe(_spec(arguments), "logistic"), factory, examples)
    notes = model.selector.prepare([example.note for example in examples], DEFAULT)
    X, alone = model.learner.transform(notes).X, model.learner.transform(notes[-1:]).X
    _require(len(model.learner.names) == X.shape[1], "get_feature_names_out must name each column.")
    gap = abs(sparse.csr_matrix(alone) - sparse.csr_matrix(X)[-1]).max()
    _require(gap < 1e-6, "A note's row must not depend on the other notes in the batch.")


def check_stage(factory: Factory, arguments: str = "") -> None:
    """Check that a stage gives sound notes, the same in any batch, and that they can be saved.

    Parameters
    ----------
    factory : callable
        What the plugin's hook gives for the name, such as a class.
    arguments : str, default ""
        What would follow the name and a colon, such as `5:b=0.5`.

    Examples
    --------
    >>> from semclf.testing import check_stage
    >>> def first_finding_only():
    ...     from msgspec.structs import replace
    ...     return lambda notes: [replace(note, findings=note.findings[:1]) for note in notes]
    >>> check_stage(first_finding_only)
    """
    texts = [*chain(*COMPLAINTS.values()), "PMH: MI.\nMeds: aspirin 81 mg.\nT 38.5 C", "", "Zzyzx 漢字 ?"]
    notes = [Note(str(number), text) for number, text in enumerate(texts)]
    spec = PluginSpec.parse(_spec(arguments))
    try:
        first, second = (Extraction(stages=(DEFAULT.make_stage(factory, spec),)) for _ in range(2))
        together = [replace(note, lexicon=None) for note in first.extract_all(notes)]
        alone = [replace(second.extract(note), lexicon=None) for note in reversed(notes)]
        saved = msgspec.json.decode(msgspec.json.encode(together), type=list[Note])
    except (SemclfError, msgspec.ValidationError) as error:
        raise AssertionError(str(error)) from error
    _require(together == alone[::-1], "A note's result must not depend on the other notes, or on chance.")
    _require(saved == together, "Its notes must be the same after they are saved. Use tuples, not lists.")


def _check(recipe: Recipe, factory: Factory, examples: list[Example]) -> Model:
    """What features and classifiers both owe to a model."""
    notes = [*(example.note for example in examples), Note("empty", ""), Note("strange", "Zzyzx 漢字 ?")]
    try:
        blank = _blank(recipe, factory).learner
        for part in (*blank.features.values(), blank.classifier):
            clone(part)
        model, twin = (_blank(recipe, factory).fit(examples, jobs=jobs) for jobs in (1, 2))
        decisions, data = model.decide(notes), model.saved
        loaded = Model(model.header, storage.read_learner(data, "The model", blank), model.registry)
        _require(data == twin.saved, "The same seed must give the same model, with any number of jobs.")
        _require(loaded.decide(notes) == decisions, "It must decide alike after it is saved and loaded.")
        for note, decision in list(zip(notes, decisions, strict=True))[::24]:
            scores, alone = (list((d.scores or {}).values()) for d in (decision, model.classify(note)))
            _require(np.isclose(sum(scores), 1) and min(scores) >= 0, "Probabilities must sum to 1.")
            _require(np.allclose(scores, alone, atol=1e-6), "A note's scores must not depend on the batch.")
    except (SemclfError, RuntimeError) as error:
        raise AssertionError(str(error)) from error
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # NumPy stores a string with four bytes to the letter.
        stored = b"".join(map(archive.read, archive.namelist())).replace(b"\0", b"").lower()
    _require(SURNAME.lower().encode() not in stored, "It must not keep a term seen for only one patient.")
    return model


def _examples(classes: int) -> list[Example]:
    examples: list[Example] = []
    for label in list(COMPLAINTS)[:classes]:
        for complaint, aside, visit in product(COMPLAINTS[label], ASIDES, VISITS):
            number = len(examples)
            text = f"{complaint} {aside}. {visit}." + f" Mrs {SURNAME}." * (number < 2)
            examples.append(Example(Note(str(number), text), label, patient=str(max(number, 1))))
    return examples


def _spec(arguments: str) -> str:
    return f"plugin:{arguments}" if arguments else "plugin"


def _blank(recipe: Recipe, factory: Factory) -> Model:
    parts = build(recipe, lambda kind, name: factory if name == "plugin" else Registry().get(kind, name))
    return Model(storage.ModelHeader(NO_TASK, recipe, DEFAULT, {}), parts.learner, Registry())


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)
