import json
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from spacy.tokens import Doc, DocBin

import semclf
from semclf.cli import run
from semclf.registry import Registry

TEXT = "PMH: s/p MI in 1998.\nHPI: Denies n/v.  Mother has asthma. Smokes 1ppd."


@pytest.fixture(scope="module")
def nlp():
    return semclf.load()


def test_the_pipeline_gives_the_same_note(nlp):
    doc = nlp(TEXT)
    assert doc._.note == semclf.extract(TEXT)
    assert [(span.text, span.label_, span._.finding.certainty) for span in doc.spans["findings"]][:2] == [
        ("MI", "myocardial infarction", "high"),
        ("n", "nausea", "no"),
    ]
    assert len(list(doc.sents)) == len(doc._.note.sentences)


def test_tokens(nlp):
    assert [token.text for token in nlp.make_doc("s/p n/v/d +LOC 1ppd 2.No “pain”.Better")] == (
        [
            "s/p",
            "n",
            "/",
            "v",
            "/",
            "d",
            "+",
            "LOC",
            "1",
            "ppd",
            "2",
            ".",
            "No",
            "“",
            "pain",
            "”",
            ".",
            "Better",
        ]
    )


@given(text=st.text(st.sampled_from("as/p'1. \n\t’é\ufeff") | st.characters(codec="utf-8"), max_size=30))
def test_the_text_is_untouched(nlp, text):
    assert nlp(text).text == text


def test_the_date_of_a_doc(nlp):
    doc = nlp.make_doc("Quit smoking in 1985.")
    doc._.note_date = "1995-07-01"
    assert nlp(doc)._.note == semclf.extract(doc.text, date="1995-07-01")


def test_findings_survive_processes_and_docbin(nlp):
    docs = list(nlp.pipe([TEXT, "No cough."], n_process=2, batch_size=1))
    restored = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(nlp.vocab)
    assert [doc._.note for doc in restored] == [semclf.extract(TEXT), semclf.extract("No cough.")]


def test_a_saved_pipeline_carries_added_terms(tmp_path):
    terms = tmp_path / "terms.tsv"
    terms.write_text("name\nwibbles\n")
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": "semclf.Tokenizer.v1"}}})
    nlp.add_pipe("semclf_layout")
    nlp.add_pipe("semclf_findings", config={"terms": [str(terms)]})
    nlp.to_disk(tmp_path / "pipeline")
    terms.unlink()
    program = "import spacy, sys; print(spacy.load(sys.argv[1])('No wibbles.')._.note.findings[0].triple)"
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "pipeline"], capture_output=True, text=True
    )
    assert done.stdout.strip() == "('wibbles', 'no', 'unk')", done.stderr


def test_another_pipelines_tokens_and_entities():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "zebra feeling"}])
    nlp.add_pipe("semclf_layout")
    nlp.add_pipe("semclf_findings")
    doc = nlp("Has a cough but no zebra feeling.")
    assert [entity._.finding.triple for entity in doc.ents] == [("zebra feeling", "no", "unk")]
    assert len(doc.spans["findings"]) == 1
    assert len(nlp("Has a cough.").spans["findings"]) == 0


def test_a_wrong_order_is_a_clear_error():
    nlp = spacy.blank("en")
    nlp.add_pipe("semclf_findings")
    nlp.add_pipe("semclf_layout")
    with pytest.raises(semclf.SemclfError, match="semclf_layout"):
        nlp("Cough.")


def test_jupyter_shows_findings():
    assert "<mark" in semclf.extract("No <b>cough")._repr_html_()


def triples(doc):
    return [finding.triple for finding in doc._.note.findings]


