import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import semclf
from semclf.errors import SemclfError
from semclf.extraction.interventions.names import shipped_lexicon
from semclf.extraction.lexicon.concepts import MARKS, plain, terms
from semclf.extraction.pipeline import Extraction
from semclf.notes import Note


def drugs(text, **options):
    return semclf.extract(text, **options).medications


def states(text):
    return ", ".join(f"{drug.name} {drug.state}" for drug in drugs(text))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Takes Toprol XL and paracetamol.", ["metoprolol", "acetaminophen"]),
        (
            "On frusemide, salbutamol and co-amoxiclav.",
            ["furosemide", "albuterol", "amoxicillin / clavulanate"],
        ),
        ("Losartan potassium 50 mg, warfarin sodium 5 mg.", ["losartan", "warfarin"]),
        (
            "HCTZ/lisinopril and hydrocodone-APAP",
            ["hydrochlorothiazide / lisinopril", "acetaminophen / hydrocodone"],
        ),
        ("Alternating Tylenol/Motrin.", ["acetaminophen", "ibuprofen"]),
        ("Takes Norvasc/Lipitor.", ["amlodipine", "atorvastatin"]),
        ("On lisinopril and hydrochlorothiazide.", ["lisinopril", "hydrochlorothiazide"]),
        ("Takes metropolol, lisinipril and amoxacillin.", ["metoprolol", "lisinopril", "amoxicillin"]),
        ("Lantus insulin at night.", ["insulin glargine"]),
        ("Had a flu shot and antibiotics.", ["influenza vaccine", "antibiotic"]),
        ("Takes potassium and iron.", ["potassium", "iron"]),
        ("Potassium 20 mEq daily.", ["potassium"]),
        ("Iron supplements help. Testosterone cypionate too.", ["iron", "testosterone"]),
        ("Nicotine patch 21 mg.", ["nicotine"]),
        ("Started on zorvatinib.", ["zorvatinib"]),
        ("He takes Quellix 20 mg twice daily.", ["quellix"]),
        ("MEDICATIONS:\n1. Aspirin\n2. Quellix\n3. Zorbex 5 mg", ["aspirin", "quellix", "zorbex"]),
        ("Started quellix 20 mg.", ["quellix"]),
        ("Specimen 20 g. Output 300 mL.", []),
        ("MEDICATIONS: None.", []),
        ("MEDICATIONS: Reviewed, see chart.", []),
        ("Her medication was changed.", []),
        ("Digoxin level 1.1, potassium 3.1, calcium was low.", []),
        ("Serum lithium 1.2. Vancomycin 14 mcg/mL.", []),
        ("Check CBC, vitamin D and B12.", []),
        ("The drug screen was positive for morphine and methadone.", []),
        ("Iron deficiency and insulin resistance. Uses nicotine and cocaine.", []),
        ("Burned by an iron. The tension is singular.", []),
        ("ASA class II. Methicillin-resistant staph.", []),
    ],
)
def test_names(text, names):
    assert [drug.name for drug in drugs(text)] == names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Took Tylenol without relief.", "acetaminophen current"),
        ("No relief with ibuprofen.", "ibuprofen current"),
        ("Sugars are not well controlled on metformin.", "metformin current"),
        ("Denies side effects of the metformin.", "metformin current"),
        ("Her warfarin was placed on hold.", "warfarin past"),
        ("Previous treatments included Taxol and Ibrance.", "paclitaxel past, palbociclib past"),
        ("Denies side effects from sertraline.", "sertraline current"),
        ("No bleeding since starting apixaban.", "apixaban current"),
        ("The rash resolved with prednisone.", "prednisone current"),
        ("The bleeding stopped with Afrin.", "oxymetazoline current"),
        ("On aspirin, stopped smoking.", "aspirin current"),
        ("Avoid alcohol while on metronidazole.", "metronidazole current"),
        ("Do not stop Plavix.", "clopidogrel current"),
        ("We may need to stop the warfarin.", "warfarin current"),
        ("Take ondansetron if nauseated.", "ondansetron current"),
        ("Discontinue lisinopril and start losartan.", "lisinopril past, losartan current"),
        (
            "Hold metformin 500 mg bid, glipizide and Lasix.",
            "metformin past, glipizide past, furosemide past",
        ),
        ("Aspirin and Plavix were stopped.", "aspirin past, clopidogrel past"),
        ("She takes aspirin and Plavix was stopped.", "aspirin current, clopidogrel past"),
        (
            "Aspirin, which is on hold, atenolol and Zocor.",
            "aspirin past, atenolol current, simvastatin current",
        ),
        ("Lipitor 80 mg discontinued today, Vioxx 25 mg.", "atorvastatin past, rofecoxib current"),
        ("She was on metformin but stopped it.", "metformin past"),
        ("Took Tylenol and it stopped.", "acetaminophen current"),
        ("Completed a course of amoxicillin.", "amoxicillin past"),
        ("He used to take atenolol.", "atenolol past"),
        ("No longer on warfarin.", "warfarin past"),
        ("Previously treated with methotrexate.", "methotrexate past"),
        ("Took isotretinoin in college.", "isotretinoin past"),
        ("She took tamoxifen in 2005.", "tamoxifen past"),
        ("Two years ago he was treated with rituximab.", "rituximab past"),
        ("She started tamoxifen two years ago.", "tamoxifen current"),
        ("She was on tamoxifen since 2005.", "tamoxifen current"),
        ("She took Tylenol two days ago.", "acetaminophen current"),
        ("PAST MEDICAL HISTORY:\nDiabetes, insulin pump", "insulin current"),
        ("Switched from Lipitor to Crestor.", "atorvastatin past, rosuvastatin current"),
        ("Switched to Crestor from Lipitor.", "rosuvastatin current, atorvastatin past"),
        ("Heparin was changed to Lovenox.", "heparin past, enoxaparin current"),
        ("Replace ramipril with losartan.", "ramipril past, losartan current"),
        ("Consider switching warfarin to apixaban.", "warfarin current, apixaban considered"),
        ("Change Lasix to 40 mg.", "furosemide current"),
        ("May need insulin.", "insulin considered"),
        ("If it persists we will add amlodipine.", "amlodipine considered"),
        ("We discussed the risks of warfarin and apixaban.", "warfarin considered, apixaban considered"),
        ("A statin could be added.", "statin considered"),
        ("Not on anticoagulants.", "anticoagulant no"),
        ("She has never taken steroids.", "corticosteroid no"),
        ("No prior chemotherapy.", "chemotherapy no"),
        ("Denies aspirin or NSAID use.", "aspirin no, nsaid no"),
        ("Avoid NSAIDs, use Tylenol.", "nsaid no, acetaminophen current"),
        ("A statin was offered but he declined.", "statin no"),
        ("Heparin was not given.", "heparin no"),
        ("Are you taking blood thinners? No", "anticoagulant no"),
        (
            "Meds: warfarin (held), aspirin, Plavix (stopped)",
            "warfarin past, aspirin current, clopidogrel past",
        ),
        (
            "Discontinued Medications\nwarfarin\nCurrent Medications\napixaban",
            "warfarin past, apixaban current",
        ),
        ("Allergies: none\nlisinopril 10 mg daily", "lisinopril current"),
        ("ALLERGIES: PCN. Home meds include metformin.", "penicillin allergy, metformin current"),
        ("No digoxin or beta blockers were recommended.", "digoxin no, beta blocker no"),
        ("Not on aspirin, Plavix was stopped.", "aspirin no, clopidogrel past"),
        ("He was taking Truvada but stopped about a year ago.", "emtricitabine / tenofovir past"),
        ("Colchicine, which we will stop, and ranitidine.", "colchicine past, ranitidine current"),
        ("Anticoagulants: no", "anticoagulant no"),
        ("Allergic to Coumadin, takes Eliquis.", "warfarin allergy, apixaban current"),
        (
            "Allergic to penicillin (rash), sulfa and codeine.",
            "penicillin allergy, sulfonamide allergy, codeine allergy",
        ),
        ("He has a penicillin allergy.", "penicillin allergy"),
        ("Takes Claritin for seasonal allergies.", "loratadine current"),
        ("She cannot tolerate statins.", "statin allergy"),
        ("Not allergic to penicillin.", "penicillin considered"),
        (
            "Allergies: penicillin, codeine\nMedications: aspirin",
            "penicillin allergy, codeine allergy, aspirin current",
        ),
        ("ALLERGIES:\nLisinopril - cough\nMorphine caused itching.", "lisinopril allergy, morphine allergy"),
        (
            "STOP taking these:\n- warfarin\n- digoxin\n\nAspirin daily.",
            "warfarin past, digoxin past, aspirin current",
        ),
        (
            "Discontinued medications:\nwarfarin\nNew medications:\napixaban",
            "warfarin past, apixaban current",
        ),
        (
            "Metformin | 500 mg | BID | Stopped\nAspirin | 81 mg | daily | Active",
            "metformin past, aspirin current",
        ),
    ],
)
def test_states(text, expected):
    assert states(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Metformin 500 mg p.o. b.i.d.", {"dose": 500, "unit": "mg", "route": "oral", "frequency": 2}),
        ("Metformin\t500\tmg\tPO\tBID", {"dose": 500, "unit": "mg", "route": "oral", "frequency": 2}),
        ("Tylenol 1g q6h prn", {"dose": 1, "unit": "g", "frequency": 4, "as_needed": True}),
        (
            "Ibuprofen 400 mg three times a day for 2 weeks",
            {"dose": 400, "unit": "mg", "frequency": 3, "duration": 14},
        ),
        ("Keflex 500 mg twice daily x 10 days", {"dose": 500, "unit": "mg", "frequency": 2, "duration": 10}),
        ("Vitamin D 50,000 units once a week", {"dose": 50000, "unit": "units", "frequency": 0.1429}),
        ("Digoxin .125 mg every other day", {"dose": 0.125, "unit": "mg", "frequency": 0.5}),
        ("Bisoprolol 2,5 mg od", {"dose": 2.5, "unit": "mg", "frequency": 1}),
        ("Prednisone 40 mg/day", {"dose": 40, "unit": "mg", "frequency": 1}),
        ("Gentamicin 5 mg/kg IV once", {"dose": 5, "unit": "mg/kg", "route": "intravenous"}),
        ("Given 20 mg of IV Lasix.", {"dose": 20, "unit": "mg", "route": "intravenous"}),
        ("Tylenol two 500 mg tablets", {"dose": 500, "unit": "mg"}),
        ("Morphine 2-4 mg every 4 to 6 hours", {"dose": 3, "unit": "mg", "frequency": 4.8}),
        ("Norco 5/325 mg at bedtime", {"frequency": 1}),
        ("Amoxicillin 250 mg/5 mL, 10 mL tid", {"dose": 10, "unit": "mL", "frequency": 3}),
        ("Tylenol by mouth every 6 (six) hours", {"route": "oral", "frequency": 4}),
        ("Coumadin 2 1/2 mg", {"dose": 2.5, "unit": "mg"}),
        ("Atenolol twenty five mg two to four times a day", {"dose": 25, "unit": "mg", "frequency": 3}),
        ("Vitamin D 1,000-2,000 IU for a month", {"dose": 1500, "unit": "units", "duration": 30.44}),
        ("A 10-day course of amoxicillin", {"duration": 10}),
        ("Took aspirin 3 days ago.", {}),
        ("Start lisinopril.", {"action": "start"}),
        ("Stop lisinopril.", {"action": "stop"}),
        ("Consider starting lisinopril.", {}),
        ("Do not increase lisinopril.", {}),
        ("Increase Lipitor from 10 mg to 20 mg.", {"dose": 20, "unit": "mg", "action": "change"}),
        ("Lipitor was increased from 10 to 20 mg.", {"dose": 20, "unit": "mg", "action": "change"}),
        (
            "Lasix 20 mg daily was raised to 40 mg bid.",
            {"dose": 40, "unit": "mg", "frequency": 2, "action": "change"},
        ),
        ("On insulin with a glucose of 200 mg/dL.", {}),
        ("On Lasix and drank 500 mL.", {}),
    ],
)
def test_how_it_is_taken(text, expected):
    (drug,) = drugs(text)
    fields = "dose", "unit", "route", "frequency", "as_needed", "duration", "action"
    assert {field: value for field in fields if (value := getattr(drug, field))} == expected


