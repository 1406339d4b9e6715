import codecs
import json
import pickle

import jsonschema
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from semclf import SemclfError, load_rules
from semclf.files import shipped
from semclf.notes import Finding, Modifier, Note, Sentence
from semclf.query.diagnostics import RuleError
from semclf.query.spec import json_schema

# The expression, the words that the message points at, and a part of the message.
MISTAKES = [
    ("//problme", "problme", "Did you mean 'problem'?"),
    ("//problem[@certanty = 'no']", "certanty", "Did you mean '@certainty'?"),
    ("//problem[certainty = 'no']", "certainty", "Did you mean '@certainty'?"),
    ("//problem[@bodyloc = 'knee']", "bodyloc", "without the @"),
    ("//sentence[@certainty = 'no']", "certainty", "belongs to <problem>"),
    ("problem", "problem", "Did you mean '//problem'?"),
    ("/note/sentence", "sentence", "misses the sentences in sections"),
    ("//problem/section", "section", "Did you mean '@section'?"),
    ("//problem[@certainty = 'hgih']", "'hgih'", "Did you mean 'high'?"),
    ("//problem[@certainty = 'HIGH']", "'HIGH'", "Did you mean 'high'?"),
    ("//problem['past' = @status]", "'past'", "history, now, previous, unk"),
    ("//problem[@certainty = no]", "no]", "Text needs quotes"),
    ("//problem[degree = 'sever']", "'sever'", "Did you mean 'severe'?"),
    ("//problem[at('kne')]", "'kne'", "Did you mean 'knee'?"),
    ("//problem[in-section('social histry')]", "'social", "Did you mean 'social history'?"),
    ("//problem[@name = 'SOB']", "'SOB'", "Did you mean 'dyspnea'?"),
    ("//problem[is-a('pnuemonia')]", "'pnuemonia'", "Did you mean 'pneumonia'?"),
    ("let $s := ('now', 'histry') return //problem[@status = $s]", "'histry'", "Did you mean 'history'?"),
    ("for $p in //problem return $p/@nmae", "nmae", "Did you mean '@name'?"),
    ("//problem => count() > 0 and //problem/@sttus", "sttus", "Did you mean '@status'?"),
    ("filter(//problem, function($p) { $p/@sttus })", "sttus", "Did you mean '@status'?"),
    ("$own", "$own", "Unknown variable '$own'"),
    ("(for $p in //problem return 1), $p/.", "$p/", "Unknown variable '$p'"),
    ("//problem[isa('pain')]", "isa", "Did you mean 'is-a'?"),
    ("//problem => cuont()", "cuont", "Did you mean 'count'?"),
    ("//problem => head()", "head", "Write head(...)"),
    ("is-a('pain')", "is-a", "tests a problem"),
    ("//problem[@certainty != ('no', 'low')]", "!=", "always true"),
    ("//problem[@certainty != 'no' or @certainty != 'low']", "[", "true for every @certainty"),
    ("//problem[@status = 'now' and @status = 'unk']", "[", "never true"),
    ("//problem[@subject = 'patient'][@subject = 'family']", "[@subject = 'family", "never true"),
    ("//problem[is-a('fever') and is-a('pneumonia')]", "[", "no concept passes"),
    ("//problem[is-a('gout', 'fever')][is-a('asthma')]", "[is-a('asthma", "no concept passes"),
    ("//problem[@name = 'gout' and @name = 'fever']", "[", "no concept passes"),
    ("//problem[@name = 'pneumonia' and not(is-a('infection'))]", "[", "no concept passes"),
    ("//problem[not(is-a('gout')) or not(is-a('fever'))]", "[", "true for every"),
    ("//problem[@code = 'J189']", "'J189'", "Did you mean 'J18.9'?"),
    ("//problem[region = 'Left']", "'Left'", "Did you mean 'left'?"),
    ("//problem[region = 'retrocardiac']", "'retro", "region[string() = '...']"),
    ("//problem[amount/@unit = 'ppd']", "'ppd'", "drinks, drinks/week, pack-years, packs, packs/day;"),
    ("//problem[ago/@unit = 'packs']", "'packs'", "times in years"),
    ("//problem[measure = 'troponine']", "'troponine'", "Did you mean 'troponin'?"),
    ("//problem[@status = 'now' or 'unk']", "'unk'", "always true"),
    ("//problem[@status eq ('now', 'unk')]", "eq", "takes one value"),
    ("//problem[not(@certainty)]", "@", "Every problem has @certainty"),
    ("//problem[@certainty > 'low']", "'low'", "no order"),
    ("//problem[ago < '1']", "'1'", "without quotes"),
    ("//problem[ago < duration]", "<", "compared as text"),
    ("//problem[date < 1990]", "1990", "in quotes"),
    ("//problem[. = 'pain']", "=", "Use @name or @text"),
    ("//sentence[contains(., 'pain')]", "contains", "Use @text or says()"),
    ("//problem[1]", "1", "(//problem)[...]"),
    ("//problem[says('(')]", "'('", "Not a regular expression"),
    (r"//problem[matches(@text, '\bx')]", r"'\bx'", "Not an XPath regular expression"),
    ("//problem[@status = ‘now’]", "‘", "straight quotes"),
    ("for $p in //problem where $p/ago return $p", "where", "XQuery"),
    ("//problem[@status == 'now']", "= 'now'", "Not valid XPath"),
    ("doc('notes.xml')", "doc", "cannot read files"),
    ("unparsed-text('notes.txt')", "unparsed", "cannot read files"),
    ("fn:environment-variable('HOME')", ":environment", "cannot read files"),
    ("'notes.txt' => unparsed-text()", "unparsed", "cannot read files"),
    ("unparsed-text#1('notes.txt')", "unparsed", "cannot read files"),
    ("function-lookup(xs:QName('fn:doc'), 1)", "function-lookup", "cannot read files"),
    ("year-from-date(current-date()) > 2000", "current", "same label"),
]
SOUND = [
    "//problem[@start = (" + ", ".join(map(str, range(190))) + ")]",
    "//problem[not(@certainty = ('no', 'low'))][@status != 'previous']",
    "//problem[@certainty = 'no'][../problem[@certainty = 'high']]",
    "//problem[@certainty = 'no' and ../problem/@certainty = 'high']",
    "//problem[@certainty != 'no' or @status != 'now']",
    "//problem[is-a('infection') and is-a('lung disease')][not(is-a('pneumonia'))][@name != 'infection']",
    "//problem[is-a('fever') and ../problem[is-a('gout')] and ../problem/is-a('asthma')]",
    "for $p in //problem[is-a('gout')] return //problem[is-a('fever') and is-a($p, 'gout')]",
    "//problem[@code = 'J18.9' or (@code >= 'J12' and @code < 'J19') or starts-with(@code, 'J')]",
    "//problem[region = 'left' or measure = 'troponin' or */@unit = ('years', 'drinks/week')]",
    "//problem[@certainty = 'no'] | //problem[@certainty = 'high']",
    "//problem[every $c in ('no', 'low') satisfies @certainty != $c]",
    "//problem[@certainty != (if (ago) then 'no' else 'low')]",
    "//problem => is-a('pain', 'fever'), count#1(//problem), fn:count(//cue), math:pi()",
    "(//problem)[1], //sentence/problem[last()]",
    "//section[@name = 'social history']//problem[ancestor::section/@name = 'social history']",
    "some $p in //problem satisfies is-a($p, ('pain', 'fever'))",
    "//problem[amount[@unit = 'pack-years'] >= 20 or number(ago) < duration or date < '1990']",
    "/note[meta[@name = 'age'] > 65][xs:date(@date) > xs:date('2020-01-01')]",
    "map { 'a': //problem }?a, [//problem]?1, //problem instance of element()*",
    "sort(//problem, (), function($p) { number($p/@start) })[1]",
    "//problem/following-sibling::problem[kind-of = 'infection'] (: a comment :)",
    "//problem[matches(@text, '“x”')] => exists()",
]
FAULTY_FILES = [
    ("concept: [pain]", "3:1", "Did you mean 'concepts'?"),
    ("concepts: [fractur]", "3:12", "Did you mean 'fracture'?"),
    ("default: yes", "3:1", "Duplicate key 'default'"),
    ("let: {a: $b, b: $a}", "3:1", "by way of itself"),
    ("let: {$a: //problem}", "3:7", "no $ under"),
    ("let: {unused: //problm}", "3:17", "Did you mean 'problem'?"),
    ("rules: [{id: a, label: yse, when: //problem}]", "3:24", "Did you mean 'yes'?"),
    ("rules: [{id: a, label: yes}]", "3:9", "needs `when`"),
    (
        "rules:\n- {id: a, label: yes, when: //cue}\n- {id: a, label: no, when: //ago}",
        "5:8",
        "Duplicate rule id",
    ),
    ("rules:\n- {id: a, label: yes, when: //cue}\n- {id: b, label: no, when: //cue}", "5:28", "never fire"),
    ("concepts: pain\nrules: {id: a, label: no, when: not(//problem)}", "4:33", "gets `default`"),
    (
        "concepts: pain\nrules:\n- id: a\n  label: no\n  when: //problem[is-a('gout')] | //problem",
        "7:24",
        "leaves it out",
    ),
    ("let:\n  a: >\n    //problem\n      [@status = 'nw']", "6:18", "Did you mean 'now'?"),
    ("let:\n  a: '//problem[@status = ''now''][@x]'", "4:37", "Unknown attribute"),
    ("let:\n  a: @status", "4:6", "double quotes"),
    ("let:\n\ta: //problem", "4:1", "Indent with spaces"),
    ("examples: [{text: No fever, no cough., label: no}]", "3:29", "put that value in quotes"),
    ("examples: [{text: x, label: no, date: 1/2/2020}]", "3:39", "YYYY-MM-DD"),
    ("examples: [{text: x, label: no, rule: a}]", "3:39", "Unknown rule id"),
    ("hotspot: smok(", "3:10", "Not a regular expression"),
    ('hotspot: "\\bfx"', "3:10", "backspace"),
    ("terms: [{name: zorp, parents: [infecton]}]", "3:32", "Did you mean 'infection'?"),
    ('terms: {name: zorp, synonyms: "leg clot, lung thing"}', "3:40", "one|other"),
    ("terms: {name: zorp, synonyms: [a|type 2; b]}", "3:40", "one|other"),
    ("terms: {name: zorp|blip}", "3:15", "one name"),
    ("terms: {name: zorp, parents: pain | infecton}", "3:37", "Did you mean 'infection'?"),
    ("concepts: gout\nrules: {id: a, label: no, when: //@code = 'J18.9'}", "4:43", "leaves it out"),
    ("version: 2\nnovelty: 1", "3:10", "Upgrade semclf"),
    ("include: task.yaml", "3:10", "leads back"),
    ("include: smokng", "3:10", "Did you mean 'smoking'?"),
    ("about: &a x\nhotspot: *a", "4:10", "aliases"),
    ("about: " + "[" * 50, "3:17", "Nested more than"),
    ("about: Café 😀\nhotspot: a\x01", "4:11", "control character"),
    ("about: Café 😀\nhotspot: a: b", "4:11", "Not valid YAML"),
    ("let: {a: " + "(" * 5000 + "1" + ")" * 5000 + "}", "3:10", "more than 200 deep"),
    ("let: {a: " + "1 + " * 6000 + "1}", "3:10", "Longer than"),
    ("about: " + "x" * 1_000_000, "1:1", "1 MB"),
]


