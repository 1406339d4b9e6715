"""What a Python user is likely to try either works, or says what to write."""

import pandas as pd
import polars as pl
import pytest

import semclf
from semclf.cli import run
from semclf.errors import SemclfError
from semclf.learning.semantic import Triples
from semclf.learning.words import Words

TABLE = {
    "text": ["Dry cough", "Wet cough", "Itchy rash", "Red rash"],
    "site": ["chest", "chest", "skin", "skin"],
}


@pytest.mark.parametrize("frame", [pd.DataFrame(TABLE), pl.DataFrame(TABLE)])
def test_a_frame_can_be_learned_from(frame):
    assert semclf.train(frame, label="site", classifier="svm").classify("A rash").label == "skin"


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda frame: semclf.train(frame, "site"), "label="),
        (lambda frame: semclf.train(frame, label="site", features=["words"]), "words.triples"),
        (lambda frame: semclf.compare(frame, classifier="svm"), "Did you mean 'classifiers'"),
        (lambda frame: semclf.classify_frame(frame, "smoking"), "load_rules"),
        (lambda frame: semclf.extract_frame(frame[["site"]]), "text_column"),
        (lambda frame: semclf.train(frame, label="site", plugins="absent.py"), "absent.py"),
        (lambda frame: Words().fit(frame["text"]).transform(frame[["text"]]), "one column"),
        (lambda frame: Words().fit(frame["text"]).transform("Dry cough"), "sequence of texts"),
    ],
)
def test_a_wrong_guess_names_the_remedy(call, advice):
    with pytest.raises((SemclfError, TypeError), match=advice):
        call(pd.DataFrame(TABLE))


def test_features_of_findings_extract_plain_texts():
    assert "cough#high#unk" in Triples().fit(TABLE["text"]).get_feature_names_out()


def test_commands_use_the_models_label_and_rank_wordless_notes_first(capsys):
    pd.DataFrame(TABLE).to_csv("notes.csv")
    assert run(["train", "notes.csv", "--label", "site", "--classifier", "svm", "-o", "site.semclf"]) == 0
    assert run(["evaluate", "notes.csv", "--model", "site.semclf"]) == 0
    pd.DataFrame({"id": list("abcd"), "text": ["A rash", "???", "A cough", " "]}).to_csv("new.csv")
    assert run(["classify", "new.csv", "--model", "site.semclf", "--rank", "chest", "-o", "ranked.csv"]) == 1
    ranked = pd.read_csv("ranked.csv")
    assert list(zip(ranked["id"], ranked["error"].isna(), strict=True)) == [
        ("b", False), ("d", False), ("c", True), ("a", True),
    ]  # fmt: skip
