"""Cuts text into runs of letters, numbers and single symbols, and gives each a key that ignores case.

So `1ppd`, `+LOC`, `2.No` and `n/v/d` fall apart however they were spaced, and tokenised text such as
`s / p` has the same keys as `s/p`.
"""

import unicodedata
from typing import NamedTuple

import numpy as np

from semclf.kernels import kernel

SPACE, WORD, NUMBER, SYMBOL, YEAR, DASH, GLUE, END = range(8)
"""A DASH stands between words with a space beside it. GLUE is a tight hyphen, full stop or quote.

The matcher puts an END after each sentence.
"""

SEED, PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)  # FNV-1a
APOSTROPHE, QUOTE, HYPHEN, STOP, BLANK, S, D, X = map(ord, "'\"-. sdx")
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


class Tokens(NamedTuple):
    starts: np.ndarray
    ends: np.ndarray
    shapes: np.ndarray
    keys: np.ndarray
    stems: np.ndarray
    """The keys without a possessive ending."""
    characters: np.ndarray


def code_points(text: str) -> np.ndarray:
    """Writable, since Numba is slow to take any other array. The byte order mark is left out."""
    return np.frombuffer(bytearray(text, "utf-32", "surrogatepass"), np.uint32, offset=4)


@kernel()
def tokenize(codes: np.ndarray) -> Tokens:
    size = len(codes)
    # Spaces at the end spare the loops a test of the bounds.
    plain, classes = np.full(size + 8, BLANK, np.uint32), np.zeros(size + 8, np.uint8)
    for i, code in enumerate(codes):
        if code < len(PLAIN):
            plain[i], classes[i] = PLAIN[code], SHAPES[code]
        elif code != 0xFEFF and code != 0x3000:
            plain[i], classes[i] = code, SYMBOL

    starts, ends = np.empty(size, np.int32), np.empty(size, np.int32)
    keys, stems, shapes = np.empty(size, np.uint64), np.empty(size, np.uint64), np.empty(size, np.uint8)
    count = i = 0
    while i < size:
        shape, start, key = classes[i], i, SEED
        if shape == SPACE:
            i += 1
            continue
        if plain[i] == STOP and classes[i + 1] == NUMBER and classes[i - 1] == SPACE:
            shape = NUMBER
        while True:
            key = (key ^ plain[i]) * PRIME
            i += 1
            inner = plain[i] == (STOP if shape == NUMBER else APOSTROPHE) and classes[i + 1] == shape
            if i - start > 2 and plain[i] == D and plain[i + 1] == X and classes[i + 2] != WORD:
                break  # no word ends so: a diagnosis has been run into the narrative
            if shape == SYMBOL or not (classes[i] == shape or (inner and not _possessive(plain, classes, i))):
                break
        stems[count] = key
        length = _possessive(plain, classes, i) if shape == WORD else 0
        if length:
            key = (((key ^ np.uint64(APOSTROPHE)) * PRIME) ^ np.uint64(S)) * PRIME
            i += length
        elif shape == NUMBER and i - start == 4 and classes[start + 2] == NUMBER:
            century = (np.int64(plain[start]) - 48) * 10 + plain[start + 1] - 48
            shape = YEAR if 19 <= century <= 20 else NUMBER
        elif shape == SYMBOL and (plain[start] == STOP or plain[start] == QUOTE):
            shape = GLUE
        starts[count], ends[count], shapes[count], keys[count] = start, i, shape, key
        count += 1

    for t in range(1, count - 1):
        if plain[starts[t]] == HYPHEN and classes[ends[t - 1] - 1] != SYMBOL != classes[starts[t + 1]]:
            shapes[t] = GLUE if ends[t - 1] + 1 == starts[t + 1] else DASH
    return Tokens(starts[:count], ends[:count], shapes[:count], keys[:count], stems[:count], plain)


@kernel()
def _possessive(plain: np.ndarray, classes: np.ndarray, start: int) -> int:
    """The length of the `'s` here, which tokenised text spaces out, or 0."""
    i = start + (plain[start] == BLANK)
    if plain[i] != APOSTROPHE:
        return 0
    i += 1 + (plain[i + 1] == BLANK)
    return i + 1 - start if plain[i] == S and classes[i + 1] != WORD else 0
