import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import semclf
from semclf.extraction.lexicon.concepts import plain, terms
from semclf.extraction.measurements.assays import Assays
from semclf.extraction.tables import shipped

SBP, DBP = "systolic blood pressure", "diastolic blood pressure"


def values(text, **options):
    found = semclf.extract(text, **options).measurements
    return [(m.name, m.result if m.value is None else pytest.approx(m.value, rel=0.003)) for m in found]


def only(text):
    (measurement,) = semclf.extract(text).measurements
    return measurement


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("EF 20%.", "ejection fraction", 20),
        ("The EF by echocardiogram is 35% to 40%.", "ejection fraction", 37.5),
        ("LVEF 0.55.", "ejection fraction", 55),
        ("Ejection fraction 58% by gated SPECT.", "ejection fraction", 58),
        ("HbA1c 64 mmol/mol", "hemoglobin a1c", 8.007),
        ("A1c is at goal at 6.5.", "hemoglobin a1c", 6.5),
        ("t102.2", "temperature", 39),
        ("Temp. 38,5", "temperature", 38.5),
        ("Woke with a 102.2 fever.", "temperature", 39),
        ("Fever on 4MAR92 up to 104 by evening.", "temperature", 40),
        ("Fever 104 24 hrs after the shot.", "temperature", 40),
        ("She was 104 °F at home.", "temperature", 40),
        ("Pulse in the waiting room was 70.", "heart rate", 70),
        ("HR 80s.", "heart rate", 85),
        ("93% on room air.", "oxygen saturation", 93),
        ("Weighs 7 lb 8 oz.", "weight", 3.402),
        ("Weight today is 186-1/2 pounds.", "weight", 84.6),
        ("Wt 11 st 4 lb", "weight", 71.67),
        ("Weight 123, down 5 pounds.", "weight", 55.79),
        ("Labs notable for troponin <0.01.", "troponin", 0.01),
        ("A normal sodium of 140.", "sodium", 140),
        ("A residual pressure of 32 mmHg.", "residual pressure", 32),
        ("Weight 240.", "weight", 108.86),
        ("Ht 5'6\"", "height", 167.64),
        ("He is 5 feet and 10 inches tall.", "height", 177.8),
        ("Height: 5 ft.  6 in.", "height", 167.64),
        ("Height 1.73 m", "height", 173),
        ("BMI 31.2 kg/m²", "body mass index", 31.2),
        ("Has 8/10 chest pain.", "pain score", 8),
        ("She rates it seven out of ten.", "pain score", 7),
        ("Pain is a 5 to 6 on a scale of 1 to 10.", "pain score", 5.5),
        ("GCS 14/15", "glasgow coma scale", 14),
        ("Scored 24 on the MMSE.", "mini-mental state examination", 24),
        ("Gleason 3+4=7", "gleason score", 7),
        ("T-score of -2.5", "t-score", -2.5),
        ("WBC 12,500", "white cell count", 12.5),
        ("WBC 12.5 x10^3/uL", "white cell count", 12.5),
        ("Leukocytes, 12.5 × 109/L", "white cell count", 12.5),
        ("White count on October 12, 2003 is 12,600.", "white cell count", 12.6),
        ("plt 250K", "platelet count", 250),
        ("Haemoglobin 112 g/L", "hemoglobin", 11.2),
        ("Hb 112", "hemoglobin", 11.2),
        ("Creatinine 177 umol/L", "creatinine", 2.0),
        ("Creatinine (µmol/L): 177", "creatinine", 2.0),
        ("Urea 10 mmol/L", "urea nitrogen", 28.01),
        ("Glucose 7.0", "glucose", 126.1),
        ("Lactate 4 mM", "lactate", 4),
        ("Troponin 45 ng/L", "troponin", 0.045),
        ("CK 2000", "creatine kinase", 2000),
        ("PSA in 2008 was 4.", "psa", 4),
        ("eGFR 45 mL/min/1.73 m2", "egfr", 45),
        ("Neutrophils 80%", "neutrophil percent", 80),
        ("Neutrophils 8.1 x10^9/L", "neutrophil count", 8.1),
        ("FEV1 45% predicted", "fev1 percent", 45),
        ("ANA 1:1,280", "antinuclear antibody", 1280),
        ("Digoxin level 2.4", "digoxin level", 2.4),
        ("Glucose:\n105", "glucose", 105),
        ("Sodium   135 - 145 mmol/L   128", "sodium", 128),
        ("Creatinine  177  60-110  umol/L", "creatinine", 2.0),
        ("CRP 12 (ref <5) mg/L", "c-reactive protein", 12),
        ("LDH was 900 U/L (upper normal 250).", "lactate dehydrogenase", 900),
        ("A1c 8.2, goal <7.", "hemoglobin a1c", 8.2),
        ("Hepcidin was 12 ng/mL.", "hepcidin", 12),
        ("Orosomucoid 140 mg/dL", "orosomucoid", 140),
        ("Her arousal index was 8.8.", "arousal index", 8.8),
        ("HDL ratio 3.5", "hdl ratio", 3.5),
    ],
)
def test_a_number_is_read_in_its_name_s_unit(text, name, value):
    assert values(text) == [(name, value)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("BP 128/72", {SBP: 128, DBP: 72}),
        ("Blood pressure 120-130/70-80", {SBP: 125, DBP: 75}),
        ("T98.6 P88 R20", {"temperature": 37, "heart rate": 88, "respiratory rate": 20}),
        ("Na 140 K 4.1 Mg 2.0", {"sodium": 140, "potassium": 4.1, "magnesium": 2}),
        ("ABG 7.35/45/80/24", {"ph": 7.35, "pco2": 45, "po2": 80, "bicarbonate": 24}),
        ("AST/ALT 45/60", {"ast": 45, "alt": 60}),
        ("H&H 32.3/11.3", {"hematocrit": 32.3, "hemoglobin": 11.3}),
        ("Sodium and potassium were 140 and 4.1.", {"sodium": 140, "potassium": 4.1}),
        ("80% neutrophils, 15% lymphocytes", {"neutrophil percent": 80, "lymphocyte percent": 15}),
        ("Temp 98.6 °F (37 °C) | Wt 70 kg (154 lb)", {"temperature": 37, "weight": 70}),
        (
            "VS: 98.6, 72, 16, 120/80, 98%",
            {"temperature": 37, "heart rate": 72, "respiratory rate": 16, SBP: 120, DBP: 80}
            | {"oxygen saturation": 98},
        ),
    ],
)
def test_results_in_a_row(text, found):
    assert values(text) == list(found.items())


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Creatinine rose from 1.2 to 2.4.", [1.2, 2.4]),
        ("Creatinine ranged from 1.2 to 2.4.", [1.8]),
        ("Sugars were 83, 84 and 112.", [83, 84, 112]),
        ("Bilirubin fell from 34.2 to 17.1 µmol/L.", [2, 1]),
        ("T 39.5, given a bath; an hour on 38.1", [39.5, 38.1]),
        ("BP 150/90 on arrival and after resting 138/84.", [150, 90, 138, 84]),
        ("Pulse 72, 80 patients seen.", [72]),
    ],
)
def test_further_results_of_one_test(text, numbers):
    assert [value for _, value in values(text)] == numbers


