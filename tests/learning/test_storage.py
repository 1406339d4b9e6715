import pickle
import zipfile

import pytest
import sklearn
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import semclf
from semclf.errors import SemclfError
from semclf.learning import storage
from semclf.notes import Note, Task


@pytest.fixture(scope="module")
def saved(notes, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "smoking.semclf"
    semclf.train(notes, task="smoking").save(path)
    return path


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(path, target, old, new):
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in members(path).items():
            archive.writestr(name, data.replace(old, new))
    return target


def test_a_loaded_or_pickled_model_decides_alike(notes, saved):
    model = semclf.train(notes, task="smoking")
    loaded = semclf.load_model(saved)
    assert (
        model.classify_all(notes)
        == loaded.classify_all(notes)
        == pickle.loads(pickle.dumps(model)).classify_all(notes)
    )
    assert model.fingerprint == loaded.fingerprint


def test_it_carries_added_terms_and_cues(tmp_path):
    terms, cues = tmp_path / "terms.tsv", tmp_path / "cues.tsv"
    terms.write_text("name\tsynonyms\nglimmer pox\tglimmers\n")
    cues.write_text("cue\tsets\tscope\nsansa\tno\tlist\n")
    texts = ["Has glimmer pox.", "Bad glimmer pox.", "No glimmer pox.", "Denies glimmer pox."]
    task = Task("pox", ("yes", "no", "untold"), "untold", concepts=("glimmer pox",))
    model = semclf.train(
        texts, ["yes", "yes", "no", "no"], task=task, features="triples", terms=[terms], cues=[cues]
    )
    model.save(tmp_path / "model")
    terms.unlink(), cues.unlink()
    decisions = semclf.load_model(tmp_path / "model").classify_all(["Glimmers.", "Sansa glimmers.", "Cough."])
    assert [decision.label for decision in decisions] == ["yes", "no", "untold"]


@pytest.mark.parametrize("patients", [["7", "7"], ["", ""]])
def test_it_holds_no_term_of_one_patient_or_of_one_copied_note(notes, tmp_path, patients):
    texts = [
        "Mr Zebulon smokes. He has Zebulon's cough.",
        "Zebulon smokes." if patients[0] else "MR ZEBULON SMOKES.  He has Zebulon's cough.",
    ]
    own = [
        Note("z", t, metadata={"label": "SMOKER", "Patient_ID": p})
        for t, p in zip(texts, patients, strict=True)
    ]
    for least, kept in (2, False), (1, True):
        semclf.train([*notes, *own], level="sentence", options={"min_patients": least}).save(
            tmp_path / "model"
        )
        assert (b"zebu" in b"".join(members(tmp_path / "model").values()).lower()) == kept


def test_a_newer_file(saved, tmp_path):
    with pytest.raises(SemclfError, match=r"version 3\. Upgrade semclf"):
        semclf.load_model(edited(saved, tmp_path / "new", b'"version":2', b'"version":3'))


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 0.999), st.booleans())
def test_damage_is_refused_or_harmless(saved, notes, tmp_path, share, cut):
    data = bytearray(saved.read_bytes())
    place = int(share * len(data))
    data[place] ^= 0xFF
    (tmp_path / "model").write_bytes(data[:place] if cut else data)
    try:
        assert semclf.load_model(tmp_path / "model").classify(notes[0]) == semclf.load_model(saved).classify(
            notes[0]
        )
    except SemclfError as error:
        assert "damaged" in str(error) or "limit" in str(error)


def test_a_file_that_names_foreign_code_is_refused(saved, tmp_path):
    old, new = b'"BoosTexter","__module__":"semclf.learning.boosting"', b'"Fraction","__module__":"fractions"'
    with pytest.raises(SemclfError, match=r"Refusing to load.*fractions\.Fraction"):
        semclf.load_model(edited(saved, tmp_path / "foreign", old, new))


def test_a_file_past_the_limit_is_not_unpacked(saved, monkeypatch):
    monkeypatch.setattr(storage, "LARGEST", 1000)
    with pytest.raises(SemclfError, match="the limit"):
        semclf.load_model(saved)


def test_a_failed_write_leaves_the_old_file(saved, tmp_path, monkeypatch):
    def fill_the_disk(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "model").write_text("old")
    monkeypatch.setattr(type(tmp_path), "write_bytes", fill_the_disk)
    with pytest.raises(SemclfError, match="No space"):
        semclf.load_model(saved).save(tmp_path / "model")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("classifier", "warns"), [("logistic", 0), ("svm", 0), ("boostexter", 0), ("adaboost:2", 1)]
)
def test_only_scikit_learns_own_estimators_depend_on_its_version(notes, tmp_path, recwarn, classifier, warns):
    semclf.train(notes, classifier=classifier).save(tmp_path / "model")
    semclf.load_model(tmp_path / "model")
    semclf.load_model(
        edited(tmp_path / "model", tmp_path / "old", f'"{sklearn.__version__}"'.encode(), b'"1.6.1"')
    )
    assert ["pip install scikit-learn==1.6.1" in str(each.message) for each in recwarn] == [True] * warns


def test_a_missing_stage_is_named_on_loading(notes, tmp_path):
    (plugin := tmp_path / "idle.py").write_text(
        "import semclf\n@semclf.hookimpl\ndef semclf_stages():\n    return {'idle': lambda: list}"
    )
    semclf.train(notes, stages=["idle"], plugins=[plugin]).save(tmp_path / "model")
    with pytest.raises(SemclfError, match=r"needs the plugin 'idle'\. Add --plugin idle\.py"):
        semclf.load_model(tmp_path / "model")
