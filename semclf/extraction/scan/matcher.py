"""Finds the longest known phrase at each token, in time that does not depend on how many are known."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from semclf.extraction.scan.tokens import (
    DASH,
    END,
    GLUE,
    NUMBER,
    PRIME,
    SEED,
    WORD,
    Tokens,
    code_points,
    tokenize,
)
from semclf.kernels import kernel

ABSENT, PREFIX = -2, -1
MIX = np.uint64(0x9E3779B97F4A7C15)
SHORTEST_STEM, SHORTEST_RESPELT = 3, 5


class Matcher(NamedTuple):
    """Three hash tables, each an array of (key, value) rows.

    A phrase that is not known gets the number of its token's shape, so values start after the shapes.
    """

    phrases: np.ndarray
    endings: np.ndarray
    spellings: np.ndarray

    @classmethod
    def build(
        cls, phrases: Mapping[str, int], endings: Mapping[str, int], spellings: Mapping[str, str]
    ) -> "Matcher":
        """Of phrases with the same tokens, the last wins."""
        backwards = (ending[::-1] for ending in endings)
        starts, shapes, keys, stems, ends = _lines(phrases)
        return cls(
            _table(
                *_phrase_keys(starts, shapes, keys, stems, ends, np.array(list(phrases.values()), np.int64))
            ),
            _table(_word_keys(backwards), np.array(list(endings.values()), np.int64)),
            _table(_word_keys(spellings), _word_keys(spellings.values())),
        )


def _lines(lines: Iterable[str]) -> tuple[np.ndarray, ...]:
    lines = list(lines)
    tokens = tokenize(code_points("\n;\n".join(lines)))  # a semicolon keeps a line from joining the next
    ends = np.cumsum([len(line) + 3 for line in lines]) - 3
    return tokens.starts, tokens.shapes, tokens.keys, tokens.stems, ends


def _word_keys(words: Iterable[str]) -> np.ndarray:
    starts, _, keys, _, ends = _lines(words)
    return keys[starts.searchsorted(ends) - 1].view(np.int64)


@kernel(inline="always")
def _slot(table: np.ndarray, key: Any) -> Any:
    slot = np.int64((np.uint64(key) * MIX) >> np.uint64(33)) & (len(table) - 1)
    while table[slot, 1] != ABSENT and table[slot, 0] != np.int64(key):
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel(inline="always")
def _get(table: np.ndarray, key: Any) -> Any:
    return table[_slot(table, key), 1]


@kernel(inline="always")
def _extend(phrase: np.uint64, word: np.uint64) -> np.uint64:
    return (phrase ^ (phrase >> np.uint64(29))) * MIX + word


@kernel()
def _table(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    size = 2
    while size < 1.5 * len(keys) + 1:
        size *= 2
    table = np.full((size, 2), ABSENT, np.int64)
    for i, key in enumerate(keys):
        slot = _slot(table, key)
        if values[i] != PREFIX or table[slot, 1] == ABSENT:
            table[slot, 0], table[slot, 1] = key, values[i]
    return table


@kernel()
def _phrase_keys(
    starts: np.ndarray,
    shapes: np.ndarray,
    keys: np.ndarray,
    stems: np.ndarray,
    ends: np.ndarray,
    values: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A key for each phrase and for each of its beginnings."""
    found, meanings = np.empty(2 * len(keys), np.int64), np.full(2 * len(keys), PREFIX, np.int64)
    count = t = 0
    for line, end in enumerate(ends):
        prefix = whole = SEED
        while t < len(keys) and starts[t] < end:
            if shapes[t] != DASH and shapes[t] != GLUE:
                whole, prefix = _extend(prefix, keys[t]), _extend(prefix, stems[t])
                found[count] = np.int64(prefix)
                count += 1
            t += 1
        if whole != SEED:
            found[count], meanings[count] = np.int64(whole), values[line]
            count += 1
        t += 1
    return found[:count], meanings[:count]


@kernel()
def match(
    tokens: Tokens, sentence_ends: np.ndarray, phrases: np.ndarray, endings: np.ndarray, spellings: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The start, end and value of each phrase or lone token, and where each sentence's begin."""
    starts, ends, shapes, keys, stems, characters = tokens
    size, most = len(keys), len(keys) + len(sentence_ends)
    firsts, lasts, values = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.int32)
    bounds = np.zeros(len(sentence_ends) + 1, np.int32)
    count = t = 0
    for sentence, limit in enumerate(sentence_ends):
        while t < size and starts[t] < limit:
            if shapes[t] == GLUE:
                t += 1
                continue
            value, last, prefix = int(shapes[t]), t, SEED
            for u in range(t, size):
                if starts[u] >= limit:
                    break
                if u > t and (shapes[u] == DASH or shapes[u] == GLUE):
                    continue
                stem = stems[u]
                if ends[u] - starts[u] >= SHORTEST_RESPELT:
                    respelt = _get(spellings, stem)
                    stem = stem if respelt == ABSENT else np.uint64(respelt)
                owned = ABSENT if keys[u] == stems[u] else _get(phrases, _extend(prefix, keys[u]))
                prefix = _extend(prefix, stem)
                found = _get(phrases, prefix)
                runs_on = u + 1 < size and starts[u + 1] == ends[u] and shapes[u + 1] == WORD
                if max(owned, found) >= 0 and not (u > t and shapes[u] == NUMBER and runs_on):  # "L 5th"
                    value, last = owned if owned >= 0 else found, u
                if found == ABSENT:
                    break
            if value == WORD:
                ending = SEED
                for i in range(ends[t] - 1, max(starts[t] + SHORTEST_STEM, ends[t] - 10) - 1, -1):
                    ending = (ending ^ characters[i]) * PRIME
                    found = _get(endings, ending)
                    value = value if found == ABSENT else found
            firsts[count], lasts[count], values[count] = starts[t], ends[last], value
            count += 1
            t = last + 1
        firsts[count] = lasts[count] = lasts[count - 1] if count else 0
        values[count] = END
        count += 1
        bounds[sentence + 1] = count
    return firsts[:count], lasts[:count], values[:count], bounds
