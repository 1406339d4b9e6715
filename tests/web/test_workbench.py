import json
from datetime import date
from pathlib import Path

import pytest

import semclf
from semclf.cli import run
from semclf.notes import Note
from semclf.query.diagnostics import RuleText
from semclf.query.yaml_file import read_source
from semclf.web.offer import Offer
from semclf.web.workbench import bench
from semclf.web.workbench.bench import Workbench
from semclf.web.workbench.lists import Search

LATER = "ago < 1", "ago < 40"


@pytest.fixture
def ask(client):
    def ask(route, text, method="POST", file="mine.yaml", **more):
        return client.request(method, f"/api/workbench/{route}", json={"file": file, "text": text, **more})

    return ask


def finished(ask, route, text, **more):
    while (answer := ask(route, text, **more).json())["share"] < 1:
        pass
    return answer


def scores(ask, text):
    return finished(ask, "score", text)


def listed(ask, text, kind, value=None, **more):
    return finished(ask, "list", text, query={"kind": kind, "value": value}, **more)


def test_a_note_gets_findings_xml_and_a_traced_decision(ask, text):
    note = "😷 No fever. Her father had asthma. Quit smoking in 1985."
    result = ask("inspect", text, note={"text": note}).json()
    assert "".join(result["note"]["pieces"]) == note
    assert {"No", "fever", "asthma"} <= set(result["note"]["pieces"])
    assert result["note"]["tags"][0] == "no"
    assert "family" in result["note"]["tags"][1]
    assert 'name="fever"' in result["xml"]
    assert result["decision"]["label"] == "PAST SMOKER"
    assert [bool(step["evidence"]) for step in result["decision"]["trace"]][-2:] == [False, True]
    assert text.splitlines()[result["rules"]["quit"]["line"] - 1].endswith("id: quit")
    assert {example["passed"] for example in result["examples"]} == {True}


def test_a_fault_has_its_line_and_leaves_no_decision(ask, text):
    faulty = text.replace("'previous'", "'prevous'", 1)
    result = ask("inspect", faulty, note=0).json()
    (fault,) = result["diagnostics"]
    assert "prevous" in faulty.splitlines()[fault["place"]["line"] - 1]
    assert result["decision"] is None
    assert result["note"]["findings"]
    assert ask("score", faulty).status_code == 422


def test_scores_are_those_of_evaluate_and_changes_are_against_the_saved_file(ask, text, tmp_path, capsys):
    edited = tmp_path / "edited.yaml"
    edited.write_text(text.replace(*LATER))
    result = scores(ask, edited.read_text())
    assert {(row["before"], row["label"]) for row in listed(ask, edited.read_text(), "changed")["rows"]} == {
        ("PAST SMOKER", "CURRENT SMOKER")
    }
    assert result["before"] == scores(ask, text)["figures"] != result["figures"]
    assert (
        run(["evaluate", "demo:smoking", "--label", "label", "--rules", edited, "-o", tmp_path / "r.json"])
        == 0
    )
    metrics = json.loads((tmp_path / "r.json").read_text())["results"][0]["metrics"]
    for name in "macro_f1", "weighted_f1":
        assert result["figures"][name] == pytest.approx(metrics[name]["value"], abs=1e-4)
    assert result["figures"]["accuracy"] == pytest.approx(
        1 - result["mistakes"] / result["figures"]["judged"]
    )


def test_new_terms_and_concepts_are_extracted_again(ask):
    task = "labels: [a, b]\ndefault: b\nrules: [{id: any, label: a, when: //problem}]\n"
    fired = [
        scores(ask, task + more)["rules"][0]["fired"]
        for more in (
            "concepts: [gout]",
            "concepts: [gout]\nterms: [{name: gout, synonyms: [walks daily]}]",
            "",
        )
    ]
    assert fired[0] + 1 == fired[1] < fired[2]


@pytest.mark.parametrize(
    "edit",
    [("when: $denied\n", "when: $denied[xs:integer(@text) = 1]\n"), ("NON-SMOKER", "NEVER")],
    ids=["a rule fails", "the data has a label that the file lacks"],
)
def test_the_page_and_evaluate_count_faults_alike(ask, text, edit):
    Path("edited.yaml").write_text(edited := text.replace(*edit))
    result = scores(ask, edited)
    metrics = semclf.evaluate("demo:smoking", rules="edited.yaml").results[0].metrics
    assert result["figures"]["macro_f1"] == pytest.approx(metrics["macro_f1"].value, abs=1e-4)
    assert result["figures"]["macro_f1"] < result["before"]["macro_f1"]
    assert listed(ask, edited, "failed")["total"] == result["failed"]


