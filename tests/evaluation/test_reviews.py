import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

import semclf
from semclf.cli import run
from semclf.errors import SemclfError
from semclf.evaluation.agreement import reviewer_pairs
from semclf.experiments.reviews import read_reviews


def file(name, text):
    Path(name).write_text(text)
    return name


def log(*answers):
    lines = (
        json.dumps(dict(zip(["id", "reviewer", "label", "settles"], each, strict=False))) for each in answers
    )
    return file("answers.jsonl", "".join(f"{line}\n" for line in lines))


@pytest.fixture
def notes():
    texts = ["Has a fever.", "Fever and chills.", "Twisted ankle.", "Twisted knee.", "Cut thumb."]
    return file("notes.csv", "id,text\n" + "".join(f"0{n},{text}\n" for n, text in enumerate(texts, 1)))


@pytest.mark.parametrize(
    "text",
    [
        "id,label\n01,1\n02,1\n03,0\n04,0\n",
        "Chart review\n\nLabel;ID\n1.0;1\n1;2\n\n0;3\n0.0;4\nNA;5\n",
        "note_id,reviewer,label\n01,ann,1\n01,Ann,1\n02,ann,1\n03,bo,0\n04,,0\n05,bo,\n",
    ],
)
def test_labels_are_joined_however_the_table_was_saved(notes, text):
    report = semclf.evaluate(notes, file("labels.csv", text), rules="infection")
    assert (report.ids, report.truth) == (["01", "02", "03", "04"], ["1", "1", "0", "0"])
    assert report.warnings == ["Left out, as notes without a label: 1."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,label\n01,1\n01,0\n", "two different labels"),
        ("id,verdict\n01,1\n", "no column 'label'"),
        ("key,label\n01,1\n", "no column 'id'"),
        ("id,label\n77,1\n", "labels whose id no note has: 1"),
    ],
)
def test_a_file_that_cannot_be_joined_says_why(notes, text, message):
    with pytest.raises(SemclfError, match=message):
        semclf.evaluate(notes, file("labels.csv", text), rules="infection")


def test_notes_that_share_an_id_do_not_share_its_label():
    with pytest.raises(SemclfError, match="Several notes"):
        semclf.train(file("notes.csv", "id,text\n1,a\n1,b\n"), file("labels.csv", "id,label\n1,x\n"))


def test_a_log_replaces_undoes_and_settles():
    answers = [("1", "ann", "a"), ("1", "ann", "b"), ("2", "ann", "a"), ("2", "ann", None)]
    answers += [
        ("3", "ann", "a"),
        ("3", "bo", "b"),
        ("4", "ann", "a"),
        ("4", "bo", "b"),
        ("4", "cy", "b", True),
    ]
    reviews = read_reviews([log(*answers)])
    assert (reviews.labels, reviews.unresolved) == ({"1": "b", "4": "b"}, ["3"])
    assert read_reviews([log(*answers, ("4", "cy", "", True))]).unresolved == ["3", "4"]
    assert not read_reviews([log()]).labels


def test_two_reviewers_get_a_kappa_and_their_disagreement_is_left_out(notes, capsys, caplog):
    ann, bo = (
        file("ann.csv", "id,label\n1,1\n2,1\n3,0\n4,0\n5,0\n"),
        file("bo.csv", "id,label\n1,1\n2,1\n3,0\n4,0\n5,1\n"),
    )
    both = "--labels", ann, "--labels", bo
    assert run(["evaluate", notes, "--rules", "infection", *both, "--format", "text"]) == 0
    out, err = capsys.readouterr()
    assert "ann and bo agreed on 4 of 5 (Cohen's kappa 0.62)" in out and "ann: 0; bo: 1" in out
    assert "Scored on 4 notes" in out and err == "Left out, as notes on which the reviewers disagree: 1.\n"
    assert run(["train", notes, *both, "-o", "model"]) == 0
    assert "kappa 0.62" in caplog.text


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), max_size=20))
def test_kappa_agrees_with_scikit_learn(pairs):
    pairs = [*pairs, ("a", "b")]
    (ours,) = reviewer_pairs({"ann": first, "bo": second} for first, second in pairs)
    assert ours.kappa == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)), abs=1e-6)
