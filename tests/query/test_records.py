"""Rules over a patient's whole record."""

import csv
import datetime

import pytest
from msgspec.structs import replace

from semclf import Note, extract, load_rules, read_notes
from semclf.notes import Rejected
from semclf.query.diagnostics import RuleError

RECORD = [
    Note("a", "CHF. EF 35%.", datetime.date(2020, 1, 1)),
    Note("b", "CHF again. EF 20%.", datetime.date(2020, 1, 1)),
    Note("c", "Heart failure. EF 55%. In 2015 the EF was 45%.", datetime.date(2020, 3, 1)),
]
EF = "//measurement[@name = 'ejection fraction']"


def decide(rules, notes=RECORD):
    (decision,) = rules.classify_patients([("P", notes)])
    return decision


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        (f"first({EF})/@value = 45", True),
        (f"first({EF}[not(@date)])/@value = 35", True),
        (f"latest({EF})/@value = 55", True),
        (f"lowest({EF})/@value = 20 and highest({EF})/@value = 55", True),
        ("distinct-days(//problem) = 2 and count(/record/note) = 3", True),
        ("days(first(//problem), latest(//problem)) = 60", True),
        ("days(latest(//problem), first(//problem)) = -60", True),
        ("days(//problem, //problem) >= 60", True),
        ("days(//problem, //problem) > 60", False),
        ("days('2019-12-31', first(//note)) = 1", True),
        ("exists(days(//problem[is-a('gout')], //note))", False),
        ("some $n in //note, $p in $n//problem satisfies $p/@text = 'CHF'", True),
    ],
)
def test_functions_of_time(rule, when, expected):
    assert decide(rule(when)).label == ("yes" if expected else "no")


def test_evidence_names_its_note_date_and_sentence(rule):
    decision = decide(rule(f"lowest({EF})"))
    (item,) = decision.evidence
    assert (decision.id, item.note, item.date, item.sentence) == ("P", "b", RECORD[1].date, "EF 20%.")
    assert RECORD[1].text[item.start : item.end] == item.text


def test_days_between_undated_notes_are_never_guessed(rule):
    result = decide(rule("days(//problem, //problem) > 30"), [Note("a", "Gout."), Note("b", "Gout.")])
    assert isinstance(result, Rejected) and result.id == "P" and "date of each note" in result.error


def test_a_root_that_the_level_lacks_is_refused(rule):
    with pytest.raises(RuleError, match="the root is <record>"):
        decide(rule("/note/patient"))
    with pytest.raises(RuleError, match="the root is <record>"):
        rule("/note/patient", "level: patient")
    with pytest.raises(RuleError, match="only at patient level"):
        rule("/record/note").classify("Gout.")


def test_examples_hold_dated_notes_and_columns(semclf, rule):
    examples = """examples:
      - label: yes
        notes:
          - {date: 2021-01-01, text: Gout., columns: {Ward: ICU}}
          - {date: 2020-01-01, text: Gout.}
      - {label: no, text: Gout.}"""
    rule("latest(//problem)[ancestor::note/meta[@name = 'ward'] = 'ICU']", examples)
    assert semclf("rules", "test", "task.yaml") == (0, "task.yaml: 2 of 2 examples passed.\n")


def test_the_library_decides_the_demo_patients_as_labelled(semclf):
    printed = semclf(
        "rules", "coverage", "phenotypes/heart-failure", "demo:patients", "--label", "heart_failure"
    )[1]
    assert "10 patients" in printed and "Mistakes" not in printed
    assert load_rules("phenotypes").level == "patient"


def test_a_query_writes_a_table(semclf, folder):
    when = f"latest({EF})[@value < 30]"
    assert semclf("rules", "query", when, "demo:patients", "--level", "patient", "-o", "ef.csv")[0] == 0
    (row,) = csv.DictReader((folder / "ef.csv").read_text("utf-8").splitlines())
    assert [row[key] for key in ("id", "note", "date", "value")] == ["A", "A2", "2022-03-06", "25.0"]
    assert row["sentence"].startswith("Echocardiogram")


@pytest.mark.parametrize("level", ["sentence", "document"])
def test_extracting_only_what_the_rules_need_changes_no_decision(level):
    rules, notes = load_rules("phenotypes"), list(read_notes("demo:patients"))
    whole = [
        replace(extract(note.text), id=note.id, date=note.date, metadata=note.metadata) for note in notes
    ]
    assert rules.classify_all(notes, level) == rules.classify_all(whole, level)
