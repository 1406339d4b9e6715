import pytest

import semclf
from semclf.extraction.interventions.names import shipped_lexicon
from semclf.extraction.lexicon.concepts import plain, terms


def procedures(text, **options):
    return semclf.extract(text, **options).procedures


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("s/p CABG", "coronary artery bypass graft done"),
        ("CT showed no bleed.", "ct done"),
        ("No fracture on x-ray.", "x-ray done"),
        ("No lesion is identified on the CT.", "ct done"),
        ("No acute EKG changes.", "electrocardiogram done"),
        ("CXR negative. Echo: normal.", "chest x-ray done, echocardiogram done"),
        ("A negative mammogram.", "mammogram done"),
        ("No pain since the appendectomy.", "appendectomy done"),
        ("We ordered an MRI, which showed a tear.", "mri done"),
        ("SURGICAL HISTORY:\nTonsillectomy\nHernia repair", "tonsillectomy done, hernia repair done"),
        ("Will obtain CBC, lipids, an EKG and an echo.", "electrocardiogram planned, echocardiogram planned"),
        ("May need a knee replacement.", "knee replacement planned"),
        ("She is scheduled to undergo a hysterectomy.", "hysterectomy planned"),
        ("A biopsy will be performed.", "biopsy planned"),
        ("EEG and MRI are pending.", "electroencephalogram planned, mri planned"),
        ("We will get a PICC line placed.", "central line planned"),
        ("Had an x-ray and needs an MRI.", "x-ray done, mri planned"),
        ("I recommend rest based on the MRI.", "mri done"),
        ("PLAN:\n1. Colonoscopy.\n2. Her last EGD was normal.", "colonoscopy planned, upper endoscopy done"),
        ("Never had a colonoscopy.", "colonoscopy no"),
        ("No previous surgeries.", "surgery no"),
        ("The MRI was not done.", "mri no"),
        ("She will not need dialysis.", "dialysis no"),
        ("Colonoscopy was advised but he refused.", "colonoscopy no"),
        ("Denies stents or pacemaker.", "stent no, pacemaker no"),
        ("Had two zygomectomies.", "zygomectomy done"),
        ("CT scan of the head.", "head ct done"),
        ("Gastric bypass surgery.", "gastric bypass done"),
        ("The biopsy site is clean. Empty the colostomy bag.", ""),
        ("Lungs CTA. Effexor XR was helpful. He told us about his pet.", ""),
        ("Pain with radiation to the arm. Placed in the lithotomy position.", ""),
        ("His car needs work and is beyond repair.", ""),
        ("CT scheduled for Monday.", "ct planned"),
        ("Had his shoulder repaired.", "repair done"),
        ("The car was repaired. Negative valgus stress test.", ""),
        ("Recommend chemotherapy and radiation.", "radiotherapy planned"),
        ("He received radiation to the pelvis.", "radiotherapy done"),
        ("No CT was performed.", "ct no"),
        ("Underwent screw fixation.", "fixation done"),
        ("He has a fixation on germs. Purulent drainage. Negative aspiration.", ""),
        ("CUT FINGER TIPS OF RT HAND WHEN PET BIT HIM", ""),
        ("FELL TODAY, S/P ICD", "defibrillator done"),
        ("IMAGING:\nNone", ""),
    ],
)
def test_states(text, expected):
    assert ", ".join(f"{found.name} {found.state}" for found in procedures(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("MRI of the lumbar spine", ("mri", "lumbar spine", None, None)),
        ("Left knee arthroscopy in 2015.", ("arthroscopy", "knee", "left", "2015")),
        ("Replacement of the right hip on 3/4/2019.", ("hip replacement", "hip", "right", "2019-03-04")),
        ("Laparoscopic cholecystectomy (May 2020)", ("cholecystectomy", "gallbladder", None, "2020-05")),
        ("In 1998, she had a bilateral mastectomy.", ("mastectomy", "breast", "bilateral", "1998")),
        ("Colonoscopy Oct 2019", ("colonoscopy", "colon", None, "2019-10")),
        ("Lumpectomy, left.", ("lumpectomy", "breast", "left", None)),
        ("Renal US was done.", ("ultrasound", "kidney", None, None)),
        ("Appendectomy, and a stroke in 2001.", ("appendectomy", "appendix", None, None)),
    ],
)
def test_place_side_and_date(text, expected):
    (found,) = procedures(text)
    assert (found.name, found.bodyloc, found.region, found.date) == expected


def test_cues_are_the_words_that_set_the_fields():
    (found,) = procedures("His father underwent left shoulder surgery in 2010.")
    assert (found.subject, found.text) == ("family", "left shoulder surgery")
    assert {cue.field: cue.text for cue in found.cues} == {
        "state": "underwent", "subject": "father", "bodyloc": "shoulder", "region": "left", "date": "2010"
    }  # fmt: skip


def test_a_procedure_is_a_kind_of_its_parents():
    listed, unlisted = procedures("TTE and a zygomectomy")
    assert listed.ancestors == ("echocardiogram", "ultrasound", "imaging")
    assert unlisted.ancestors == ("surgery",)


def test_users_add_names(tmp_path):
    (tmp_path / "terms.csv").write_text("name,parents,place,kind\nquellix procedure,surgery,knee,procedure\n")
    (found,) = procedures("Declined a Quellix procedure.", terms=[tmp_path / "terms.csv"])
    assert (found.name, found.state, found.bodyloc) == ("quellix procedure", "no", "knee")


def test_each_phrase_names_one_procedure_in_a_known_place():
    lexicon, owners = shipped_lexicon("procedure"), {}
    for concept in lexicon.concepts.values():
        assert concept.place is None or concept.place in lexicon.places
        for term in terms(concept):
            assert owners.setdefault(plain(term), concept.name) == concept.name, term


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Thumb amputated by a table saw.", False),
        ("Hand caught in a gate. Amputation of the little finger.", False),
        ("Hand caught in a gate. Underwent amputation of the little finger.", True),
        ("The toe was amputated.", True),
        ("LT KNEE CT. FELL AT HOME.", False),
        ("FELL AT HOME. HEAD CT SHOWED NO BLEED.", True),
        ("Fell at home. CT head.", True),
        ("CT of the knee.", True),
        ("We will get a CT.", True),
    ],
)
def test_an_injury_is_no_procedure(text, found):
    assert bool(semclf.extract(text).procedures) == found
