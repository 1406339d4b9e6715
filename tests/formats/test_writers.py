import csv
import datetime
import gzip
import json
import sqlite3
from pathlib import Path
from zipfile import ZipFile

import pyarrow.parquet as pq
import pytest
from fhir.resources.R4B import get_fhir_model_class
from lxml import etree, html
from python_calamine import CalamineWorkbook

from semclf.formats.tables import excel

NOTES = [
    {"id": "1", "text": "Severe left knee pain. -LOC. Mother had asthma.", "ward": "=1+1", "label": "NA"},
    {"id": "2", "text": "Seen today.", "ward": "007", "label": "no"},
    {"id": "3", "text": None, "ward": "", "label": ""},
    {"id": "4", "text": "She quit smoking six weeks ago. Return if fever.", "ward": "-4", "label": ""},
]


@pytest.fixture
def notes(save):
    return save("notes.jsonl", [note | {"date": "2024-03-04", "person_id": 7} for note in NOTES])


def sheet(name, index):
    return CalamineWorkbook.from_path(name).get_sheet_by_index(index, load_merged_cells=False).to_python()


def table(name):
    if name.endswith(".parquet"):
        return pq.read_table(name).to_pylist()
    if name.endswith(".xlsx"):
        header, *rows = sheet(name, 0)
        return [dict(zip(header, row, strict=True)) for row in rows]
    if name.startswith("sqlite"):
        return query("SELECT * FROM semclf_findings")
    text = (
        gzip.decompress(Path(name).read_bytes()).decode() if name.endswith(".gz") else Path(name).read_text()
    )
    return list(csv.DictReader(text.splitlines(), delimiter="\t" if ".tsv" in name else ","))


def query(sql):
    with sqlite3.connect("out.db") as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(sql)]


@pytest.mark.parametrize("out", ["out.csv", "out.tsv.gz", "out.xlsx", "out.parquet", "sqlite:///out.db"])
def test_tidy_findings_account_for_every_record(cli, notes, out):
    assert cli("extract", notes, "--keep", "Ward,label", "-o", out).status == 1
    rows = table(out)
    assert list(dict.fromkeys(row["id"] for row in rows)) == ["1", "2", "3", "4"]
    pain = rows[0]
    assert (pain["problem"], pain["bodyloc"], pain["region"], pain["label"]) == ("pain", "knee", "left", "NA")
    assert pain["Ward"] == ("'=1+1" if "sv" in out else "=1+1")
    (nothing,) = (row for row in rows if row["id"] == "2")
    assert (nothing["Ward"], bool(nothing["problem"]), bool(nothing["error"])) == ("007", False, False)
    assert [row["id"] for row in rows if row["error"]] == ["3"]


def test_excel_holds_no_formula_and_no_cut_cell(cli, notes, save, monkeypatch):
    monkeypatch.setattr(excel, "SHEET_ROWS", 3)
    cli("classify", notes, "--rules", "smoking", "--keep", "ward", "-o", "out.xlsx")
    assert b"<f>" not in ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")
    assert len(sheet("out.xlsx", 1)) == 3
    long = cli("extract", save("long.txt", "x" * 40_000), "--keep", "text", "-o", "out.xlsx")
    assert (long.status, "32,767" in table("out.xlsx")[0]["error"]) == (1, True)


def test_a_kept_column_never_hides_a_result(cli, notes):
    cli("classify", notes, "--rules", "smoking", "--keep", "label", "-o", "out.csv")
    assert [(row["input_label"], row["label"]) for row in table("out.csv")] == [
        ("NA", "UNKNOWN"),
        ("no", "UNKNOWN"),
        ("", ""),
        ("", "CURRENT SMOKER"),
    ]
    line = cli("classify", notes, "--rules", "smoking", "--keep", "label").records[0]
    assert (line["label"], line["metadata"]) == ("UNKNOWN", {"label": "NA"})


def test_a_table_with_rows_is_not_added_to(cli, notes):
    cli("extract", notes, "-o", "sqlite:///out.db")
    before = table("sqlite")
    again = cli("extract", notes, "-o", "sqlite:///out.db")
    assert (again.status, "--table" in again.err, table("sqlite")) == (2, True, before)


