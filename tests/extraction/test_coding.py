"""The code that a mention gets, and what an imported vocabulary adds and leaves alone."""

import pytest
import simple_icd_10_cm as icd

import semclf
from semclf import SemclfError
from semclf.cli import run
from semclf.extraction.lexicon.coding import ALONE, SIDES
from semclf.extraction.pipeline import DEFAULT
from semclf.extraction.tables import items, shipped
from semclf.notes import Code


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Diabetes.", "E11.9"),
        ("Sinusitis.", "J32.9"),
        ("Acute sinusitis.", "J01.90"),
        ("Sinusitis, acute.", "J01.90"),
        ("Acute on chronic respiratory failure.", "J96.20"),
        ("Pain.", "R52"),
        ("Knee pain.", "M25.569"),
        ("Pain in the left knee.", "M25.562"),
        ("Tenderness of the right patella.", "M25.561"),
        ("Bilateral knee pain.", "M25.569"),
        ("Bilateral knee osteoarthritis.", "M17.0"),
        ("A fracture.", "T14.8"),
        ("Comminuted fracture of the left femoral neck.", "S72.002"),
        ("Right distal radius fracture.", "S52.501"),
        ("Pathologic fracture of the femur.", "M84.4"),
        ("Subarachnoid hemorrhage.", "I60.9"),
        ("Traumatic subarachnoid hemorrhage.", "S06.6"),
        ("Subarachnoid hemorrhage after a fall.", "S06.6"),
        ("Subarachnoid hemorrhage and a fall.", "I60.9"),
        ("Non-traumatic subdural hematoma.", "I62.00"),
        ("Cirrhosis due to alcohol.", "K70.3"),
        ("CKD stage IIIb.", "N18.32"),
        ("Squamous cell carcinoma of the tongue.", "C02.9"),
        ("Elevated PSA.", "R97.20"),
        ("A mass.", "R22.9"),
        ("A mass in the kidney.", "N28.89"),
        ("Stenosis.", None),
        ("The circumflex artery has a 70% stenosis.", "I25.10"),
        ("The circumflex artery is large. There is a stenosis.", "I25.10"),
        ("The circumflex artery is large.\nThere is a stenosis.", None),
        ("The circumflex artery is large but there is a stenosis.", None),
        ("A polyp was seen high in the stomach.", "K31.7"),
        ("A polyp was seen, and the stomach was left.", None),
        ("ABDOMEN: Soft. Nontender.", "R10.819"),
        ("ABDOMEN: Soft.\nPSYCH: Calm. Has pain.", "R52"),
        ("NECK: Supple. Left knee pain.", "M25.562"),
        ("EXTREMITIES: Warm. No edema.", "R60.0"),
        ("The knee shows no swelling.", "R22.4"),
        ("He hit his knee and now has pain.", "R52"),
        ("MRI of the neck at C5-C6 shows a herniated disc.", "M50.20"),
        ("Elevated myoglobin.", "R79.89"),
        ("Old myocardial infarction.", "I25.2"),
        ("A 60-year-old with myocardial infarction.", "I21.9"),
        ("A 60 year old MI patient.", "I21.9"),
    ],
)
def test_the_code_follows_place_side_course_and_cause(text, code):
    assert semclf.extract(text).findings[0].code == code


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Patella fracture.\nThe fracture was reduced.", "S82.00"),
        ("Patella fracture.\nHe once had a fracture.", "T14.8"),
        ("Colon polyps.\nWe removed two polyps.", "K63.5"),
        ("Knee pain.\nThe pain is worse.", "R52"),
    ],
)
def test_a_problem_that_is_named_again_keeps_its_place(text, code):
    assert semclf.extract(text).findings[-1].code == code


def test_the_surgeon_s_wound_is_no_problem():
    assert not semclf.extract("PROCEDURE: A drain was left in the wound.").findings
    assert not semclf.extract("PROCEDURE: The catheter was pulled back.").findings
    assert semclf.extract("HPI: Pulled back at work.").findings
    assert semclf.extract("HPI: Glass was left in the wound.").findings


def test_every_code_that_can_be_chosen_exists():
    assert [
        code for code in DEFAULT.extractor.lexicon.coder.problems_by_code() if not icd.is_valid_item(code)
    ] == []


