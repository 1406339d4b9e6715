"""Medications, measurements, procedures and the patient in every output."""

import csv
import datetime
import io
import json
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy as sa
from fhir.resources.R4B import get_fhir_model_class
from lxml import html
from msgspec.structs import replace
from sqlalchemy.dialects import oracle

import semclf
from semclf import highlight
from semclf.formats.fhir.writer import Fhir
from semclf.formats.results import OutputPlan, Result
from semclf.formats.tables.omop import NoteNlp
from semclf.formats.tables.sql import Table
from semclf.notes import Code, Evidence

TEXT = (
    "58-year-old man with gout. Takes warfarin 5 mg po daily. Stopped aspirin. Allergic to penicillin. "
    "Temperature 102.2 F. Left knee MRI in 2019. Will schedule a colonoscopy. His mother takes insulin."
)


@pytest.fixture
def notes(save):
    return save("notes.jsonl", [{"id": 1, "text": TEXT, "date": "2024-03-04", "patient_id": "p"}])


def rows(cli, *arguments):
    return list(csv.DictReader(io.StringIO(cli(*arguments).out)))


def test_the_default_table_holds_problems_alone(cli, notes):
    table = rows(cli, "extract", notes, "--format", "csv")
    assert [row["problem"] for row in table] == [finding.problem for finding in semclf.extract(TEXT).findings]
    assert "kind" not in table[0]


def test_the_chart_as_a_table_and_a_frame(cli, notes):
    assert cli("extract", notes, "--mentions", "all", "-o", "chart.parquet").status == 0
    table = pd.read_parquet("chart.parquet")
    frame = semclf.extract_frame(pd.DataFrame({"id": ["1"], "text": [TEXT]}), mentions="all")
    pd.testing.assert_frame_equal(table, frame, check_dtype=False)
    assert "problem" not in table
    named = table.set_index("name")
    assert list(named.loc["warfarin", ["kind", "state", "dose", "times_a_day"]]) == [
        "medication",
        "current",
        5,
        1,
    ]
    assert list(named.loc["temperature", ["value", "unit", "patient_age", "patient_sex"]]) == [
        39,
        "°C",
        58,
        "male",
    ]
    assert list(named.loc["mri", ["state", "region", "finding_date"]]) == ["done", "left", "2019"]
    assert "not notes" in cli("extract", "chart.parquet").err


def test_choosing_mentions(cli, notes):
    table = rows(cli, "extract", notes, "--format", "csv", "--mentions", "Procedures")
    assert ([row["name"] for row in table], "dose" in table[0]) == (["mri", "colonoscopy"], False)
    patient = rows(cli, "extract", notes, "--format", "csv", "--mentions", "patient")
    assert patient == [{"id": "1", "patient_age": "58.0", "patient_sex": "male", "error": ""}]
    resources = cli("extract", notes, "--format", "fhir", "--mentions", "problems").records
    assert {each["resourceType"] for each in resources} == {"Condition"}
    assert "Did you mean 'medications'" in cli("extract", notes, "--mentions", "medication").err
    assert "whole note" in cli("extract", notes, "--mentions", "problems", "-o", "n.xml").err


def test_omop(cli, notes):
    table = {row["lexical_variant"]: row for row in rows(cli, "extract", notes, "--format", "omop")}
    exists = {"warfarin": "Y", "aspirin": "Y", "penicillin": "N", "insulin": "N", "colonoscopy": "N"}
    assert {name: table[name]["term_exists"] for name in exists} == exists
    assert (table["aspirin"]["term_temporal"], table["aspirin"]["snippet"]) == ("past", "Stopped aspirin.")
    assert table["warfarin"]["term_modifiers"].startswith(
        "medication=warfarin;state=current;subject=patient;dose=5;"
    )
    assert any(row["term_modifiers"] == "patient=age;value=58" for row in table.values())


def test_codes_reach_omop_and_fhir():
    note = semclf.extract(semclf.Note("1", "Takes warfarin.", metadata={"patient_id": "p"}))
    codes = Code("RxNorm", "11289"), Code("OMOP", "1310149")
    result = Result(replace(note, medications=(replace(note.medications[0], codes=codes),)))
    assert NoteNlp(OutputPlan("omop")).convert(result).rows[0][3] == 1310149
    coding = json.loads(Fhir(OutputPlan("fhir")).convert(result))["medicationCodeableConcept"]["coding"]
    assert coding == [{"system": "http://www.nlm.nih.gov/research/umls/rxnorm", "code": "11289"}]


def test_omop_csv_holds_no_formula(cli, save):
    notes = save("n.jsonl", [{"id": "@a", "text": "=1+1 fever", "ward": "-2+3", "bed": "-4"}])
    (row,) = rows(cli, "extract", notes, "--format", "omop", "--keep", "ward,bed")
    assert [row[name] for name in ("note_id", "snippet", "ward", "bed")] == [
        " @a",
        " =1+1 fever",
        " -2+3",
        "-4",
    ]