def test_each_drug_keeps_its_own_dose():
    found = drugs("Aspirin, Plavix 75 mg Lasix 40 mg and 10 mg of Norvasc, Zocor.")
    assert [drug.dose for drug in found] == [None, 75, 40, 10, None]
    assert [drug.dose for drug in drugs("Norvasc (amlodipine) 5 mg")] == [5, 5]


def test_cues_are_the_words_that_set_the_fields():
    (drug,) = drugs("Her mother is no longer on warfarin 5 mg PO daily.")
    assert (drug.subject, drug.state) == ("family", "past")
    assert {cue.field: cue.text for cue in drug.cues} == {
        "state": "no longer on", "subject": "mother", "dose": "5 mg", "route": "PO", "frequency": "daily"
    }  # fmt: skip


def test_a_drug_is_a_kind_of_its_classes_and_ingredients():
    percocet, unlisted = drugs("Percocet and zorvastatin")
    assert all(map(percocet.is_a, ["oxycodone", "acetaminophen", "opioid", "analgesic"]))
    assert not percocet.is_a("nsaid")
    assert unlisted.is_a("statin")


def test_users_add_names_words_and_cues(tmp_path):
    files = {
        "terms": "name,parents,synonyms,kind\nquellaban,anticoagulant,Quellix,medication\n",
        "words": "words,class,value,kind\nbinned,either,past stop,medication\n",
        "cues": "cue,sets,scope\nsans,no,list\n",
    }
    for name, content in files.items():
        (tmp_path / f"{name}.csv").write_text(content)
    found = drugs("Quellix was binned. Sans aspirin.", **{name: [tmp_path / f"{name}.csv"] for name in files})
    assert [(d.name, d.state) for d in found] == [("quellaban", "past"), ("aspirin", "no")]
    assert found[0].is_a("anticoagulant")


