"""Needs spaCy's en_core_web_sm, which .ci/run installs from conda-forge."""

import pytest
import spacy

import semclf

pytestmark = pytest.mark.skipif(not spacy.util.is_package("en_core_web_sm"), reason="needs en_core_web_sm")
TEXT = "John Smith came from Boston yesterday with a fever. He denies cough."


def test_people_places_and_dates_are_no_problems():
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("semclf_layout")
    nlp.add_pipe("semclf_findings")
    doc = nlp(TEXT)
    assert {"PERSON", "GPE", "DATE"} <= {entity.label_ for entity in doc.ents}
    assert doc._.note == semclf.extract(TEXT)


def test_it_runs_as_a_stage():
    assert semclf.extract(TEXT, spacy="en_core_web_sm").findings == semclf.extract(TEXT).findings