@pytest.mark.parametrize("out", ["out.csv", "out.parquet"])
def test_omop(cli, save, out):
    text = "-LOC. History of asthma. Mother had gout. Possible pneumonia. " + "word " * 100 + "cough"
    spans = [[0, 4], [17, 23], [36, 40], [51, 60], [len(text) - 5, len(text)]]
    notes = save("notes.jsonl", [{"id": 12, "text": text, "spans": spans}])
    cli("extract", notes, "--spans", "spans", "--format", "omop", "--nlp-date", "2024-05-06", "-o", out)
    rows = [{name: str(value) for name, value in row.items()} for row in table(out)]
    assert [(row["note_nlp_id"], row["lexical_variant"], row["term_exists"]) for row in rows[1:]] == [
        ("2", "asthma", "Y"),
        ("3", "gout", "N"),
        ("4", "pneumonia", "N"),
        ("5", "cough", "Y"),
    ]
    assert rows[0]["lexical_variant"] == "-LOC"
    asthma = rows[1]
    assert (asthma["note_id"], asthma["offset"], asthma["term_temporal"]) == ("12", "17", "past")
    assert (asthma["nlp_date"], asthma["note_nlp_concept_id"]) == ("2024-05-06", "0")
    assert all(len(row["snippet"]) <= 250 and row["lexical_variant"] in row["snippet"] for row in rows)


def test_omop_in_and_out_of_one_database_doubles_nothing(cli):
    query("CREATE TABLE note (note_id, person_id, note_date, note_text)")
    query("INSERT INTO note VALUES (1, 7, '2024-01-02', 'Cough.'), (2, 7, '2024-01-02', 'No fever.')")
    command = "extract", "sqlite:///out.db", "--format", "omop", "-o", "sqlite:///out.db"
    assert cli(*command).status == 0
    query("UPDATE note_nlp SET nlp_system = 'another' WHERE note_id = 2")
    assert cli(*command).status == 0
    rows = query("SELECT * FROM note_nlp ORDER BY 1")
    assert [(row["note_nlp_id"], row["note_id"]) for row in rows] == [(2, 2), (3, 1), (4, 2)]
    assert rows[1]["nlp_date"] == datetime.date.today().isoformat()


def test_a_note_that_now_has_no_findings_loses_its_omop_rows(cli, save):
    for text in "Pneumonia.", "Written in error.":
        notes = save("notes.csv", f"id,text\n1,{text}\n2,Cough.\n")
        assert cli("extract", notes, "--format", "omop", "-o", "out.db").status == 0
    assert [(row["note_nlp_id"], row["note_id"]) for row in query("SELECT * FROM note_nlp")] == [(3, 2)]


def test_omop_rejects_an_id_that_a_spreadsheet_rounded(cli, save):
    ran = cli("extract", save("notes.csv", "id,text\n4.2E+11,Cough.\n"), "--format", "omop", "-o", "out.csv")
    assert (ran.status, table("out.csv")) == (1, [])


def valid(resource):
    get_fhir_model_class(resource["resourceType"]).model_validate(resource)
    return resource


def test_fhir_conditions(cli, notes):
    resources = [valid(each) for each in cli("extract", notes, "--format", "fhir").records]
    conditions = [each for each in resources if each["resourceType"] == "Condition"]
    assert [
        (each["code"]["text"], each["verificationStatus"]["coding"][0]["code"]) for each in conditions
    ] == [
        ("pain", "confirmed"),
        ("loss of consciousness", "refuted"),
        ("smoking", "confirmed"),
    ]
    assert conditions[0]["subject"] == {"reference": "Patient/7"}
    assert "clinicalStatus" not in conditions[2]
    assert [each["resourceType"] for each in resources].count("OperationOutcome") == 1
    cli("extract", notes, "--format", "fhir", "-o", "bundle.json")
    assert [
        entry["resource"] for entry in valid(json.loads(Path("bundle.json").read_text()))["entry"]
    ] == resources


