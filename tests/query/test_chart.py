"""Rules over medications, measurements, procedures and the patient, and what a file's rules can see."""

import subprocess
import sys

import pytest

from semclf import Note, extract, load_rules
from semclf.errors import RecordError
from semclf.notes import Rejected
from semclf.query.diagnostics import RuleError

NOTE = (
    "58-year-old man with CHF and gout. Allergic to penicillin.\nMEDICATIONS: Warfarin 5 mg daily.\n"
    "HISTORY: S/p MRI of the left knee. EF 25%. Potassium 3.1. Temp 102.2 F."
)
SELECTIONS = {
    "//medication[is-a('anticoagulant')][@state = 'current'][@dose >= 5]": ["Warfarin"],
    "//medication[@state = 'allergy']": ["penicillin"],
    "//medication[in-section('medications')][@as-needed = 'false']": ["Warfarin"],
    "//measurement[@name = 'ejection fraction'][@value <= 40]": ["EF 25"],
    "//measurement[@name = 'potassium']": ["Potassium 3.1"],
    "//measurement[is-a('temperature') and @value > 38.5]": ["Temp 102.2"],
    "//procedure[at('leg')][@state = 'done']": ["MRI"],
    "/note/patient[@age > 50][@sex = 'male']": ["58"],
    "//*[@state = 'allergy']": ["penicillin"],
    "//*[@name = ('warfarin', 'potassium')]": ["Warfarin", "Potassium 3.1"],
    "//node()[self::procedure]": ["MRI"],
    "//sentence[says('EF 25')]": ["EF 25%."],
    "//problem[is-a('gout')]": ["gout"],
}
MISTAKES = {
    "//medication[is-a('Coumadin')]": "Did you mean 'warfarin'",
    "//problem[is-a('warfarin')]": "is a medication, not a problem",
    "//measurement[@name = 'ejection fractoin']": "Did you mean 'ejection fraction'",
    "//medication[@state = 'done']": "Unknown state",
    "//medication[@route = 'po']": "Unknown route",
    "//medication[@as-needed]": "Every medication has",
    "//medication[at('knee')]": "a problem or procedure",
    "//measurement[@result = 'pos']": "Unknown result",
    "//measurement[@name = 'temperature'][@value > 100.4]": "°C",
    "//measurement[@value > 48 and @name = 'hemoglobin a1c']": "another unit",
    "//measurement[@value >= 7][is-a('glucose')]": "mg/dL",
    "lowest(//measurement[@name = 'ejection fraction'])/@value < 0.4": "another unit",
    "max(//measurement[@name = 'creatinine']/@value) > 130": "another unit",
    "//measurement[@name = 'weight'][@unit = 'lb']": "always given in kg",
    "//measurement[@value > '3']": "is a number",
    "/note/patient[@sex = 'M']": "Unknown sex",
}


@pytest.mark.parametrize(("when", "expected"), SELECTIONS.items())
@pytest.mark.parametrize("concepts", ["", "concepts: [heart failure]"])
def test_a_rule_sees_what_it_asks_for(rule, when, expected, concepts):
    rules = rule(when, concepts)
    for note, level in (NOTE, "document"), (NOTE, "sentence"), (extract(NOTE), "document"):
        evidence = dict.fromkeys(item.text for item in rules.classify(note, level).evidence)
        assert [text[: len(words)] for text, words in zip(evidence, expected, strict=True)] == expected


@pytest.mark.parametrize(("when", "message"), MISTAKES.items())
def test_a_mistake_about_the_chart_is_caught(rule, when, message):
    with pytest.raises(RuleError, match=message):
        rule(when)


def test_each_name_keeps_its_own_range(rule):
    when = "//measurement[(@name = 'temperature' and @value > 38) or (@name = 'glucose' and @value > 300)]"
    (evidence,) = rule(when).classify(NOTE).evidence
    assert (evidence.measurement.name, evidence.measurement.value) == ("temperature", 39)


