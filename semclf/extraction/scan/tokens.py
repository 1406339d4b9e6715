"""Cuts text into runs of letters, numbers and single symbols, and gives each a key that ignores case.

So `1ppd`, `+LOC`, `2.No` and `n/v/d` fall apart however they were spaced, and tokenised text such as
`s / p` has the same keys as `s/p`.

The kernels of this package are plain loops that fill the arrays they are given. Each NumPy function inside
one would add tenths of a second to the first run, which compiles them.
"""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from semclf.extraction.lexicon.roles import words_for
from semclf.kernels import loop, step

SPACE, WORD, NUMBER, SYMBOL, YEAR, DASH, GLUE, END = range(8)
"""A DASH stands between words with a space beside it. GLUE is a tight hyphen, full stop or quote.

The matcher puts an END after each sentence.
"""

SEED, PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)  # FNV-1a
APOSTROPHE, QUOTE, HYPHEN, STOP, BLANK, S = map(ord, "'\"-. s")
RUN_ON, RUN_ON_END = map(ord, *words_for("run on"))
LOOKALIKES = dict.fromkeys("‘’´`ʼ", "'") | dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("“”", '"')


def _characters() -> tuple[np.ndarray, np.ndarray]:
    """The plain lower-case form and the shape of each character up to the mathematical symbols."""
    plain = [LOOKALIKES.get(c) or unicodedata.normalize("NFD", c.lower())[0] for c in map(chr, range(0x2220))]
    shapes = [
        WORD if c.isalpha() or unicodedata.combining(c)
        else NUMBER if c in "0123456789"
        else SYMBOL if c.isprintable() and not c.isspace()
        else SPACE
        for c in plain
    ]  # fmt: skip
    return np.array([ord(c) for c in plain], np.uint32), np.array(shapes, np.uint8)


PLAIN, SHAPES = _characters()


TOKEN = np.dtype(
    [("key", "u8"), ("stem", "u8"), ("start", "i4"), ("end", "i4"), ("shape", "i4"), ("word", "i4")]
)
"""The stem is the key without a possessive ending. `word` is its place among the distinct tokens."""
BETWEEN = "\n;\n   "
"""What follows each text. The symbol keeps it from the next, and the spaces spare the loops a bounds test."""


class TokenizedTexts(NamedTuple):
    """Several texts as one. All offsets count from the start of the first."""

    tokens: np.ndarray
    distinct: np.ndarray
    """The tokens without most of their repeats, so that a word is looked up about once."""
    characters: np.ndarray
    """In their plain form."""
    origins: list[int]
    """Where each text begins, and where one more would."""


def code_points(text: str) -> np.ndarray:
    """Writable, since Numba is slow to take any other array. The byte order mark is left out."""
    return np.frombuffer(bytearray(text, "utf-32", "surrogatepass"), np.uint32, offset=4)


def tokenize(texts: Sequence[str]) -> TokenizedTexts:
    characters = code_points(BETWEEN.join([*texts, ""]))
    tokens = np.empty(len(characters), TOKEN)
    tokens = tokens[: _cut(characters, np.empty(len(characters), np.uint8), PLAIN, SHAPES, tokens)]
    distinct = np.empty(len(tokens), TOKEN)
    count = _gather(tokens, np.zeros(1 << len(tokens).bit_length(), np.int32), distinct)
    origins = list(accumulate([len(text) + len(BETWEEN) for text in texts], initial=0))
    return TokenizedTexts(tokens, distinct[:count], characters, origins)


@loop
def _cut(
    plain: np.ndarray, classes: np.ndarray, plain_of: np.ndarray, shape_of: np.ndarray, tokens: np.ndarray
) -> int:
    """Makes the characters plain, fills in the tokens, and gives their number."""
    for i in range(len(plain)):
        code = plain[i]
        if code < len(plain_of):
            plain[i] = plain_of[code]
            classes[i] = shape_of[code]
        elif code == 0xFEFF or code == 0x3000:
            plain[i] = BLANK
            classes[i] = SPACE
        else:
            classes[i] = SYMBOL

    count = i = 0
    while i < len(plain):
        shape, start, key = classes[i], i, SEED
        if shape == SPACE:
            i += 1
            continue
        if plain[i] == STOP and classes[i + 1] == NUMBER and classes[i - 1] == SPACE:
            shape = NUMBER
        while True:
            key = (key ^ plain[i]) * PRIME
            i += 1
            if plain[i] == RUN_ON and plain[i + 1] == RUN_ON_END and i - start > 2 and classes[i + 2] != WORD:
                break  # no word ends so: a diagnosis has been run into the narrative
            if shape == SYMBOL or classes[i] != shape:
                inner = plain[i] == (STOP if shape == NUMBER else APOSTROPHE) and classes[i + 1] == shape
                if shape == SYMBOL or not inner or _possessive(plain, classes, i):
                    break
        token = tokens[count]
        token.stem = key
        length = _possessive(plain, classes, i) if shape == WORD else 0
        if length:
            key = (((key ^ np.uint64(APOSTROPHE)) * PRIME) ^ np.uint64(S)) * PRIME
            i += length
        elif shape == NUMBER and i - start == 4 and classes[start + 2] == NUMBER:
            century = (np.int64(plain[start]) - 48) * 10 + plain[start + 1] - 48
            shape = YEAR if 19 <= century <= 20 else NUMBER
        elif shape == SYMBOL and (plain[start] == STOP or plain[start] == QUOTE):
            shape = GLUE
        token.start, token.end, token.shape, token.key = start, i, shape, key
        count += 1

    for t in range(1, count - 1):
        before, after = tokens[t - 1].end, tokens[t + 1].start
        if plain[tokens[t].start] == HYPHEN and classes[before - 1] != SYMBOL != classes[after]:
            tokens[t].shape = GLUE if before + 1 == after else DASH
    return count


@loop
def _gather(tokens: np.ndarray, latest: np.ndarray, distinct: np.ndarray) -> int:
    """Fills in the distinct tokens, and gives their number. `latest` is a hash table without probing."""
    count = 0
    for token in tokens:
        slot = np.int64(token.key & np.uint64(len(latest) - 1))
        if count == 0 or distinct[latest[slot]].key != token.key:
            distinct[count], latest[slot] = token, count
            count += 1
        token.word = latest[slot]
    return count


@step
def _possessive(plain: np.ndarray, classes: np.ndarray, start: int) -> int:
    """The length of the `'s` here, which tokenised text spaces out, or 0."""
    i = start + (plain[start] == BLANK)
    if plain[i] != APOSTROPHE:
        return 0
    i += 1 + (plain[i + 1] == BLANK)
    return i + 1 - start if plain[i] == S and classes[i + 1] != WORD else 0