def test_a_side_s_code_names_that_side():
    for _, *codes in shipped("lexicon/sides", "code", *SIDES):
        for side, code in zip(SIDES, codes, strict=True):
            assert not code or side in icd.get_description(code).lower()


def test_every_fact_that_a_code_needs_can_be_given():
    lexicon = DEFAULT.extractor.lexicon
    qualifiers = {qualifier for _, qualifier in shipped("lexicon/qualifiers", "word", "qualifier")}
    known = {ALONE, *lexicon.places, *lexicon.regions, *lexicon.measures, *qualifiers}
    facts = {fact for _, cell in shipped("lexicon/codes", "problem", "with") for fact in items(cell)}
    assert {fact for fact in facts - known if not fact.startswith("stage ")} == set()


def umls(folder, *concepts, parents=()):
    """Each concept is its semantic type and its names."""
    atoms = [
        f"C{i}|ENG|{'S' if n else 'P'}|L|PF|S|Y|A||||SNOMEDCT_US|PT|{100 + i}|{name}|0|N||\n"
        for i, (_, *names) in enumerate(concepts)
        for n, name in enumerate(names)
    ]
    (folder / "MRCONSO.RRF").write_text("".join(atoms))
    (folder / "MRSTY.RRF").write_text("".join(f"C{i}|{tui}|\n" for i, (tui, *_) in enumerate(concepts)))
    (folder / "MRREL.RRF").write_text(
        "".join(f"C{a}|A|AUI|PAR|C{b}|A|AUI|inverse_isa|\n" for a, b in parents)
    )
    return folder


def test_a_vocabulary_takes_nothing_from_our_findings(tmp_path):
    names = [
        "Former smoker", "Never smoked", "Smoke", "Negative", "Mother", "Severe pain", "History of stroke",
        "Left knee pain", "Family history of diabetes mellitus", "Heavy tobacco smoker", "Cancer pain",
    ]  # fmt: skip
    folder = umls(tmp_path, *(("T033", name) for name in names), ("T047", "Mitral incompetence", "MI"))
    text = ". ".join([*names, "Had an MI. Smoke came from the engine. Mother has gout. Negative for cough."])

    def findings(**options):
        return [(f.triple, f.subject, f.code, f.modifiers) for f in semclf.extract(text, **options).findings]

    assert findings(terms=[folder]) == findings()


def test_a_vocabulary_leaves_our_hierarchy_alone(tmp_path):
    concepts = [("T047", name) for name in ("Transient ischemic attack", "Stroke", "Wibble event")]
    folder = umls(tmp_path, *concepts, parents=[(0, 1), (0, 2)])
    (finding,) = semclf.extract("TIA", terms=[folder]).findings
    assert finding.is_a("wibble event") and not finding.is_a("stroke")


def test_a_new_concept_is_a_kind_of_ours_that_it_describes(tmp_path):
    (finding,) = semclf.extract(
        "Wibbly pneumonia", terms=[umls(tmp_path, ("T047", "Wibbly pneumonia"))]
    ).findings
    assert (finding.problem, finding.is_a("pneumonia")) == ("wibbly pneumonia", True)


def test_umls_gives_codes_and_all_four_kinds(tmp_path):
    folder = umls(
        tmp_path,
        ("T047", "Pneumonia"), ("T121", "Zorblax"), ("T200", "Zorblax 5 mg"), ("T059", "Wibblin"),
        ("T061", "Blorping"), ("T047", "Essential wibble", "Hypertension"),
    )  # fmt: skip
    text = "Pneumonia and hypertension. Takes zorblax 5 mg. Wibblin 4 mg/dL. Had blorping."
    note = semclf.extract(text, terms=[folder])
    assert [(f.code, f.codes) for f in note.findings] == [
        ("J18.9", (Code("UMLS", "C0"), Code("SNOMED", "100"))),
        ("I10", (Code("UMLS", "C5"), Code("SNOMED", "105"))),
    ]
    assert [(m.name, m.dose, m.codes[0].code) for m in note.medications] == [("zorblax", 5, "C1")]
    assert [(m.value, m.unit, m.codes[0].code) for m in note.measurements] == [(4, "mg/dL", "C3")]
    assert [(m.name, m.codes[0].code) for m in note.procedures] == [("blorping", "C4")]


