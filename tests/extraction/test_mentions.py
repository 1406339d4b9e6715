import pytest

import semclf


def problems(text):
    return [finding.problem for finding in semclf.extract(text).findings]


def modifiers(finding):
    return {modifier.name: modifier.value for modifier in finding.modifiers}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SOB and dyspnoea, short of breath", ["dyspnea"] * 3),
        ("Two UTIs and kidney stones", ["urinary tract infection", "nephrolithiasis"]),
        ("Vomitting, abdominl pain, chestpain", ["vomiting", "abdominal pain", "chest pain"]),
        ("haemorrhage, oedema, anaemia", ["hemorrhage", "edema", "anemia"]),
        ("The secretary was sitting, and a little scared.", []),
        ("pain in the chest; cancer of the prostate", ["chest pain", "prostate cancer"]),
        ("head and neck pain", ["headache", "neck pain"]),
        ("The heart is mildly enlarged.", ["cardiomegaly"]),
        ("The font is enlarged.", []),
        ("nodule in the left lower lobe", ["pulmonary nodule"]),
        ("elevated troponin, and potassium was low", ["elevated troponin", "hypokalemia"]),
        ("glossopharyngitis", ["glossopharyngitis"]),
        ("The diagnosis and prognosis of the anastomosis", []),
        ("c/o n/v/d", ["nausea", "vomiting", "diarrhea"]),
        ("All of them know that she is treated for ALL.", ["acute lymphoblastic leukemia"]),
        ("Ms. Doe takes MS Contin. History of MS.", ["multiple sclerosis"]),
        ("PE: normal. Scan to r/o PE.", ["pulmonary embolism"]),
        ("She has a cold. Apply a cold compress.", ["common cold"]),
        ("Seen in the pain clinic.", []),
        ("PROCEDURE: The vein was cut.", []),
        ("GERD symptoms", ["gastroesophageal reflux disease"]),
    ],
)
def test_problems(text, expected):
    assert problems(text) == expected


def test_place_side_and_degree_are_modifiers():
    (finding,) = semclf.extract("Has severe L knee pain.").findings
    assert (finding.problem, finding.text) == ("pain", "severe L knee pain")
    assert modifiers(finding) == {"degree": "severe", "region": "left", "bodyloc": "knee"}


def test_place_behind_the_head():
    (finding,) = semclf.extract("Tenderness over the L 5th metatarsal.").findings
    assert modifiers(finding) == {"region": "left", "bodyloc": "metatarsal"}


def test_predicates_share_their_place():
    findings = semclf.extract("The ankle was swollen, red and tender.").findings
    assert [(f.problem, modifiers(f).get("bodyloc")) for f in findings[:2]] == [
        ("swelling", "ankle"),
        ("erythema", "ankle"),
    ]


def test_a_named_concept_keeps_its_parents_code_and_place():
    (finding,) = semclf.extract("heart attack").findings
    assert finding.is_a("heart disease")
    assert finding.code.startswith("I21")
    assert modifiers(finding) == {"bodyloc": "heart"}


def test_initials_have_their_own_offsets():
    assert [(f.text, f.certainty) for f in semclf.extract("no N/V").findings] == [("N", "no"), ("V", "no")]