def test_every_count_opens_its_notes(ask, text):
    edited = text.replace(*LATER)
    result = scores(ask, edited)
    counts = {(kind, None): result[kind] for kind in ("changed", "mistakes")}
    counts |= {("all", None): result["total"], ("judged", None): result["figures"]["judged"]}
    counts |= {("label", label): given for label, given in result["labels"]}
    counts |= {("truth", row["label"]): row["notes"] for row in result["figures"]["labels"]}
    counts |= {("rule", rule["id"]): rule["fired"] for rule in result["rules"]}
    assert {key: len(listed(ask, edited, *key)["rows"]) for key in counts} == counts
    assert listed(ask, edited, "all", offset=3, limit=2)["rows"] == listed(ask, edited, "all")["rows"][3:5]


def test_a_large_corpus_has_first_scores_at_once(rule_path, text, monkeypatch):
    monkeypatch.setattr(bench, "SLICE", 0.02)
    notes = [
        Note(str(n), "Smokes.", metadata={"y": ["current  smoker", "", "?"][n % 3]}) for n in range(3000)
    ]
    workbench, shares = Offer([str(rule_path)], notes=notes, label="y").workbench, []
    while (progress := workbench.score(RuleText(rule_path, text.replace(*LATER)))).share < 1:
        shares += [progress.share] if progress.figures else []
    assert shares and shares == sorted(shares)
    assert (progress.figures.judged, progress.figures.accuracy) == (2000, 0.5)


@pytest.mark.parametrize(
    ("kind", "value", "hits"),
    [
        ("id", "B-", {"ab-2": ""}),
        ("words", "FELL stair", {"a": "Fell"}),
        ("words", '"no fall"', {"ab-2": "No fall"}),
        ("concept", "SOB", {"a": "Short of breath"}),
        ("concept", "anticoagulant", {"ab-2": "Coumadin"}),
        ("xpath", "//problem[@certainty = 'no']", {"ab-2": "fall"}),
    ],
)
def test_a_search_gives_each_hit_in_its_sentence(rule_path, text, kind, value, hits):
    notes = [Note("a", "Fell on the stairs. Short of breath."), Note("ab-2", "No fall. On Coumadin.")]
    workbench = Offer([str(rule_path)], notes=notes).workbench
    while (page := workbench.search(RuleText(rule_path, text), Search(kind, value), slice(9))).share < 1:
        pass
    assert {row.id: row.sentence[1] for row in page.rows} == hits
    assert all("".join(row.sentence).count(".") == 1 for row in page.rows if row.sentence[1])


PATIENT_RULES = """\
level: patient
labels: [twice, other]
default: other
concepts: [gout]
rules:
  - id: two
    label: twice
    when: //problem[distinct-days(//problem) > 1][//meta[@name = 'site'] = 'A']
"""


def test_patients_are_judged_on_all_their_notes(rule_path):
    rule_path.write_text(PATIENT_RULES)
    rows = [("p", 2, "Gout again. Walks."), ("q", 1, "Gout."), ("p", 1, "Gout.")]
    notes = [
        Note(str(n), text, date(2024, 1, day), {"mrn": patient, "y": "twice", "site": "A", "name": "Quill"})
        for n, (patient, day, text) in enumerate(rows)
    ]
    workbench, source = Offer([str(rule_path)], notes=notes, label="y").workbench, read_source(rule_path)
    assert workbench.corpus.patient(0).positions == [2, 0]
    assert workbench.inspect(source, 0).decision.label == "twice"
    while (result := workbench.score(source)).share < 1:
        pass
    assert (result.units, result.total, result.figures.accuracy) == ("patients", 2, 0.5)
    edited = workbench.add_example(source, 0, "twice", whole=False)
    assert workbench.inspect(RuleText(rule_path, edited), 0).examples[0].passed
    assert "site: A" in edited and "Quill" not in edited and "Walks" not in edited


