import pytest

import semclf
from semclf.learning.chart import Measurements, Medications, Procedures
from semclf.testing import check_feature


def terms(feature, text, training=None):
    feature.fit(training or [text])
    return set(feature.get_feature_names_out()[feature.transform([text]).indices])


def test_a_drug_that_is_taken_shares_no_term_with_an_allergy_to_it():
    taken, allergy = (
        terms(Medications(min_patients=1), t) for t in ("Takes Coumadin.", "Allergic to Coumadin.")
    )
    assert {"warfarin#current", "anticoagulant#current"} <= taken and taken.isdisjoint(allergy)


def test_a_procedure_has_its_kind_and_state():
    assert {"appendectomy#done", "surgery#done"} <= terms(Procedures(min_patients=1), "S/p appendectomy.")
    assert "family:surgery#done" in terms(Procedures(min_patients=1), "Her mother had an appendectomy.")


@pytest.mark.parametrize(("rate", "signs"), [(50, {"<"}), (90, set()), (140, {">"})])
def test_a_measurement_is_placed_among_the_training_values(rate, signs):
    found = terms(Measurements(), f"Pulse {rate}.", [f"Pulse {n}." for n in range(60, 121)])
    assert {sign for term in found for sign in "<>" if sign in term} == signs and found


def test_the_values_of_a_few_patients_are_not_kept():
    assert Measurements().fit(["Pulse 60.", "Pulse 133."]).bounds_ == {}


def test_evidence_holds_the_mention_and_other_features_skip_the_chart():
    texts = [f"Cough for {n} days. {'Takes' if n % 2 else 'Stopped'} warfarin." for n in range(12)]
    labels = [n % 2 for n in range(12)]
    model = semclf.train(texts, labels, features="medications", level="sentence", classifier="logistic")
    evidence = model.classify("Feels well. Takes Coumadin.").evidence[0]
    assert (evidence.text, evidence.medication.start, evidence.finding) == ("Coumadin", 18, None)
    plain = semclf.train(texts, labels, features="triples")
    (note,) = plain.selector.prepare([semclf.Note("1", texts[0])], plain.extraction)
    assert note.findings and not note.medications


@pytest.mark.parametrize("feature", [Medications, Measurements, Procedures])
def test_they_meet_the_contract(feature):
    check_feature(feature)
