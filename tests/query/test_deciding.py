import pickle

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from semclf import SemclfError, extract, load_rules
from semclf.errors import RecordError
from semclf.markup import NotePart
from semclf.notes import Decision, Rejected, Task
from semclf.query.rulefile import Question
from semclf.query.xpath.engine import XPathEvaluator

FEVER = """
concepts: [fever]
rules:
  - {id: denied, label: no, when: "//problem[@certainty = 'no']"}
  - {id: hedged, label: maybe, when: "//problem[@certainty = 'low']"}
  - {id: stated, label: yes, when: //problem}
"""
NOTE = "SOCIAL HISTORY: Quit smoking 3 months ago.\nIMPRESSION: Right upper lobe pneumonia. No fever. Cough."
SELECTIONS = {
    "//problem[is-a('infection')]/kind-of": ["pneumonia"],
    "//problem[is-a(., 'fever', 'cough')]": ["fever", "Cough"],
    "//problem[at('lung')][@name != 'cough']": ["pneumonia"],
    "//problem[in-section('social history')]": ["smoking"],
    r"//problem[says('\bquit\b')]": ["smoking"],
    "//problem[ago < 1]/@status": ["smoking"],
    "//problem/ago": ["3 months ago"],
    "//problem[@name = 'fever']/cue[@field = 'certainty']": ["No"],
    "//problem[@certainty = 'no']/..": ["No fever."],
    "//section[.//problem/@name = 'cough']": ["IMPRESSION:"],
    "(//problem)[last()]": ["Cough"],
    "//problem[let $cues := //cue return @certainty = 'no']": ["fever"],
    "count(//problem)": ["4"],
    "count(//problem) > 3": ["true"],
    "//problem ! (@name = 'gout')": [],
    "count(//problem[is-a('gout')])": [],
    "/note[contains(text, 'Cough')]": ["the whole note"],
}


@pytest.mark.parametrize(("when", "expected"), SELECTIONS.items())
def test_what_a_rule_selects_is_its_evidence(rule, when, expected):
    decision = rule(when).classify(NOTE)
    assert decision.label == ("yes" if expected else "no")
    assert len(decision.evidence) == len(expected)
    for item, words in zip(decision.evidence, expected, strict=True):
        assert item.text.endswith(words)
        assert item.start is None or NOTE[item.start : item.end] == item.text


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(
        [
            *SELECTIONS,
            "//sentence/problem[1]",
            "//sentence[position() = 2]",
            "//*[@start > 20]",
            "//problem[../../@name]",
        ]
    ),
    st.lists(st.sampled_from([*NOTE.splitlines(), "No cough.", "Gout and fever.", "PLAN:"]), max_size=4),
    st.integers(1, 3),
)
def test_a_pruned_and_remembered_tree_answers_as_the_whole_one(rule, when, lines, stride):
    pruned = rule(when).files["task"].evaluator
    whole = XPathEvaluator(pruned.rules, None, pruned.wholes)
    for note in extract("\n".join(lines)), extract("Seen today.\n" + "\n".join(lines)):
        held = NotePart.whole(note).mentions[::stride]
        question = Question(
            [NotePart(note, held, {each[2].sentence for each in held})], None, None, False, 10
        )
        assert pruned.steps(question) == whole.steps(question)


def test_the_first_rule_wins_and_the_trace_ends_there(task):
    decision = task(FEVER).classify("Possible fever. Has a fever.", explain=True)
    assert (decision.label, decision.rule) == ("maybe", "hedged")
    assert [(step.rule, len(step.evidence)) for step in decision.trace] == [("denied", 0), ("hedged", 1)]


def test_a_note_with_none_of_the_concepts_gets_the_default_before_any_rule(rule):
    decision = rule("true()", "concepts: [fever]").classify("Cough.", explain=True)
    assert (decision.label, decision.rule, decision.trace) == ("no", None, ())


def test_sentences_merge_by_the_order_of_labels(task):
    rules, text = task(FEVER), "No fever on Monday. Cough. Fever on Friday."
    assert rules.classify(text).label == "no"
    decision = rules.classify(text, level="sentence", explain=True)
    assert (decision.label, [item.start for item in decision.evidence]) == ("yes", [27])
    assert {step.sentence for step in decision.trace} == {0, 2}


def test_a_sentence_keeps_the_sections_around_it(rule):
    decision = rule("//section[.//problem[is-a('fever')]]").classify(NOTE, level="sentence")
    assert [item.text for item in decision.evidence] == ["IMPRESSION:"]


def test_a_failing_rule_is_an_error_that_does_not_quote_the_note(rule):
    rules = rule("//problem[xs:integer(@text) > 1]")
    with pytest.raises(RecordError, match=r"task.yaml:7:\d+: rule 'only' failed with FORG0001") as caught:
        rules.classify("Gout.")
    assert "Gout" not in str(caught.value)
    assert [type(each) for each in rules.classify_all(["Gout.", "Well."])] == [Rejected, Decision]


def test_a_file_without_rules_describes_a_task_but_labels_nothing(task):
    rules = task("concepts: [fever]")
    assert rules.task == Task("task", ("yes", "maybe", "no"), "no", concepts=("fever",))
    with pytest.raises(SemclfError, match="no `rules`"):
        rules.classify("Fever.")


def test_pickled_rules_need_no_file(task, folder):
    pickled = pickle.dumps(task(FEVER))
    (folder / "task.yaml").unlink()
    assert pickle.loads(pickled).classify("Fever.").label == "yes"


def test_a_file_extends_a_library_task(write):
    text = """
        include: smoking
        let: {own: //problem}
        rules: [{id: heavy, label: SMOKER, when: "$smoked[says('heavily')]"}]"""
    rules = load_rules(write("anyone.yaml", text))
    assert rules.classify("Her husband smokes.").label == "CURRENT SMOKER"
    assert rules.classify("She smokes heavily.").rule == "heavy"


def test_a_folder_shares_definitions_but_not_terms(write):
    write("pack/_base.yaml", "labels: [yes, no]\ndefault: no\nrules: {id: any, label: yes, when: //problem}")
    write("pack/plain.yaml", "include: _base.yaml\nconcepts: fever")
    write("pack/local.yaml", "include: _base.yaml\nconcepts: fever\nterms: {name: fever, synonyms: [zorp]}")
    rules = load_rules("pack")
    for note in "Has zorp.", extract("Has zorp."):
        assert {name: d.label for name, d in rules.classify(note).items()} == {"local": "yes", "plain": "no"}
    write("pack/_base.yaml", "labels: [yes, no]\ndefault: no\nrules: {id: any, label: yes, when: //cue}")
    assert load_rules("pack").fingerprint != rules.fingerprint


def test_a_folder_of_notes_does_not_hide_the_library_task_of_its_name(write):
    write("smoking/note.txt", "Smokes.")
    assert load_rules("smoking").task.default == "UNKNOWN"
