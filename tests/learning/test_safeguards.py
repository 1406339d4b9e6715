"""Inputs that would give a wrong figure or a leak, were they taken at face value."""

import csv
import json

import pytest

import semclf
from semclf.api.studies import evaluate
from semclf.cli import run
from semclf.errors import SemclfError
from semclf.notes import Note
from semclf.runtime.patients import find_patients

BAD, MILD = "Broken hip", "Cut finger"


def table(labels="0001" * 10, **columns):
    """Notes whose words follow their label. Each other column is a function of the row."""
    return [
        Note(
            str(n),
            f"{BAD if label == '1' else MILD} on day {n}.",
            metadata={"label": label} | {name: make(n) for name, make in columns.items()},
        )
        for n, label in enumerate(labels)
    ]


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def saved(notes):
        lines = (json.dumps({"id": n.id, "text": n.text, **n.metadata}) + "\n" for n in notes)
        (tmp_path / "in.jsonl").write_text("".join(lines))
        return "in.jsonl"

    return saved


@pytest.mark.parametrize("labels", ["0001" * 10, "0111" * 10], ids=["rare", "common"])
def test_a_harmless_sentence_does_not_hide_a_risk(labels):
    model = semclf.train(table(labels), level="sentence", classifier="logistic")
    alone, both = model.classify_all(["Hip.", f"Hip. {MILD} on day."])
    assert both.scores == alone.scores and both.label == "1"


def test_filtered_sentences_merge_by_confidence(notes):
    assert semclf.train(notes, task="smoking", level="sentence").recipe.merge == "confident"


def test_another_level_than_the_trained_one_gets_a_warning(saved, capsys):
    (model := semclf.train(table())).save("m")
    for level in "document", "sentence":
        assert run(["classify", saved(table()), "--model", "m", "--level", level]) == 0
        assert ("trained at document level" in capsys.readouterr().err) == (level == "sentence")
    assert "may mislead" in evaluate(table(), model=model, level="sentence").warnings[0]


@pytest.mark.parametrize("name", ["mrn", "PAT_MRN_ID", "Patient No.", "PatientID", "Medical Record Number"])
@pytest.mark.parametrize("blank", ["", "NA", None, "0"])
def test_patients_are_found_beside_a_blank_column(name, blank):
    found = find_patients(table("0011", person_id=lambda n: blank, **{name: lambda n: n // 2 + 1}))
    assert found == (["1", "1", "2", "2"], [name])


def test_one_patient_column_fills_the_gaps_of_another():
    found = find_patients(
        table("0000", patient_id=[7, "", "", ""].__getitem__, mrn=["", 7, 8, ""].__getitem__)
    )
    assert found.ids == ["patient_id 7", "7", "8", None]
    assert "'mrn' or else 'patient_id', but 1 of 4 notes have none" in str(found)


@pytest.mark.parametrize(("column", "said"), [("pat_id", "grouped by 'pat_id'"), ("bed", "No column names")])
def test_the_grouping_is_always_stated(saved, capsys, tmp_path, column, said):
    notes = saved(table(**{column: lambda n: n // 2}))
    assert run(["train", notes, "-o", "m"]) == 0
    assert said in capsys.readouterr().err
    assert run(["evaluate", notes, "--model", "m", "--format", "text"]) == 0
    assert said in " ".join(capsys.readouterr().out.split())
    assert run(["compare", notes, "--repeats", "1", "-o", "r.html"]) == 0
    assert said in (tmp_path / "r.html").read_text("utf-8").replace("&#39;", "'")


@pytest.mark.parametrize("stray", ["Ms Ada Quill, born 1950, has gout", "Ada Quill"])
def test_a_label_that_is_a_misplaced_cell_is_refused_unquoted(stray):
    notes = table([*"01" * 5, stray])
    with pytest.raises(SemclfError, match=r"row 11 \(id 10\)") as error:
        semclf.train(notes)
    with pytest.raises(SemclfError, match="Note 0 has something else") as other:
        semclf.train(table([stray]), task="smoking")
    assert "Quill" not in f"{error.value} {other.value}"
    assert stray in semclf.train(notes, precedence=[stray]).labels


def test_a_rare_label_is_kept_and_a_missing_one_is_not():
    assert semclf.train(table([*"01" * 5, "NA", "2"])).labels == ("0", "1", "2")


def test_evaluate_remembers_the_split(tmp_path):
    notes = table(part=lambda n: "train" if n < 24 else "validate" if n < 32 else "test")
    semclf.train(notes, split="part").save(model := tmp_path / "m")
    held = evaluate(notes, model=model)
    assert held.ids == [note.id for note in notes[32:]] and "32 notes" in held.warnings[0]
    assert "flatter" in evaluate(notes[:24], model=model).warnings[0]
    assert not evaluate(table(), model=model).warnings


@pytest.mark.parametrize("level", ["document", "sentence"])
@pytest.mark.parametrize("features", ["lda:2", "words+lda:2", "svd:2"])
def test_unknown_words_get_a_score_but_no_evidence(features, level):
    model = semclf.train(table(), features=features, classifier="logistic", level=level)
    known, *unknown = model.classify_all([BAD, "zzzz qqqq", ""], explain=True)
    assert known.evidence
    for decision in unknown:
        assert 0 < decision.scores["1"] < 1
        assert not decision.evidence and not decision.trace[0].evidence


def test_where_tells_what_it_kept(caplog):
    notes = table(sex=lambda n: "MF"[n % 2], sbp=lambda n: "??" if n < 4 else 96 + n)
    semclf.train(notes, where=["sex!=male", "SBP>=100"])
    assert "No row has 'male' in 'sex'" in caplog.text and "kept 36 of 40 rows" in caplog.text
    caplog.clear()
    semclf.train(notes, where="sex!=m")
    assert "No row" not in caplog.text


def test_a_task_takes_the_labels_of_the_notes(notes, saved, capsys):
    names = {"CURRENT SMOKER": "1", "PAST SMOKER": "1", "SMOKER": "1", "NON-SMOKER": "0", "UNKNOWN": "0"}
    path = saved([Note(n.id, n.text, metadata={"label": names[n.metadata["label"]]}) for n in notes])
    given = [path, "--task", "smoking", *(f"--relabel={answer}={label}" for answer, label in names.items())]
    assert run(["train", *given, "-o", "m"]) == 0
    decisions = semclf.load_model("m").classify_all(["He is a former smoker.", "Cough."])
    assert [decision.label for decision in decisions] == ["1", "0"]
    options = "--classifiers rules,svm --levels both --filters both --folds 2 --repeats 1"
    assert run(["compare", *given, *options.split()]) == 0
    results = {result["name"]: result for result in json.loads(capsys.readouterr().out)["results"]}
    assert len(results) == 7 and results["rules:smoking, document"]["metrics"]["macro_f1"]["value"] == 1
    assert run(["train", *given, "--relabel", "SMOKR=1", "-o", "m"]) == 2


def test_sentence_labels_need_sentence_level():
    with pytest.raises(SemclfError, match="sentence level"):
        semclf.train(table(spans=lambda n: "[]"), sentence_labels="spans")


def test_a_table_cites_a_phrase_once(notes, saved, tmp_path):
    model = semclf.train(notes, task="smoking", features="triples", classifier="logistic")
    model.save("m")
    assert len(model.classify("Denies tobacco.").evidence) > 1
    assert run(["classify", saved([Note("1", "Denies tobacco.")]), "--model", "m", "-o", "out.csv"]) == 0
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert row["evidence"] == "tobacco"
