"""The collapsed Gibbs sweep that LDA, sLDA and MedLDA share.

Given its auxiliary variable, a label's likelihood under either supervised model is exp(pull·s - grip·s²/2),
where s is the note's score: its mean topic weight. So one factor serves both, and LDA has no labels.

A draw is one long chain of dependent instructions. Tokens are therefore redrawn in rounds, one from each
of `ROUND` notes, and the processor overlaps their chains.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from semclf.kernels import kernel
from semclf.learning.topics.lanes import (
    WIDTH,
    below,
    count_below,
    cumulate,
    exp,
    load,
    pick,
    prefetch,
    spread,
    store,
)

ROUND = 16


class Block(NamedTuple):
    """Tokens in the order of their visits."""

    words: np.ndarray
    notes: np.ndarray
    topics: np.ndarray
    rounds: np.ndarray
    """Where each round begins, and then where the last ends."""


class Tables(NamedTuple):
    """Padded, with a column for each topic."""

    by_word: np.ndarray
    by_note: np.ndarray
    alpha: np.ndarray


class LabelFactors(NamedTuple):
    weights: np.ndarray
    """Padded, responses by topics."""
    slope: np.ndarray
    """Notes by responses: the factor's first derivative in the sum of a note's token weights."""
    curve: np.ndarray
    """Its second derivative."""


@kernel()
def schedule(starts: np.ndarray, ends: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, ...]:
    """The tokens of a span of each note, with their notes and rounds. `order` has the longest span first."""
    size = (ends[order] - starts[order]).sum()
    tokens, notes, rounds = np.empty(size, np.uint32), np.empty(size, np.uint32), np.zeros(size + 1, np.int64)
    visit = count = 0
    for first in range(0, len(order), ROUND):
        for position in range(ends[order[first]] - starts[order[first]]):
            for note in order[first : first + ROUND]:
                if starts[note] + position < ends[note]:
                    tokens[visit], notes[visit] = starts[note] + position, note
                    visit += 1
            count += 1
            rounds[count] = visit
    return tokens, notes, rounds[: count + 1].copy()


@kernel(nogil=True)
def tally(table: np.ndarray, rows: np.ndarray, topics: np.ndarray) -> None:
    for token in range(len(rows)):
        table[rows[token], topics[token]] += 1


@kernel(nogil=True)
def tally_sizes(by_note: np.ndarray, longest: int) -> np.ndarray:
    """For each count and topic, how many notes have so many tokens of it."""
    histogram = np.zeros((longest + 1, by_note.shape[1]), np.int32)
    for note in range(len(by_note)):
        for topic in range(by_note.shape[1]):
            histogram[np.uint32(by_note[note, topic]), topic] += 1
    return histogram


@njit(inline="always")
def _uniforms(key: np.uint64) -> tuple[np.float32, np.float32]:
    """Two numbers in [0, 1) from a counter, by SplitMix64."""
    bits = key * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    scale = np.float32(2.0**-24)
    high, low = np.int32(bits >> np.uint64(40)), np.int32((bits >> np.uint64(16)) & np.uint64(0xFFFFFF))
    return np.float32(high) * scale, np.float32(low) * scale


@kernel(nogil=True, error_model="numpy")
def sweep(
    block: Block,
    tables: Tables,
    totals: np.ndarray,
    beta: np.float32,
    labels: LabelFactors | None,
    seed: np.uint64,
) -> np.ndarray:
    """Redraws the block's topics and updates the tables. Returns the change in each topic's total."""
    words, notes, topics, rounds = block
    by_word, by_note, alpha = tables
    n_topics, width = len(totals), by_word.shape[1]
    one, last = np.float32(1), np.uint64(len(words) - 1)
    mass, change = np.ones(width, np.float32), np.zeros(width, np.float32)
    inverse, running = np.empty(width, np.float32), np.empty((ROUND, width), np.float32)
    mass[:n_topics] = totals + beta * len(by_word)
    if labels is not None:
        weights, slope, curve = labels
    for turn in range(len(rounds) - 1):
        start, end = np.uint64(rounds[turn]), np.uint64(rounds[turn + 1])
        for token in range(start, end):
            word, note, old = words[token], notes[token], topics[token]
            by_word[word, old] -= one
            by_note[note, old] -= one
            change[old] -= one
            if labels is not None:
                for response in range(len(weights)):
                    slope[note, response] -= curve[note, response] * weights[response, old]
        for at in range(0, width, WIDTH):
            store(inverse, at, spread(1) / (load(mass, at) + load(change, at)))
        for token in range(start, end):
            word, note, old = words[token], notes[token], topics[token]
            coming, row = min(token + np.uint64(ROUND), last), token - start
            next_word, next_note = words[coming] * width, notes[coming] * width
            if labels is not None:
                level = np.float32(0)  # the old topic's exponent, taken from all to keep them in range
                for response in range(len(weights)):
                    own = weights[response, old]
                    level += own * (slope[note, response] + np.float32(0.5) * curve[note, response] * own)
            total = spread(0)
            for at in range(0, width, WIDTH):
                prefetch(by_word, next_word + at)
                prefetch(by_note, next_note + at)
                chance = (load(by_word, word * width + at) + spread(beta)) * load(inverse, at)
                chance *= load(by_note, note * width + at) + load(alpha, at)
                if labels is not None:
                    exponent = spread(-level)
                    for response in range(len(weights)):
                        weight = load(weights, response * width + at)
                        bend = spread(np.float32(0.5) * curve[note, response]) * weight
                        exponent += weight * (spread(slope[note, response]) + bend)
                    chance *= exp(exponent)
                total += chance
                store(running, np.int64(row) * width + at, total)
            # Draw a lane by its total, and then one of the topics that lie in that lane.
            first, second = _uniforms(seed + token)
            sums = cumulate(total)
            drawn = count_below(sums, spread(pick(sums, WIDTH - 1) * first))
            if width > WIDTH:
                limit, passed = total * spread(second), spread(0)
                for at in range(0, width - WIDTH, WIDTH):
                    passed += below(load(running, np.int64(row) * width + at), limit)
                drawn += WIDTH * np.int64(pick(passed, drawn % WIDTH))
            topics[token] = drawn if drawn < n_topics else old  # rounding may point at padding
        for token in range(start, end):
            word, note, new = words[token], notes[token], topics[token]
            by_word[word, new] += one
            by_note[note, new] += one
            change[new] += one
            if labels is not None:
                for response in range(len(weights)):
                    slope[note, response] += curve[note, response] * weights[response, new]
    return change[:n_topics].astype(np.int64)
