"""Many notes are tokenised once, and each vocabulary is matched against them all in one call."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from semclf.extraction.scan.matcher import Matcher
from semclf.extraction.scan.tokens import END, tokenize
from semclf.kernels import loop
from semclf.notes import Note

HEAD, LEAD, CUE = 1 << 8, 1 << 9, 1 << 10
"""What an entry can be, as flags above the letter of its class."""
STARTS, ENDS, VALUES, BOUNDS, HEADS, LEADS, CUES = range(7)
Phrases = tuple[str, memoryview, memoryview, memoryview, list[int], list[int], list[int], list[int]]
"""One note's letters, and then its part of each of those seven rows."""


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

    def phrases(self, matcher: Matcher, traits: np.ndarray) -> Iterator[Phrases]:
        """Those of each note. `traits` holds the letter and the flags of each of the matcher's values."""
        matches = matcher.match(self._texts, self._sentence_ends)
        size = len(matches)
        rows, letters = np.empty(7 * size, np.int32), np.empty(size, np.uint8)
        cuts = np.empty((len(self.notes) + 1, 5), np.int64)
        _share_out(matches, self._origins, self._sizes, traits, rows, letters, cuts)
        view, kinds = rows.data, letters.tobytes().decode("latin-1")
        starts, ends, values = view[:size], view[size:], view[2 * size :]
        for (lo, bound, head, lead, cue), (hi, bounds, heads, leads, cues) in pairwise(cuts.tolist()):
            yield (
                kinds[lo:hi], starts[lo:hi], ends[lo:hi], values[lo:hi], view[bound:bounds].tolist(),
                view[head:heads].tolist(), view[lead:leads].tolist(), view[cue:cues].tolist(),
            )  # fmt: skip


@loop
def _share_out(
    matches: np.ndarray, origins: np.ndarray, sizes: np.ndarray, traits: np.ndarray,
    rows: np.ndarray, letters: np.ndarray, cuts: np.ndarray,
) -> None:  # fmt: skip
    """Fills in the rows, in which each note counts from 0. `cuts` says where each note's parts begin."""
    size = len(matches)
    m = i = 0
    bound, head, lead, cue = BOUNDS * size, HEADS * size, LEADS * size, CUES * size
    for note in range(len(cuts)):
        cut = cuts[note]
        cut[0], cut[1], cut[2], cut[3], cut[4] = i, bound, head, lead, cue
        if note == len(sizes):
            break
        origin, first, last_bound = origins[note], i, bound + sizes[note]
        rows[bound] = 0
        while bound < last_bound:
            match, trait = matches[m], traits[matches[m].value]
            rows[STARTS * size + i] = match.start - origin if match.start > origin else 0
            rows[ENDS * size + i] = match.end - origin if match.end > origin else 0
            rows[VALUES * size + i] = match.value
            letters[i] = trait & 0xFF
            rows[head] = rows[lead] = rows[cue] = i - first  # each is kept only if its row then moves on
            head += trait & HEAD > 0
            lead += trait & LEAD > 0
            cue += trait & CUE > 0
            m, i = m + 1, i + 1
            if match.value == END:
                bound += 1
                rows[bound] = i - first
        while matches[m].value != END:
            m += 1
        m, bound = m + 1, bound + 1
