"""What rules take besides the text: terms, columns and dates."""

import datetime
import json
from unittest.mock import patch

import pytest

from semclf import SemclfError, extract, load_rules, train
from semclf.notes import Note

TERMS = "terms: {name: zorp, synonyms: leg blip | lung thing, parents: pain|infection, code: Z1}"


@pytest.mark.parametrize("text", ["Has a leg blip.", "Has a lung thing."])
def test_bars_join_synonyms_and_parents(rule, text):
    rules = rule("//problem[@code = 'Z1'][is-a('pain') and is-a('infection')]", TERMS)
    assert rules.classify(text).label == "yes"


def test_a_comma_inside_a_name_joins_nothing(task):
    assert task('terms: {name: zorp, synonyms: "47,XXY"}').task.terms[0].synonyms == ("47,XXY",)


def test_a_rule_file_serves_as_a_term_list(write, semclf):
    write("_shared.yaml", TERMS)
    terms, notes = write("mine.yaml", "include: _shared.yaml"), write("n.csv", "text\nA lung thing.\n")
    printed = semclf("extract", notes, "--terms", terms)[1]
    assert json.loads(printed.splitlines()[0])["findings"][0]["code"] == "Z1"
    assert extract("A leg blip.", terms=terms).findings[0].problem == "zorp"
    assert load_rules("infection", terms=[terms]).classify("A leg blip.").label == "1"
    assert semclf("terms", "leg blip", "--terms", terms)[1].startswith("zorp")
    model = train(["leg blip", "gout", "a leg blip", "some gout"], "abab", features="triples", terms=[terms])
    assert model.classify("lung thing").label == "a"


def test_a_rule_file_without_terms_is_no_term_list(write):
    with pytest.raises(SemclfError, match="has no `terms`"):
        extract("Gout.", terms=[write("t.yaml", "labels: a")])


@pytest.mark.parametrize("header", ["age_years", "Age Years", "AGE-YEARS"])
def test_a_column_is_found_whatever_its_case_and_spacing(rule, header):
    rules = rule("/note[meta[@name = 'age_years'] > 65][meta[@name = 'AgeYears']][meta/@name = 'ward']")
    labels = [rules.classify(Note("1", "", metadata={header: n, "ward": "A"})).label for n in ("70", "7")]
    assert labels == ["yes", "no"]


def test_of_two_columns_that_differ_in_case_the_exact_one_is_taken(rule):
    note = Note("1", "", metadata={"Age": "70", "age": "7"})
    assert rule("//meta[@name = 'age'] > 65").classify(note).label == "no"


def test_rules_and_folders_take_the_date_of_a_text(rule, folder):
    rules, text = rule("//problem[ago < 1]"), "Pneumonia in March 2020."
    assert [rules.classify(text, date=date).label for date in ("2020-06-01", "2024-06-01")] == ["yes", "no"]
    assert load_rules(folder).classify(text, date="2020-06-01")["task"].label == "yes"


def test_a_model_takes_the_date_of_a_text():
    model = train(["dry cough", "wet cough", "itchy rash", "red rash"], "aabb")
    with patch.object(model, "decide", wraps=model.decide) as decide:
        assert model.classify("cough", date="2019-09-01").label == "a"
    assert decide.call_args.args[0] == [Note("1", "cough", datetime.date(2019, 9, 1))]