def test_omop_suits_oracle(cli, save):
    table = Table("sqlite:///out.db", NoteNlp(OutputPlan("omop", suffix="sql")))._table
    created = str(sa.schema.CreateTable(table).compile(dialect=oracle.dialect()))
    assert ('"offset" VARCHAR2(50' in created, "CLOB" in created) == (True, False)
    statements = []

    def record(connection, cursor, statement, *_):
        statements.append(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", record)
    for text in "Gout.", None:
        cli("extract", save("n.jsonl", [{"id": 1, "text": text}]), "--format", "omop", "-o", "out.db")
    sa.event.remove(sa.Engine, "before_cursor_execute", record)
    assert any("term_modifiers LIKE" in each for each in statements)
    with sa.create_engine("sqlite:///out.db", poolclass=sa.NullPool).connect() as connection:
        assert connection.scalars(sa.select(table.c.lexical_variant)).all() == [" "]


def test_fhir(cli, notes):
    resources = {}
    for each in cli("extract", notes, "--format", "fhir").records:
        get_fhir_model_class(each["resourceType"]).model_validate(each)
        resources[(each.get("code") or each["medicationCodeableConcept"])["text"]] = each
    kinds = {name: (each["resourceType"], each.get("status")) for name, each in resources.items()}
    assert {name: kind for name, kind in kinds.items() if kind[0] != "Condition"} == {
        "warfarin": ("MedicationStatement", "active"),
        "aspirin": ("MedicationStatement", "stopped"),
        "penicillin": ("AllergyIntolerance", None),
        "mri": ("Procedure", "completed"),
        **dict.fromkeys(["temperature", "age", "sex"], ("Observation", "final")),
    }
    assert len({each["id"] for each in resources.values()}) == len(resources)
    (dosage,) = resources["warfarin"]["dosage"]
    assert dosage["timing"] == {"repeat": {"frequency": 1, "period": 1, "periodUnit": "d"}}
    assert dosage["doseAndRate"][0]["doseQuantity"]["value"] == 5
    quantity = resources["temperature"]["valueQuantity"]
    assert (quantity["value"], quantity["code"], resources["mri"]["performedDateTime"]) == (39, "Cel", "2019")


def test_medlee_both_ways(cli, notes):
    def bare(note):
        chart = note.medications + note.measurements + note.procedures
        return [replace(each, cues=(), ancestors=()) for each in chart], note.patient.age, note.patient.sex

    cli("extract", notes, "--format", "medlee", "-o", "medlee.xml")
    (read,) = semclf.read_notes("medlee.xml")
    assert bare(read) == bare(semclf.extract(TEXT))
    assert semclf.extract(read).medications[0].is_a("anticoagulant")


def test_medlee_s_names_become_ours_unless_the_unit_differs(save):
    labs = (f'<labtest v="hgb" idref="p"><measure v="{value}"/></labtest>' for value in ("9 g/dl", "90 g/l"))
    elements = f'<structured><med v="coumadin" idref="p"/>{"".join(labs)}</structured>'
    page = f'<medlee><section>{elements}<tt><sent id="s"><phr id="p">x</phr></sent></tt></section></medlee>'
    note = semclf.extract(*semclf.read_notes(save("n.xml", page)))
    assert [each.name for each in note.mentions] == ["warfarin", "hemoglobin", "hgb"]


def test_the_chart_in_real_medlee_output(shared):
    first, second = semclf.read_notes(shared / "files/medlee")
    assert (second.patient.age, second.patient.sex) == (4, "female")
    assert "carbamazepine" in [each.name for each in second.medications]
    assert "creatine kinase" in [each.name for each in first.measurements if each.flag == "high"]
    assert "electrocardiogram" in [each.name for each in first.procedures if each.state == "done"]


def test_brat_reads_back_only_problems_as_spans(cli, notes):
    cli("extract", notes, "--format", "brat", "-o", "out")
    lines = [line.split("\t") for line in Path("out/1.ann").read_text().splitlines()]
    kinds = {line[2]: line[1].split()[0] for line in lines if line[0][0] == "T"}
    assert set(kinds.values()) == {"Problem", "Medication", "Measurement", "Procedure", "Patient"}
    (note,) = semclf.read_notes("out")
    assert [kinds[TEXT[start:end]] for start, end in note.metadata["spans"]] == ["Problem"] * 2


def test_pages_and_the_terminal(cli, notes):
    page = html.fromstring(cli("extract", notes, "--format", "html").out)
    assert page.xpath("//h1") and "medication" in page.xpath("//p[@class='legend']/span/text()")
    jupyter = html.fromstring(semclf.extract(TEXT)._repr_html_()).text_content()
    terminal = " ".join(cli("extract", notes, "--format", "text").out.split())
    for shown in page.text_content(), jupyter, terminal:
        for tag in "[warfarin 5 mg]", "[penicillin, allergy]", "[temperature 39 °C]", "[age 58]":
            assert tag in shown


def test_a_tag_never_cuts_a_mention():
    assert highlight.terminal(semclf.extract("BP 128/72.")).plain.startswith("BP 128/72 [systolic")


def test_evidence_may_be_any_mention():
    note = semclf.extract(TEXT)
    drug = note.medications[1]
    (excerpt,) = highlight.excerpts(note, [Evidence(drug.text, drug.start, drug.end, medication=drug)])
    assert highlight.styled(excerpt.text, excerpt.marks).plain == "Stopped aspirin [aspirin, past]."


@pytest.mark.parametrize("options", [[], ["--roll-up", "date"], ["--level", "patient"]])
def test_tidy_decisions_quote_the_sentence(cli, save, options):
    text = "Seen today. She told Dr. Lee that she\nsmokes daily. No fever."
    day = datetime.date(2024, 3, 4).isoformat()
    notes = save("n.jsonl", [{"id": "n", "text": text, "mrn": "p", "date": day}])
    (row,) = rows(cli, "classify", notes, "--rules", "smoking", "--format", "csv", *options)
    assert " ".join(row["sentence"].split()) == "She told Dr. Lee that she smokes daily."
    assert (row.get("note"), row.get("evidence_date")) == (("n", day) if options else (None, None))
