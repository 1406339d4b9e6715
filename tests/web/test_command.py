"""Runs `semclf serve`, also as real servers on loopback."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from semclf.cli import run
from semclf.query.yaml_file import read_source
from semclf.web import offer as serving
from semclf.web import server


@pytest.fixture
def started(monkeypatch, tmp_path):
    """What each `serve` would have offered."""
    offers = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(server.Server, "run", lambda _, offer, *rest: offers.append(offer))
    return offers


def test_each_page_is_offered_where_it_has_something_to_show(started, model):
    model.save("m.model")
    for arguments in "--demo", "demo:triage --rules infection", "--model m.model":
        assert run(["serve", *arguments.split(), "--port", "0"]) == 0
    assert [offer.pages[:-1] for offer in started] == [["workbench", "board"], ["workbench"], ["board"]]


def test_notes_go_to_the_board_where_there_are_no_rules(started, model):
    model.save("m.model")
    assert run(["serve", "demo:smoking", "--model", "m.model", "--port", "0"]) == 0
    assert run(["serve", "demo:smoking", "--model", "m.model", "--rules", "smoking", "--port", "0"]) == 0
    assert len(started[0].board.ranking()) == len(started[1].workbench.corpus.notes) > 0
    assert not started[1].board.ranking()


def test_the_demo_answers_and_neither_logs_nor_stores_a_note(tmp_path, monkeypatch, manual):
    monkeypatch.delenv("SEMCLF_TOKEN", raising=False)
    command = [sys.executable, "-c", "from semclf.cli import main; main()", "serve", "--demo", "--port", "0"]
    options = {"cwd": tmp_path, "env": os.environ | {"TMPDIR": str(tmp_path)}, "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        try:
            url, token = re.search(r"(http://127.0.0.1:\d+)/.*=(.{32})", process.stdout.readline()).groups()
            monkeypatch.setenv("SEMCLF_TOKEN", token)
            assert urlopen(f"{url}/health").status == 200
            with pytest.raises(HTTPError, match="413"):
                urlopen(f"{url}/api/extract?token={token}", b" " * 9_000_000)
            client = re.search(r"(?s)```python\n(.*?)```", manual("reference/server.md"))[1]
            exec(client.replace("http://127.0.0.1:8642", url), {})
        finally:
            process.terminate()
        printed, errors = process.communicate()
    assert (process.returncode, errors, list(tmp_path.iterdir())) == (0, "", [])
    assert not re.search("bed-7|FEVER|1985", printed.replace(token, "").replace(url, ""))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--rules smokin", "Did you mean 'smoking'"),
        ("--rules smoking --rules smoking", "named 'smoking'"),
        ("--label label", "--label scores rules on notes"),
        ("demo:smoking --label lable", "no column 'lable'"),
        ("--rank 1", "needs --model"),
        ("--demo demo:triage", "--demo brings its own"),
        ("demo:triage", "holds 100 notes"),
    ],
)
def test_a_wrong_call_is_told_its_cause(started, arguments, cause, capsys, monkeypatch):
    monkeypatch.setattr(serving, "NOTES", 100)
    assert run(["serve", *arguments.split(), "--port", "0"]) == 2
    assert cause in capsys.readouterr().err


def test_a_busy_port_and_a_weak_token_are_refused(started, capsys, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert run(["serve", "--port", taken.getsockname()[1]]) == 2
    assert "--port" in capsys.readouterr().err
    monkeypatch.setenv("SEMCLF_TOKEN", "secret")
    assert run(["serve", "--port", "0"]) == 2
    assert "16 or more" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("column", "options", "shown"),
    [
        ("MRN", [], {"A": "cough", "B": "rash", "C": "fever", "note 4": "fall"}),
        ("who", ["--patient-column", "who", "--where", "id<4"], {"A": "cough", "B": "rash", "C": "fever"}),
        ("who", [], {"1": "cough", "2": "pain", "3": "rash", "3 (2)": "fever", "4": "fall"}),
    ],
)
def test_the_board_has_each_patient_once(started, model, caplog, column, options, shown):
    model.save("m.model")
    rows = "1,A,cough,2024-01-02\n2,A,pain,2024-01-01\n3,B,rash,\n3,C,fever,\n4,,fall,\n"
    Path("in.csv").write_text(f"id,{column},text,date\n{rows}")
    assert run(["serve", "in.csv", "--model", "m.model", "--port", "0", *options]) == 0
    assert {patient.id: patient.opening for patient in started[0].board.ranking()} == shown
    assert "Note ids that repeat: 1, such as 3." in caplog.text


def test_too_many_patients_are_told_of_where(started, model, capsys, monkeypatch):
    monkeypatch.setattr("semclf.web.board.PATIENTS", 5)
    model.save("m.model")
    assert run(["serve", "demo:triage", "--model", "m.model", "--port", "0"]) == 2
    assert "--where" in capsys.readouterr().err


def test_the_workbench_scores_by_other_names(started):
    Path("in.csv").write_text(
        "text,ever\nSmokes daily.,1\nQuit smoking in 1985.,1\nNever smoked.,1\nCough.,0\n"
    )
    names = "CURRENT SMOKER=1", "PAST SMOKER=1", "NON-SMOKER=0", "UNKNOWN=0"
    assert run(["serve", "in.csv", "--label", "ever", "--port", "0", *(f"--relabel={n}" for n in names)]) == 0
    source = read_source(started[0].rules["smoking"])
    while (scores := started[0].workbench.score(source)).share < 1:
        pass
    assert [(row.label, row.notes) for row in scores.figures.labels] == [("1", 3), ("0", 1)]
    mistakes = started[0].workbench.select(source, "mistakes", "", slice(9)).rows
    assert (scores.figures.accuracy, [row.id for row in mistakes]) == (0.75, ["3"])