def test_omop_ids_survive_a_term_list(tmp_path):
    (tmp_path / "CONCEPT.csv").write_text(
        "concept_id\tconcept_name\tdomain_id\tvocabulary_id\tconcept_class_id\tstandard_concept\tconcept_code\n"
        "1\tPneumonia\tCondition\tSNOMED\tDisorder\tS\t11\n"
        "2\twarfarin\tDrug\tRxNorm\tIngredient\tS\t22\n"
        "3\twarfarin 5 MG\tDrug\tRxNorm\tClinical Drug Comp\tS\t33\n"
    )
    assert run(["terms", "--import", tmp_path, "-o", tmp_path / "terms.tsv"]) == 0
    for terms in (tmp_path, tmp_path / "terms.tsv"):
        note = semclf.extract("Pneumonia. On warfarin 5 mg.", terms=[terms])
        assert note.findings[0].codes == (Code("OMOP", "1"), Code("SNOMED", "11"))
        assert note.medications[0].codes == (Code("OMOP", "2"), Code("RxNorm", "22"))


def test_a_code_needs_its_vocabulary(tmp_path):
    (tmp_path / "terms.tsv").write_text("name\tcodes\nwibble\t123\n")
    with pytest.raises(SemclfError, match="line 2: write each code with its vocabulary"):
        semclf.extract("wibble", terms=[tmp_path / "terms.tsv"])


@pytest.mark.parametrize(
    ("phrase", "line"),
    [("Coumadin", "warfarin"), ("lvef", "    unit: %"), ("CABG", "    kind: procedure")],
)
def test_the_look_up_knows_the_chart(phrase, line, capsys):
    assert run(["terms", phrase]) == 0
    assert line in capsys.readouterr().out.splitlines()


def test_every_loinc_code_has_its_check_digit():
    concepts = DEFAULT.extractor.lexicon_of("measurements").concepts.values()
    codes = [each.code for concept in concepts for each in concept.codes if each.vocabulary == "LOINC"]

    def passes_mod_10(code):
        digits = map(int, reversed(code.replace("-", "")))
        return sum(sum(divmod(digit * (1 + i % 2), 10)) for i, digit in enumerate(digits)) % 10 == 0

    assert not passes_mod_10("2951-3")
    assert len(set(codes)) == len(codes) > 100
    assert [code for code in codes if not passes_mod_10(code)] == []


def test_a_user_s_codes_and_stage_words_replace_ours(tmp_path):
    terms, words = tmp_path / "terms.tsv", tmp_path / "words.tsv"
    terms.write_text(
        "name,kind,code\nmass,,X1\nwarfarin,medication,W7\nappendectomy,procedure,CPT:44950\n"
        "sodium,measurement,LOINC:2947-0\n"
    )
    words.write_text("words,class,value,kind\nHinchey,stage,diverticulitis,stage\ngrade,none,,stage\n")
    text = "A mass.\nNeck mass.\nHinchey III diverticulitis. Grade 2 sprain."
    text += " On warfarin. Had appendectomy. Na 140."
    note = semclf.extract(text, terms=[terms], words=[words])
    assert [finding.code for finding in note.findings[:2]] == ["X1", "R22.1"]
    assert [m.value for f in note.findings for m in f.modifiers if m.name == "stage"] == ["stage 3"]
    assert [mention.codes for mention in (*note.medications, *note.procedures, *note.measurements)] == [
        (Code("local", "W7"),), (Code("CPT", "44950"),), (Code("LOINC", "2947-0"),),
    ]  # fmt: skip


def test_tables_and_medlee_s_xml_keep_a_finding_s_codes(tmp_path):
    terms, notes = tmp_path / "terms.tsv", tmp_path / "note.txt"
    terms.write_text("name,codes\ngout,OMOP:1|SNOMED:2\n")
    notes.write_text("Gout.")
    assert run(["extract", notes, "--terms", terms, "--format", "medlee", "-o", tmp_path / "note.xml"]) == 0
    assert run(["extract", tmp_path / "note.xml", "-o", tmp_path / "table.csv"]) == 0
    assert "M10.9,OMOP:1 | SNOMED:2" in (tmp_path / "table.csv").read_text()
