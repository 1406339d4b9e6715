from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from semclf.errors import SemclfError
from semclf.evaluation.analysis import Analysis, Run
from semclf.evaluation.folds import cross_validation, find_groups
from semclf.evaluation.metrics import Answers, bootstrap
from semclf.evaluation.results import System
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


@settings(max_examples=20)
@given(st.integers(2, 4), st.integers(0, 99))
def test_figures_agree_with_scikit_learn(classes, seed):
    rng = np.random.default_rng(seed)
    gold, said = (
        np.append(np.arange(classes), rng.integers(classes, size=20)),
        rng.integers(classes, size=20 + classes),
    )
    scores = rng.integers(4, size=(len(gold), classes))
    figures = bootstrap(gold, Answers(said[None], scores[None]), classes, np.arange(len(gold)), 0)
    for ours, theirs in {"macro_": "macro", "weighted_": "weighted", "pooled_": "micro", "": None}.items():
        expected = precision_recall_fscore_support(gold, said, average=theirs, zero_division=0)
        for name, value in zip(("precision", "recall", "f1"), expected, strict=False):
            assert figures[ours + name][..., 0] == pytest.approx(value)
    areas = [roc_auc_score(gold == label, scores[:, label]) for label in range(classes == 2, classes)]
    assert figures["auc"][0] == pytest.approx(np.mean(areas))


def test_the_bootstrap_redraws_patients_not_notes():
    gold, said = np.zeros(400, dtype=int), Answers((np.arange(400) < 80).astype(int)[None])
    for notes_each in 1, 20:
        samples = bootstrap(gold, said, 2, np.arange(400) // notes_each, 0)["pooled_f1"]
        assert samples.std() == pytest.approx(np.sqrt(0.2 * 0.8 * notes_each / 400), rel=0.1)


def verdict(document_wrong, sentence_wrong):
    examples = [Example(Note(str(n), ""), "ab"[n % 2]) for n in range(200)]
    runs = [
        Run(System("c", level=level), [[Decision("", "ab"[(n + (n in wrong)) % 2], ()) for n in range(200)]])
        for level, wrong in (("document", document_wrong), ("sentence", sentence_wrong))
    ]
    return Analysis(examples, np.arange(200), runs, (), 0).comparison("", "", []).levels[0].verdict


def test_verdicts():
    assert verdict(range(30), range(10)).startswith(
        "Sentence level really is better than document level in weighted"
    )
    assert "really is worse" in verdict(range(10), range(30))
    assert "chance could explain" in verdict(range(20), range(18, 40))
    assert "chance could explain" in verdict(range(4), ())  # Four notes are too few, though all go one way.
    assert "the same label" in verdict(range(9), range(9))
