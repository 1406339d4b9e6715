"""Finds the phrases that are spelt like a concept's wordings, or that stand where its mentions do."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from math import log, sqrt
from typing import NamedTuple

from semclf.notes import Note

_WORD = re.compile(r"\w(?:[\w'&/+-]*\w)?|[^\w\s]")
_NUMBER = re.compile(r"^\d+")
_EDGE = "<>"
"""Stands between notes. A mention stands as its concept's name in such brackets."""
_PRIOR = 20
"""Draws the leaning of a rare word towards none."""
LONGEST = 3
"""The most words in a phrase."""
ALIKE = 0.8
"""The least share of matching letters in two spellings of a word."""
NEAR = 0.2
"""The least cosine between two contexts that are alike."""


class Occurrence(NamedTuple):
    note: int
    start: int
    end: int


class Resemblance(NamedTuple):
    phrase: str
    concept: str
    spelt_like: str | None
    occurrences: list[Occurrence]
    """Those in the notes that do not mention the concept."""


class WordStream:
    """The words of all the notes, in one list, in which a mention is one word."""

    def __init__(self, notes: Sequence[Note], concepts: Collection[str]) -> None:
        self.words, self.places = [_EDGE], [(0, 0, 0)]
        for n, note in enumerate(notes):
            done = 0
            for mention in [*sorted(note.mentions, key=lambda mention: mention.start), None]:
                for word in _WORD.finditer(note.text, done, mention.start if mention else len(note.text)):
                    self.words.append(word[0].lower())
                    self.places.append((n, *word.span()))
                if mention and mention.end > done:
                    kinds = (name for name in (mention.name, *mention.ancestors) if name in concepts)
                    self.words.append(f"<{next(kinds, mention.name)}>")
                    self.places.append((n, mention.start, done := mention.end))
            self.words += [_EDGE] * 2
            self.places += [(n, 0, 0)] * 2
        shapes = {word: _NUMBER.sub("0", word) for word in set(self.words)}
        self._shapes = [shapes[word] for word in self.words]
        self._counts = Counter(self._shapes)

    def profile(self, starts: list[int], length: int) -> dict[tuple[int, str], float]:
        """The words around these places, as a vector of length one. Rare and repeated ones weigh most."""
        shapes = self._shapes
        around = Counter(
            (side, shapes[at + step]) for side, step in enumerate((-1, length, length + 1)) for at in starts
        )
        weights = {key: sqrt(n) * log(len(shapes) / self._counts[key[1]]) for key, n in around.items()}
        size = sqrt(sum(weight * weight for weight in weights.values())) or 1
        return {key: weight / size for key, weight in weights.items()}

    def leanings(self, notes: Collection[int]) -> tuple[dict[str, float], Counter[int]]:
        """How much more each word is used in these notes than in the rest, and the sum for each note."""
        inside = Counter(shape for shape, at in zip(self._shapes, self.places, strict=True) if at[0] in notes)
        share = (inside.total() + 1) / (len(self._shapes) + 2)
        odds = {
            shape: log((inside[shape] / share + _PRIOR) / ((count - inside[shape]) / (1 - share) + _PRIOR))
            for shape, count in self._counts.items()
        }
        sums: Counter[int] = Counter()
        for shape, at in zip(self._shapes, self.places, strict=True):
            sums[at[0]] += odds[shape]  # type: ignore[assignment]
        return odds, sums

    def phrases(self, least: int) -> Iterator[tuple[str, int, list[int]]]:
        """Each frequent run of words outside mentions, with its length and where it starts."""
        words, shorter = self.words, {"": range(len(self.words))}
        for length in range(1, LONGEST + 1):
            found = defaultdict(list)
            for phrase, starts in shorter.items():
                for at in starts:
                    if (word := words[at + length - 1])[0].isalpha():
                        found[f"{phrase} {word}"].append(at)
            shorter = {phrase: starts for phrase, starts in found.items() if len(starts) >= least}  # type: ignore[misc]
            yield from ((phrase[1:], length, list(starts)) for phrase, starts in shorter.items())


def resemblances(notes: Sequence[Note], wordings: dict[str, list[str]], least: int) -> Iterator[Resemblance]:
    """The best first. `wordings` has the names and synonyms of each concept; `least` counts notes."""
    stream = WordStream(notes, wordings)
    places, phrases, scored = stream.places, list(stream.phrases(least)), []
    for concept, listed in wordings.items():
        mentions = [at for at, word in enumerate(stream.words) if word == f"<{concept}>"]
        usual, mentioning = stream.profile(mentions, 1), {places[at][0] for at in mentions}
        written = {notes[n].text[start:end] for n, start, end in map(places.__getitem__, mentions)}
        odds, leanings = stream.leanings(mentioning)
        spellings = defaultdict(set)
        for wording in map(str.lower, filter(None, [*listed, *written])):
            spellings[wording[0], wording.count(" ") + 1].add(wording)
        for phrase, length, starts in phrases:
            missed = [at for at in starts if places[at][0] not in mentioning]
            known = spellings.get((phrase[0], length), set())
            if phrase in known or len({places[at][0] for at in missed}) < least:
                continue
            cosine = sum(weight * usual.get(key, 0) for key, weight in stream.profile(missed, length).items())
            twin = _spelt_like(phrase, known)
            if twin or cosine >= NEAR:
                # Another wording is seldom in a note that has a mention, but the rest of its note is alike.
                own = sum(odds.get(word, 0) for word in phrase.split())
                alike = sum(leanings[places[at][0]] > own for at in missed) / (len(missed) + 2)
                score = (
                    (cosine + 0.05) * (alike + 0.05) * len(missed) / len(starts) * (3 if twin else 1) / length
                )
                scored.append((-score, phrase, concept, twin, length, missed))
    taken: set[int] = set()
    for _, phrase, concept, twin, length, missed in sorted(scored, key=lambda each: each[:3]):
        covered = [at + step for at in missed for step in range(length)]
        if 2 * len(taken.intersection(covered)) < len(missed):  # It does not mostly overlap better ones.
            taken.update(covered)
            spans = [Occurrence(*places[at][:2], places[at + length - 1][2]) for at in missed]
            yield Resemblance(phrase, concept, twin, spans)


def _spelt_like(phrase: str, wordings: Collection[str]) -> str | None:
    """A wording that differs from it in one word, and only a little."""
    words = phrase.split()
    near = [each for each in wordings if sum(map(str.__ne__, words, each.split())) == 1]
    pairs = (
        (a, b, each) for each in sorted(near) for a, b in zip(words, each.split(), strict=False) if a != b
    )
    return next((each for a, b, each in pairs if a[0] == b[0] and get_close_matches(a, [b], 1, ALIKE)), None)
