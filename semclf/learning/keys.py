"""Sets of 64-bit keys as sorted arrays. Sorting and hashing are several times quicker than `np.unique`."""

import numpy as np

BASE = np.uint64(0x9E3779B97F4A7C15)
"""An odd number with well-mixed bits, for hashing."""


def distinct(keys: np.ndarray) -> np.ndarray:
    """In order."""
    keys = np.sort(keys)
    return keys[np.append(True, keys[1:] != keys[:-1])[: len(keys)]]


def find(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The place of each key in a sorted array, or -1. A hash table settles most of many keys at once."""
    if len(keys) <= len(known) + 100:
        return _search(known, keys)
    bits = len(known).bit_length() + 3
    table = np.full(1 << bits, -1, np.int32)
    table[(known.view(np.uint64) * BASE >> 64 - bits).view(np.int64)] = np.arange(len(known))
    places = table.take((keys.view(np.uint64) * BASE >> 64 - bits).view(np.int64)).astype(np.int64)
    taken = (places >= 0).nonzero()[0]
    clashes = taken[known.take(places[taken]) != keys[taken]]
    places[clashes] = _search(known, keys[clashes])
    return places


def _search(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    places = known.searchsorted(keys)
    return np.where(known.take(places, mode="clip") == keys, places, -1) if len(known) else places - 1
