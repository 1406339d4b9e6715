"""Topics of notes under fixed word probabilities. There is no randomness, and no note affects another.

Each kernel takes a CSR matrix of counts as `starts`, `words` and `repeats`. The other arrays are padded.
"""

from typing import Any

import numpy as np
from numba import njit

from semclf.kernels import kernel
from semclf.learning.topics.lanes import WIDTH, across, exp, load, spread, store


@kernel(nogil=True, error_model="numpy")
def collapsed(
    starts: np.ndarray,
    words: np.ndarray,
    repeats: np.ndarray,
    by_word: np.ndarray,
    alpha: np.ndarray,
    passes: int,
    by_note: np.ndarray,
) -> None:
    """Fills `by_note` with expected topic counts, by Gibbs updates with means in place of draws (CVB0)."""
    width = by_word.shape[1]
    beliefs = np.empty((np.diff(starts).max() if len(words) else 0, width), np.float32)
    fresh = np.empty(width, np.float32)
    for note in range(len(starts) - 1):
        first, size, row = starts[note], starts[note + 1] - starts[note], note * width
        beliefs[:size] = 0
        for _ in range(passes):
            # All of a note's words are updated from the same counts, so their order does not matter.
            fresh[:] = 0
            for entry in range(size):
                word, own, total = words[first + entry] * width, entry * width, spread(0)
                for at in range(0, width, WIDTH):
                    others = load(by_note, row + at) - load(beliefs, own + at)
                    chance = load(by_word, word + at) * (others + load(alpha, at))
                    store(beliefs, own + at, chance)
                    total += chance
                scale = spread(np.float32(1) / across(total))
                for at in range(0, width, WIDTH):
                    belief = load(beliefs, own + at) * scale
                    store(beliefs, own + at, belief)
                    store(fresh, at, load(fresh, at) + belief * spread(repeats[first + entry]))
            for at in range(0, width, WIDTH):
                store(by_note, row + at, load(fresh, at))


@njit(inline="always")
def _exp_digamma(x: Any) -> Any:
    """Three steps of digamma's recurrence, and then its asymptotic series."""
    one, far = spread(1), x + spread(2.5)
    steps = one / x + one / (x + one) + one / (x + spread(2))
    return (far + spread(1 / 24) / far) * exp(spread(0) - steps)


@kernel(nogil=True, error_model="numpy")
def mean_field(
    starts: np.ndarray,
    words: np.ndarray,
    repeats: np.ndarray,
    by_word: np.ndarray,
    alpha: np.ndarray,
    passes: int,
    by_note: np.ndarray,
    tilt: np.ndarray,
    expected: np.ndarray,
) -> None:
    """The E step of Blei, Ng and Jordan (2003), with each note's topics weighted by its row of `tilt`.

    Fills `by_note` with expected topic counts, and adds the words' to `expected`.
    """
    width = by_word.shape[1]
    favour = np.empty(width, np.float32)
    for note in range(len(starts) - 1):
        row = note * width
        for done in range(passes):
            for at in range(0, width, WIDTH):
                gamma = load(by_note, row + at) + load(alpha, at) if done else spread(1)
                store(favour, at, _exp_digamma(gamma) * load(tilt, row + at))
                store(by_note, row + at, spread(0))
            for entry in range(starts[note], starts[note + 1]):
                word, total = words[entry] * width, spread(0)
                for at in range(0, width, WIDTH):
                    total += load(by_word, word + at) * load(favour, at)
                scale = spread(repeats[entry] / across(total))
                for at in range(0, width, WIDTH):
                    belief = load(by_word, word + at) * load(favour, at) * scale
                    store(by_note, row + at, load(by_note, row + at) + belief)
                    if done == passes - 1:
                        store(expected, word + at, load(expected, word + at) + belief)
