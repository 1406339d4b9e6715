"""On real Spark, with two executor processes on loopback. It needs Java."""

import doctest
import os
import re
import sys
from pathlib import Path

import pandas as pd
import pyspark
import pytest
from pyspark.sql import SparkSession

import semclf
import semclf.spark
from semclf import classify_frame, extract_frame, read_notes

DEMO = list(read_notes("demo:smoking"))
NOTES = pd.DataFrame(
    [(n, note.date, note.text if n != 5 else None, n % 3) for n, note in enumerate(DEMO * 20)],
    columns=["note_id", "note_date", "note_text", "person_id"],
    dtype=object,
)


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    home = tmp_path_factory.mktemp("spark")  # local-cluster's workers write below SPARK_HOME
    for entry in os.scandir(pyspark.__path__[0]):
        (home / entry.name).symlink_to(entry.path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(home))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.enabled", "false")
        with builder.config("spark.scheduler.minRegisteredResourcesRatio", 1).getOrCreate() as session:
            schema = "note_id long, note_date date, note_text string, person_id int"
            yield session.createDataFrame(NOTES.to_numpy().tolist(), schema).repartition(6)


def assert_same(distributed, local):
    assert distributed.columns == list(local.columns)
    rows = local.astype(object).where(local.notna(), None).itertuples(index=False, name=None)
    assert sorted(map(tuple, distributed.collect()), key=lambda row: row[0]) == list(rows)


def test_there_are_two_executors(notes):
    notes.count()
    assert notes.sparkSession.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3  # and the driver


def test_findings(notes, tmp_path):
    terms = tmp_path / "terms.tsv"
    terms.write_text("name\nwelder\n")
    options = {"keep": ["person_id"], "terms": [terms]}
    findings, local = semclf.spark.extract(notes, **options), extract_frame(NOTES, **options)
    terms.unlink()  # executors need not see the driver's files
    assert_same(findings, local)
    assert "welder" in set(local["problem"])
    assert [row.id for row in findings.where("error IS NOT NULL").collect()] == [5]


@pytest.mark.parametrize("name", ["smoking", "chest-xray"])
def test_rules(notes, name):
    rules = semclf.load_rules(name)
    assert_same(semclf.spark.classify(notes, rules), classify_frame(NOTES, rules))


def test_the_manual_s_job(notes, tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs/guides/run-at-scale.md").read_text(encoding="utf-8")
    notes.write.parquet(str(tmp_path / "notes"))
    monkeypatch.setattr(sys, "argv", ["job", str(tmp_path / "notes"), str(tmp_path / "out")])
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    labels = pd.read_parquet(tmp_path / "out").sort_values("id")["label"]
    assert list(labels[:5]) == [note.metadata["label"] for note in DEMO[:5]]


def test_the_docstrings_examples(notes):
    failed, tried = doctest.testmod(semclf.spark)
    assert tried and not failed


def test_a_model(notes):
    model = semclf.train([note.text for note in DEMO] * 3, [note.metadata["label"] for note in DEMO] * 3)
    assert_same(semclf.spark.classify(notes, model), classify_frame(NOTES, model))


def test_a_kept_column_may_have_a_dot_in_its_name(notes):
    dotted = notes.withColumnRenamed("person_id", "person.id")
    rules, options = semclf.load_rules("smoking"), {"keep": ["person.id"]}
    local = classify_frame(NOTES.rename(columns={"person_id": "person.id"}), rules, **options)
    assert_same(semclf.spark.classify(dotted, rules, **options), local)


VISITS = pd.DataFrame(
    [
        (1, 2, None, "", "05/01/2024", "01/03/2024", "smoking."),
        (2, 1, 20, "b", "05/01/2024", "01/03/2024", "Never smoked."),
        (1, 1, 10, "", "05/01/2024", "01/03/2024", "Patient denies"),
        (3, 1, 20, "b", "01/04/2024", "01/03/2024", "Smokes daily."),
        (4, 1, 30, "c", "25/01/2024", "01/03/2024", "Quit smoking on 01/10/2023."),
    ],
    columns=["note_id", "line", "person_id", "mrn", "note_date", "seen", "note_text"],
    dtype=object,
)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"level": "patient", "index_date": "seen"},
        {"level": "patient", "patient_column": "person_id", "keep": ["mrn"]},
    ],
)
def test_split_notes_and_patients_are_grouped(notes, options):
    schema = (
        "note_id int, line int, person_id int, mrn string, note_date string, seen string, note_text string"
    )
    visits = notes.sparkSession.createDataFrame(VISITS.to_numpy().tolist(), schema).repartition(5)
    rules, options = semclf.load_rules("smoking"), options | {"date_order": "dmy"}
    local = classify_frame(VISITS, rules, **options)
    assert (local["label"].iloc[0], local["label"].iloc[-1]) == ("NON-SMOKER", "CURRENT SMOKER")
    assert_same(semclf.spark.classify(visits, rules, **options), local)


def test_the_chart_of_notes_in_html(notes):
    local = pd.DataFrame({"id": [1], "text": ["<p>A 58-year-old man. Takes&nbsp;warfarin 5 mg. EF 20%.</p>"]})
    chart = semclf.spark.extract(notes.sparkSession.createDataFrame(local), mentions="all")
    assert_same(chart, extract_frame(local, mentions="all"))
    assert [(row.name, row.dose) for row in chart.where("kind = 'medication'").collect()] == [("warfarin", 5)]
