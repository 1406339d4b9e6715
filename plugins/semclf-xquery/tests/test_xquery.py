import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saxonche import PySaxonApiError
from semclf_xquery.saxon import _saxon

from semclf import Note, load_rules, read_notes
from semclf.cli import run
from semclf.errors import RecordError
from semclf.query.diagnostics import RuleError

HOME = Path(__file__).parents[1]
XQUERY, YAML = load_rules(HOME / "smoking.xq"), load_rules("smoking")
SENTENCES = [str(example.text) for example in YAML.files["smoking"].spec.examples]


@pytest.fixture
def query(tmp_path):
    """Loads a query, which starts at line 5."""

    def query(text):
        (tmp_path / "task.xq").write_text(f"(:~\nlabels: [yes, no]\ndefault: no\n:)\n{text}", "utf-8")
        return load_rules(tmp_path / "task.xq")

    return query


def rule(expression):
    return f'<rule id="a" label="yes">{{ {expression} }}</rule>'


def assert_agreement(note, level="document"):
    ours, theirs = (rules.classify(note, level) for rules in (XQUERY, YAML))
    assert (ours.label, ours.rule, set(ours.evidence)) == (theirs.label, theirs.rule, set(theirs.evidence))


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(SENTENCES), max_size=4), st.sampled_from(["document", "sentence"]))
def test_it_agrees_with_the_yaml_classifier(sentences, level):
    assert_agreement(Note("1", "\x0cé " + " ".join(sentences)), level)


def test_it_agrees_on_the_demo_corpus():
    for note in read_notes("demo:smoking"):
        assert_agreement(note)


def test_the_examples_pass_here_and_in_the_readme(tmp_path):
    (tmp_path / "readme.xq").write_text(
        re.findall(r"(?s)```xquery\n(.*?)```", (HOME / "README.md").read_text())[0]
    )
    assert run(["rules", "test", HOME / "smoking.xq", tmp_path / "readme.xq"]) == 0


def test_threads_can_share_it():
    with ThreadPoolExecutor(4) as threads:
        assert {each.label for each in threads.map(XQUERY.classify, ["She smokes."] * 50)} == {
            "CURRENT SMOKER"
        }


def test_it_survives_pickling():
    assert pickle.loads(pickle.dumps(XQUERY)).classify("She smokes.").label == "CURRENT SMOKER"


@pytest.mark.parametrize(
    ("expression", "label"), [("count(//problem) > 1", "no"), ("exists(//problem)", "yes")]
)
def test_false_selects_nothing(query, expression, label):
    assert query(rule(expression)).classify("Gout.").label == label


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rule("$nothing"), "XPST0008"),
        (rule("//problem["), "XPST0003"),
        (rule("//problme"), "Did you mean 'problem'"),
        (rule("//problem[@certanty = 'no']"), "Did you mean '@certainty'"),
        (rule("//problem[@certainty = 'hgih']"), "Did you mean 'high'"),
        (rule("//problem[@name = 'SOB']"), "Did you mean 'dyspnea'"),
        (rule("//problem[@certainty != ('no', 'low')]"), "always true"),
        (rule("//problem").replace("yes", "yse"), "Did you mean 'yes'"),
        (rule("//problem").replace("yes", "{1}"), "spelt out"),
        (rule("doc('a.xml')"), "cannot read files"),
        (rule("transform(: hidden :)(map {})"), "cannot read files"),
        ("import module namespace m = 'm' at 'm.xq'; " + rule("1"), "prohibited"),
    ],
)
def test_a_faulty_query_is_refused_on_loading(query, text, message):
    with pytest.raises(RuleError, match=rf"task.xq:5:\d+: .*{message}"):
        query(text)


@pytest.mark.parametrize("function", ["doc", "unparsed-text"])
def test_saxon_itself_opens_no_file(tmp_path, function):
    (tmp_path / "a.xml").write_text("<a/>")
    with pytest.raises(PySaxonApiError, match="prohibited"):
        _saxon().new_xquery_processor().run_query_to_value(
            query_text=f"{function}('{tmp_path.as_uri()}/a.xml')"
        )


@pytest.mark.parametrize(
    "text", [rule("//problem/xs:integer(@text)"), rule("()") + ", //problem/string(@text)"]
)
def test_a_failure_is_an_error_that_does_not_quote_the_note(query, capfd, text):
    with pytest.raises(RecordError) as caught:
        query(text).classify("Gout.")
    assert "Gout" not in str(caught.value) + capfd.readouterr().err


def test_a_column_is_found_in_any_case(query):
    rules = query(rule("/note[meta[@name = 'age'] > 65]"))
    assert rules.classify(Note("1", "", metadata={"Age": "70"})).label == "yes"


@pytest.mark.parametrize(
    "when",
    [
        "//medication[is-a('anticoagulant', 'diuretic')][@state = 'current']",
        "//procedure[is-a(., 'imaging')] | //problem[at('leg')]",
        r"//measurement[says('\becho')][not(in-section('plan'))]",
        "(first(//measurement[@name = 'egfr']), latest(//measurement))",
        "(lowest(//measurement), highest(//medication))",
        "//problem[days(., latest(//note)) > 300][distinct-days(//problem) > 2]",
        "/record/note/patient[@age > 60]",
    ],
)
def test_the_functions_agree_with_those_of_yaml_files_over_a_record(query, tmp_path, when):
    (tmp_path / "task.yaml").write_text(
        f"labels: [yes, no]\ndefault: no\nrules:\n- id: a\n  label: yes\n  when: |\n    {when}", "utf-8"
    )
    record = [("P", list(read_notes("demo:patients")))]
    (ours,), (theirs,) = (
        each.classify_patients(record) for each in (query(rule(when)), load_rules(tmp_path / "task.yaml"))
    )
    assert ours.evidence and ours == theirs


@pytest.mark.parametrize(
    ("when", "message"),
    [
        ("//medication[is-a('Coumadin')]", "Did you mean 'warfarin'"),
        ("//procedure[@state = 'current']", "Unknown state"),
        ("//measurement[@name = 'temperature'][@value > 100.4]", "another unit"),
    ],
)
def test_a_mistake_about_the_chart_is_refused(query, when, message):
    with pytest.raises(RuleError, match=message):
        query(rule(when))


def test_a_query_that_runs_too_long_rejects_only_its_note(tmp_path):
    endless = "//problem[is-a('gout')][some $a in 1 to 999999, $b in 1 to 999999 satisfies $a * $b < -@start]"
    (tmp_path / "task.xq").write_text(
        f"(:~\nlabels: [yes, no]\ndefault: no\ntime-limit: 1\n:)\n{rule(endless)}"
    )
    slow, quick = load_rules(tmp_path / "task.xq").classify_all(["Gout.", "Cough."])
    assert ("ran past the limit" in slow.error, quick.label) == (True, "no")


@pytest.mark.parametrize(
    "test",
    [
        "meta[@name = 'hr'] > 90",
        "meta[@name = 'hr'][. >= 90.5]",
        "meta[@name = 'hr'] div 2 > 45",
        "let $hr := meta[@name = 'hr'] return $hr != 80 and $hr != 'n/a'",
    ],
)
def test_a_cell_that_is_no_number_fails_a_test_of_one(query, test):
    rules = query(rule(f"/note[{test}]"))
    labels = [rules.classify(Note("1", "", metadata={"hr": cell})).label for cell in ("99", "80", "", "n/a")]
    assert labels == ["yes", "no", "no", "no"]
