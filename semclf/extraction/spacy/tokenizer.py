"""Our tokens behind spaCy's interface."""

from collections.abc import Callable, Iterable
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab

from semclf.extraction.lexicon.roles import words_for
from semclf.extraction.scan.matcher import Matcher
from semclf.extraction.scan.tokens import BLANK, code_points, tokenize
from semclf.kernels import loop, step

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
        texts, codes = tokenize([text]), code_points(text + "\n")
        phrases = self._matcher.match(texts, np.array([len(text)], np.int64))
        pieces = np.empty((3, len(codes)), np.int64)
        starts, ends, blanks = pieces[:, : _cut(codes, texts.tokens, phrases, pieces)].tolist()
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


@loop
def _cut(codes: np.ndarray, tokens: np.ndarray, phrases: np.ndarray, pieces: np.ndarray) -> int:
    """Fills in each token's start and end, and whether a blank follows, and gives their number.

    One blank belongs to the token before it. Any other white space is a token, as spaCy has it.
    """
    size = len(codes) - 1
    count = at = t = p = 0
    while at < size:
        end, blank = tokens[t].start if tokens[t].start < size else size, False
        if end == at:
            while p + 1 < len(phrases) and phrases[p].start < at:
                p += 1
            whole = phrases[p].start == at and phrases[p].value == KEPT_WHOLE
            end = phrases[p].end if whole and _is_alone(codes, at, phrases[p].end) else tokens[t].end
            blank = codes[end] == BLANK
            while tokens[t].start < end:
                t += 1
        pieces[0, count], pieces[1, count], pieces[2, count] = at, end, blank
        count, at = count + 1, end + blank
    return count


@step
def _is_alone(codes: np.ndarray, start: int, end: int) -> bool:
    """Whether the shorthand has no space in it, and is no part of a longer one."""
    for i in range(start, end):
        if codes[i] <= BLANK:
            return False
    return bool(codes[start - 1] != SLASH and codes[end] != SLASH)


@registry.tokenizers(NAME)
def make_tokenizer() -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab)