def test_concepts_say_what_a_bare_step_stands_for(rule):
    rules = rule("//medication | //problem", "concepts: [anticoagulant, gout]")
    assert [item.mention.name for item in rules.classify(NOTE).evidence] == ["gout", "warfarin"]


def test_a_position_counts_mentions_of_every_concept(rule):
    assert rule("(//problem)[1][is-a('gout')]").classify("Asthma and gout.").label == "no"


def test_only_a_rule_that_reads_more_is_tried_without_the_concepts(task):
    rules = task("""
        concepts: [heart failure]
        rules:
          - {id: mentioned, label: maybe, when: "not(//problem[@certainty = 'no'])"}
          - {id: low, label: yes, when: "//sentence[says('EF 25')]"}""")
    assert [each.rule for each in rules.classify_all(["CHF.", "EF 25%.", "Gout."])] == [
        "mentioned",
        "low",
        None,
    ]


def test_a_file_adds_terms_of_each_kind(rule):
    terms = """terms:
      - {name: zorblat, kind: medication, parents: anticoagulant}
      - {name: quux index, kind: measurement, unit: mg/dL}
      - {name: blip repair, kind: procedure, parents: surgery}"""
    rules = rule(
        "//medication[is-a('anticoagulant')] | //measurement[@value = 7] | //procedure[is-a('surgery')]",
        terms,
    )
    found = rules.classify("Takes zorblat. Quux index 7 mg/dL. S/p blip repair.").evidence
    assert [item.mention.name for item in found] == ["zorblat", "quux index", "blip repair"]


def test_rules_about_problems_load_no_other_lexicon():
    code = (
        "import semclf; from semclf.extraction.pipeline import DEFAULT;"
        "[semclf.load_rules(name).classify('Smokes. On insulin.') for name in ('smoking', 'comorbidities')];"
        "assert not any('lexicon' in vars(each) or 'assays' in vars(each)"
        " for each in vars(DEFAULT.extractor).get('_chart', {}).values())"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_stage_gets_the_notes_in_batches(write):
    sizes = []
    rules = load_rules("smoking", stages=[lambda notes: sizes.append(len(notes)) or notes])
    assert len(rules.classify_all(["Smokes."] * 7)) == 7
    assert sizes == [7]


@pytest.mark.parametrize("cell", ["", "n/a", "unable", None])
@pytest.mark.parametrize("test", ["{} > 90", "{} != 90", "{} div 2 <= 90", "max({}) < 90", "round({}) = 0"])
def test_a_cell_that_is_no_number_makes_a_comparison_false(rule, test, cell):
    rules = rule(test.format("/note/meta[@name = 'hr']"))
    assert rules.classify(Note("1", "", metadata={"HR": cell})).label == "no"


def test_a_missing_column_is_an_error_unless_it_is_optional(rule):
    when = "//problem[/note/meta[@name = 'ward'] = 'ICU']"
    assert rule(when).columns == ("ward",)
    with pytest.raises(RecordError, match="'ward'"):
        rule(when).classify(Note("1", "Well.", metadata={"unit": "ICU"}))
    assert rule(when, "optional-columns: ward").classify("Fever.").label == "no"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such timer.")
def test_a_rule_that_runs_too_long_rejects_only_its_note(rule):
    rules = rule(r"//problem[says('(\w+\s*)+despite')]", "time-limit: 0.1")
    slow, quick = rules.classify_all(
        ["Reports a fever for the last three days and nights, unrelieved.", "Gout."]
    )
    assert isinstance(slow, Rejected) and "rule 'only' ran past the limit of 0.1 s" in slow.error
    assert quick.label == "no"


def test_a_default_is_a_near_miss_where_a_concept_or_the_hotspot_matched(rule):
    rules = rule("//problem[is-a('fall')][@certainty = 'high']", "hotspot: trip")
    decisions = rules.classify_all(["Fell.", "No falls.", "A day trip.", "Gout."], explain=True)
    assert [each.near_miss for each in decisions] == [False, True, True, False]
