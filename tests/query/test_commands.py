import json
from pathlib import Path

import pytest

from semclf import load_rules
from semclf.runtime.rule_files import library

TASK = """\
labels: [yes, no]
default: no
concepts: [fever]
rules:
  - {id: any, label: yes, when: //problem}
  - {id: denied, label: no, when: "//problem[@certainty = 'no']"}
  - {id: theirs, label: no, when: "//problem[@subject = 'family']"}
"""
NOTES = "id,text,truth\na,Fever.,Yes\nb,No fever.,no\nc,Cough.,no\n"


@pytest.mark.parametrize("name", [name for name in library() if "/" not in name])
def test_the_library_passes_examples_that_reach_every_rule(semclf, name):
    status, printed = semclf("rules", "test", name)
    assert status == 0, printed
    assert "no example" not in printed


def test_list_shows_every_task_with_its_purpose(semclf):
    lines = semclf("rules", "list")[1].splitlines()[1:]
    names = [line.split()[0] for line in lines]
    assert [sum(name.startswith(f) for name in names) for f in ("chest-xray/", "comorbidities/")] == [14, 16]
    assert not any(line.rstrip().endswith("None") for line in lines)


def test_new_writes_a_starter_that_passes_and_overwrites_nothing(semclf, folder):
    assert semclf("rules", "new", "mine/breath", "--concept", "SOB")[0] == 0
    assert semclf("rules", "test", "mine") == (0, "mine: 4 of 4 examples passed.\n")
    assert (folder / "mine/semclf-rules.schema.json").read_text() == semclf("rules", "schema")[1]
    assert semclf("rules", "new", "mine/breath.yaml")[0] == 2


def test_new_takes_several_concepts(semclf):
    semclf("rules", "new", "t", "--concept", "gout", "--concept", "fever", "--concept", "pyrexia")
    assert load_rules("t.yaml").task.concepts == ("gout", "fever")
    assert semclf("rules", "test", "t.yaml") == (0, "t.yaml: 5 of 5 examples passed.\n")


def test_new_writes_no_starter_that_would_fail(semclf, folder):
    assert semclf("rules", "new", "t.yaml", "--concept", "fullness")[0] == 2
    assert not list(folder.iterdir())


def test_check_reports_the_faults_of_every_file(semclf, write):
    faulty = [write(name, TASK.replace("//problem}", "//problm}")) for name in ("a.yaml", "b.yaml")]
    status, printed = semclf("rules", "check", *faulty, "smoking")
    assert status == 2
    assert "a.yaml:5:35: Unknown element 'problm'" in printed
    assert "b.yaml:5:35" in printed
    assert "smoking: no faults" in printed


def test_a_failed_example_shows_the_findings_and_unreached_rules_are_named(semclf, write):
    status, printed = semclf(
        "rules", "test", write("t.yaml", TASK + "examples: {text: No fever. Gout., label: no}")
    )
    assert status == 1
    assert "t.yaml:8:18: FAILED expected no, got yes by 'any'" in printed
    assert '"fever" is fever: certainty=no' in printed
    assert 'certainty from "No"' in printed
    assert "(outside `concepts`)" in printed
    assert "t.yaml:6:10: no example reaches the rule 'denied'" in printed


def test_the_right_label_by_the_wrong_rule_fails(semclf, write):
    assert (
        semclf("rules", "test", write("t.yaml", TASK + "examples: {text: Well., label: no, rule: denied}"))[0]
        == 1
    )


def test_testing_nothing_fails(semclf, write):
    status, printed = semclf("rules", "test", write("t.yaml", TASK))
    assert (status, "nothing was tested" in printed) == (1, True)


def test_coverage_shows_dead_rules_precision_and_mistakes(semclf, write):
    status, printed = semclf(
        "rules", "coverage", write("t.yaml", TASK), write("n.csv", NOTES), "--label", "truth"
    )
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    assert status == 0
    assert lines[2:6] == [
        "any yes 2 2 0.50 1",
        "denied no 1 0 0 shadowed by any",
        "theirs no 0 0 0 never selects anything",
        "(default) no 1 1 1.00 0",
    ]
    assert "b should be no; 'any' selected \"fever\" [fever, no]" in lines


def test_coverage_shows_which_notes_a_change_moves(semclf, write):
    new = write("new.yaml", TASK.replace("when: //problem}", "when: \"//problem[@certainty = 'high']\"}"))
    command = "rules", "coverage", new, write("n.csv", NOTES), "--before", write("old.yaml", TASK)
    assert "1 of 3 notes moved.\nyes -> no: 1\n  b was yes; 'denied'" in semclf(*command)[1]
    (moved,) = json.loads(semclf(*command, "--format", "json")[1])["tasks"][0]["moved"]
    assert (moved["decision"]["id"], moved["other"], moved["decision"]["label"]) == ("b", "yes", "no")


def test_coverage_counts_a_label_that_the_task_lacks_as_a_mistake(semclf, write):
    notes = write("n.csv", NOTES + "d,Fever.,perhaps\n")
    status, printed = semclf("rules", "coverage", write("t.yaml", TASK), notes, "--label", "truth")
    assert (status, "t: 4 notes" in printed, "perhaps" in printed) == (0, True, False)
    assert "a label that the task lacks" in printed