def test_a_later_component_changes_drops_and_adds(nlp):
    doc = nlp("Has a cough, a rash and a fever. No wibbles. Feels off.")
    for span in doc.spans["findings"]:
        if span.label_ == "cough":
            span._.finding = None
        elif span.label_ == "fever":
            span._.finding = replace(span._.finding, problem="pneumonia", certainty="low")
            assert span._.finding.certainty == "low"
    doc.spans["findings"].append(doc.char_span(36, 43, "PROBLEM"))
    doc.char_span(51, 54)._.finding = semclf.Finding("malaise", "high", "now", "patient", 0, 0, "")
    expected = [
        ("rash", "high", "unk"), ("pneumonia", "low", "unk"),
        ("wibbles", "no", "unk"), ("malaise", "high", "now"),
    ]  # fmt: skip
    assert triples(doc) == expected
    renamed, named = doc._.note.findings[1], semclf.extract("pneumonia").findings[0]
    assert (renamed.text, renamed.ancestors, renamed.code) == ("fever", named.ancestors, named.code)
    (copied,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert copied._.note == doc._.note
    assert triples(Doc(nlp.vocab).from_json(doc.to_json())) == expected


def test_a_json_round_trip_keeps_the_note(nlp):
    assert Doc(nlp.vocab).from_json(nlp(TEXT).to_json())._.note == semclf.extract(TEXT)


def test_rules_and_models_see_edits_even_with_terms_of_their_own(nlp):
    doc = nlp("Smokes daily. Has wibbles. Has a cough.")
    doc.spans["findings"] = [span for span in doc.spans["findings"] if span.label_ != "smoking"]
    added = [semclf.Concept("wibbles")]
    assert semclf.load_rules("smoking", terms=added).classify(doc._.note).label == "UNKNOWN"
    model = semclf.train("demo:smoking", task="smoking", features="triples")
    assert model.classify(doc._.note).label == "UNKNOWN"
    assert [f.problem for f in semclf.extract(doc._.note, terms=added).findings] == ["wibbles", "cough"]


def ruled(patterns, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": k, "pattern": v} for k, v in patterns.items()])
    if config:
        nlp.add_pipe("semclf_layout")
        nlp.add_pipe("semclf_findings", config=config)
    return nlp


@pytest.mark.parametrize(
    ("config", "problems"),
    [
        ({"entities": None}, ["wibbles", "blorps"]),
        ({"labels": ["A"]}, ["wibbles"]),
        ({"labels": ["Z"]}, ["cough"]),
        ({"entities": "both"}, ["cough", "wibbles", "blorps"]),
        ({"entities": False}, ["cough"]),
    ],
)
def test_settings_say_which_entities_are_problems(config, problems):
    doc = ruled({"PERSON": "John", "A": "wibbles", "B": "blorps"}, **config)("John: cough, wibbles, blorps.")
    assert [span.label_ for span in doc.spans["findings"]] == problems
    assert [entity.label_ for entity in doc.ents] == ["PERSON", "A", "B"]


def extracted(text, *options):
    Path("note.txt").write_text(text)
    assert run(["extract", "note.txt", "-o", "out.jsonl", *options]) == 0
    return json.loads(Path("out.jsonl").read_text())["findings"]


def test_a_pipeline_supplies_entities_to_the_command():
    ruled({"PERSON": "John", "SIGN": "wibbles"}).to_disk("mine")
    cough, wibbles = extracted("John has a cough but no wibbles.", "--spacy", "mine")
    assert (cough["problem"], wibbles["problem"], wibbles["certainty"]) == ("cough", "wibbles", "no")
    assert [(m["name"], m["value"]) for m in wibbles["modifiers"]] == [("entity", "SIGN")]


@pytest.mark.parametrize("ours", [True, False])
def test_a_pipeline_edits_for_the_command(ours):
    Path("parts.py").write_text(
        "from spacy.language import Language\n"
        f"@Language.component('drop_first_{ours}')\n"
        "def drop_first(doc):\n    doc.spans['findings'][0]._.finding = None\n    return doc\n"
    )
    Path("terms.tsv").write_text("name\nwibbles\n")
    Registry("parts.py")
    nlp = semclf.load() if ours else spacy.blank("en")
    nlp.add_pipe(f"drop_first_{ours}")
    nlp.to_disk("mine")
    found = extracted("Cough and wibbles.", "--spacy", "mine", "--plugin", "parts.py", "--terms", "terms.tsv")
    assert [finding["problem"] for finding in found] == ["wibbles"]


def test_a_missing_pipeline_is_named():
    with pytest.raises(semclf.SemclfError, match="no_such_pipeline"):
        semclf.extract("Cough.", spacy="no_such_pipeline")
