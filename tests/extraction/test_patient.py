import pytest

import semclf


@pytest.mark.parametrize(
    ("text", "age", "sex"),
    [
        ("A 58-year-old man with cough.", 58, "male"),
        ("This is a pleasant 71 y/o right-handed Caucasian female.", 71, "female"),
        ("Forty-two year old woman.", 42, "female"),
        ("58YOM FELL OFF A LADDER", 58, "male"),
        ("CHI/13YOF CARRYING SISTER", 13, "female"),
        ("18 MOM MOM FOUND HIM IN THE POOL", 1.5, "male"),
        ("6 mo F with fever", 0.5, "female"),
        ("58M with chest pain", 58, "male"),
        ("A 2 1/2 year old boy.", 2.5, "male"),
        ("A 3-year 3 months old girl.", 3.25, "female"),
        ("Age: 59\nSex: F", 59, "female"),
        ("She is 64 years old.", 64, "female"),
        ("Mom reports that her son has a rash. The patient is a 4-year-old boy.", 4, "male"),
        ("This 34-year-old mother of two says that she is tired.", 34, "female"),
        ("He has a cough. His wife is well.", None, "male"),
        ("Mrs. Lee came in today.", None, "female"),
        ("Mom states he has a fever.", None, "male"),
        # Other people, other times and other things
        ("She lives with her 5-year-old son.", None, "female"),
        ("Her father is a 70-year-old man.", None, "female"),
        ("Had asthma at 12 years old.", None, None),
        ("Mother died at age 60.", None, None),
        ("Gestational age 32 weeks.", None, None),
        ("A 3-day-old laceration.", None, None),
        ("102F this morning.", None, None),
        ("A 16 F catheter drains well.", None, None),
        ("Mom called and she is worried.", None, None),
        ("174.9 - female breast", None, None),
        ("Has MS and MR.", None, None),
    ],
)
def test_age_and_sex(text, age, sex):
    patient = semclf.extract(text).patient
    assert (patient.age, patient.sex) == (age, sex)


def test_the_words_that_told_are_kept():
    cues = semclf.extract("A 58-year-old man.").patient.cues
    assert [(cue.field, cue.text) for cue in cues] == [("age", "58-year-old"), ("sex", "man")]
