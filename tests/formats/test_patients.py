"""Whose a note is, and the results that are a patient's."""

import datetime
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import semclf
from semclf import Note, SemclfError, read_notes
from semclf.formats.tables.stores import TableWriter
from semclf.notes import Rejected
from semclf.runtime import batches
from semclf.runtime.grouping import Grouping
from semclf.runtime.patients import find_patients, sharing_ids
from semclf.web.board import Board, present

BOTH = """
labels: [both, not]
default: not
rules:
  - {id: both, label: both, when: "//problem[is-a('fever')][//problem[is-a('cough')]]"}
"""
VISITS = """id,mrn,date,seen,text
1,10,2024-03-01,2024-02-01,Cough.
2,20,2024-01-05,2024-06-01,Fever.
3,10,2024-01-01,,Fever.
4,30,2024-01-05,2024-06-01,Fever.
5,20,2024-06-01,2024-06-01,Cough.
"""
PATIENT = "--rules", "both.yaml", "--level", "patient"
ROLL_UP = "--rules", "smoking", "--roll-up", "date"


@pytest.fixture(autouse=True)
def rules(save):
    save("both.yaml", BOTH)


def labels(ran):
    return {line["id"]: line.get("label") for line in ran.records}


def note(id, day, patient="A", time=None, **columns):
    date = day and datetime.date(2024, 1, 1) + datetime.timedelta(day - 1)
    return Note(str(id), "", date, {"mrn": patient, **columns}, time=time)


@pytest.mark.parametrize(
    ("window", "expected"),
    [
        ({}, ["both", "both", "not"]),
        ({"index_date": "seen"}, ["not", "both", "not"]),
        ({"index_date": "seen", "lookback": 147}, ["not", "not", None]),
        ({"lookback": 60}, ["both", "not", "not"]),
    ],
)
def test_the_command_python_and_frames_decide_patients_alike(cli, save, window, expected):
    options = [part for key, value in window.items() for part in ("--" + key.replace("_", "-"), str(value))]
    ran = cli("classify", save("n.csv", VISITS), *PATIENT, *options)
    assert labels(ran) == dict(zip(["10", "20", "30"], expected, strict=True))
    rules = semclf.load_rules("both.yaml")
    for notes in "n.csv", read_notes("n.csv"):
        decisions = semclf.classify_patients(notes, rules, **window)
        assert [getattr(each, "label", None) for each in decisions] == expected
    for frame in pd.read_csv("n.csv"), pl.read_csv("n.csv"):
        table = semclf.classify_frame(frame, rules, level="patient", **window)
        assert list(table["id"]) == [10, 20, 30]
        assert [label if isinstance(label, str) else None for label in table["label"]] == expected


def test_workers_and_batches_change_nothing(cli, save, monkeypatch):
    whole = cli("classify", save("n.csv", VISITS), *PATIENT, "--keep", "seen").out
    monkeypatch.setattr(batches, "NOTES", 1)
    assert cli("classify", "n.csv", *PATIENT, "--keep", "seen", "--jobs", 2).out == whole


def test_a_rule_file_s_own_level_is_used_and_a_window_needs_it(cli, save):
    save("n.csv", VISITS)
    assert len(cli("classify", "n.csv", "--rules", save("own.yaml", BOTH + "level: patient\n")).records) == 3
    ran = cli("classify", "n.csv", "--rules", "both.yaml", "--index-date", "seen")
    assert (ran.status, "--level patient" in ran.err) == (2, True)


@given(st.lists(st.tuples(st.sampled_from("ABC"), st.integers(1, 9))))
def test_every_note_is_in_its_patient_s_timeline_in_order(rows):
    notes = [note(n, day, patient) for n, (patient, day) in enumerate(rows)]
    expected = {patient: [] for patient, _ in rows}
    for each in sorted(notes, key=lambda each: each.date):
        expected[each.metadata["mrn"]].append(each)
    assert [(each.patient, each.notes) for each in Grouping().timelines(notes)] == list(expected.items())


def test_an_index_with_a_time_hides_the_rest_of_its_day():
    times = [datetime.time(8), datetime.time(9, 1), None]
    notes = [note(n, 2, time=time, seen="2024-01-02 09:00") for n, time in enumerate(times)]
    (timeline,) = Grouping(index_date="seen").timelines([*notes, note(3, 1, seen="")])
    assert ([n.id for n in timeline.notes], [n.id for n in timeline.hidden]) == (["3", "0"], ["2", "1"])


