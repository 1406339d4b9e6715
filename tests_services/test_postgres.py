"""Against a real server: .ci/postgres pytest tests_services/test_postgres.py"""

import datetime
import os

import pytest
import sqlalchemy as sa

from semclf.cli import run
from semclf.runtime import batches

CDM = """
DROP SCHEMA public CASCADE; CREATE SCHEMA public;
CREATE TABLE note (note_id integer PRIMARY KEY, person_id integer, note_date date, note_text text);
CREATE TABLE note_nlp (
    note_nlp_id integer PRIMARY KEY, note_id integer NOT NULL REFERENCES note, section_concept_id integer,
    snippet varchar(250), "offset" varchar(50), lexical_variant varchar(250) NOT NULL,
    note_nlp_concept_id integer, note_nlp_source_concept_id integer, nlp_system varchar(250),
    nlp_date date NOT NULL, nlp_datetime timestamp, term_exists varchar(1), term_temporal varchar(50),
    term_modifiers varchar(2000));
INSERT INTO note SELECT n, 7, '2024-03-04', 'No fever. Quit smoking in 1990.' FROM generate_series(1, 2500) n;
"""


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return os.environ["SEMCLF_TEST_POSTGRES"]


@pytest.fixture
def sql(url):
    with sa.create_engine(url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT").connect() as connection:

        def execute(statement):
            result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None

        execute(CDM)
        yield execute


def test_note_to_note_nlp_twice_doubles_nothing(url, sql):
    sql("UPDATE note SET note_text = NULL WHERE note_id = 2500")
    for jobs in (1, 2):
        assert (
            run(["extract", url, "--format", "omop", "--nlp-date", "2024-05-06", "-j", jobs, "-o", url]) == 1
        )
        assert sql("SELECT count(*), count(DISTINCT note_id) FROM note_nlp") == [(4999, 2500)]
    columns = 'lexical_variant, "offset", term_exists, nlp_date'
    assert sql(f"SELECT {columns} FROM note_nlp ORDER BY note_nlp_id LIMIT 1") == [
        ("fever", "3", "N", datetime.date(2024, 5, 6))
    ]
    assert sql("SELECT left(term_modifiers, 6) FROM note_nlp WHERE note_id = 2500") == [("error=",)]


def test_a_query_to_a_tidy_table(url, sql):
    query = """SELECT note_id::text, note_text, '-LOC' AS "a ""b" FROM note WHERE note_text LIKE 'No%'"""
    options = "--rules", "smoking", "--keep", 'a "b', "--table", "public.Smoking status"
    assert run(["classify", url, "--query", query, *options, "-o", url]) == 0
    assert sql('SELECT label, "a ""b", count(*) FROM "Smoking status" GROUP BY 1, 2') == [
        ("PAST SMOKER", "-LOC", 2500)
    ]


def test_a_failed_load_leaves_no_rows_and_shows_no_text(url, sql, capsys, monkeypatch):
    monkeypatch.setattr(batches, "NOTES", 100)
    sql("ALTER TABLE note_nlp ADD CHECK (note_id < 2000)")
    assert run(["extract", url, "--format", "omop", "-o", url]) == 2
    assert sql("SELECT count(*) FROM note_nlp") == [(0,)]
    assert run(["extract", url, "--query", "SELECT note_text::integer AS text FROM note"]) == 2
    message = capsys.readouterr().err
    assert "CheckViolation" in message
    assert "fever" not in message
    assert sa.make_url(url).password not in message


def test_a_wrong_query_or_password_is_one_line(url, sql, capsys):
    assert run(["extract", url, "--query", "SELECT * FROM notes"]) == 2
    assert run(["extract", sa.make_url(url).set(password="not-it").render_as_string(False)]) == 2
    missing, refused = capsys.readouterr().err.splitlines()
    assert missing.endswith('relation "notes" does not exist')
    assert "authentication failed" in refused
    assert "not-it" not in refused