@pytest.mark.parametrize(
    "text",
    [
        "Call for a fever over 101.",
        "If the temperature is 101, come back.",
        "No fever over 100.4.",
        "Goal A1c <7.",
        "LDL goal is 70.",
        "Keep saturation above 92%.",
        "Hold for SBP less than 100.",
        "Continue until the INR is 2.",
        "Tylenol for a temperature over 101.",
        "Glucose 151-200 give 2 units.",
        "A normal sodium is 135-145.",
        "Lost 10 pounds.",
        "Weight is down 5 pounds.",
        "A 15 pound weight gain.",
        "Creatinine rose by 0.3.",
        "A drop in hemoglobin of 2 g/dL.",
        "Dropped a 10 lb weight on his foot.",
        "The liver weighs 1500 grams.",
        "Potassium 10 mEq daily.",
        "Calcium 600 mg twice a day.",
        "Lasix 40 mg 2 tablets.",
        "Lidocaine 10 mg/mL was injected.",
        "Heparin 5000 units/mL injection.",
        "Fever for 36 hours.",
        "Had a fever 8MAR92.",
        "Pain since 3/10/2020.",
        "Chest pain 3 times.",
        "1. Leukocytosis.\n5. Anemia.",
        "R 20 degrees of flexion.",
        "Fracture of T4 and T10.",
        "Smokes 1 PPD.",
        "Blood pressure is normal. TSH normal.",
        "Family history is positive for hepatitis C.",
        "Workup in the ER was negative.",
    ],
)
def test_what_is_no_result(text):
    assert values(text) == []


