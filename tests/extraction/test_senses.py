import pytest

import semclf
from semclf.extraction.pipeline import DEFAULT

SENSES = {
    "Her potassium fell overnight.": [],
    "She fell overnight.": ["fall"],
    "Tearing of the meniscus.": ["tear"],
    "Tearing of the left eye.": ["epiphora"],
    "A glass broke in his hand.": [],
    "Broke left hand.": ["fracture"],
    "The CVA is benign.": [],
    "The CVA was in May.": ["stroke"],
    "Has cerebral palsy (CP). The CP is mild.": ["cerebral palsy"] * 3,
    "Uses computer aided design (CAD). Likes CAD.": [],
    "Has bad vessels (CAD).": ["coronary artery disease"],
    "She has lost 12 kg.": ["weight loss"],
    "She has lost her keys.": [],
    "MS. JONES IS HERE TODAY.": [],
    "Legs: HF and HE 4/5.": [],
    "Anemia (disorder).": ["anemia"],
    "SUBSTANCE USE: He drinks beer daily.": ["alcohol use"],
    "No enlarged cervical lymph node.": ["lymphadenopathy"],
    "He runs the asthma clinic.": [],
    "Has had a cold all week.": ["common cold"],
    "Has had a cold shower.": [],
    "She has been feeling depressed.": ["depression"],
    "The pedal was depressed.": [],
    "Dx OM.": ["otitis media"],
    "Sats 97% on RA.": [],
}


@pytest.mark.parametrize(("text", "problems"), SENSES.items())
def test_sense(text, problems):
    assert [finding.problem for finding in semclf.extract(text).findings] == problems


@pytest.mark.parametrize(
    ("text", "concept"),
    [("Has cerebral palsy (CP). The CP is mild.", "cerebral palsy"), ("Tearing of the meniscus.", "tear")],
)
def test_a_sense_is_found_when_only_it_is_asked_for(text, concept):
    assert (
        DEFAULT.extract(semclf.Note("1", text), concepts=[concept]).findings == semclf.extract(text).findings
    )
