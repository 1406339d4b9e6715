"""A label for each patient."""

import csv
import json
from datetime import date
from pathlib import Path

import pytest
from msgspec.structs import replace

import semclf
from semclf.cli import run
from semclf.errors import SemclfError
from semclf.notes import Note

RULE = """
labels: [both, other]
default: other
rules: [{id: both, label: both, when: "//problem[is-a('cough')] and //problem[is-a('fever')]"}]
"""
RECORDS = [
    ("both", ["Has a cough.", "Has a fever."]),
    ("other", ["Has a cough.", "Has a rash."]),
    ("other", ["Has a rash.", "Has a fever."]),
]
NOTES = [
    Note(
        f"{p}-{month}",
        f"{text} Seen in bed {p}.",
        date(2024, month, 1),
        {"patient_id": f"p{p}", "label": label if month == 2 else "", "index": "2024-01-15"},
    )
    for p, (label, texts) in enumerate(RECORDS * 6)
    for month, text in enumerate(texts, 1)
][::-1]
BY_PATIENT = {"rules": "both.yaml", "level": "patient"}


@pytest.fixture(autouse=True)
def files():
    Path("both.yaml").write_text(RULE)
    rows = ({"id": n.id, "text": n.text, "date": str(n.date), **n.metadata} for n in NOTES)
    Path("notes.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_one_comparison_scores_three_levels_on_patients():
    report = semclf.compare(NOTES, classifiers="logistic,both.yaml", levels="all", folds=2, repeats=1)
    assert (report.unit, len(report.ids), len(report.levels)) == ("patient", 18, 4)
    found = {r.system.level: r.metrics["sensitivity"].value for r in report.systems if not r.system.features}
    assert found == {"sentence": 0, "document": 0, "patient": 1}
    case = next(case for case in report.cases if case.label == "both")
    cited = [item for opinion in case.opinions for item in opinion.evidence if item.start is not None]
    assert {"cough", "fever"} <= {case.note.text[item.start : item.end] for item in cited}


def test_an_index_date_hides_later_notes_but_not_the_label_on_them():
    report = semclf.evaluate(NOTES, index_date="index", **BY_PATIENT)
    assert report.support == {"both": 6, "other": 12} and set(report.results[0].answers) == {"other"}
    assert set(semclf.evaluate(NOTES, lookback=10, **BY_PATIENT).results[0].answers) == {"other"}
    with pytest.raises(SemclfError, match="Give --level patient"):
        semclf.evaluate(NOTES, rules="both.yaml", index_date="index")


def test_coverage_finds_a_patients_label_where_evaluate_does(capsys):
    Path("answers.csv").write_text("id,label\n" + "".join(f"p{p},{RECORDS[p % 3][0]}\n" for p in range(18)))
    command = ["rules", "coverage", "both.yaml", "notes.jsonl", "--level", "patient", "--index-date", "index"]
    for labels in ["--label", "label"], ["--labels", "answers.csv"]:
        assert run([*command, *labels, "--format", "json"]) == 0
        rules = json.loads(capsys.readouterr().out)["tasks"][0]["rules"]
        assert rules["(default)"]["precision"] == pytest.approx(12 / 18)


def test_conflicting_labels_leave_the_patient_out_with_a_message():
    rejected, odd = [], replace(NOTES[0], id="odd", metadata=NOTES[0].metadata | {"label": "both"})
    assert "p17" not in semclf.evaluate([*NOTES, odd], rejected=rejected, **BY_PATIENT).ids
    (record,) = rejected
    assert "17-2 and odd are one patient's, but conflict in 'label'" in record.error


def test_a_model_learns_from_a_file_of_patients_labels():
    labels = "".join(f"p{p},{label}\n" for p, (label, _) in enumerate(RECORDS * 6))
    Path("labels.csv").write_text(f"id,label\n{labels}")
    options = "--level", "patient", "--labels", "labels.csv", "--classifier", "logistic"
    assert run(["train", "notes.jsonl", *options, "-o", "model"]) == 0
    report = semclf.evaluate("notes.jsonl", "labels.csv", model="model")
    assert report.unit == "patient" and report.results[0].metrics["pooled_f1"].value == 1


def test_a_sample_of_patients_has_all_their_notes_and_one_label_each():
    assert (
        run(["sample", "notes.jsonl", "--rules", "both.yaml", "--level", "patient", "-n", 8, "-o", "s.csv"])
        == 0
    )
    rows = list(csv.DictReader(Path("s.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 16 and [row["patient_id"] for row in rows[::2]] == [
        row["patient_id"] for row in rows[1::2]
    ]
    for notes, labels in ("s.csv", None), ("notes.jsonl", "s.csv"):
        report = semclf.evaluate(notes, labels, label="input_label", **BY_PATIENT)
        assert (len(report.ids), report.corpus, report.expected_cases["both"].value) == (8, 18, 6)
    with pytest.raises(SemclfError, match="sample of patients"):
        semclf.evaluate("s.csv", label="input_label", rules="both.yaml")


def test_each_levels_verdict_names_its_level_and_rules_alone_get_no_advice_on_training():
    rules = "rules:phenotypes/heart-failure"
    text = str(semclf.compare("demo:patients", label="heart_failure", classifiers=rules, levels="all"))
    verdicts = text.partition("Other levels")[2].partition("Against the best")[0]
    assert f"{rules}, sentence" in verdicts and f"{rules}, patient" in verdicts
    assert "is rare" not in text and "cross-validation" not in text
