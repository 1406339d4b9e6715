"""Which problems are a person's own. They own what they have, and not what they report or witness."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache

from semclf.extraction.assertion.clauses import Clauses
from semclf.extraction.assertion.symbol_rows import alphabet_of, phrase_row, symbol_row
from semclf.extraction.scan.phrases import DraftFinding, Scan, Scanner
from semclf.extraction.tables import shipped

SEXES = frozenset({"male", "female"})
MOST_BEFORE, MOST_AFTER = 24, 100
"""The symbols around a person that are read."""


def is_genitive(scan: Scan, i: int) -> bool:
    return scan.words(i).lower().endswith(("'s", "’s"))


class Owners:
    """The rows of owners.tsv. The first that fits the words around a person decides."""

    def __init__(self, scanner: Scanner) -> None:
        self._alphabet = alphabet = alphabet_of(scanner)
        self._compile = lru_cache(None)(alphabet.compile)
        self._roles = shipped("assertion/owners", "role", "before", "after", "reach")
        self._tick = chr(min(alphabet.codes_of("tick")))
        patients = min(alphabet.codes_of("patient") & alphabet.codes_of("known"))
        pronouns = alphabet.codes_of("[pronoun article]")
        self._unlike = {
            sex: dict.fromkeys(pronouns & alphabet.codes_of(others), patients)
            for sex, others in (("male", "female"), ("female", "male"), ("", "[male female]"))
        }
        """By a person's sex, the pronouns that are not theirs. Each is read as "the patient's"."""

    def owned(
        self, clauses: Clauses, referents: Iterable[tuple[int, int]]
    ) -> Iterator[tuple[DraftFinding, int]]:
        """Each mention with its owner. A referent is a phrase and the person for whom it stands."""
        scan, stretch = clauses.scan, (clauses.mentions, clauses.lo, clauses.hi + 1)
        symbols, phrases = symbol_row(self._alphabet, scan, *stretch), phrase_row(*stretch)
        for at, person in referents:
            i = bisect_left(phrases, at)
            if phrases[i] != at:
                continue  # a part of a mention
            first, last = max(0, i - MOST_BEFORE), i + MOST_AFTER
            owns = scan.has(at, "possessive") or (at == person and is_genitive(scan, at))
            named = self._alphabet.symbols[scan.values[person]] + self._tick * owns
            unlike = self._unlike[min(scan.entry(person).tags & SEXES, default="")]
            row = symbols[first:i] + named + symbols[i + 1 : last].translate(unlike)
            heads = phrases[first:i] + [at] * owns + phrases[i:last]
            for start, end in self._reached(row, i - first):
                yield from ((clauses.at[head], person) for head in heads[start:end] if head in clauses.at)

    def _reached(self, row: str, person: int) -> list[tuple[int, int]]:
        for _, before, after, reach in self._roles:
            right = self._compile(after).match(row, person)
            if right and (left := self._compile(f"({before}) $").search(row, 0, person)):
                onward = self._compile(f"<{reach}>").match(row, right.end())
                found = filter(None, (left, right, onward))
                return [each.span(group) for each in found for group in range(1, each.re.groups + 1)]
        return []


@lru_cache(8)
def owners_of(scanner: Scanner) -> Owners:
    return Owners(scanner)
