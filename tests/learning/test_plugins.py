import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import semclf
from semclf.cli import run
from semclf.errors import SemclfError
from semclf.learning.words import Counts
from semclf.registry import Registry
from semclf.testing import check_classifier, check_feature

FOREST = """
from sklearn.ensemble import RandomForestClassifier
from semclf import hookimpl

@hookimpl
def semclf_classifiers():
    return {"forest": lambda: RandomForestClassifier(5)}
"""


@pytest.fixture
def plugin(tmp_path):
    def write(source=FOREST, name="mine.py"):
        (tmp_path / name).write_text(source)
        return tmp_path / name

    return write


def test_a_file_gives_a_classifier_with_options(plugin, corpus, tmp_path, capsys):
    file, model = plugin(), tmp_path / "model"
    assert (
        run(["train", corpus, "--plugin", file, "--classifier", "forest", "-O", "max_depth=2", "-o", model])
        == 0
    )
    assert semclf.load_model(model, plugins=[file]).learner.classifier.max_depth == 2
    assert run(["classify", corpus, "--model", model, "--plugin", file]) == 0
    assert run(["classify", corpus, "--model", model]) == 2
    assert "needs the plugin 'forest'. Add --plugin mine.py" in capsys.readouterr().err


def test_the_list_has_origins_and_options(plugin, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    assert run(["plugins", "--plugin", plugin()]) == 0
    listed = capsys.readouterr().out
    assert all(part in listed for part in ("mine.py", "n_estimators=5", "rounds=40", "yaml", "jsonl"))


def test_a_clash_names_both_owners_and_spares_other_names(plugin):
    registry = Registry([plugin(FOREST.replace('"forest"', '"svm"'))])
    with pytest.raises(SemclfError, match=r"'svm' is claimed by semclf and .*mine\.py"):
        registry.get("classifiers", "svm")
    assert registry.get("classifiers", "logistic")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("semclf_classifiers", "semclf_clasifier", "Did you mean 'semclf_classifiers'"),
        ("@hookimpl", "", "Mark each with"),
        ("classifiers()", "classifiers(register)", "Hooks take none"),
        ("return {", "{", "must return a dict"),
    ],
)
def test_wrong_hooks(plugin, old, new, message):
    with pytest.raises(SemclfError, match=message):
        Registry([plugin(FOREST.replace(old, new))])


def test_a_plugin_that_fails_to_import_is_reported_and_the_rest_work(plugin, caplog):
    broken = plugin("import not_installed_here", "broken.py")
    registry = Registry([broken, plugin()])
    assert "broken.py failed to load" in caplog.text
    assert registry.get("classifiers", "forest")
    assert run(["plugins", "--plugin", broken]) == 1


def test_entry_points(plugin, tmp_path, monkeypatch):
    plugin(FOREST, "woods.py"), plugin("1 / 0", "swamp.py")
    for name in "woods", "swamp":
        (tmp_path / f"{name}-1.dist-info").mkdir()
        plugin(f"Name: {name}\nVersion: 1\n", f"{name}-1.dist-info/METADATA")
        plugin(f"[semclf]\n{name} = {name}\n", f"{name}-1.dist-info/entry_points.txt")
    monkeypatch.syspath_prepend(tmp_path)
    registry = Registry()
    assert registry.origins("classifiers", "forest") == ["woods"]
    assert ["swamp" in problem for problem in registry.problems] == [True]


@pytest.mark.parametrize(
    "factory",
    [
        lambda: RandomForestClassifier(9),
        GaussianNB,
        KNeighborsClassifier,
        SVC,
        SGDClassifier,
        HistGradientBoostingClassifier,
    ],
)
def test_scikit_learn_classifiers_are_plugins_as_they_are(factory):
    check_classifier(factory)


class Unseeded(LogisticRegression):
    def fit(self, X, y):
        self.luck_ = np.random.default_rng().random()
        return super().fit(X, y)


class HoldsAFunction(LogisticRegression):
    def fit(self, X, y):
        self.helper_ = pytest.approx
        return super().fit(X, y)


class Centred(TransformerMixin, BaseEstimator):
    needs_findings = False

    def fit(self, notes, y=None):
        return self

    def transform(self, notes):
        lengths = np.array([[len(note.text)] for note in notes])
        return lengths - lengths.mean()


@pytest.mark.parametrize(
    ("check", "factory", "message"),
    [
        (check_classifier, LinearRegression, "must be a scikit-learn classifier"),
        (check_classifier, DummyClassifier, "must learn"),
        (check_classifier, Unseeded, "same seed"),
        (check_classifier, HoldsAFunction, "Cannot save"),
        (check_feature, lambda: Counts(min_patients=1), "only one patient"),
        (check_feature, Centred, "batch"),
    ],
)
def test_the_checks_catch_breaches(check, factory, message):
    with pytest.raises(AssertionError, match=message):
        check(factory)


def test_a_classifier_keeps_its_own_threshold(plugin, notes):
    source = FOREST.replace("RandomForestClassifier(5)", "Fixed(RandomForestClassifier(5), threshold=0)")
    file = plugin(f"from sklearn.model_selection import FixedThresholdClassifier as Fixed\n{source}")
    decision = semclf.train(notes[:36], classifier="forest", plugins=[file]).classify(notes[0])
    assert decision.label == "PAST SMOKER" != max(decision.scores, key=decision.scores.get)


@pytest.fixture
def offers(tmp_path):
    (path := tmp_path / "offers.py").write_text(
        """
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline
from semclf import hookimpl

def mine(X, y):
    return chi2(X, y)

@hookimpl
def semclf_classifiers():
    chosen = {f.__name__: make_pipeline(SelectKBest(f, k=20), ComplementNB()) for f in (chi2, mine)}
    return chosen | {"nb": ComplementNB(alpha=0.5), "three": 3}
"""
    )
    return [path]


def test_an_estimator_serves_as_its_own_factory(notes, offers):
    first, second = (semclf.train(notes, classifier=c, plugins=offers) for c in ("nb:alpha=2", "nb"))
    assert (first.learner.classifier.alpha, second.learner.classifier.alpha) == (2, 0.5)
    with pytest.raises(SemclfError, match="must be a class or a function"):
        semclf.train(notes, classifier="three", plugins=offers)


def test_only_scikit_learns_scores_are_saved_as_functions(notes, offers, tmp_path):
    (model := semclf.train(notes, classifier="chi2", plugins=offers)).save(path := tmp_path / "m")
    assert semclf.load_model(path, plugins=offers).classify(notes[0]) == model.classify(notes[0])
    with pytest.raises(SemclfError, match="estimator class in the plugin's file"):
        semclf.train(notes, classifier="mine", plugins=offers).save(path)


def test_negative_values_are_named_as_the_cause(notes, offers):
    with pytest.raises(SemclfError, match="takes no negative values"):
        semclf.train(notes, features="svd:3", classifier="nb", plugins=offers)
