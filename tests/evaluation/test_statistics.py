from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from semclf.errors import SemclfError
from semclf.evaluation.assessment import Assessment
from semclf.evaluation.folds import cross_validation, find_groups
from semclf.evaluation.intervals import Predictions, spreads
from semclf.evaluation.reference import Reference, SystemRun
from semclf.evaluation.scorecard import System
from semclf.evaluation.weighting import Weighting
from semclf.learning.examples import Example
from semclf.notes import Decision, Note


def test_groups_follow_patients_and_copies():
    rows = [("a", "one"), ("a", "two"), ("b", "TWO "), ("b", "three"), (None, "four"), (None, "five")]
    groups = find_groups([Example(Note("", text), "", patient) for patient, text in rows])
    assert sorted(Counter(groups).values()) == [1, 1, 4]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(3, 12)), max_size=40), st.integers(0, 9))
def test_each_note_is_tested_once_a_repeat_and_never_beside_its_group(rows, seed):
    labels, groups = zip(("a", 0), ("a", 1), ("b", 2), *rows, strict=True)
    groups = np.array(groups)
    plan = cross_validation(labels, groups, 3, 2, seed)
    for repeat in 0, 1:
        assert sorted(row for fold in plan if fold.repeat == repeat for row in fold.test) == list(
            range(len(labels))
        )
    assert all(len(fold.test) and not set(groups[fold.test]) & set(groups[fold.train]) for fold in plan)


def test_folds_are_stratified_and_repeats_differ():
    labels = np.array(["common"] * 95 + ["rare"] * 5)
    plan = cross_validation(labels, np.arange(100), 5, 2, 0)
    assert all(Counter(labels[fold.test]) == {"common": 19, "rare": 1} for fold in plan)
    assert set(plan[0].test) != set(plan[5].test)


def test_too_few_patients():
    with pytest.raises(SemclfError, match="5 folds need 5 patients"):
        cross_validation("abab", np.array([0, 0, 1, 1]), 5, 1, 0)


def spread_of(gold, said, weighting, classes=2, scores=None):
    system = Predictions(said[None], np.ones((len(weighting.sizes), classes), dtype=bool), scores)
    return spreads(gold, [system], weighting, 0)[0]


@settings(max_examples=20)
@given(st.integers(2, 4), st.integers(0, 99), st.booleans())
def test_weighted_figures_agree_with_scikit_learn(classes, seed, scored):
    rng = np.random.default_rng(seed)
    gold = np.append(np.arange(classes), rng.integers(classes, size=20))
    said, strata = rng.integers(classes, size=len(gold)), np.arange(len(gold)) % 2
    scores, steps = rng.integers(4, size=(len(gold), classes)), np.array([1, 7.5])
    weights = steps[strata]
    weighting = Weighting(
        rng.integers(20, size=len(gold)), strata, weights, np.bincount(strata, weights), steps
    )
    seen = spread_of(gold, said, weighting, classes, scores[None] if scored else None).seen
    for ours, theirs in {"macro_": "macro", "weighted_": "weighted", "pooled_": "micro", "": None}.items():
        expected = precision_recall_fscore_support(
            gold, said, average=theirs, sample_weight=weights, zero_division=0
        )
        for name, value in zip(("precision", "recall", "f1"), expected, strict=False):
            assert seen[ours + name][..., 0] == pytest.approx(value)
    if scored:
        labels = range(classes == 2, classes)
        areas = [roc_auc_score(gold == label, scores[:, label], sample_weight=weights) for label in labels]
        assert seen["auc"][0] == pytest.approx(np.mean(areas))


@pytest.mark.parametrize(("found", "cases"), [(15, 15), (0, 10), (9, 10), (40, 100)])
def test_a_plain_share_gets_the_exact_interval(found, cases):
    rows = np.arange(cases + 50)
    recall = spread_of((rows < cases) * 1, (rows < found) * 1, Weighting.even(rows)).estimate("recall", 1)
    assert (recall.low, recall.high) == pytest.approx(binomtest(found, cases).proportion_ci(), abs=0.015)


def test_no_figure_of_a_faultless_system_is_certain():
    gold = np.arange(10) % 2
    spread = spread_of(gold, gold, Weighting.even(np.arange(10)), scores=np.eye(2)[None, gold])
    estimates = [spread.estimate(name) for name, seen in spread.seen.items() if seen.ndim == 1]
    assert len(estimates) == 10 and all(e.low < 0.8 and e.value == e.high == 1 for e in estimates)


def test_patients_are_redrawn_not_notes():
    gold, said = np.zeros(400, dtype=int), (np.arange(400) < 80).astype(int)
    for notes_each in 1, 20:
        samples = spread_of(gold, said, Weighting.even(np.arange(400) // notes_each)).plain["pooled_f1"]
        assert samples.std() == pytest.approx(np.sqrt(0.2 * 0.8 * notes_each / 400), rel=0.1)


def verdict(document_wrong, sentence_wrong, others=0):
    systems = {System("c", level="document"): document_wrong, System("c", level="sentence"): sentence_wrong}
    systems |= {System(str(number)): range(50) for number in range(others)}
    runs = [
        SystemRun(system, [[Decision("", "ab"[(n + (n in wrong)) % 2], ()) for n in range(200)]])
        for system, wrong in systems.items()
    ]
    reference = Reference([Note("", "")] * 200, list("ab" * 100), Weighting.even(np.arange(200)), ["a", "b"])
    return Assessment(reference, runs, 0).comparison("", "", []).levels[0].verdict


def test_a_verdict_needs_more_among_more_systems():
    assert "really is better" in verdict(range(30), range(24, 36))
    assert "chance could explain" in verdict(range(30), range(24, 36), others=6)


def test_verdicts():
    assert verdict(range(30), range(10)).startswith(
        "Sentence level really is better than document level in weighted"
    )
    assert "really is worse" in verdict(range(10), range(30))
    assert "chance could explain" in verdict(range(20), range(18, 40))
    assert "chance could explain" in verdict(range(4), ())  # Four notes are too few, though all go one way.
    assert "the same label" in verdict(range(9), range(9))
