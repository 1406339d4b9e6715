"""Ordinary mistakes that must not lose data, mislabel a patient or show a note."""

import datetime
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import xlsxwriter

from semclf import read_notes

ROLL_UP = "--rules", "smoking", "--roll-up", "date"


@pytest.mark.parametrize(("name", "status", "tables"), [("cdm.db", 0, 2), ("cdm.data", 2, 1)])
def test_a_database_is_never_replaced(cli, save, name, status, tables):
    with closing(sqlite3.connect(name)) as database:
        database.execute("CREATE TABLE person (person_id)")
    assert (
        cli("extract", save("a.csv", "id,text\n1,Cough\n"), "--format", "omop", "-o", name).status == status
    )
    with closing(sqlite3.connect(name)) as database:
        assert len(database.execute("SELECT name FROM sqlite_master").fetchall()) == tables


def test_omop_refuses_counted_ids(cli, save):
    ran = cli("extract", save("a.csv", "text\nCough\n"), "--format", "omop", "-o", "out.csv")
    assert (ran.status, "--id-column" in ran.err, Path("out.csv").exists()) == (2, True, False)


@pytest.mark.parametrize(("name", "separator"), [("a.tsv", "\t"), ("a.csv", ",")])
def test_stray_quotation_marks_hide_no_rows(save, name, separator):
    content = 'id|text\n1|"It hurts\n2|Well.\n3|Cut of 1"\n4|"Plan:\n5| then home"\n'
    first, *others = read_notes(
        save(name, content.replace("|", separator).replace("5" + separator, "5 days"))
    )
    assert "look like rows" in first.error
    assert [note.text for note in others] == ["Well.", 'Cut of 1"', "Plan:\n5 days then home"]


def test_a_sheet_that_is_not_read_is_named(cli):
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet("May").write_column(0, 0, ["text", "Cough."])
        book.add_worksheet("June").write_column(0, 0, ["comment", "Fever."])
        book.add_worksheet("Blank")
    assert (
        cli("extract", "a.xlsx").err == "a.xlsx: the sheet 'June' has no column 'text', and was not read.\n"
    )


@pytest.mark.parametrize(
    "content",
    [
        "MRN123,SECRET cough\n",
        "2023-06-01,SECRET\n",
        "Doe,SECRET has had a cough\n",
        "SECRET,HIV positive\n",
        "Patient ID,SECRET,Name,SECRET\nvisit,complaint\n",
        "id,date,text\n1,,Seen\nSECRET has a cough,fever,chills\n",
    ],
)
def test_a_note_is_not_shown_as_a_column_or_id(cli, save, content):
    ran = cli("extract", save("a.csv", content), "-o", "out.csv")
    assert ran.status
    assert "SECRET" not in ran.err


def test_a_cell_that_says_text_does_not_make_its_row_safe_to_show(cli, save):
    ran = cli("extract", save("a.csv", "SECRET,Text,HIV positive\n"), "--keep", "ward")
    assert "The columns are: Text, and 2 not shown" in ran.err


@pytest.mark.parametrize(
    ("header", "options", "said"),
    [
        ("VisitNo,Narrative_1,zq", [], "The columns are: VisitNo, Narrative_1, and 1 not shown"),
        ("zq,anamnese", ["--text-column", "anamnse"], "Did you mean 'anamnese'?"),
        ("id,text,zq", ["--keep", "ward"], "The columns are: id, text, zq."),
    ],
)
def test_names_that_are_safe_are_shown(cli, save, header, options, said):
    assert said in cli("extract", save("a.csv", header), *options).err


def test_the_keys_of_a_mapping_are_not_shown(cli, save):
    ran = cli("extract", save("a.json", '{"SECRET": "Cough."}'))
    assert (ran.status, "SECRET" in ran.err) == (2, False)


def test_a_database_does_not_quote_a_cell(cli):
    with closing(sqlite3.connect("a.db")) as database:
        database.execute("CREATE TABLE a AS SELECT CAST(? AS TEXT) AS text", ["SECRET 38°C".encode("cp1252")])
    ran = cli("extract", "a.db", "--query", "SELECT * FROM a")
    assert (ran.status, "UTF-8" in ran.err, "SECRET" in ran.err) == (2, True, False)


