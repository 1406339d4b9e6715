import csv
import json
from datetime import date
from itertools import product

import lxml.html
import numpy as np
import pytest

import semclf
from semclf import evaluate
from semclf.cli import run
from semclf.errors import SemclfError
from semclf.evaluation.reports import html_report, json_report
from semclf.evaluation.score_curves import calibration, precision_recall
from semclf.extraction.extractor import Extractor
from semclf.notes import Note

HABITS = {
    "CURRENT SMOKER": ["She smokes daily.", "Uses 1 ppd."],
    "NON-SMOKER": ["She does not smoke.", "Denies tobacco."],
    "UNKNOWN": ["Lives alone.", "Works nights."],
}
VISITS = ["Knee pain.", "Mild cough.", "Sore throat.", "Headache."]
ROWS = [(f"{visit} {habit}", label) for label in HABITS for habit, visit in product(HABITS[label], VISITS)]
NOTES = [Note(str(n), text, metadata={"label": label}) for n, (text, label) in enumerate(ROWS)]
QUICK = {"folds": 2, "repeats": 1}


def write(path, rows):
    path.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows))
    return path


def f1(comparison):
    return {result.name: result.metrics["weighted_f1"].value for result in comparison.results}


def test_a_grid_extracts_each_note_once(monkeypatch):
    extracted, find = [], Extractor.find

    def counting(self, notes, *rest):
        extracted.extend(note.id for note in notes)
        return find(self, notes, *rest)

    monkeypatch.setattr(Extractor, "find", counting)
    grid = {"features": "words,triples", "levels": "document,sentence", "filters": "filtered,unfiltered"}
    comparison = semclf.compare(
        NOTES, task="smoking", classifiers="boostexter,rules", folds=4, repeats=2, **grid
    )
    assert sorted(extracted) == sorted(note.id for note in NOTES)
    assert (len(comparison.results), len(comparison.levels)) == (11, 5)
    assert all(sum(map(sum, result.confusion)) == len(NOTES) for result in comparison.results)
    assert (
        f1(comparison)["triples, boostexter, document, filtered"]
        == f1(comparison)["rules:smoking, document"]
        == 1
    )
    assert f1(comparison)["majority baseline"] < 0.3


def test_nothing_leaks_between_folds_through_a_patient():
    """Each patient's notes share a word, which gives the label away to a model that has seen one."""
    words = ["".join(letters) for letters in product("bcdfg", "aeio", "xz")]
    notes = [
        Note("", f"{word} seen {n}", metadata={"label": p % 2, "who": p})
        for p, word in enumerate(words)
        for n in range(4)
    ]
    settings = {"classifiers": "svm", "options": {"min_patients": 1}, "repeats": 1}
    assert semclf.compare(notes, **settings).results[0].metrics["auc"].value > 0.9
    assert semclf.compare(notes, patient_column="who", **settings).results[0].metrics["auc"].value < 0.6


def test_jobs_do_not_change_the_result():
    assert json_report(semclf.compare(NOTES, jobs=1, **QUICK)) == json_report(
        semclf.compare(NOTES, jobs=2, **QUICK)
    )


def test_the_gate_stands_before_rules_and_models():
    comparison = semclf.compare(NOTES, task="smoking", rules="smoking", gate="smok|tob", **QUICK)
    assert [result.answers[4:8] for result in comparison.results[:2]] == [["UNKNOWN"] * 4] * 2


def test_a_given_test_set_and_its_warnings():
    test = [NOTES[0], Note("new", "Quit smoking.", metadata={"label": "PAST SMOKER"})]
    comparison = semclf.compare(NOTES, test=test, task="smoking")
    assert comparison.ids == ["0", "new"]
    assert "No training note has the label 'PAST SMOKER'" in comparison.warnings[0]
    assert "share a patient or a text" in comparison.warnings[1]


@pytest.mark.parametrize(
    ("parts", "scored"), [(["train", "validate"], 1), (["train", "validate", "test"], 2)]
)
def test_a_split_column(parts, scored):
    notes = [Note(n.id, n.text, metadata=n.metadata | {"part": parts[int(n.id) % len(parts)]}) for n in NOTES]
    assert semclf.compare(notes, split="part").ids == [note.id for note in notes[scored :: len(parts)]]


def test_rules_can_be_scored_on_other_labels():
    texts, labels = [text for text, _ in ROWS], [int(label == "CURRENT SMOKER") for _, label in ROWS]
    with pytest.raises(SemclfError, match="--relabel"):
        evaluate(texts, labels, rules="smoking")
    relabel = {"CURRENT SMOKER": "1", "NON-SMOKER": "0", "UNKNOWN": "0"}
    assert f1(evaluate(texts, labels, rules="smoking", relabel=relabel))["rules:smoking, document"] == 1


def test_evaluate_scores_a_saved_model(tmp_path, capsys):
    semclf.train(NOTES).save(tmp_path / "model")
    corpus = write(tmp_path / "notes.jsonl", [*ROWS[:3], (ROWS[0][0], "unknown")])
    assert run(["evaluate", corpus, "--model", tmp_path / "model"]) == 0
    result = json.loads(capsys.readouterr().out)["results"][0]
    assert (result["metrics"]["pooled_f1"]["value"], result["confusion"]) == (0.75, [[3, 0], [1, 0]])


