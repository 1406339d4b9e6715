import datetime
from itertools import product

import pytest

import semclf
from semclf.experiments.study import Study
from semclf.experiments.training import blank_models
from semclf.learning.examples import Example
from semclf.learning.instances import as_one_note
from semclf.notes import Note, Rejected

FILLERS = ["Knee pain.", "Sore throat.", "Itchy eyes.", "Mild cough."]


def timeline(patient, *texts, **columns):
    days = (datetime.date(2024, 1, day) for day in range(1, 29))
    return [Note(f"{patient}-{n}", text, next(days), columns) for n, text in enumerate(texts)]


def trained(level, features="words", classifier="logistic", **settings):
    """A case has heart failure in one note and furosemide in another. Others have one, or neither."""
    examples = []
    for number, (filler, ill, treated) in enumerate(product(FILLERS * 2, [0, 1], [0, 1])):
        texts = f"{filler} {'Has heart failure.' * ill}", filler, f"Seen. {'Takes furosemide.' * treated}"
        label = "case" if ill and treated else "control"
        examples.append(Example.of_patient(f"p{number}", timeline(number, *texts, age=40 + number), label))
    study = Study(**settings)
    (model,) = blank_models(study, [study.recipe(features, classifier, level, True)])
    return model.fit(examples), examples


@pytest.mark.parametrize("features", ["words", "triples+medications"])
def test_what_stands_in_different_notes_meets(features):
    model, examples = trained("patient", features)
    assert [d.label for d in model.decide_examples(examples)] == [e.label for e in examples]
    notes = timeline("x", "Rash.", "Itchy eyes. Has heart failure.", "Well. Takes furosemide.")
    (decision,) = model.classify_patients([("x", notes)])
    assert (decision.id, decision.label) == ("x", "case")
    by_id = {note.id: note for note in notes}
    assert {evidence.note for evidence in decision.evidence} >= {"x-1", "x-2"}
    for evidence in decision.evidence:
        note, mention = by_id[evidence.note], evidence.finding or evidence.medication or evidence
        assert note.text[mention.start : mention.end] == evidence.text and evidence.date == note.date


@pytest.mark.parametrize("level", ["sentence", "document", "patient"])
def test_a_note_that_the_filter_passes_over_does_not_outvote_the_others(level):
    model, _ = trained(level, "words+triples", hotspot="furosemide|failure", default="control", merge="mean")
    telling = "Has heart failure.", "Seen. Takes furosemide."
    few, many, none = model.classify_patients(
        [
            ("a", timeline("a", *telling)),
            ("a", timeline("a", *telling, *FILLERS)),
            ("b", timeline("b", "Rash.")),
        ]
    )
    assert few == many and all(evidence.note for evidence in few.evidence)
    assert (none.id, none.label, none.evidence) == ("b", "control", ())


def test_a_patient_has_the_latest_value_of_each_column():
    notes = [
        Note("1", "a", metadata={"age": 50, "sex": "F"}),
        Note("2", "b", metadata={"age": 51, "sex": ""}),
    ]
    assert as_one_note("p", notes).metadata == {"age": 51, "sex": "F"}


def test_a_patient_who_cannot_be_scored_is_rejected_alone(tmp_path):
    trained("patient", "words+columns:age")[0].save(tmp_path / "model")
    model = semclf.load_model(tmp_path / "model")
    good, bad = model.classify_patients(
        [("a", timeline("a", "Rash.", age=50)), ("b", timeline("b", "Rash."))]
    )
    assert (model.level, model.columns, good.label) == ("patient", ("age",), "control")
    assert isinstance(bad, Rejected) and bad.id == "b"
    assert model.classify_patients([("c", [])]) == [Rejected("c", "the patient has no notes")]