@pytest.mark.parametrize(("when", "culprit", "message"), MISTAKES)
def test_a_mistake_in_an_expression_is_placed_and_explained(rule, when, culprit, message):
    with pytest.raises(RuleError) as caught:
        rule(when)
    (fault,) = caught.value.diagnostics
    assert message in fault.message
    assert str(fault.place) == f"task.yaml:7:{7 + when.index(culprit)}"


@pytest.mark.parametrize("when", SOUND, ids=lambda when: when[:60])
def test_a_sound_expression_loads_and_runs(rule, when):
    assert rule(when).classify(
        Note("1", "SOCIAL HISTORY: No pain, but fever.", metadata={"age": 7})
    ).label in ("yes", "no")


@pytest.mark.parametrize(("text", "place", "message"), FAULTY_FILES, ids=lambda value: value[:30])
def test_a_faulty_file_is_placed_and_explained(task, text, place, message):
    with pytest.raises(RuleError) as caught:
        task(text)
    (fault,) = caught.value.diagnostics
    assert message in fault.message
    assert str(fault).startswith(f"task.yaml:{place}")


def test_a_value_of_medlees_own_can_be_tested_as_the_message_says(rule):
    region = Modifier("region", "retrocardiac", 0, 4)
    finding = Finding("mass", "high", "now", "patient", 0, 4, "Mass", code="UMLS:C1", modifiers=(region,))
    note = Note("1", "Mass", sentences=(Sentence(0, 4),), findings=(finding,), lexicon="medlee")
    when = "//problem[region[string() = 'retrocardiac']][@code[string() = 'UMLS:C1']]"
    assert rule(when).classify(note).label == "yes"


