"""A problem's stage, a bare age, an onset after an event, and the site on a specimen's line."""

import pytest

import semclf


def modifiers(text, name):
    findings = semclf.extract(text).findings
    return [
        (f.problem, m.value if m.unit is None else m.number)
        for f in findings
        for m in f.modifiers
        if m.name == name
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("CKD stage 4.", [("chronic kidney disease", "stage 4")]),
        ("CKD3b.", [("chronic kidney disease", "stage 3b")]),
        ("HTN, stage IIIA CKD and gout.", [("chronic kidney disease", "stage 3a")]),
        ("CHF with edema, NYHA II-III.", [("heart failure", "class 2-3")]),
        ("Cirrhosis (Child-Pugh B).", [("cirrhosis", "class b")]),
        ("A grade 2/6 murmur.", [("murmur", "grade 2/6")]),
        (
            "Prostate cancer, Gleason 4+3, pT2N0.",
            [("prostate cancer", "gleason 4+3"), ("prostate cancer", "pT2N0")],
        ),
        ("Melanoma with ulceration.\nStaging: T2 N0 M0", [("melanoma", "T2N0M0")]),
        ("Glioma, bright on T2.", []),
        ("Cough. ASA class II.", []),
        ("Has a cough. He is in grade 3.", []),
        ("Asthma in a class a week.", []),
    ],
)
def test_stage(text, found):
    assert modifiers(text, "stage") == found


@pytest.mark.parametrize(("text", "number"), [("CKD stage IV", 4), ("Prostate cancer, Gleason 4+3", 7)])
def test_a_stage_has_a_number(text, number):
    assert semclf.extract(text).findings[0].modifiers[-1].number == number


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Diagnosed with epilepsy at 19.", [("epilepsy", 19)]),
        ("Her father had an MI at 52, and is well.", [("myocardial infarction", 52)]),
        ("Quit smoking at 40.", [("smoking", 40)]),
        ("Bradycardia at 48.", []),
        ("Had a stroke at 3.", []),
        ("Anemia, with a hematocrit at 30.", []),
        ("Hypertension at 90/60.", []),
    ],
)
def test_bare_age(text, found):
    assert modifiers(text, "age") == found


@pytest.mark.parametrize(
    ("text", "name", "days"),
    [
        ("Wheezing began 6 hours after the shot.", "onset", 0.25),
        ("Rash 2 days later.", "onset", 2),
        ("Fever within 12 hours of the dose.", "onset", 0.5),
        ("Fever for 3 days after the shot.", "duration", 3),
        ("Fever within the past 3 days.", "duration", 3),
    ],
)
def test_a_time_after_an_event_is_an_onset(text, name, days):
    (finding,) = semclf.extract(text).findings
    timed = [(m.name, round(m.number * 365.25, 1)) for m in finding.modifiers if m.unit]
    assert (timed, finding.status) == ([(name, pytest.approx(days, abs=0.06))], "unk")


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("Stomach (biopsy): adenocarcinoma.", ["stomach"]),
        ("A. Rectum, polypectomy:\n- Dysplasia.\nB. Liver, core biopsy:\n- Fibrosis.", ["rectum", "liver"]),
        ("Liver, biopsy: fibrosis.\n\nHas a mass.", ["liver"]),
        ("Liver, biopsy: fibrosis.\nComment: a mass was seen.", ["liver"]),
    ],
)
def test_the_site_of_a_specimen(text, places):
    assert [place for _, place in modifiers(text, "bodyloc")] == places