@pytest.mark.parametrize("text", ["Weight 146.", "CRP 8.8", "Bilirubin 12", "Hemoglobin 12 mg/dL"])
def test_an_unclear_unit_is_not_guessed(text):
    assert only(text).value is None
    assert only(text).written


def test_the_other_results_show_how_the_laboratory_reports():
    assert values("Creatinine 1.1, bilirubin 12")[1] == ("bilirubin", 12)
    assert values("Creatinine 97, bilirubin 12")[1] == ("bilirubin", 0.7016)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("HIV and RPR were nonreactive.", {"hiv test": "negative", "syphilis test": "negative"}),
        ("Has hepatitis C, HIV negative.", {"hiv test": "negative"}),
        ("Tested positive for influenza A.", {"influenza test": "positive"}),
        ("COVID-19 PCR: not detected", {"covid-19 test": "negative"}),
        ("A positive rapid strep.", {"strep test": "positive"}),
        ("Blood cultures showed no growth.", {"blood culture": "negative"}),
        ("Urine culture grew E. coli.", {"urine culture": "positive"}),
        ("Troponin x3 negative.", {"troponin": "negative"}),
        ("CSF culture positive.", {"csf culture": "positive"}),
        ("Anti-HBs positive.", {"hepatitis b surface antibody": "positive"}),
        ("Rubella immune.", {"rubella antibody": "immune"}),
        ("Pap smear was normal.", {"pap test": "normal"}),
        ("UA: glucose negative, protein 2+", {"urine glucose": "negative", "urine protein": "positive"}),
    ],
)
def test_results_in_words(text, found):
    assert values(text) == list(found.items())


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Urine sodium 20, serum sodium 125.", ["urine sodium", "sodium"]),
        (
            "CSF showed WBC 250, protein 120, glucose 30.",
            ["csf white cell count", "csf protein", "csf glucose"],
        ),
        ("Urinalysis:\nWBC 10-20\n\nWBC 12.5", ["urine white cell count", "white cell count"]),
        ("UA negative, WBC 12.5.", ["white cell count"]),
        ("Urine output 30 mL, creatinine 2.1.", ["urine output", "creatinine"]),
        ("Urine calcium 12 mg/dL.", ["urine calcium"]),
    ],
)
def test_another_specimen_is_another_measurement(text, names):
    assert [name for name, _ in values(text)] == names


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("Troponin <0.01", "comparator", "<"),
        ("eGFR greater than 60", "comparator", ">"),
        ("Temp of 102.4 F today", "written", "102.4 F"),
        ("Temp of 102.4 F today", "text", "Temp of 102.4 F"),
        ("Temp of 102.4 F today", "unit", "°C"),
        ("K 5.9 (H)", "flag", "high"),
        ("Hemoglobin is low at 8.", "flag", "low"),
        ("An elevated WBC of 18.", "flag", "high"),
        ("Hgb | 9.1 | 12.0-16.0 | g/dL | L", "flag", "low"),
        ("Sodium 140 135-145 mmol/L", "flag", None),
        ("FEV1 2.1 L", "flag", None),
        ("Serum sodium 125", "specimen", "serum"),
        ("A1c was 7.2 in March 2021.", "date", "2021-03"),
        ("On 3/4/2020 her INR was 2.2.", "date", "2020-03-04"),
        ("Labs 3/4/2020:\nINR 2.2", "date", "2020-03-04"),
        ("Her mother has an EF of 30%.", "subject", "family"),
        ("Mom reports a fever of 103.", "subject", "patient"),
    ],
)
def test_details(text, field, value):
    assert getattr(only(text), field) == value


