"""What version 0.1.0 (commit 87338bd) wrote from the demo corpora still opens, and decides as it did then.

`released/decisions.json` has what that version decided with each file: a model's label and its score, or a
rule file's label and rule. The triage models learned from the first 120 notes, and decided the last 12.
"""

import json
from pathlib import Path

import pytest

import semclf

RELEASED = Path(__file__).with_name("released")
DECIDED = json.loads((RELEASED / "decisions.json").read_text())
SAVED_NOTES = ["notes.xml", "notes.jsonl"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", ["boostexter", "logistic", "adaboost", "lda", "supervised-topics"])
def test_models_of_words_give_the_same_scores(name):
    model = semclf.load_model(RELEASED / f"{name}.semclf")
    decisions = model.classify_all(list(semclf.read_notes("demo:triage"))[-12:])
    labels, scores = zip(*DECIDED[f"{name}.semclf"], strict=True)
    assert tuple(decision.label for decision in decisions) == labels
    assert [decision.scores[decision.label] for decision in decisions] == pytest.approx(scores, abs=1e-4)
    assert name == "adaboost" or any(decision.evidence for decision in decisions)


@pytest.mark.parametrize("notes", SAVED_NOTES)
def test_a_model_of_findings_gives_the_same_labels(notes):
    decisions = semclf.load_model(RELEASED / "sentences.semclf").classify_all(
        semclf.read_notes(RELEASED / notes)
    )
    assert [decision.label for decision in decisions] == [label for label, _ in DECIDED["sentences.semclf"]]


@pytest.mark.parametrize("notes", SAVED_NOTES)
@pytest.mark.parametrize("rules", ["smoking.yaml", "new.yaml"])
def test_rule_files_decide_saved_notes_by_the_same_rules(rules, notes):
    decisions = semclf.load_rules(RELEASED / rules).classify_all(semclf.read_notes(RELEASED / notes))
    assert [[decision.label, decision.rule] for decision in decisions] == DECIDED[rules]


def test_saved_notes_open_whole():
    from_xml, from_json = (list(semclf.read_notes(RELEASED / name)) for name in SAVED_NOTES)
    written = list(map(json.loads, (RELEASED / "notes.jsonl").read_text().splitlines()))
    assert from_xml == from_json
    for note, fields in zip(from_json, written, strict=True):
        assert (note.id, note.text, note.metadata) == (fields["id"], fields["text"], fields["metadata"])
        assert [(*f.triple, f.start, len(f.cues), len(f.modifiers)) for f in note.findings] == [
            (f["problem"], f["certainty"], f["status"], f["start"], len(f["cues"]), len(f["modifiers"]))
            for f in fields["findings"]
        ]
