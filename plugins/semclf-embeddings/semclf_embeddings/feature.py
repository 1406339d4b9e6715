"""The feature `embeddings`."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from semclf import Note
from semclf.errors import SemclfError
from semclf.learning.terms import as_notes
from semclf_embeddings.encoder import Encoder, open_encoder


class Embeddings(TransformerMixin, BaseEstimator):
    """A sentence embedding of the text, from an ONNX model.

    Parameters
    ----------
    model : str, default="Xenova/all-MiniLM-L6-v2"
        A name on the Hugging Face hub, or a folder that holds `tokenizer.json` and `model.onnx`.
    window : int, default=256
        How many tokens the model reads at a time. A longer text gets the mean of its windows.

    Examples
    --------
    >>> Embeddings().fit_transform(["Quit smoking in 1998."]).shape
    (1, 384)
    """

    needs_findings = False
    neighbours = 0
    """The sentences beside those that a filter selects would dilute their embedding."""

    def __init__(self, model: str = "Xenova/all-MiniLM-L6-v2", window: int = 256) -> None:
        self.model = model
        self.window = window

    def fit(self, notes: Sequence[Note | str], y: object = None) -> Self:
        if not isinstance(self.window, int) or self.window < 8:
            raise SemclfError(f"window must be a whole number from 8, not '{self.window}'.")
        self.digest_ = open_encoder(self.model, self.window).digest
        return self

    def transform(self, notes: Sequence[Note | str]) -> np.ndarray:
        encoder = open_encoder(self.model, self.window)
        if encoder.digest != self.digest_:
            raise SemclfError(f"'{self.model}' has other weights than it had in training. Train again.")
        return np.array([_embedded(encoder, note.text) for note in as_notes(notes)], dtype=float)


_embedded = lru_cache(20_000)(Encoder.embed)
"""Each fold of a comparison asks for the same texts. They are remembered in memory alone."""
