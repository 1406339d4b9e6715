"""Runs a whole study of topics in an empty folder, and reads what it wrote."""

import csv
import json
import re
from contextlib import chdir

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from semclf.api.models import load_model, train
from semclf.api.topics import top_topics, topics
from semclf.cli import run
from semclf.evaluation.topic_report import coherence
from semclf.files import shipped


def table(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


STUDY = [
    "train demo:triage --label icu --where admitted=1 --split split --features medlda:10"
    " --classifier auc-svm -o icu.semclf",
    "classify demo:triage --model icu.semclf --where admitted=1 --rank 1 -o ranked.csv",
    "topics demo:triage --features lda:15 -o proportions.csv",
    "topics demo:triage --model icu.semclf -o icu.json",
    "topics demo:triage --label infection --features variational-medlda:5"
    " --gap 0.1,1,10,100,1000 -o gap.html",
    "compare demo:triage --label infection --split split --classifiers auc-svm -o study.html"
    " --features counts,columns:age:temperature,svd:5,svd:20,lda:5,lda:20,medlda:5,medlda:20",
    "infection demo:triage --code-column icd_code -o labelled.csv",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("study")):
        for command in STUDY:
            assert run(command.split()) == 0, command
    return folder


def test_the_ranking_puts_the_sickest_first(folder):
    icu = {row["id"]: row["icu"] for row in table(shipped("corpora") / "triage.csv")}
    rows = table(folder / "ranked.csv")
    risks = [float(row["score_1"]) for row in rows]
    assert risks == sorted(risks, reverse=True)
    assert [icu[row["id"]] for row in rows[:20]].count("1") >= 15
    assert all(row["topics"].count("topic ") == 3 for row in rows[:20])


def test_top_topics(folder):
    known, unknown = top_topics(load_model(folder / "icu.semclf"), ["Hypotensive, lethargic.", "Zzyzx"])
    assert known[0].share >= known[1].share >= known[2].share
    assert {"hypotensive", "hypotension", "lethargic", "lethargy"} & set(known[0].words)
    assert unknown == []
    assert top_topics(train("demo:triage", label="icu", classifier="svm"), ["fever"]) == [[]]


def test_proportions_are_a_table(folder):
    rows = table(folder / "proportions.csv")
    assert list(rows[0]) == ["id", *(f"topic_{n}" for n in range(1, 16))]
    assert [sum(map(float, list(row.values())[1:])) for row in rows] == pytest.approx([1] * 600, abs=1e-4)


def test_topics_are_sorted_by_weight_and_json_quotes_no_note(folder):
    report = json.loads((folder / "icu.json").read_text())
    weights = [topic["weight"] for topic in report["topics"]]
    assert report["label"] == "1" and weights == sorted(weights, reverse=True) and weights[0] > 0
    assert all(re.fullmatch(r"t\d+", id) for topic in report["topics"] for id in topic["examples"])


def test_the_plots_are_drawn(folder):
    assert (folder / "gap.html").read_text("utf-8").count("<circle") == 10
    study = (
        (folder / "study.html").read_text("utf-8").partition("AUC against topics")[2].partition("</svg>")[0]
    )
    assert (study.count("<circle"), study.count("stroke-dasharray")) == (6, 2)


def test_the_demo_s_infections_are_those_of_its_codes(folder):
    derived, given = table(folder / "labelled.csv"), table(shipped("corpora") / "triage.csv")
    assert [row["infection"] for row in derived] == [row["infection"] for row in given]


def test_the_gap_opens_as_c_grows():
    low, high = topics("demo:triage", label="icu", features="variational-medlda:5:C=1", gap=[1000, 0.01]).gaps
    assert high.guided - high.unguided > low.guided - low.unguided + 0.02


def test_a_note_in_the_page_stays_text():
    page = topics([f"<script>fever {n}</script>" for n in range(5)], features="lda:2").html().decode()
    assert "<script" not in page and "&lt;script&gt;fever" in page


def test_an_option_and_a_format_reach_standard_output(capfd):
    assert run(["topics", "demo:triage", "--features", "lda", "-O", "n_topics=2", "--format", "json"]) == 0
    assert len(json.loads(capfd.readouterr().out)["topics"]) == 2


def test_coherence():
    assert coherence(csr_matrix([[1, 1], [0, 0]])) == pytest.approx(1)
    assert coherence(csr_matrix(np.eye(2))) == -1
    assert coherence(csr_matrix([[1, 1], [1, 0], [0, 1], [0, 0]])) == pytest.approx(0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--features medlda:5", "Give --label"),
        ("--features words", "no topics to show"),
        ("--gap 1,10", "--gap needs --label"),
        ("--label icu --gap 1,10", "Only medlda"),
        ("--label icu --gap big", "takes numbers"),
        ("--features lda:many", "number of topics"),
        ("-o topics.pdf", "must be one of html"),
        ("-O sweep=5", "Did you mean 'sweeps'"),
    ],
)
def test_a_wrong_call_is_explained(options, message, capsys):
    assert run(["topics", "demo:triage", *options.split()]) == 2
    assert message in capsys.readouterr().err
