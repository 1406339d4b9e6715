import subprocess
import sys

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

import semclf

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
    run = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "pipeline"], capture_output=True, text=True
    )
    assert run.stdout.strip() == "('wibbles', 'no', 'unk')", run.stderr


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
