"""Operating points, contributions, and notes of which a model knows nothing."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import semclf
from semclf.errors import SemclfError
from semclf.experiments.study import Study
from semclf.experiments.training import blank_models
from semclf.learning.examples import Example
from semclf.learning.thresholds import choose_threshold, deal_folds
from semclf.notes import Note


def noisy(count, seed):
    """A fifth are ill, and their scores lie one deviation above the others'."""
    random = np.random.default_rng(seed)
    ill = random.random(count) < 0.2
    cells = zip(ill.tolist(), random.normal(ill).round(3).tolist(), strict=True)
    return [
        Example(Note(str(n), f"Seen {n}.", metadata={"x": x}), str(int(y))) for n, (y, x) in enumerate(cells)
    ]


def pointed(target, examples, **recipe):
    from msgspec.structs import replace

    study = Study()
    plain = study.recipe("columns:x", "logistic", "document", True)
    return blank_models(study, [replace(plain, operating_point=target, **recipe)])[0].fit(examples)


@pytest.mark.parametrize(("target", "label"), [("sensitivity=0.95", "1"), ("Specificity 95%", "0")])
def test_the_operating_point_holds_on_new_notes_and_is_saved(target, label, tmp_path):
    pointed(target, noisy(5000, 1)).save(tmp_path / "model")
    model = semclf.load_model(tmp_path / "model")
    new = [example for example in noisy(2000, 2) if example.label == label]
    decisions = model.decide_examples(new)
    assert np.mean([decision.label == label for decision in decisions]) == pytest.approx(0.95, abs=0.03)
    assert all((d.label == "1") == (d.scores["1"] >= model.threshold.score) for d in decisions)


def test_a_patient_reaches_the_threshold_if_one_note_does():
    model = pointed("sensitivity=0.8", noisy(300, 1), merge="mean")
    notes = [Note(str(x), "Seen.", metadata={"x": x}) for x in (-3, -3, 1)]
    assert [d.label for d in model.classify_patients([("a", notes), ("b", notes[:2])])] == ["1", "0"]


@pytest.mark.parametrize(
    ("target", "count", "recipe", "message"),
    [
        ("sensitivity=95", 100, {}, "a number up to 1"),
        ("accuracy=0.9", 100, {}, "one of sensitivity"),
        ("sensitivity=0.9", 12, {}, "needs 5 patients"),
        ("sensitivity=0.9", 100, {"positive": "yes"}, "did not learn the label 'yes'"),
    ],
)
def test_a_wrong_operating_point(target, count, recipe, message):
    with pytest.raises(SemclfError, match=message):
        pointed(target, noisy(count, 1), **recipe)


def test_cases_that_a_filter_passes_over_are_never_counted_as_found():
    with pytest.raises(SemclfError, match=r"The most is 0\.500"):
        choose_threshold("sensitivity=0.9", "1", np.array([0, 0.9, 0.2]), np.array([True, True, False]))


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.tuples(st.floats(0.01, 1), st.booleans())), st.floats(0.05, 1))
def test_the_threshold_is_the_most_specific_that_is_sensitive_enough(rows, least):
    scores, positive = map(np.array, zip((0.5, True), (0.4, False), *rows, strict=True))
    chosen = choose_threshold(f"sensitivity={least}", "1", scores, positive)
    assert chosen.sensitivity == np.mean(scores[positive] >= chosen.score) >= least
    sensitive = [cut for cut in scores if np.mean(scores[positive] >= cut) >= least]
    assert chosen.specificity == np.mean(scores[~positive] < max(sensitive))


def test_folds_keep_a_patient_together_and_share_the_cases():
    patients = np.arange(200) // 2
    folds = deal_folds(list(map(str, patients)), patients < 10, 0)
    assert (folds[::2] == folds[1::2]).all() and np.bincount(folds[:20]).tolist() == [4] * 5


@pytest.fixture(scope="module")
def triage():
    return list(semclf.read_notes("demo:triage"))[:200]


@pytest.mark.parametrize("classifier", ["logistic", "boostexter"])
def test_a_note_is_known_by_its_text_or_its_columns(triage, classifier):
    model = semclf.train(triage, features="words+columns:age:sex", classifier=classifier, label="infection")
    mean = model.learner.features["columns:age:sex"].moments_["age"][0]
    cases = [("fever", "", ""), ("zzyzx", mean, ""), ("zzyzx", "", "F"), ("zzyzx", "NULL", "X"), ("", "", "")]
    notes = [Note("1", text, metadata={"age": age, "sex": sex}) for text, age, sex in cases]
    assert model.knows(notes) == [True, True, True, False, False]


@pytest.mark.parametrize("classifier", ["logistic", "boostexter"])
def test_a_topic_is_cited_only_where_a_note_has_more_of_it_than_a_typical_one(triage, classifier):
    model = semclf.train(triage, features="lda:8:input=words", classifier=classifier, label="infection")
    X, names = model.learner.transform(triage).X, list(model.learner.names)
    assert model.knows([Note("1", "zzyzx"), triage[0]]) == [False, True]
    for row, note in enumerate(triage[:20]):
        cited = {names.index(evidence.term): evidence.weight for evidence in model.contributions(note, "1")}
        beyond = X[row] - (X**2).mean(axis=0) ** 0.5
        assert all(beyond[topic] > 0 for topic in cited)
        if classifier == "logistic":
            moved = beyond * model.learner.classifier.coef_[0]
            assert cited and cited == pytest.approx({topic: moved[topic] for topic in cited}, abs=1e-3)