def test_an_example_is_its_evidence_under_its_header_and_is_added_once(ask, text):
    note = {"text": "HPI: Cough for a week.\nPast Medical History: Asthma. Tobacco abuse.\nPlan: Rest."}
    edited = ask("example", text, note=note, label="SMOKER", whole=False).json()["text"]
    added = ask("inspect", edited, note=note).json()["examples"][-1]
    assert (added["notes"][0]["text"], added["passed"]) == ("Past Medical History: Tobacco abuse.", True)
    assert "already" in ask("example", edited, note=note, label="UNKNOWN", whole=False).json()["detail"]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("concepts: [gout, heart fai", "heart failure"),
        ("concepts:\n  - gout\n  - anticoag", "anticoagulant"),
        ("  - when: //medication[is-a('warf", "warfarin"),
        ("  - when: //measurement[@name = 'ejec", "ejection fraction"),
        ("  - when: //medication[@", "dose"),
        ("  - when: //problem[@certainty = ('high', 'mod", "moderate"),
        ("  - when: //problem[at('kne", "knee"),
        ("  - when: //medication[@route = 'or", "oral"),
        ("  - when: dist", "distinct-days("),
        ("  - when: //proc", "procedure"),
        ("let:\n  smoked: //problem\n  both: $sm", "smoked"),
        ("examples:\n  - text: He will co", None),
        ("let:\n  a: //problem\nabout: Finds the fir", None),
    ],
)
def test_completion(ask, typed, offered):
    options = [option["text"] for option in ask("complete", typed, offset=len(typed)).json()["options"]]
    assert offered in options if offered else not options


def test_a_phrase_becomes_a_term(ask, text):
    edited = ask("term", text, concept="smoking", phrase="puffs: away").json()["text"]
    assert ask("inspect", edited, note={"text": "He puffs: away."}).json()["decision"]["label"] != "UNKNOWN"


def test_an_example_goes_to_the_editor_and_not_to_disk(ask, text, rule_path):
    edited = ask("example", text, note=1, label="SMOKER").json()["text"]
    added = ask("inspect", edited, note=1).json()["examples"][-1]
    assert (added["expected"], added["notes"][0]["date"], added["passed"]) == ("SMOKER", "2024-03-05", False)
    assert rule_path.read_text() == text
    assert "Unknown label" in ask("example", text, note=1, label="VAPER").json()["detail"]
    assert ask("example", text, note=99, label="SMOKER").status_code == 404


def test_saving_refuses_a_file_that_has_changed_in_the_same_place(client, ask, text, rule_path):
    opened = client.get("/api/workbench/file?name=mine.yaml").json()
    saved = ask("file", text + "# mine\n", "PUT", base=text, version=opened["version"]).json()
    assert rule_path.read_text() == text + "# mine\n"
    rule_path.write_text(text + "# hers\n")
    assert ask("file", text, "PUT", base=saved["text"], version=saved["version"]).status_code == 409
    assert rule_path.read_text() == text + "# hers\n"
    assert list(rule_path.parent.iterdir()) == [rule_path]


def test_only_the_files_given_by_path_are_written(client, ask, rule_path):
    for name in "other.yaml", "../mine.yaml", str(rule_path):
        assert ask("file", "", "PUT", name, base="", version="").status_code == 404
        assert client.get("/api/workbench/file", params={"name": name}).status_code == 404
    shelved = client.get("/api/workbench/file?name=comorbidities/gout.yaml").json()
    refusal = ask(
        "file", shelved["text"], "PUT", "comorbidities/gout.yaml", base="", version=shelved["version"]
    )
    assert "library" in refusal.json()["detail"]


def test_rules_that_load_more_slowly_than_a_slice_still_get_their_scores(rule_path, text, monkeypatch):
    now, load = [0], Workbench._load

    def slowly(self, source):
        now[0] += 60
        return load(self, source)

    monkeypatch.setattr(Workbench, "_load", slowly)
    for module in "bench", "runs", "lists":
        monkeypatch.setattr(f"semclf.web.workbench.{module}.monotonic", lambda: now[0])
    workbench = Offer([str(rule_path)], notes=[Note("1", "Smokes.")]).workbench
    source = RuleText(rule_path, text)
    assert workbench.score(source).share == 1
    assert workbench.search(source, Search("words", "smokes"), slice(9)).total == 1
