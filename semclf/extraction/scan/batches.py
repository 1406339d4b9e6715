"""Many notes are tokenised once, and each vocabulary is matched against them all in one call."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress, pairwise, repeat

import numpy as np

from semclf.extraction.scan.matcher import Matcher
from semclf.extraction.scan.tokens import END, tokenize
from semclf.kernels import loop
from semclf.notes import Note

HEAD, LEAD, CUE = 1 << 8, 1 << 9, 1 << 10
"""What an entry can be, as flags above the letter of its class."""
STARTS, ENDS, VALUES, BOUNDS, HEADS, LEADS, CUES = range(7)


class BatchValues:
    """The values of all the phrases of a batch. `firsts` says where each note's begin."""

    def __init__(self, values: np.ndarray, firsts: np.ndarray) -> None:
        self._values, self._firsts = values[: firsts[-1]], firsts
        self.chosen: dict[object, list[list[int]]] = {}
        """What `choose` gave, for whoever asks again."""

    def choose(self, wanted: np.ndarray) -> list[list[int]]:
        """For each note, its phrases whose values are `wanted`."""
        places = wanted.take(self._values).nonzero()[0]
        cuts = places.searchsorted(self._firsts)
        phrases = (places - self._firsts[:-1].repeat(cuts[1:] - cuts[:-1])).tolist()
        return [phrases[lo:hi] for lo, hi in pairwise(cuts.tolist())]


Row = memoryview
Places = list[int]
Phrases = tuple[str, Row, Row, Row, Places, Places, Places, Places, BatchValues, int]
"""One note's letters, its part of each of the seven rows, the values of its batch, and its number there."""


class NoteBatch:
    """Notes that have their sentences."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self.notes, self._texts = notes, tokenize([note.text for note in notes])
        ends: list[int] = []
        for note, (origin, following) in zip(notes, pairwise(self._texts.origins), strict=True):
            ends += [origin + sentence.end for sentence in note.sentences]
            ends.append(following)  # what lies between two notes is matched as a sentence, and then dropped
        self._sentence_ends = np.array(ends, np.int64)
        self._origins = np.array(self._texts.origins, np.int64)
        self._sizes = np.array([len(note.sentences) for note in notes], np.int64)

    def phrases(
        self, matcher: Matcher, traits: np.ndarray, holding: re.Pattern[str] | None = None
    ) -> dict[int, Phrases]:
        """Those of each note, by its number, or only of those whose letters are `holding` a pattern.

        `traits` has the letter and the flags of each of the matcher's values.
        """
        matches = matcher.match(self._texts, self._sentence_ends)
        rows, letters = np.empty((7, len(matches)), np.int32), np.empty(len(matches), np.uint8)
        cuts = np.empty((5, len(self.notes) + 1), np.int64)
        _share_out(matches, self._origins, self._sizes, traits, rows, letters, cuts)
        kinds, (firsts, bound, head, lead, cue) = letters.tobytes().decode("latin-1"), cuts.tolist()
        starts, ends, values, *lists = [row.data for row in rows]
        bounds, heads, leads, cues = [
            row[: cut[-1]].tolist() for row, cut in zip(lists, (bound, head, lead, cue), strict=True)
        ]
        chosen: Iterable[int] = range(len(self.notes))
        if holding:
            chosen = compress(chosen, map(holding.search, repeat(kinds), firsts, firsts[1:]))
        found, shared = {}, BatchValues(rows[VALUES], cuts[0])
        for i in chosen:
            j = i + 1
            own = slice(firsts[i], firsts[j])
            found[i] = (
                kinds[own], starts[own], ends[own], values[own], bounds[bound[i] : bound[j]],
                heads[head[i] : head[j]], leads[lead[i] : lead[j]], cues[cue[i] : cue[j]], shared, i,
            )  # fmt: skip
        return found


@loop
def _share_out(
    matches: np.ndarray, origins: np.ndarray, sizes: np.ndarray, traits: np.ndarray,
    rows: np.ndarray, letters: np.ndarray, cuts: np.ndarray,
) -> None:  # fmt: skip
    """Fills in the rows, in which each note counts from 0. `cuts` says where each note's parts begin."""
    m = i = bound = head = lead = cue = 0
    for note in range(len(origins)):
        cuts[0, note], cuts[1, note], cuts[2, note], cuts[3, note], cuts[4, note] = i, bound, head, lead, cue
        if note == len(sizes):
            break
        origin, first, last_bound = origins[note], i, bound + sizes[note]
        rows[BOUNDS, bound] = 0
        while bound < last_bound:
            match, trait = matches[m], traits[matches[m].value]
            rows[STARTS, i] = match.start - origin if match.start > origin else 0
            rows[ENDS, i] = match.end - origin if match.end > origin else 0
            rows[VALUES, i] = match.value
            letters[i] = trait & 0xFF
            # Each is kept only if its row then moves on.
            rows[HEADS, head] = rows[LEADS, lead] = rows[CUES, cue] = i - first
            head += trait & HEAD > 0
            lead += trait & LEAD > 0
            cue += trait & CUE > 0
            m, i = m + 1, i + 1
            if match.value == END:
                bound += 1
                rows[BOUNDS, bound] = i - first
        while matches[m].value != END:
            m += 1
        m, bound = m + 1, bound + 1
