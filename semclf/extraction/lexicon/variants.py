"""Other ways to write a term, which the lexicon need not list."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from semclf.extraction.lexicon.roles import words_for
from semclf.extraction.tables import DATA, shipped

SHORTEST_FUSED = 8
SHORTEST_MISSPELT = 7
VOWELS = "aeiouy"


@cache
def _plurals() -> list[tuple[str, str]]:
    pairs = ((one[1:], many[1:]) for one, many in shipped("lexicon/plurals", "singular", "plural"))
    return sorted(pairs, key=lambda pair: -len(pair[0]))


@cache
def _complement() -> re.Pattern[str]:
    """Splits "loss of hearing" after the word that takes the plural."""
    words = (word for word, kind in shipped("scan/words", "words", "class") if kind == "of")
    return re.compile(f"(?= (?:{'|'.join(words)}) )|$")


def plural(word: str) -> str:
    return next(word.removesuffix(one) + many for one, many in _plurals() if word.endswith(one))


def forms(phrase: str) -> Iterator[str]:
    """The plural, and the phrase without its apostrophe or its space."""
    head, rest = _complement().split(phrase, maxsplit=1)
    last = head.rpartition(" ")[2]
    if len(last) > 2 and last.isalpha():
        yield plural(head) + rest
    if "'" in phrase:
        yield phrase.replace("'", "")
    words = phrase.replace("-", " ").split()
    if len(words) == 2 and len(phrase) > SHORTEST_FUSED and min(map(len, words)) > 2:
        yield "".join(words)


def slips(word: str) -> Iterator[str]:
    """The word with one letter dropped, doubled or swapped, or one vowel changed. The ends stay."""
    for i in range(1, len(word) - 1):
        before, letter, after = word[:i], word[i], word[i + 1 :]
        yield before + letter * 2 + after
        yield before + after[0] + letter + after[1:]
        if len(word) > SHORTEST_MISSPELT or letter == after[0]:
            yield before + after
        if letter in VOWELS and i > 1:
            yield from [before + vowel + after for vowel in VOWELS]


def words_of(phrases: Iterable[str]) -> set[str]:
    return set(re.findall("[a-z]+", " ".join(phrases)))


def spellings(words: set[str], phrases: Iterable[str]) -> dict[str, str]:
    """British and mistaken spellings of the words.

    One is left alone if it is an ordinary word, is a word of the `phrases`, or fits two words.
    """
    known = words_of(phrases).union((DATA / "lexicon/ordinary-words.txt").read_text(encoding="utf-8").split())
    meant: dict[str, str] = {}
    for word in sorted(words, key=lambda word: (len(word), word)):
        if len(word) >= SHORTEST_MISSPELT:
            for slip in slips(word):
                rival = meant.setdefault(slip, word)
                if rival != word and rival[:-2] != word[: len(rival) - 2]:  # two inflections are no rivals
                    meant[slip] = ""
    british = shipped("lexicon/spellings", "american", "british")
    for word in sorted(words):
        respelt = {word}
        for ours, theirs in british:
            if ours in word:
                respelt |= {form.replace(ours, theirs) for form in respelt}
        meant |= dict.fromkeys(respelt, word)
    run_on = words_for("run on")
    return {
        slip: word for slip, word in meant.items() if word and slip not in known and not slip.endswith(run_on)
    }