def test_every_fault_is_reported_at_once_and_survives_pickling(rule):
    with pytest.raises(RuleError) as caught:
        rule("//problem[@status = 'nw'][@subject = 'patent']", "concepts: [zzz]")
    assert len(str(pickle.loads(pickle.dumps(caught.value))).splitlines()) == 3


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(
    st.lists(st.sampled_from(" ".join(SOUND[1:]).replace("[", " [ ").replace("(", "( ").split()), min_size=1)
)
def test_any_expression_loads_or_is_refused_with_a_place(rule, words):
    try:
        assert rule(" ".join(words)).task.name == "task"
    except RuleError as error:
        assert {fault.place.line for fault in error.diagnostics} == {7}


@pytest.mark.parametrize(("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (b"", "utf-16"), (b"", "cp1252")])
def test_a_file_saved_on_windows_reads_the_same(folder, mark, encoding):
    text = (
        "labels: [sí, no, 007]\r\ndefault:\xa0no\r\nrules:\r\n- id: a\r\n  label: sí\r\n  when: //problem\r\n"
    )
    (folder / "task.yaml").write_bytes(mark + text.encode(encoding))
    assert load_rules("task.yaml").task.labels == ("sí", "no", "007")


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(SemclfError, match="Did you mean 'smoking'"):
        load_rules("smokng")


def test_the_schema_accepts_the_library_and_refuses_a_wrong_key():
    validator = jsonschema.Draft7Validator(json.loads(json_schema()))
    validator.check_schema(validator.schema)
    assert all(
        validator.is_valid(yaml.load(p.read_text("utf-8"), yaml.BaseLoader))
        for p in shipped("rules").rglob("*.yaml")
    )
    assert validator.is_valid({"labels": [False, 1], "concepts": "pain"})
    assert not validator.is_valid({"rules": [{"id": "a", "label": "b", "wen": "c"}]})


def test_endless_nesting_is_refused(task):
    with pytest.raises(RuleError, match=r"[Nn]est"):
        task("about: " + "[" * 500_000)
