"""Our tokens behind spaCy's interface."""

from collections.abc import Callable, Iterable
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab

from semclf.extraction.layout.roles import words_for
from semclf.extraction.scan.matcher import Matcher, match
from semclf.extraction.scan.tokens import BLANK, code_points, tokenize
from semclf.kernels import kernel

NAME = "semclf.Tokenizer.v1"
KEPT_WHOLE = 99
SLASH = ord("/")
_TEXTS: WeakKeyDictionary[Doc, str] = WeakKeyDictionary()


def text_of(doc: Doc) -> str:
    """spaCy joins `doc.text` from the tokens each time, which takes longer than all of extraction."""
    if doc not in _TEXTS:
        _TEXTS[doc] = doc.text
    return _TEXTS[doc]


class Tokenizer:
    """Splits wherever letters, digits and symbols meet, except in listed shorthand such as `s/p`."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab
        listed = words_for("whole")
        self._matcher = Matcher.build(dict.fromkeys(listed, KEPT_WHOLE), {}, {})

    def __call__(self, text: str) -> Doc:
        starts, ends, blanks = _pieces(code_points(text), *self._matcher).tolist()
        words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        doc = Doc(self.vocab, words=words, spaces=blanks)
        _TEXTS[doc] = text
        return doc

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return b""

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Tokenizer":
        return self

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        """It has no state."""

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> "Tokenizer":
        return self


@kernel()
def _pieces(codes: np.ndarray, phrases: np.ndarray, endings: np.ndarray, spellings: np.ndarray) -> np.ndarray:
    """Three rows: each token's start and end, and whether a blank follows.

    One blank belongs to the token before it. Any other white space is a token, as spaCy has it.
    """
    size, tokens = len(codes), tokenize(codes)
    cuts, blanks = np.zeros(size + 1, np.bool_), np.zeros(size + 1, np.int64)
    cuts[0] = cuts[-1] = True
    for start, end in zip(tokens.starts, tokens.ends):  # noqa: B905
        blank = end < size and codes[end] == BLANK
        cuts[start] = cuts[end + blank] = True
        blanks[end + blank] = blank
    firsts, lasts, values, _ = match(tokens, np.full(1, size), phrases, endings, spellings)
    for phrase in np.flatnonzero(values == KEPT_WHOLE):
        first, last = firsts[phrase], lasts[phrase]
        alone = tokens.characters[first - 1] != SLASH and tokens.characters[last] != SLASH
        if alone and (codes[first:last] > BLANK).all():
            cuts[first + 1 : last] = False
    bounds = np.flatnonzero(cuts)
    return np.vstack((bounds[:-1], bounds[1:] - blanks[bounds[1:]], blanks[bounds[1:]]))


@registry.tokenizers(NAME)
def make_tokenizer() -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab)