def test_reports_keep_text_as_text_and_notes_only_in_html(tmp_path):
    odd = "=<b>[red]\x1b[2J"
    rows = [(text, odd if label == "UNKNOWN" else label) for text, label in ROWS]
    corpus = write(tmp_path / "notes.jsonl", [*rows, ("She smokes daily. <script>Zebulon", "NON-SMOKER")])
    out = {suffix: tmp_path / f"report.{suffix}" for suffix in ("html", "json", "csv", "txt")}
    options = [part for path in out.values() for part in ("-o", path)]
    assert (
        run(
            [
                "compare",
                corpus,
                "--rules",
                "smoking",
                "--levels",
                "document,sentence",
                "--repeats",
                1,
                *options,
            ]
        )
        == 0
    )
    page = lxml.html.parse(out["html"])
    assert not page.xpath("//script | //*[@src] | //link | //a[not(starts-with(@href, '#'))]")
    assert "<script>Zebulon" in page.xpath("string(//body)")
    assert "smokes" in page.xpath("//mark/text()")
    assert page.xpath("//svg//circle") and page.xpath("//table[@class='matrix']")
    assert not any("Zebulon" in out[suffix].read_text() for suffix in ("json", "csv", "txt"))
    assert "=<b>[red] [2J" in out["txt"].read_text()
    figures = list(csv.DictReader(out["csv"].read_text().splitlines()))
    assert f"'{odd}" in {row["class"] for row in figures}
    assert any(
        row["against"] == "words, boostexter, document" and row["level"] == "sentence" for row in figures
    )


def test_two_classes_get_three_curves():
    comparison = semclf.compare(NOTES[:16], **QUICK)
    result = comparison.results[0]
    assert result.roc[0] == (0, 0) and result.roc[-1] == (1, 1) and result.precision_recall[-1][0] == 1
    assert comparison._repr_html_().count("&lt;polyline") == 3


def test_curves_count_each_note_by_its_weight():
    scored = np.array([True, False, True, False]), np.array([0.95, 0.91, 0.2, 0.1]), np.array([1, 3, 1, 5])
    assert calibration(*scored) == [(0.1167, 0.1667), (0.92, 0.25)]
    assert precision_recall(*scored) == [(0.5, 1), (0.5, 0.25), (1, 0.4), (1, 0.2)]


FEVERS = ["Has a fever."] * 2 + ["Feels hot."] * 6 + ["Pneumonia."] + ["Cut thumb."] * 11
VISITS_BY_YEAR = [
    Note(str(n), f"{text} Bed {n}.", date(2023 + n % 2, 1, 1), {"label": int(n < 8)})
    for n, text in enumerate(FEVERS)
]


def test_two_classes_lead_with_the_fourfold_table():
    report = evaluate(VISITS_BY_YEAR, rules="infection")
    metrics, text = report.results[0].metrics, str(report)
    assert report.two_by_two(report.results[0].confusion) == [("1", 2, 1), ("0", 6, 11)]
    figures = [metrics[name].value for name in ("sensitivity", "specificity", "ppv", "npv")]
    assert figures == pytest.approx([2 / 8, 11 / 12, 2 / 3, 11 / 17], abs=1e-6)
    assert text.index("2x2") < text.index("sensitivity") < text.index("NPV") < text.index("F1")
    other_way = evaluate(VISITS_BY_YEAR, rules="infection", positive="0").results[0].metrics
    assert other_way["sensitivity"] == metrics["specificity"]


def test_figures_by_year():
    subgroups = evaluate(VISITS_BY_YEAR, rules="infection", by="year").results[0].subgroups
    assert {year: (each.notes, each.metrics["ppv"].value) for year, each in subgroups.items()} == {
        "2023": (10, 0.5),
        "2024": (10, 1),
    }


def test_a_report_shows_the_operating_point_and_its_methods():
    model = semclf.train(VISITS_BY_YEAR, classifier="logistic", operating_point="sensitivity=0.9")
    page = lxml.html.fromstring(html_report(evaluate(VISITS_BY_YEAR, model=model)))
    (methods,) = page.xpath("//p[contains(@class, 'methods')]/text()")
    assert str(model.threshold) in methods and "'1' as the positive class" in methods


def test_a_failure_and_a_label_that_the_rules_lack_count_as_wrong(tmp_path):
    (path := tmp_path / "task.yaml").write_text(
        "labels: [CURRENT SMOKER, NON-SMOKER]\ndefault: NON-SMOKER\nrules:\n"
        "- {id: a, label: CURRENT SMOKER, when: \"//sentence[says('Headache')][xs:integer(.) > 1]\"}\n"
        "- {id: b, label: CURRENT SMOKER, when: \"//problem[is-a('smoking')][@certainty = 'high']\"}\n"
    )
    rejected = []
    report = evaluate(NOTES, rules=path, rejected=rejected)
    assert len(rejected) == report.results[0].answers.count("(failed)") == 6
    assert report.results[0].metrics["pooled_f1"].value == 0.5 and "failed on 6 of 24" in report.warnings[-1]


def test_a_wrong_suffix_is_refused_before_the_work(tmp_path, capsys):
    (tmp_path / "empty.csv").touch()
    assert run(["compare", tmp_path / "empty.csv", "-o", tmp_path / "report.pdf"]) == 2
    assert "not 'pdf'" in capsys.readouterr().err


def test_a_folder_of_one_rule_file_is_scored_as_that_file(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "smoking.yaml").write_text("include: smoking\n")
    by_folder, by_file = (semclf.evaluate("demo:smoking", rules=rules) for rules in (folder, "smoking"))
    assert by_folder.results[0].answers == by_file.results[0].answers