def test_a_roll_up_gives_the_row_of_a_fault_and_no_cell(cli, save):
    rows = "id,patient,date,text\n1,Jo SECRET,,Smokes.\nhas a SECRET cough,NA,2020-01-01,Smokes.\n"
    ran = cli("classify", save("a.csv", rows), *ROLL_UP)
    assert [(each["id"], "error" in each) for each in ran.records] == [("Jo SECRET", True), ("", True)]
    assert "a.csv, row 2, id 1: it has no date" in ran.err
    assert "a.csv, row 3: its patient is empty" in ran.err
    assert "SECRET" not in ran.err


def test_a_note_that_lists_the_word_text_is_no_table(save):
    text = "Prefers phone, text, or email\nSmokes, drinks, no drugs\n"
    assert [note.text for note in read_notes(save("a.txt", text))] == [text]
    assert [note.text for note in read_notes(save("b.txt", "id, text\n1, Cough\n"))] == ["Cough"]


@pytest.mark.parametrize(
    ("columns", "cells", "subject"),
    [
        ("mrn,Person ID", "5,7", {"reference": "Patient/7"}),
        ("mrn", "5", {"type": "Patient", "identifier": {"value": "5"}}),
        ("patient_id", "NA", None),
    ],
)
def test_fhir_refers_to_no_other_patient(cli, save, columns, cells, subject):
    (resource,) = cli(
        "extract", save("a.csv", f"text,{columns}\nCough,{cells}\n"), "--format", "fhir"
    ).records
    assert resource.get("subject") == subject


@pytest.mark.parametrize("name", ["a.jsonl", "a.xml"])
def test_a_saved_note_that_was_edited_is_extracted_again(cli, save, name):
    cli("extract", save("a.txt", "Jo smokes daily."), "-o", name)
    save(name, Path(name).read_text().replace("Jo smokes", "Mr Example never smokes", 1))
    (finding,) = cli("extract", name).records[0]["findings"]
    assert (finding["certainty"], finding["start"] > 10) == ("no", True)


def test_rules_given_twice_are_refused(cli):
    ran = cli("classify", "demo:smoking", "--rules", "smoking", "--rules", "alcohol")
    assert (ran.status, "folder" in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("2023-06-01T08:00:00", "2023-06-01T17:00:00"),
        ("6/13/2023 8:00 AM", "6/13/2023 5:00 PM"),
        ("01JUN2023:08:00:00", "01JUN2023:17:00:00"),
    ],
)
def test_the_time_of_day_orders_a_patient_s_notes(cli, save, early, late):
    notes = save("a.csv", f"id,person_id,date,text\n1,p,{late},Former smoker.\n2,p,{early},Smokes daily.\n")
    assert [(each["id"], each["note"]) for each in cli("classify", notes, *ROLL_UP).records] == [("p", "1")]


def test_a_bad_note_rejects_its_patient(cli, save):
    rows = "1,p,2020-01-01,Smokes.\n2,p,soon,Quit.\n3,p,later,Quit.\n"
    rows += "4,q,2020-01-01,Smokes.\n5,q\n6,r,2020-01-01,Smokes.\n"
    ran = cli("classify", save("a.csv", "id,mrn,date,text\n" + rows), *ROLL_UP)
    assert [(each["id"], "error" in each) for each in ran.records] == [("p", True), ("q", True), ("r", False)]
    assert (ran.status, "id 2" in ran.err, "id 3" in ran.err) == (1, True, True)


def test_a_roll_up_needs_patients(cli):
    ran = cli("classify", "demo:smoking", *ROLL_UP)
    assert (ran.status, "--patient-column" in ran.err) == (2, True)


@pytest.mark.parametrize("date", ["01JUN2023", "01JUN2023:00:00:00", "01jun23:17:05:00.000"])
def test_dates_from_sas(save, date):
    (note,) = read_notes(save("a.csv", f"date,text\n{date},Cough.\n"))
    assert note.date == datetime.date(2023, 6, 1)


def test_an_interrupt_during_the_imports_is_one_line(save):
    save("typer.py", "raise KeyboardInterrupt")
    ran = subprocess.run([sys.executable, "-m", "semclf"], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (130, "Interrupted.\n")


@pytest.mark.parametrize(("second", "status"), [("a", 0), ("b", 2)])
def test_a_needed_column_may_be_repeated_only_if_the_two_agree(cli, save, second, status):
    ran = cli("extract", save("n.csv", f"id,text,ward,ward\n1,Cough.,a,{second}\n"), "--keep", "ward")
    assert (ran.status, "two columns are named 'ward'" in ran.err) == (status, bool(status))
