import json
from pathlib import Path

import pytest

import semclf
from semclf.cli import run
from semclf.errors import SemclfError
from semclf.web.answer_log import AnswerLog
from semclf.web.review import Review

LOG = Path("answers.jsonl")


@pytest.fixture
def notes():
    assert run(["sample", "demo:triage", "--rules", "infection", "-n", "24", "-o", "sheet.csv"]) == 0
    return list(semclf.read_notes("sheet.csv"))


def review(notes):
    return Review(notes, AnswerLog(LOG), {"rules": "infection"}, {})


def test_answers_are_on_disk_without_text_and_outlive_the_server(notes):
    labels = review(notes).note("ann").labels
    review(notes).answer("ann", 0, labels[0], False)
    step = review(notes).note("Ann")
    assert (step.done, step.note.position, review(notes).note("bo").note.position) == (1, 1, 0)
    assert "".join(step.note.pieces) == notes[1].text
    line = json.loads(LOG.read_text())
    assert line.keys() == {"id", "label", "reviewer", "time", "sample_stratum", "sample_weight"}


def test_undo_goes_back_answer_by_answer(notes):
    desk = review(notes)
    first, second = desk.note("ann").labels[:2]
    for position, label in (0, first), (1, first), (0, second):
        desk.answer("ann", position, label, False)
    undone = [desk.undo("ann") for _ in range(3)]
    assert [(step.note.position, step.note.own) for step in undone] == [(0, first), (1, None), (0, None)]
    assert (undone[-1].done, undone[-1].undoable) == (0, False)


def test_the_end_has_the_figures_of_evaluate_and_the_disagreements(notes):
    desk = review(notes)
    labels = desk.note("ann").labels
    for position in range(len(notes)):
        step = desk.answer("ann", position, labels[0 if position % 3 else -1], False)
    assert step.note is None
    desk.answer("bo", 0, labels[0], False)
    assert [each["position"] for each in desk.results()["disagreements"]] == [0]
    desk.answer("cy", 0, labels[0], settles=True)
    results = desk.results()
    whole = semclf.evaluate("demo:triage", LOG, rules="infection")
    shown = {figure["name"]: figure["value"] for figure in results["figures"]}
    assert results["disagreements"] == [] and "weighted" in results["caption"]
    assert shown[f"prevalence of {labels[0]}"] == whole.prevalence[labels[0]].value


def test_notes_that_share_an_id_cannot_be_reviewed(notes):
    with pytest.raises(SemclfError, match="share an id"):
        review(notes * 2)
