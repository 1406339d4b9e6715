"""Our tokens behind spaCy's interface."""

from collections.abc import Callable, Iterable
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab

from semclf.extraction.matcher import Matcher
from semclf.extraction.tables import items, shipped
from semclf.extraction.tokens import tokenize

NAME = "semclf.Tokenizer.v1"
KEPT_WHOLE = 99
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
        listed = dict(shipped("layout", "role", "words"))["whole"]
        self._matcher = Matcher.build(dict.fromkeys(items(listed), KEPT_WHOLE), {}, {})

    def __call__(self, text: str) -> Doc:
        tokens = tokenize(text)
        starts, ends = tokens.starts, tokens.ends
        firsts, lasts, values, _ = self._matcher.match(tokens, np.array([len(text)]))
        opens = np.ones(len(starts) + 1, bool)
        for first, last in zip(firsts[values == KEPT_WHOLE], lasts[values == KEPT_WHOLE], strict=True):
            alone = "/" not in (text[first - 1 : first], text[last : last + 1])
            if alone and text[first:last].split() == [text[first:last]]:
                opens[starts.searchsorted(first) + 1 : starts.searchsorted(last)] = False
        starts, ends = starts[opens[:-1]], ends[opens[1:]]

        # One blank belongs to the token before it. Any other white space is a token, as spaCy has it.
        spaces = np.frombuffer((text + "\n").encode("utf-32-le", "surrogatepass"), np.uint32)[ends] == ord(
            " "
        )
        bounds = np.concatenate([[0], np.column_stack([starts, ends + spaces]).ravel(), [len(text)]])
        blanks = np.zeros(len(bounds) - 1, bool)
        blanks[1::2] = spaces
        used = bounds[:-1] < bounds[1:]
        pieces = zip(bounds[:-1][used].tolist(), (bounds[1:] - blanks)[used].tolist(), strict=True)
        doc = Doc(self.vocab, words=[text[a:b] for a, b in pieces], spaces=blanks[used].tolist())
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


@registry.tokenizers(NAME)
def make_tokenizer() -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab)
