"""Finds the longest known phrase at each token, in time that does not depend on how many are known."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from semclf.extraction.scan.tokens import (
    BETWEEN,
    DASH,
    END,
    GLUE,
    NUMBER,
    PRIME,
    SEED,
    WORD,
    TokenizedTexts,
    tokenize,
)
from semclf.kernels import loop, step

ABSENT, PREFIX = -2, -1
MIX = np.uint64(0x9E3779B97F4A7C15)
SHORTEST_STEM, SHORTEST_RESPELT, LONGEST_ENDING = 3, 5, 10
PHRASE = np.dtype([("start", "i4"), ("end", "i4"), ("value", "i4")])
LONE_WORD = np.dtype([("stem", "u8"), ("value", "i4"), ("opens", "i4")])
"""A token by itself: its stem as we spell it, its value if any, and whether it opens a longer phrase."""
MORE = np.uint64(1)
"""A word that opens a longer phrase is also entered with this key after it."""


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
        backwards = {ending[:-i:-1]: PREFIX for ending in endings for i in range(2, len(ending) + 1)}
        backwards |= {ending[::-1]: value for ending, value in endings.items()}
        key_of = _word_keys(list(set(spellings.values())))
        return cls(
            _table(phrases, phrases.values()),
            _table(backwards, backwards.values()),
            _table(spellings, map(key_of.__getitem__, spellings.values())),
        )

    def match(self, texts: TokenizedTexts, sentence_ends: np.ndarray) -> np.ndarray:
        """The start, end and value of each phrase or lone token, with an END after each sentence."""
        words = np.empty(len(texts.distinct), LONE_WORD)
        _read_words(texts.distinct, texts.characters, *self, words)
        found = np.empty(len(texts.tokens) + len(sentence_ends), PHRASE)
        return found[: _match(texts.tokens, words, sentence_ends, self.phrases, found)]


def _word_keys(words: list[str]) -> dict[str, int]:
    tokens, _, _, origins = tokenize(words)
    last = tokens["start"].searchsorted(np.array(origins[1:]) - len(BETWEEN)) - 1
    return dict(zip(words, tokens["key"][last].view(np.int64).tolist(), strict=True))


def _table(phrases: Iterable[str], values: Iterable[int]) -> np.ndarray:
    """Its rows are never all used, and their number is a power of two."""
    tokens, _, _, origins = tokenize(list(phrases))
    ends = np.array(origins[1:], np.int64) - len(BETWEEN)
    most = len(tokens) - len(ends) + int(np.count_nonzero(tokens["key"] != tokens["stem"]))
    table = np.full((2 << most.bit_length(), 2), ABSENT, np.int64)
    _fill(table, tokens, ends, np.fromiter(values, np.int64))
    return table


@step
def _slot(table: np.ndarray, key: np.uint64) -> Any:
    slot = np.int64((key * MIX) >> np.uint64(33)) & (len(table) - 1)
    while table[slot, 1] != ABSENT and table[slot, 0] != np.int64(key):
        slot = (slot + 1) & (len(table) - 1)
    return slot


@step
def _get(table: np.ndarray, key: np.uint64) -> Any:
    return table[_slot(table, key), 1]


@step
def _extend(phrase: np.uint64, word: np.uint64) -> np.uint64:
    return (phrase ^ (phrase >> np.uint64(29))) * MIX + word


@step
def _put(table: np.ndarray, key: np.uint64, value: np.int64) -> None:
    slot = _slot(table, key)
    if value != PREFIX or table[slot, 1] == ABSENT:
        table[slot, 0], table[slot, 1] = np.int64(key), value


@loop
def _fill(table: np.ndarray, tokens: np.ndarray, ends: np.ndarray, values: np.ndarray) -> None:
    """Enters each phrase with its value, and each of its beginnings as a PREFIX."""
    t = 0
    for line in range(len(ends)):
        prefix, whole, count = SEED, SEED, 0
        while tokens[t].start < ends[line]:
            token = tokens[t]
            if token.shape != DASH and token.shape != GLUE:
                if count == 1:
                    _put(table, _extend(prefix, MORE), np.int64(PREFIX))
                count += 1
                whole, prefix = _extend(prefix, token.key), _extend(prefix, token.stem)
                _put(table, prefix, np.int64(PREFIX))
            t += 1
        if whole != SEED:
            _put(table, whole, values[line])
        t += 1


@loop
def _read_words(
    tokens: np.ndarray, characters: np.ndarray, phrases: np.ndarray, endings: np.ndarray,
    spellings: np.ndarray, words: np.ndarray,
) -> None:  # fmt: skip
    """Fills in what each token is by itself."""
    for t in range(len(tokens)):
        token, word = tokens[t], words[t]
        long = token.end - token.start >= SHORTEST_RESPELT
        respelt = _get(spellings, _extend(SEED, token.stem)) if long else ABSENT
        word.stem = token.stem if respelt == ABSENT else np.uint64(respelt)
        word.value = _value(phrases, SEED, token, word)
        word.opens = _get(phrases, _extend(_extend(SEED, word.stem), MORE)) != ABSENT
        if word.value < 0 and token.shape == WORD:
            word.value = _by_ending(endings, characters, token)


@step
def _value(phrases: np.ndarray, prefix: np.uint64, token: Any, word: Any) -> Any:
    """That of the phrase which this token would end. A possessive is tried as written, and then bare."""
    owned = ABSENT if token.key == token.stem else _get(phrases, _extend(prefix, token.key))
    return owned if owned >= 0 else _get(phrases, _extend(prefix, word.stem))


@step
def _by_ending(endings: np.ndarray, characters: np.ndarray, token: Any) -> Any:
    """The value of a word's longest known ending."""
    value, ending, i = ABSENT, SEED, token.end - 1
    while i >= token.start + SHORTEST_STEM and i >= token.end - LONGEST_ENDING:
        ending = (ending ^ characters[i]) * PRIME
        found = _get(endings, _extend(SEED, ending))
        if found == ABSENT:
            break
        value = value if found == PREFIX else found
        i -= 1
    return value


@loop
def _match(
    tokens: np.ndarray, words: np.ndarray, sentence_ends: np.ndarray, phrases: np.ndarray, matches: np.ndarray
) -> int:
    size = len(tokens)
    count = t = end = 0
    for limit in sentence_ends:
        while t < size and tokens[t].start < limit:
            if tokens[t].shape == GLUE:
                t += 1
                continue
            first = words[tokens[t].word]
            value = first.value if first.value >= 0 else tokens[t].shape
            last, prefix = t, _extend(SEED, first.stem)
            for u in range(t + 1, size if first.opens else 0):
                token = tokens[u]
                if token.start >= limit:
                    break
                if token.shape == DASH or token.shape == GLUE:
                    continue
                found = _value(phrases, prefix, token, words[token.word])
                if found == ABSENT:
                    break
                if found >= 0 and not _runs_on(tokens, u):
                    value, last = found, u
                prefix = _extend(prefix, words[token.word].stem)
            end = tokens[last].end
            matches[count].start, matches[count].end, matches[count].value = tokens[t].start, end, value
            count += 1
            t = last + 1
        matches[count].start, matches[count].end, matches[count].value = end, end, END
        count += 1
    return count


@step
def _runs_on(tokens: np.ndarray, t: int) -> Any:
    """Whether a word is joined to this number, which then ends no phrase: "L 5th"."""
    return tokens[t].shape == NUMBER and tokens[t + 1].start == tokens[t].end and tokens[t + 1].shape == WORD