def test_the_order_of_index_dates_is_never_guessed():
    notes, grouping = [note(1, 20, seen="1/2/2024")], Grouping(index_date="seen")
    with pytest.raises(SemclfError, match="--date-order"):
        list(grouping.timelines(notes))
    first, _ = grouping.timelines([*notes, note(2, 1, "B", seen="31/1/2024")])
    assert first.notes == notes


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (note(2, None, seen=""), "it has no date"),
        (note(2, 1, seen="2024-03-03"), "several dates in 'seen'"),
        (note(2, 1, seen="soon"), "not a whole date"),
        (Rejected("2", "It is broken.", {"mrn": "A"}), "It is broken."),
    ],
)
def test_a_doubt_rejects_the_patient_and_no_other(second, cause):
    records = [note(1, 1, seen="2024-02-02"), second, note(3, 1, "B", seen="2024-02-02")]
    bad, good = Grouping(index_date="seen").timelines(records)
    assert (bad.id, cause in bad.error, good.patient) == ("A", True, "B")


@pytest.mark.parametrize(
    "nobody", ["0", 0, "000000", "UNKNOWN", " null", "-1", "999999999", "0^^^HOSP", "urn:x|unk"]
)
def test_a_placeholder_is_no_patient(nobody):
    notes = [note(1, 1, nobody), note(2, 1, nobody), note(3, 1, "99999"), note(4, 1, "007")]
    assert find_patients(notes).ids == [None, None, "99999", "007"]
    assert [each.id for each in Grouping().timelines(notes)] == ["", "", "99999", "007"]


def test_training_and_grouping_choose_the_same_column():
    notes = [note(n, 1, mrn, patient_id=id) for n, (mrn, id) in enumerate(zip("556 ", "7 89", strict=True))]
    notes.append(note(4, 1, "6", patient_id="0"))
    grouped = {
        each.id: timeline.patient for timeline in Grouping().timelines(notes) for each in timeline.notes
    }
    assert (
        find_patients(notes).ids
        == [grouped[each.id] for each in notes]
        == ["5", "5", "6", "patient_id 9", "6"]
    )


def test_rows_of_one_note_are_one_patient_in_training():
    notes = [
        Note("7", "Jo has cough"),
        Note("7", "Jo has fever"),
        Note("8", "jo has  fever"),
        Note("9", "Well"),
    ]
    assert sharing_ids(notes, [None] * 4) == ["note 7"] * 3 + [None]
    model = semclf.train(
        [*notes[:2], *(Note(f"n{n}", f"cough day {n}" if n % 2 else f"ankle {n}") for n in range(8))],
        [1, 1, *[0, 1] * 4],
        features="words",
    )
    assert model.knows([Note("", "Jo"), Note("", "cough")]) == [False, True]


@pytest.mark.parametrize("saved", ["n.csv", "n.jsonl", "n.xml"])
def test_saved_notes_roll_up_as_their_source_does(cli, save, saved):
    rows = ["1,A,2023-01-01 16:00,Never smoked.", "2,A,2023-01-01 08:00,Smokes daily."]
    rows += ["3,B,2015-01-01,Never smoked.", "4,B,2024-01-01,Smokes, daily."]
    save("n.csv", "\n".join(["id,patient_id,date,text", *rows]))
    if saved != "n.csv":
        cli("extract", "n.csv", "-o", saved)
    assert labels(cli("classify", saved, *ROLL_UP)) == {"A": "NON-SMOKER", "B": None}


@pytest.mark.parametrize(
    ("by", "label", "id"), [("date", "PAST SMOKER", "1"), ("precedence", "CURRENT SMOKER", "2")]
)
def test_a_silent_note_does_not_decide_a_roll_up(cli, save, by, label, id):
    rows = "1,A,2020-01-01,Former smoker.\n2,A,2010-01-01,Smokes.\n3,A,2024-01-01,Well.\n"
    (line,) = cli("classify", save("n.csv", "id,mrn,date,text\n" + rows), *ROLL_UP[:-1], by).records
    assert (line["id"], line["label"], line["note"]) == ("A", label, id)


def test_each_task_of_a_folder_rolls_up_by_itself(cli, save):
    name = save("n.csv", "id,mrn,date,text\n1,A,2010-01-01,Gout.\n2,A,2020-01-01,No asthma.\n")
    (line,) = cli("classify", name, "--rules", "comorbidities", "--roll-up", "date").records
    found = [line["decisions"][task] for task in ("gout", "asthma")]
    assert [(each["label"], each["note"]) for each in found] == [("Y", "1"), ("N", "2")]