def test_no_phrase_names_two_drugs():
    owners = {}
    for concept in shipped_lexicon("medication").concepts.values():
        for term in terms(concept):
            assert owners.setdefault(plain(term), concept.name) == concept.name, term


def test_brands_have_the_ingredient_that_another_dictionary_gives():
    peer = pytest.importorskip("drug_named_entity_recognition")
    lexicon = shipped_lexicon("medication")
    agreed, disputed = 0, []
    for concept in lexicon.concepts.values():
        for brand in (term.strip(MARKS) for term in concept.synonyms if re.fullmatch("[A-Z][a-z]{4,}", term)):
            theirs = [lexicon.lookup(drug.get("name", "")) for drug, _, _ in peer.find_drugs([brand])]
            if names := {known.name for known in theirs if known}:
                related = {concept.name, *lexicon.ancestors(concept.name)} & names
                agreed += bool(related)
                disputed += [] if related else [(brand, concept.name, names)]
    assert agreed > 1000
    assert len(disputed) < agreed / 100, disputed


WORDS = "aspirin|Lasix|iron|MRI|knee|repair|stop|not|if|was|to|from|it|switched"
WORDS += "|5|2010|1/2|0|mg|q|days|/|,|:|-|(|.|\n|and|bid"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split("|")), max_size=25), st.sampled_from([" ", ""]))
def test_any_text_gives_ordered_mentions_that_do_not_depend_on_what_else_is_asked(words, space):
    note = Note("1", space.join(words))
    (whole,) = Extraction().extract_all([note])
    for field, concept in (("medications", "diuretic"), ("procedures", "imaging")):
        mentions = getattr(whole, field)
        for span in [*mentions, *(cue for mention in mentions for cue in mention.cues)]:
            assert span.text == note.text[span.start : span.end] != ""
        assert all(one.end <= other.start for one, other in pairwise(mentions))
        (asked,) = Extraction().extract_all([note], concepts=(concept,))
        assert getattr(asked, field) == tuple(mention for mention in mentions if mention.is_a(concept))