def test_us_core_smoking_status(cli, notes, save):
    options = "--rules", "us-core-smoking", "--format", "fhir"
    unknown, _, _, former = map(valid, cli("classify", notes, *options).records)
    assert [each["valueCodeableConcept"]["coding"][0]["code"] for each in (unknown, former)] == [
        "266927001",
        "8517006",
    ]
    assert (former["status"], former["effectiveDateTime"]) == ("final", "2024-03-04")
    bare = save("bare.txt", "Smokes.")
    assert "--patient-column" in cli("classify", bare, *options).err
    assert "--date-column" in cli("classify", bare, *options, "--patient-column", "id").err
    assert cli("classify", notes, "--rules", "smoking", "--format", "fhir").status == 2


def test_decisions_as_xml(cli, notes):
    cli("classify", notes, "--rules", "smoking", "--explain", "-o", "out.xml")
    root = etree.parse("out.xml")
    assert root.xpath("result[@id='4']/decision[step][evidence]/@label") == ["CURRENT SMOKER"]
    assert root.xpath("rejected/@id") == ["3"]
    cli("classify", notes, "--rules", "smoking", "--format", "i2b2", "-o", "out.xml")
    assert etree.parse("out.xml").xpath("RECORD/SMOKING/@STATUS") == ["UNKNOWN", "UNKNOWN", "CURRENT SMOKER"]


def test_brat_stays_in_its_folder_and_keeps_repeated_ids(cli, save, folder):
    notes = save("notes.jsonl", [{"id": id, "text": "Chest\npain."} for id in ("../up", "a", "a")])
    assert cli("extract", notes, "--format", "brat", "-o", "out").status == 0
    assert sorted(path.name for path in folder.rglob("*.txt")) == ["%2E.%2Fup.txt", "a.txt", "a~2.txt"]
    assert cli("extract", notes, "--format", "brat", "-o", "out").status == 2


HOSTILE = {"id": "<i>\x1b[2J", "text": "<script>alert(1)</script> [bold]No fever\x1b]0;x\x07. Smokes daily."}
HOSTILE |= {"semclf": 1}  # a saved note, whose text is not converted from HTML


@pytest.mark.parametrize("command", [["extract"], ["classify", "--rules", "smoking", "--explain"]])
def test_text_stays_text_on_a_page_and_a_terminal(cli, save, command):
    notes = save("notes.jsonl", [HOSTILE])
    page = html.fromstring(cli(*command, notes, "--format", "html").out)
    assert not page.xpath("//script | //i")
    assert "<script>alert(1)</script>" in page.text_content()
    assert any("Smokes" in mark.text for mark in page.xpath("//mark"))
    shown = cli(*command, notes, "--format", "text").out
    assert "Smokes" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("output", "summary"),
    [
        (["out.csv"], "4 written, 1 rejected"),
        (["out.parquet", "--format", "omop"], "2 written, 1 without findings, 2 rejected"),
        (["sqlite:///out.db", "--format", "omop"], "2 written, 1 without findings, 2 rejected"),
        (["out.ndjson", "--format", "fhir"], "2 written, 2 without findings, 1 rejected"),
    ],
)
def test_the_summary_accounts_for_records_that_leave_no_trace(cli, save, output, summary):
    texts = {"1": "Fever.", "2": "Seen today.", "3": "Mother has asthma.", "x4": "Cough.", "5": None}
    notes = save("notes.jsonl", [{"id": id, "text": text, "patient_id": "p"} for id, text in texts.items()])
    ran = cli("extract", notes, "-o", *output)
    assert (ran.status, ran.err.splitlines()[-1]) == (1, f"5 read: {summary}.")


def test_the_summary_accounts_for_merged_notes(cli, save):
    notes = save("notes.csv", "mrn,text\na,Smokes.\na, \nb,Never smoked.\n")
    ran = cli("classify", notes, "--rules", "smoking", "--roll-up", "precedence", "--patient-column", "mrn")
    assert [record["label"] for record in ran.records] == ["CURRENT SMOKER", "NON-SMOKER"]
    assert (ran.status, ran.err.splitlines()[-1]) == (
        0,
        "3 read: 2 written, 1 merged by patient, 0 rejected.",
    )
