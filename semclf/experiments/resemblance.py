"""Finds the phrases that are spelt like a concept's wordings, or that stand where its mentions do."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from math import log, sqrt
from typing import NamedTuple

from semclf.notes import Note

_WORD = re.compile(r"\w(?:[\w'&/+-]*\w)?|[^\w\s]")
_DIGITS = re.compile(r"\d+")
LONGEST = 3
"""The most words in a phrase."""
ALIKE = 0.8
"""The least ratio of matching letters in two spellings of a word."""
NEAR = 0.15
"""The least cosine between two contexts that are alike."""


class Occurrence(NamedTuple):
    note: int
    start: int
    end: int


class Resemblance(NamedTuple):
    score: float
    phrase: str
    concept: str
    spelt_like: str | None
    occurrences: list[Occurrence]
    """Those in the notes that do not mention the concept."""


class _Slot(NamedTuple):
    """A mention, or a word outside any."""

    word: str
    start: int
    end: int
    concept: str | None = None
    is_free: bool = False


def resemblances(
    notes: Sequence[Note], wordings: dict[str, Collection[str]], least: int
) -> list[Resemblance]:
    """The best first. `wordings` has the names and synonyms of each concept; `least` counts notes."""
    texts = [list(_slots(note, wordings)) for note in notes]
    everywhere: Counter[str] = Counter()
    around: dict[str, Counter[str]] = defaultdict(Counter)
    written = {concept: {each.lower() for each in own} for concept, own in wordings.items()}
    mentioning: dict[str, set[int]] = defaultdict(set)
    for n, slots in enumerate(texts):
        for at, slot in enumerate(slots):
            everywhere.update(context := _context(slots, at, at))
            if slot.concept:
                around[slot.concept].update(context)
                written[slot.concept].add(notes[n].text[slot.start : slot.end].lower())
                mentioning[slot.concept].add(n)
    total = everywhere.total() + 1
    rarity = {neighbour: log(total / count) for neighbour, count in everywhere.items()}
    profiles = {concept: _profile(around[concept], rarity) for concept in wordings}
    found = []
    for phrase, places in _frequent_phrases(texts, least).items():
        options = []
        for concept in wordings:
            missed = [place for place in places if place[0] not in mentioning[concept]]
            if len({n for n, _, _ in missed}) < least:
                continue
            context = Counter(each for n, first, last in missed for each in _context(texts[n], first, last))
            cosine = sum(
                weight * profiles[concept].get(each, 0) for each, weight in _profile(context, rarity).items()
            )
            twin = _spelt_like(phrase, written[concept])
            if twin or cosine >= NEAR:
                # A wording stands in for the concept, so it is seldom in the same note as a mention.
                score = (cosine + 0.05) * len(missed) / len(places) * (3 if twin else 1)
                spans = [
                    Occurrence(n, texts[n][first].start, texts[n][last].end) for n, first, last in missed
                ]
                options.append(Resemblance(score, phrase, concept, twin, spans))
        found += [max(options, key=lambda option: option.score)] if options else []
    return list(_distinct(sorted(found, key=lambda each: (-each.score, each.phrase))))


def _slots(note: Note, concepts: Collection[str]) -> Iterator[_Slot]:
    done = 0
    for mention in [*sorted(note.mentions, key=lambda mention: mention.start), None]:
        for word in _WORD.finditer(note.text, done, mention.start if mention else len(note.text)):
            is_free = any(map(str.isalpha, word[0])) and not word[0][0].isdigit()
            yield _Slot(word[0].lower(), word.start(), word.end(), is_free=is_free)
        if mention and mention.end > done:
            concept = next((name for name in (mention.name, *mention.ancestors) if name in concepts), None)
            yield _Slot(f"<{concept or mention.name}>", mention.start, done := mention.end, concept)


def _context(slots: list[_Slot], first: int, last: int) -> list[str]:
    before = slots[first - 1].word if first else ""
    after = [slot.word for slot in slots[last + 1 : last + 3]] or [""]
    return _DIGITS.sub("0", f"{before} _\n_ {after[0]}\n_ {' '.join(after)} ").split("\n")


def _profile(context: Counter[str], rarity: dict[str, float]) -> dict[str, float]:
    """A vector of length one, in which a neighbour weighs more the more often it is there, and the rarer."""
    weights = {each: sqrt(count) * rarity[each] for each, count in context.items()}
    length = sqrt(sum(weight**2 for weight in weights.values())) or 1
    return {each: weight / length for each, weight in weights.items()}


def _frequent_phrases(texts: list[list[_Slot]], least: int) -> dict[str, list[tuple[int, int, int]]]:
    """Each with its places: a note, and its first and last slot. Only a frequent phrase is made longer."""
    frequent = {}
    places = [(n, at, at) for n, slots in enumerate(texts) for at in range(len(slots))]
    for _ in range(LONGEST):
        phrases = defaultdict(list)
        for n, first, last in places:
            if last < len(texts[n]) and texts[n][last].is_free:
                phrases[" ".join(slot.word for slot in texts[n][first : last + 1])].append((n, first, last))
        frequent |= (kept := {phrase: own for phrase, own in phrases.items() if len(own) >= least})
        places = [(n, first, last + 1) for own in kept.values() for n, first, last in own]
    return frequent


def _spelt_like(phrase: str, wordings: Collection[str]) -> str | None:
    matcher = SequenceMatcher(None, "", phrase)
    for wording in sorted(wordings):
        if wording[0] == phrase[0] and wording != phrase and wording.count(" ") == phrase.count(" "):
            matcher.set_seq1(wording)
            if matcher.real_quick_ratio() >= ALIKE and matcher.ratio() >= ALIKE:
                return wording
    return None


def _distinct(ranked: list[Resemblance]) -> Iterator[Resemblance]:
    """Leaves out a phrase that mostly overlaps better ones."""
    taken: dict[int, list[Occurrence]] = defaultdict(list)
    for each in ranked:
        shared = sum(
            any(a.start < b.end and b.start < a.end for b in taken[a.note]) for a in each.occurrences
        )
        if 2 * shared < len(each.occurrences):
            yield each
            for occurrence in each.occurrences:
                taken[occurrence.note].append(occurrence)
