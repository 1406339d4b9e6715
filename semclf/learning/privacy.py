"""Finds whether a plugin's feature has kept words that only one patient's notes hold, such as a name."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.base import clone

from semclf.errors import SemclfError
from semclf.learning.terms import OWNER, Terms, owners
from semclf.notes import Note

WORD = re.compile(r"[^\W_]{3,30}")
PIECE = 4
"""So many letters of a word, as a stem or a character n-gram has them, may give it away."""
SHARED = -1


def refuse_rare_words(name: str, feature: Any, notes: Sequence[Note], labels: np.ndarray) -> None:
    """`feature` was fitted on the notes."""
    kept = _kept_words(feature) - _kept_words([clone(feature), labels])
    if not kept:
        return
    owner = owners(notes)
    rare = {word: who for word, who in _owners_of(kept, notes, owner).items() if who != SHARED}
    for half in 0, 1:
        if suspects := {word for word, who in rare.items() if who % 2 == half}:
            # What it keeps without seeing those patients, such as a fixed vocabulary, is not theirs.
            others = np.flatnonzero(owner % 2 != half).tolist()
            with suppress(Exception):
                suspects -= _kept_words(clone(feature).fit([notes[n] for n in others], labels[others]))
        if suspects:
            raise SemclfError(
                f"The feature '{name}' keeps words that were seen for only one patient. They may be names, "
                "so no model is made. Build it on semclf.learning.terms.Terms, or keep only the words that "
                "two of semclf.learning.terms.owners(notes) share."
            )


def _owners_of(kept: set[str], notes: Sequence[Note], owner: np.ndarray) -> dict[str, int]:
    """For each kept word that the notes hold, whole or as a piece of another, its one owner or `SHARED`."""
    whole: dict[str, int] = {}
    for note, who in zip(notes, owner.tolist(), strict=True):
        cells = [cell for column, cell in note.metadata.items() if column != OWNER]
        names = [mention.name for mention in note.mentions]
        for word in set(WORD.findall(" ".join(map(str, [note.id, note.text, *cells, *names])).lower())):
            whole[word] = who if whole.get(word, who) == who else SHARED
    pieces: dict[str, int] = {}
    for word, who in whole.items() if (others := kept - whole.keys()) else ():
        own = {word[start:end] for end in range(PIECE, len(word) + 1) for start in range(end - PIECE + 1)}
        for piece in own & others:
            pieces[piece] = who if pieces.get(piece, who) == who else SHARED
    return pieces | {word: whole[word] for word in kept & whole.keys()}


def _kept_words(held: object) -> set[str]:
    return set(WORD.findall(" ".join(_strings(held, {})).lower()))


def _strings(held: object, seen: dict[int, object]) -> Iterator[str]:
    """Those that a model file would store of an object, but for the terms that `Terms` has counted."""
    if isinstance(held, str | bytes):
        yield held if isinstance(held, str) else held.decode(errors="ignore")
    elif not isinstance(held, int | float | np.number | type) and id(held) not in seen:
        seen[id(held)] = held
        if isinstance(held, np.ndarray):
            parts = held.ravel().tolist() if held.dtype.kind in "OUSTV" else []
        elif isinstance(held, dict):
            parts = [*held, *held.values()]
        elif isinstance(held, list | tuple | set | frozenset):
            parts = list(held)
        else:
            state, counted = held.__getstate__(), isinstance(held, Terms) and held.min_patients > 1
            named = state.items() if isinstance(state, dict) else [("", state)]
            parts = [value for key, value in named if not (counted and key == "words_")]
        for part in parts:
            yield from _strings(part, seen)
