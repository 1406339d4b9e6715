import json

import pytest

from semclf.cli import run
from semclf.notes import Note
from semclf.query.diagnostics import RuleText
from semclf.runtime.corpus import read_notes
from semclf.web import workbench
from semclf.web.offer import Offer

LATER = "ago < 1", "ago < 40"


@pytest.fixture
def ask(client):
    def ask(route, text, method="POST", file="mine.yaml", **more):
        return client.request(method, f"/api/workbench/{route}", json={"file": file, "text": text, **more})

    return ask


def scores(ask, text):
    while (progress := ask("score", text).json())["scores"] is None:
        pass
    return progress["scores"]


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
    assert result["changed"]["count"] > 0
    assert {(row["before"], row["label"]) for row in result["changed"]["rows"]} == {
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
        1 - result["mistakes"]["count"] / result["figures"]["judged"]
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


def test_notes_on_which_a_rule_fails_are_listed_and_count_as_wrong(ask, text):
    result = scores(ask, text.replace("when: $denied\n", "when: $denied[xs:integer(@text) = 1]\n"))
    assert result["failed"]["count"] > 0
    assert result["figures"]["judged"] == len(list(read_notes("demo:smoking")))


def test_a_large_corpus_is_scored_in_slices(rule_path, text, monkeypatch):
    monkeypatch.setattr(workbench, "SLICE", 0.002)
    notes = [Note(str(n), "Smokes.", metadata={"y": ["current  smoker", "", "?"][n % 3]}) for n in range(900)]
    bench, shares = Offer([str(rule_path)], notes=notes, label="y").workbench, []
    while (progress := bench.score(RuleText(rule_path, text.replace(*LATER)))).scores is None:
        shares.append(progress.share)
    assert shares and shares == sorted(shares)
    assert (progress.scores.figures.judged, progress.scores.figures.accuracy) == (600, 0.5)


def test_an_example_goes_to_the_editor_and_not_to_disk(ask, text, rule_path):
    edited = ask("example", text, note=1, label="SMOKER").json()["text"]
    added = ask("inspect", edited, note=1).json()["examples"][-1]
    assert (added["expected"], added["date"], added["passed"]) == ("SMOKER", "2024-03-05", False)
    assert rule_path.read_text() == text
    assert "Unknown label" in ask("example", text, note=1, label="VAPER").json()["detail"]
    assert ask("example", text, note=99, label="SMOKER").status_code == 404


def test_saving_refuses_a_file_that_has_changed(client, ask, text, rule_path):
    opened = client.get("/api/workbench/file?name=mine.yaml").json()
    saved = ask("file", text + "# mine\n", "PUT", version=opened["version"]).json()
    assert rule_path.read_text() == text + "# mine\n"
    rule_path.write_text(text + "# hers\n")
    assert ask("file", text, "PUT", version=saved["version"]).status_code == 409
    assert rule_path.read_text() == text + "# hers\n"
    assert list(rule_path.parent.iterdir()) == [rule_path]


def test_only_the_files_given_by_path_are_written(client, ask, rule_path):
    for name in "other.yaml", "../mine.yaml", str(rule_path):
        assert ask("file", "", "PUT", name, version="").status_code == 404
        assert client.get("/api/workbench/file", params={"name": name}).status_code == 404
    shelved = client.get("/api/workbench/file?name=comorbidities/gout.yaml").json()
    refusal = ask("file", shelved["text"], "PUT", "comorbidities/gout.yaml", version=shelved["version"])
    assert "library" in refusal.json()["detail"]