def test_a_column_that_rules_read_must_be_in_the_input(cli, save):
    ward = save("ward.yaml", BOTH.replace("//problem[is-a('cough')]", "/note/meta[@name = 'ward'] = 'ICU'"))
    ran = cli("classify", save("n.csv", "id,wards,text\n1,ICU,Fever.\n"), "--rules", ward)
    assert (ran.status, ran.out, "no column 'ward'" in ran.err) == (2, "", True)
    with pytest.raises(SemclfError, match="no column 'ward'"):
        semclf.classify_frame(pd.read_csv("n.csv"), semclf.load_rules(ward))
    sparse = save("n.jsonl", [{"text": "Fever."}, {"text": "Fever.", "Ward": "ICU"}])
    assert labels(cli("classify", sparse, "--rules", ward)) == {"1": "not", "2": "both"}


def test_the_ranking_and_the_board_agree(cli, save):
    model = semclf.train(
        ["fell off a ladder", "fell down", "mild itch", "itch at night"] * 5, [1, 1, 0, 0] * 5
    )
    model.save("m")
    rows = ["1,A,2024-01-01 16:00,mild itch", "2,A,2024-01-01 08:00,fell down", "3,0,,fell down"]
    rows += ["4,0,,itch and fell", "5,B,2024-01-01,sin pulso", "6,C,2020-01-01,fell down", "7,C,soon,itch"]
    name = save("n.csv", "\n".join(["id,mrn,date,text", *rows]))
    ranked = cli("classify", name, "--model", "m", "--rank", 1).records
    assert [line["id"] for line in ranked] == ["5", "7", "3", "4", "1"]
    table = cli("classify", name, "--model", "m", "--rank", 1, "--keep", "mrn", "--format", "csv").out
    assert [row.split(",")[1] for row in table.splitlines()] == ["mrn", "B", "C", "0", "0", "A"]
    board = Board(model, "1")
    for record in present(read_notes(name)):
        board.put(record)
    assert [each.id for each in board.ranking()] == ["B", "C", "note 3", "note 4", "A"]
    assert [each.risk for each in board.ranking()] == [line.get("scores", {}).get("1") for line in ranked]


KILLED = """
import os, signal, sys
from semclf.cli import run
from semclf.runtime import batches, journal, running

batches.NOTES, journal.SAVE_EVERY, whole, done = 1, 0, running._work, []

def work(*arguments):
    done.append(whole(*arguments))
    if len(done) == 30:
        print(*map(os.readlink, filter(os.path.exists, os.scandir("/proc/self/fd"))), flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    return done[-1]

running._work = work
run(sys.argv[1:])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it looks at the open files in /proc")
def test_a_kill_leaves_no_note_on_disk(save, folder):
    padding = "x" * 1_000_000  # enough to leave SQLite's memory
    rows = "".join(f"{n},{n + 1},2024-01-01,{padding},Fever and cough in Zebulon.\n" for n in range(40))
    (spill := folder / "spill").mkdir()
    command = [sys.executable, save("killed.py", KILLED), "classify", "-", *PATIENT, "-j1", "-o", "out.csv"]
    environment = os.environ | {"TMPDIR": str(spill)}
    ran = subprocess.run(
        command, input="id,mrn,date,more,text\n" + rows, text=True, capture_output=True, env=environment
    )
    assert (ran.returncode, f"{spill}/" in ran.stdout) == (-9, True)
    assert not list(spill.iterdir())
    assert not [file for file in Path().rglob("*") if file.is_file() and b"Fever" in file.read_bytes()]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no files without names")
@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_results_have_no_name_on_disk_until_they_are_whole(cli, save, monkeypatch, output):
    """A kill leaves whatever has a name."""
    named = set()

    def write(writer, chunks, file, whole=TableWriter.write):
        def watched():
            yield from chunks
            named.update(path.name for path in Path(f".{output}.partial").rglob("*"))

        whole(writer, watched(), file)

    monkeypatch.setattr(TableWriter, "write", write)
    notes = save("n.csv", "mrn,date,text\n1,2024-01-01,Fever.\n")
    assert cli("classify", notes, *PATIENT, "-o", output).status == 0
    assert named - {"journal", "journal-journal"} == {"scratch"}
    assert Path(output).stat().st_size