def test_the_manual_names_only_concepts_that_exist(manual):
    for kind, start, end in (
        ("medication", "Each class is", "`semclf terms"),
        ("procedure", "Every name", "`semclf terms"),
    ):
        page = manual(f"reference/{kind}s.md")
        named = re.findall("`(.+?)`", page[page.index(start) : page.index(end)])
        assert named and set(named) <= set(shipped_lexicon(kind).concepts)


@pytest.mark.parametrize("row", ["binned,either,stoped", "binned,often,twice"])
def test_a_word_with_a_wrong_value_is_refused(row, tmp_path):
    (tmp_path / "words.csv").write_text(f"words,class,value,kind\n{row},medication\n")
    with pytest.raises(SemclfError, match=row.rpartition(",")[2]):
        drugs("Aspirin binned.", words=[tmp_path / "words.csv"])


def test_a_rule_is_checked_against_the_routes_and_units(tmp_path):
    def rules(route, unit):
        when = f"//medication[is-a('opioid')][@route = '{route}'][@unit = '{unit}']"
        (tmp_path / "rules.yaml").write_text(
            "version: 1\nlabels: [given, none]\ndefault: none\nconcepts: [opioid]\n"
            f'rules:\n  - {{id: dosed, label: given, when: "{when}"}}\n'
        )
        return semclf.load_rules(tmp_path / "rules.yaml")

    assert rules("intravenous", "mg").classify("Morphine 4 mg IV.").label == "given"
    for route, unit, fault in (("intravenus", "mg", "intravenus"), ("oral", "packs/day", "packs/day")):
        with pytest.raises(SemclfError, match=fault):
            rules(route, unit)
