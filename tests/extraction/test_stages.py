import csv
import pickle
import random
from pathlib import Path

import pandas as pd
import pytest
from msgspec.structs import replace

import semclf
from semclf.cli import run
from semclf.extraction import fingerprints
from semclf.extraction.negex import NegEx
from semclf.runtime.extractions import read_extraction
from semclf.testing import check_stage

PLUGIN = """
from msgspec.structs import replace
import semclf

def setter(certainty="no"):
    def stage(notes):
        if any("boom" in note.text for note in notes):
            raise KeyError(notes[0].text)
        return [replace(n, findings=[replace(f, certainty=certainty) for f in n.findings]) for n in notes]
    return stage

@semclf.hookimpl
def semclf_stages():
    return {"set": setter}
"""
STAGED = {"plugins": ["mine.py"], "stages": ["set"]}


@pytest.fixture(autouse=True)
def plugin(folder):
    Path("mine.py").write_text(PLUGIN)


def changing(**changes):
    return lambda notes: [
        replace(n, findings=tuple(replace(f, **changes) for f in n.findings)) for n in notes
    ]


def test_a_stage_reaches_every_interface():
    assert semclf.extract("Smokes.", **STAGED).findings[0].certainty == "no"
    assert semclf.load(**STAGED)("Smokes.")._.note == semclf.extract("Smokes.", **STAGED)
    assert list(semclf.extract_frame(pd.DataFrame({"text": ["Smokes."]}), **STAGED)["certainty"]) == ["no"]
    rules = semclf.load_rules("smoking", **STAGED)
    assert rules.classify("Smokes.").label == "NON-SMOKER"
    extraction = pickle.loads(pickle.dumps(read_extraction(**STAGED)))
    assert extraction.extract(semclf.Note("1", "Smokes.")).findings[0].certainty == "no"


def test_a_loop_over_notes_makes_its_stage_once_until_the_plugin_is_edited(capsys):
    Path("mine.py").write_text(PLUGIN.replace("    return stage", "    print('made')\n    return stage"))
    for text in "Smokes.", "Fever.":
        assert semclf.extract(text, **STAGED).findings[0].certainty == "no"
    assert capsys.readouterr().out == "made\n"
    Path("mine.py").write_text(PLUGIN.replace('"no"', '"low"'))
    assert semclf.extract("Fever.", **STAGED).findings[0].certainty == "low"


def test_a_model_keeps_its_stage_by_name():
    model = semclf.train("demo:smoking", task="smoking", features="triples", **STAGED)
    model.save("model.semclf")
    loaded = semclf.load_model("model.semclf", plugins=["mine.py"])
    assert {e.finding.certainty for e in loaded.classify("Smokes 1 ppd.").evidence} == {"no"}
    with pytest.raises(semclf.SemclfError, match="'set'"):
        semclf.load_model("model.semclf").classify("Smokes 1 ppd.")


def test_a_failing_note_is_rejected_alone(capsys):
    Path("notes.csv").write_text("id,text\n1,Cough.\n2,Quillfeather went boom.\n3,Rash.\n")
    assert run(["extract", "notes.csv", "--plugin", "mine.py", "--stage", "set:low", "-o", "out.csv"]) == 1
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        assert [row["certainty"] for row in csv.DictReader(file)] == ["low", "", "low"]
    assert "Quillfeather" not in capsys.readouterr().err


def test_a_renamed_finding_gets_its_new_names_ancestors_and_code():
    (named,) = semclf.extract("gout").findings
    (known,) = semclf.extract("asthma", stages=[changing(problem="gout")]).findings
    (unknown,) = semclf.extract("asthma", stages=[changing(problem="wibbles")]).findings
    assert (known.ancestors, known.code) == (named.ancestors, named.code)
    assert (unknown.ancestors, unknown.code) == ((), None)


def test_the_fingerprint_follows_stages_data_and_version(monkeypatch):
    def fingerprint(**additions):
        fingerprints.shipped_fingerprint.cache_clear()
        return read_extraction(plugins=["mine.py"], **additions).fingerprint

    seen = [fingerprint(), fingerprint(stages=["set"]), fingerprint(stages=["set:low"])]
    Path("mine.py").write_text(PLUGIN + "\n")
    seen.append(fingerprint(stages=["set"]))
    with monkeypatch.context() as patch:
        patch.setattr(fingerprints, "VERSION", 0)
        seen.append(fingerprint())
    assert len(set(seen)) == 5 and fingerprint() == seen[0]


def test_negex_meets_the_contract():
    check_stage(NegEx)


@pytest.mark.parametrize(
    ("stage", "said"),
    [
        (lambda notes: notes[1:], "one Note for each"),
        (lambda notes: [replace(note, text="") for note in notes], "id and text"),
        (changing(certainty="perhaps"), "`certainty`"),
        (changing(end=999), "does not lie"),
        (lambda notes: changing(problem=str(random.random()))(notes), "chance"),
    ],
)
def test_check_stage_says_what_is_wrong(stage, said):
    with pytest.raises(AssertionError, match=said):
        check_stage(lambda: stage)