def test_query_shows_what_an_expression_selects(semclf, write):
    notes = write("n.csv", NOTES + "d,No fever \x1b[2J[bold] here.,no\ne,Nonsmoker.,no\n")
    status, printed = semclf(
        "rules", "query", "//problem[is-a('fever')][@certainty = 'no']", notes, "--format", "text"
    )
    assert status == 0
    assert printed.splitlines() == [
        "b: No fever [fever, no].",
        "d: No fever [fever, no]  [2J[bold] here.",
        "Selected in 2 of 5 notes.",
    ]
    line = semclf("rules", "query", "$denied", notes, "--rules", "smoking")[1].splitlines()[0]
    assert json.loads(line)["id"] == "e"


def test_query_checks_its_expression(semclf, write):
    status, printed = semclf("rules", "query", "//problem[@x]", write("n.csv", NOTES))
    assert (status, printed.startswith("expression:1:12: Unknown attribute")) == (2, True)


@pytest.mark.parametrize("command", [("coverage", "t.yaml"), ("query", "//problem")])
@pytest.mark.parametrize(("format", "name"), [("text", "o.txt"), ("json", "o.json"), ("jsonl", "o.jsonl")])
def test_a_report_goes_to_a_file_in_the_format_of_its_suffix(semclf, write, folder, command, format, name):
    write("t.yaml", TASK)
    command = "rules", *command, write("n.csv", NOTES)
    status, said = semclf(*command, "-o", name)
    written = (folder / name).read_text()
    assert (status, written + said) == semclf(*command, "--format", format)
    if format != "text":
        assert all(map(json.loads, written.splitlines() if format == "jsonl" else [written]))


@pytest.mark.parametrize("command", [("coverage", "t.yaml"), ("query", "//problem", "--rules", "t.yaml")])
def test_a_report_replaces_no_input_and_a_failed_one_leaves_nothing(semclf, write, folder, command):
    command = "rules", *command, write("n.csv", NOTES)
    for name in write("t.yaml", TASK), "n.csv":
        assert "is an input" in semclf(*command, "-o", name, "--format", "json")[1]
    assert "give --format" in semclf(*command, "-o", "o.xlsx")[1]
    assert semclf(*command, "-o", "o.json", "--text-column", "body")[0] == 2
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"t.yaml": TASK, "n.csv": NOTES}


def test_coverage_takes_the_labels_and_conditions_of_evaluate(semclf):
    Path("notes.csv").write_text("text,smokes,ward\nSmokes daily.,1,a\nNever smoked.,0,a\nSmokes.,0,b\n")
    command = "rules", "coverage", "smoking", "notes.csv", "--label", "smokes"
    status, said = semclf(*command)
    assert (status, said.count("--relabel")) == (2, 1)
    names = "--relabel", "CURRENT SMOKER=1", "--relabel", "NON-SMOKER=0"
    assert "Mistakes of" in semclf(*command, *names)[1]
    status, said = semclf(*command, *names, "--where", "ward=a")
    assert status == 0 and "Mistakes of" not in said
    Path("notes.csv").write_text("text,smokes\nSmokes daily.,1.0\nSmokes daily.,Zebulon\nSmokes daily.,\n")
    status, said = semclf(*command, *names)
    assert status == 0 and "a label that the task lacks" in said and "Zebulon" not in said


def test_a_rule_that_gives_true_cites_its_variables():
    Path("both.yaml").write_text(
        "labels: [both, other]\ndefault: other\n"
        "let: {fall: \"//problem[is-a('fall')]\", pain: \"//problem[is-a('pain')]\", all: //problem}\n"
        "rules: [{id: both, label: both, when: \"$fall and $pain and $all[is-a('cough')]\"}]"
    )
    decision = load_rules("both.yaml").classify("He fell. Has pain, cough and a rash.")
    assert [item.text for item in decision.evidence] == ["fell", "pain"]


@pytest.mark.parametrize("concept", ["Coumadin", "antidiabetic", "a1c", "LVEF", "appendectomy", "imaging"])
def test_new_takes_drugs_tests_and_procedures(semclf, concept):
    assert semclf("rules", "new", "t", "--concept", concept)[0] == 0
    assert semclf("rules", "test", "t.yaml")[0] == 0
    assert "not a mixture" in semclf("rules", "new", "u", "--concept", concept, "--concept", "gout")[1]


@pytest.mark.parametrize("test", ["not(is-a('anticoagulant'))", "@name != 'warfarin'"])
def test_a_step_that_rules_out_all_of_the_concepts_is_refused(semclf, write, test):
    rules = f'labels: [a, b]\ndefault: b\nrules: [{{id: x, label: a, when: "//medication[{test}]"}}]\n'
    assert "rules out all" in semclf("rules", "check", write("t.yaml", rules + "concepts: warfarin"))[1]
    assert semclf("rules", "check", write("t.yaml", rules + "concepts: [warfarin, metformin]"))[0] == 0