@pytest.mark.parametrize(
    "table",
    [
        "Date\tBP\tHR\tTemp (C)\n1/5/2020\t120/80\t72\t37.1\n1/6/2020\t118/76\t\t38.2",
        "| Date | BP | HR | Temp |\n|---|---|---|---|\n| 1/5/2020 | 120/80 | 72 | 37.1 |\n"
        "| 1/6/2020 | 118/76 | | 38.2 |",
        "Date      BP      HR   Temp\n1/5/2020  120/80  72   37.1\n1/6/2020  118/76       38.2",
        "       1/5/2020  1/6/2020\nBP     120/80    118/76\nHR     72\nTemp   37.1      38.2",
    ],
)
def test_a_flowsheet_gives_the_same_in_any_layout(table):
    found = {(m.date[-1], m.name, m.value) for m in semclf.extract(table).measurements}
    assert found == {
        ("5", SBP, 120), ("5", DBP, 80), ("5", "heart rate", 72), ("5", "temperature", 37.1),
        ("6", SBP, 118), ("6", DBP, 76), ("6", "temperature", 38.2),
    }  # fmt: skip


def test_a_user_adds_a_test_and_a_synonym(tmp_path):
    file = tmp_path / "tests.tsv"
    file.write_text(
        "name\tkind\tunit\tsynonyms\tparents\nhepcidin\tmeasurement\tng/mL\thepc\tiron study\n"
        "frailty points\tmeasurement\t\t\t\nglucose\tmeasurement\t\tdex\t\n"
    )
    text = "Hepc 1.2 ug/dL, frailty points 4, dex 7 mmol/L."
    assert values(text, terms=[file]) == [("hepcidin", 12), ("frailty points", 4), ("glucose", 126.1)]
    assert semclf.extract(text, terms=[file]).measurements[0].is_a("laboratory test")


def test_a_result_in_words_decides_the_problem_that_names_the_test():
    rows = shipped("measurements/words", "words", "class", "value")
    methods = [word for word, kind, _ in rows if kind == "method"]
    results = [(word, value) for word, kind, value in rows if kind == "outcome"]
    cases = [(f"Syphilis {method}: {word}", word) for method in methods for word in ("positive", "negative")]
    cases += [(f"Syphilis test: {word}", value) for word, value in results if value != "trace"]
    for text, result in cases:
        affirmed = any(finding.certainty == "high" for finding in semclf.extract(text).findings)
        assert affirmed == (result == "positive"), text


def test_the_table_of_tests_is_consistent():
    assays, owners = Assays(), {}
    for assay in assays.values():
        assert {*assay.stands_for, assay.otherwise or assay.name} <= assays.keys()
        if concept := assays.lexicon.concepts.get(assay.name):
            for phrase in map(plain, terms(concept)):
                assert owners.setdefault(phrase, assay.name) == assay.name, phrase


PIECES = """
    BP HR T K mg WBC urine CSF pain weight HIV VS: 120 80 98.6 1,200 1:40 0 2020 12.5.3 / - , : ( ) % ' " +
    mg/dL ft from to and was negative goal H | 1/2 3/4/2020 March x10^9/L score < ½ ٣
""".split()  # noqa: SIM905


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " ", "\n", "\t"])), max_size=14))
def test_any_text_gives_measurements_that_lie_in_it(pieces):
    text = "".join(piece + gap for piece, gap in pieces)
    for m in semclf.extract(text).measurements:
        assert m.text == text[m.start : m.end]
        assert m.written in m.text


@pytest.mark.parametrize("unit", ["Na 140 ", "BP HR\n120/80 70\n", "T 98.6; ", "CSF: WBC 5 "])
def test_the_text_of_the_measurements_grows_no_faster_than_the_note(unit):
    text = unit * 500
    assert sum(len(m.text) for m in semclf.extract(text).measurements) < 100 * len(text)
