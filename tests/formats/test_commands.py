import io
import json
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest

import semclf
from semclf import classify_frame, extract_frame, read_notes


def test_the_demo_corpus_gets_its_labels(cli):
    ran = cli("classify", "demo:smoking", "--rules", "smoking")
    assert [(line["id"], line["label"]) for line in ran.records] == [
        (note.id, note.metadata["label"]) for note in read_notes("demo:smoking")
    ]
    assert (ran.status, ran.err) == (0, "")


def test_a_terminal_shows_each_label_with_its_evidence(cli, save, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")
    note = save("visit.txt", "Has gout. She quit smoking in 1998. Walks daily.")
    shown = cli("classify", note, "--rules", "smoking", "--explain").out
    assert shown.startswith(
        "visit  PAST SMOKER  (rule quit)\n    She quit smoking [smoking, previous] in 1998.\n"
    )
    assert "tried smokes-now (CURRENT SMOKER): selected nothing" in shown


@pytest.mark.parametrize(
    "content",
    [
        "No fever.",
        "id,text\n1,No fever.\n",
        '{"text": "No fever."}',
        "<ROOT><RECORD><TEXT>No fever.</TEXT></RECORD></ROOT>",
    ],
)
def test_standard_input(cli, monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    (line,) = cli("extract", "-").records
    assert [(f["problem"], f["certainty"], f["start"], f["end"]) for f in line["findings"]] == [
        ("fever", "no", 3, 8)
    ]


def test_extracted_notes_classify_as_their_source_does(cli):
    cli("extract", "demo:smoking", "-o", "notes.xml")
    cli("extract", "notes.xml", "-o", "notes.jsonl")
    runs = [
        cli("classify", name, "--rules", "smoking", "--keep", "label")
        for name in ("demo:smoking", "notes.jsonl")
    ]
    assert runs[0].records == runs[1].records


def test_a_folder_of_rules_gives_labels_by_name(cli, save):
    note = save("a.txt", "No pneumothorax. Cardiomegaly.")
    (line,) = cli("classify", note, "--rules", "chest-xray").records
    assert (line["labels"]["pneumothorax"], line["labels"]["cardiomegaly"]) == ("absent", "present")
    assert "a,pneumothorax,absent," in cli("classify", note, "--rules", "chest-xray", "--format", "csv").out


def test_a_model_s_scores_are_columns_and_rank(cli, save):
    texts = ["fell off a ladder", "fell down stairs", "mild itch", "itch at night"] * 5
    semclf.train(texts, [1, 1, 0, 0] * 5).save("model.semclf")
    assert cli("classify", "demo:smoking", "--model", "model.semclf", "-o", "out.csv").status == 0
    assert " ".join(pd.read_csv("out.csv")) == "id label evidence score_0 score_1 sentence error"
    notes = save("notes.csv", "id,mrn,text\n1,p,mild itch\n2,q,mild itch\n3,q,fell down\n4,r\n")
    ran = cli("classify", notes, "--model", "model.semclf", "--rank", 1, "--patient-column", "mrn")
    assert [line["id"] for line in ran.records] == ["4", "3", "1"]
    assert ran.records[1]["metadata"] == {"mrn": "q"}


def test_roll_up(cli, save):
    rows = "1,p,2020-01-01,Smokes daily.\n2,p,2024-01-01,Former smoker.\n3,q,2024-01-01,Well.\n"
    notes = save("notes.csv", "id,mrn,date,text\n" + rows)
    ran = cli(
        "classify", notes, "--rules", "smoking", "--roll-up", "date", "--patient-column", "MRN", "-o", "o.csv"
    )
    assert ran.status == 0
    assert pd.read_csv("o.csv")[["id", "label", "note"]].to_numpy().tolist() == [
        ["p", "PAST SMOKER", 2],
        ["q", "UNKNOWN", 3],
    ]


PLUGIN = """
import semclf
from semclf.formats.results import Writer

def read(source, reading):
    for number, line in enumerate(source.lines(), 1):
        yield number, semclf.Note("", line.strip())

class Counts(Writer):
    def convert(self, result):
        return f"{result.note.id}:{len(result.note.findings)} ".encode()

@semclf.hookimpl
def semclf_readers():
    return {"lines": read}

@semclf.hookimpl
def semclf_writers():
    return {"counts": Counts}
"""


def test_a_plugin_s_formats_work_in_workers_too(cli, save, monkeypatch):
    monkeypatch.setattr("semclf.runtime.batches.NOTES", 1)
    notes, plugin = save("a.lines", "Cough and fever.\nWell.\nRash.\n"), save("mine.py", PLUGIN)
    assert cli("extract", notes, "--plugin", plugin, "--format", "counts", "--jobs", 2).out == "1:2 2:0 3:1 "


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["extract", "demo:smokin"], "demo:smoking"),
        (["extract", "absent.csv"], "no file or folder"),
        (["extract", "demo:smoking", "-o", "out.cvs"], "Did you mean 'csv'?"),
        (["extract", "demo:smoking", "-o", "out"], "--format"),
        (["extract", "demo:smoking", "-o", "absent/out.csv"], "folder does not exist"),
        (["extract", "demo:smoking", "--keep", "lable"], "Did you mean 'label'?"),
        (["classify", "demo:smoking"], "--rules or --model"),
        (["classify", "demo:smoking", "--rules", "smoking", "--format", "omop"], "cannot hold labels"),
    ],
)
def test_a_wrong_call_names_its_remedy(cli, arguments, remedy):
    ran = cli(*arguments)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert remedy in ran.err


def test_a_missing_extra_names_its_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    monkeypatch.delitem(sys.modules, "semclf.formats.tables.sql", raising=False)
    assert 'pip install ".[sql]"' in cli("extract", "sqlite:///notes.db").err
    assert 'pip install ".[sql]"' in cli("extract", "demo:smoking", "-o", "sqlite:///out.db").err


def test_help_imports_nothing_heavy():
    code = "import sys, json, semclf.cli as c; c.run(['--help']); print(json.dumps(list(sys.modules)))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "spacy", "lxml", "rich", "pyarrow"} & set(json.loads(printed.splitlines()[-1]))


@pytest.mark.parametrize("library", [pd, pl])
def test_frames(library):
    frame = library.DataFrame(
        {"ID": [7, 8, 9], "text": ["No fever. Smokes.", None, "Well."], "age": [40, 50, 60]}
    )
    if library is pd:
        frame.index = [5, 5, 1]
    findings = extract_frame(frame, keep=["age"])
    assert type(findings) is type(frame)
    assert (findings["id"].to_list(), findings["age"].to_list()) == ([7, 7, 8, 9], [40, 40, 50, 60])
    assert (findings["problem"].to_list()[:2], repr(findings["start"].to_list()[0])) == (
        ["fever", "smoking"],
        "3",
    )
    decisions = classify_frame(frame[["text"]], semclf.load_rules("smoking"))
    assert decisions["id"].to_list() == [0, 1, 2]
    assert decisions["label"].to_list()[::2] == ["CURRENT SMOKER", "UNKNOWN"]
    assert "missing" in decisions["error"].to_list()[1]
    assert list(extract_frame(frame[:0]).columns) == list(extract_frame(frame).columns)


def test_a_note_shows_its_findings_in_jupyter():
    assert ">fever</mark>" in semclf.extract("No fever.")._repr_html_()
