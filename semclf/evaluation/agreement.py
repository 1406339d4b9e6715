"""How well reviewers agree with each other."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations

from msgspec import Struct


class ReviewerPair(Struct, frozen=True):
    first: str
    second: str
    shared: int
    """How many notes both labelled."""
    agreed: int
    kappa: float | None
    """Cohen's. None where both gave one and the same label throughout."""

    def __str__(self) -> str:
        kappa = "is undefined" if self.kappa is None else f"{self.kappa:.2f}"
        return (
            f"{self.first} and {self.second} agreed on {self.agreed:,} of {self.shared:,} "
            f"(Cohen's kappa {kappa})"
        )


class Disagreement(Struct, frozen=True):
    id: str
    answers: dict[str, str]
    """By reviewer."""
    settled: str | None

    @property
    def summary(self) -> str:
        return "; ".join(f"{reviewer}: {label}" for reviewer, label in self.answers.items())


class Agreement(Struct, frozen=True):
    pairs: list[ReviewerPair]
    disagreements: list[Disagreement]
    unresolved: int


def reviewer_pairs(answers: Iterable[Mapping[str, str]]) -> list[ReviewerPair]:
    """Takes each note's labels by reviewer, and gives each two reviewers who share a note."""
    tables: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for own in answers:
        for first, second in combinations(sorted(own), 2):
            tables[first, second][own[first], own[second]] += 1
    return [_pair(*names, table) for names, table in sorted(tables.items())]


def _pair(first: str, second: str, table: Counter[tuple[str, str]]) -> ReviewerPair:
    ones, others = (Counter(labels[side] for labels in table.elements()) for side in (0, 1))
    shared, agreed = table.total(), sum(table[label, label] for label in ones)
    by_chance = sum(ones[label] * others[label] for label in ones) / shared
    kappa = round((agreed - by_chance) / (shared - by_chance), 6) if by_chance < shared else None
    return ReviewerPair(first, second, shared, agreed, kappa)
