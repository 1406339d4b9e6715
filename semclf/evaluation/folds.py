"""Which notes each model learns from and is scored on. All systems share them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from semclf.errors import SemclfError
from semclf.learning.examples import Example


class Fold(NamedTuple):
    """Places in the list of examples."""

    train: np.ndarray
    validate: np.ndarray
    test: np.ndarray
    repeat: int = 0


def find_groups(examples: Sequence[Example]) -> np.ndarray:
    """A number for each note. Notes share one if a chain of shared patients and texts links them."""
    numbers: dict[object, int] = defaultdict(count().__next__)
    texts = [numbers[example.wording] for example in examples]
    patients = [
        numbers["patient", e.patient] if e.patient else t for e, t in zip(examples, texts, strict=True)
    ]
    links = sparse.csr_matrix((np.ones(len(texts)), (texts, patients)), shape=(len(numbers), len(numbers)))
    return connected_components(links, directed=False)[1][texts]


def cross_validation(
    labels: Sequence[str], groups: np.ndarray, folds: int, repeats: int, seed: int
) -> list[Fold]:
    """Deals whole groups, the largest first, each to the fold that has least of its classes."""
    if folds < 2 or repeats < 1:
        raise SemclfError("Cross-validation needs 2 folds or more, and 1 repeat or more.")
    members: dict[int, Counter[str]] = defaultdict(Counter)
    for group, label in zip(groups.tolist(), labels, strict=True):
        members[group][label] += 1
    if len(members) < folds:
        raise SemclfError(
            f"{folds} folds need {folds} patients with distinct texts, and there are {len(members)}. "
            "Add notes or lower --folds."
        )
    totals, rng, dealt = Counter(labels), np.random.default_rng(seed), []
    for repeat in range(repeats):
        shares = [dict.fromkeys(totals, 0.0) for _ in range(folds)]
        sizes, homes = [0] * folds, np.zeros(groups.max() + 1, dtype=int)
        for group in sorted(rng.permutation(list(members)).tolist(), key=lambda g: -members[g].total()):
            own = [(label, n / totals[label]) for label, n in members[group].items()]
            crowding = [sum(held[label] * share for label, share in own) for held in shares]
            *_, home = min(zip(crowding, sizes, range(folds), strict=True))
            homes[group] = home
            sizes[home] += members[group].total()
            for label, share in own:
                shares[home][label] += share
        for fold in range(folds):
            test = homes[groups] == fold
            dealt.append(Fold(np.flatnonzero(~test), np.arange(0), np.flatnonzero(test), repeat))
    return dealt


def given_split(examples: Sequence[Example]) -> Fold:
    """Without test notes, the validation notes are scored, and so nothing is tuned on them."""
    splits = np.array([example.split or "train" for example in examples])
    train, validate, test = (np.flatnonzero(splits == name) for name in ("train", "validate", "test"))
    if not len(validate) + len(test):
        raise SemclfError("No note is marked test or validate in the split's column.")
    return Fold(train, validate, test) if len(test) else Fold(train, test, validate)
