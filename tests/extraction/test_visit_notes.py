"""Time, opinions and advice in the prose of a visit note. The marks are those of test_assertion.py."""

import re

import pytest

import semclf

TARGET = re.compile(r"\{([^{}|]+)(?:\|([a-z ]+))?\}")

CASES = {
    # A date and the story after it
    "story": "She had a colonoscopy in 2016. It showed a {polyp|previous}. The {polyp|previous} was removed.",
    "story in one sentence": "He was seen in 2012 and a scan later revealed {gallstones|previous}.",
    "story of a chronic illness": "He was tested in 2011. He was found to have {diabetes|history}.",
    "story by an age": "When the patient was 6 years old, she stayed in hospital. She had {fever|previous}.",
    "story with days": "A scan was done in 10/2018. A biopsy on 1/8/2019 showed {melanoma|previous}.",
    "story ends at the present tense": "She had surgery in 2016. Her {cough} is worse. She had {chills}.",
    "story ends within a sentence": "She was away in 2016. She had {hives|previous}, and she has a {cough}.",
    "story ends at a new time": "He had surgery in 2016. Last week he had {chills}.",
    "story ends at a far day": "He had surgery in 2001. On 3/4/2019 he had {chills}.",
    "story ends at the present illness": "He had surgery in 2016. He was admitted and had {chills}.",
    "story ends with its paragraph": "He had surgery in 2016.\n\nHe had {chills}.",
    "story ends with its section": "HPI: He had surgery in 2016. Exam: He had a {rash}.",
    "no story in the present tense": "He has a stent from 2016. He had {chills}.",
    "no story after an onset": "It began in 2016. He had {chills}.",
    "no story after a recent time": "He went home two months ago. He had {chills}.",
    "that time": "He went home two months ago. At that time he had {chills|previous}.",
    "accident named again": "He had a {car accident|previous} in 2017. He is well. "
    "He has a {concussion|previous} from the accident, and a {cough}.",
    "another accident": "He had a {car accident|previous} in 2017. He is well. He has a {concussion}.",
    "a later fall": "He {fell|previous} in 2017. He is well. He {fell} on Monday. "
    "He has a {bruise} from the {fall} there.",
    # What a date belongs to
    "onset of a symptom": "Her {knee pain} began two years ago. {Dizziness} since 2015.",
    "onset of a disease": "{Lymphoma|history} was diagnosed in 2015.",
    "onset after the time": "Six weeks ago, she started having {headaches}.",
    "first seen": "He noticed the {rash} two months ago. He had {hives|previous} two months ago.",
    "goes on": "She developed a {cough} three months ago, which has persisted.",
    "what set it off": "The {neck pain} began in 2019, after he {fell|previous}.",
    "what came with it": "The {neck pain} began in 2019, when he also had {nausea}.",
    "since a mishap": "She has had {back pain} since a {fall|previous} six months ago.",
    "last month by name": "He had {pneumonia|previous} last November. He is due in May for {acne}.",
    "treatment is past": "She had an injection for her {hip pain} four months ago.",
    "treatment in the past": "He tried ice in the past for his {headaches}.",
    "treated disease is past": "She had surgery for her {melanoma|previous} in 2009.",
    "stretch up to now": "In the past few days he has had {chills}. In the past he had {hives|previous}.",
    "the past": "It comes from the past {trauma|previous}. For the past week, {nausea}.",
    "reason for the visit": "A man with a history of {gout|history} seen today for {earache|now}.",
    "hallmarks": "It has all the hallmarks of {gout|moderate}. The hallmarks of {lupus|hypothetical} vary.",
    "result after a dash": "{H. pylori} antigen - abnormal. {Giardia|no} antigen not detected.",
    "unanswered in a row": "{Asthma|hypothetical} Y N / {Gout|hypothetical} Y N",
    "a pet's": "His cat was diagnosed with {ringworm|other}. His teacher noted a {rash}.",
    "a pal's": "His pal has {gout|other}. His pal says he has a {cough}.",
    "behind on a vaccine": "Behind on measles and mumps. He is behind on bills since his {stroke}.",
    "history goes on": "A history of {gout|history}, surgery for {varicose veins|history}.",
    "new subject": "Given his history of {gastritis|history}, his {headache} is treated with ice.",
    "history as evidence": "The history and exam suggest {gout|moderate}.",
    "continues": "She continues to rest, she says, because she had a {sprain}.",
    "nearly over": "The {rash} has mostly resolved. The {cough|previous} has resolved.",
    "never before": "He has never had {vertigo|no previous} before.",
    "not before something else": "There was no {injury|no} before the swim.",
    "only since": "She had no {heartburn} before the trip, but it is daily.",
    # Opinions and advice
    "hedged predicate": "It looks like his {knee is swollen|moderate}, possibly from his {gout}.",
    "as though": "It sounds as though she has {shingles|moderate}.",
    "likely cause": "The likely cause of her {cough} is {asthma|moderate}.",
    "to find out": "A scan will determine if there are {gallstones|low}.",
    "fact added to a condition": "It is worse if she stoops, which causes {nausea}.",
    "condition with that": "She must declare her {anemia} in the event that she needs surgery.",
    "condition on a result": "Call if her {blood pressure is high|hypothetical}, or if her {rash} spreads.",
    "vaccinated": "He was vaccinated for {measles|hypothetical}, and treated for {mumps}.",
    "not going to": "He is not going to feel any {pain|hypothetical}.",
    "not unusual": "It is not unusual to have {cramps|hypothetical}. It is not {gout|no}.",
}


@pytest.mark.parametrize("marked", CASES.values(), ids=list(CASES))
def test_case(marked):
    findings = semclf.extract(TARGET.sub(r"\1", marked)).findings
    said = [{f.certainty, f.status, f.subject} - {"high", "unk", "patient"} for f in findings]
    assert said == [set(values.split()) for _, values in TARGET.findall(marked)]


def test_a_story_is_the_same_whichever_problems_are_read():
    text = "He had a car accident in 2017. He had a concussion."
    (finding,) = semclf.extract(text, spans=[(text.index("concussion"), len(text) - 1)]).findings
    assert (finding.status, [cue.text for cue in finding.cues]) == ("previous", ["2017"])


@pytest.mark.parametrize(
    ("harmless", "problem"),
    [
        ("We will numb the skin first.", "The skin is numb."),
        ("She is anxious to go home.", "She is anxious."),
        ("We set weight loss goals.", "There is weight loss."),
        ("Increase activity as tolerated.", "Decreased activity."),
        ("Global longitudinal strain is -20%.", "He has a strain of the calf."),
        ("She is off sick, and needs a fit note.", "She had a seizure."),
        ("He swims breast stroke.", "He had a stroke."),
        ("She has piles of paperwork.", "The cream has helped the piles."),
        ("Smoke | alarm fitted", "Alcohol | yes | daily"),
        ("He dislikes the cold.", "He passed the stone."),
        ("He sat on the stone steps.", "The tics are less frequent."),
        ("The caput of the femur is smooth.", "Scalp: mild caput."),
        ("He stayed in during the COVID restrictions.", "He stayed in with COVID."),
    ],
)
def test_a_word_of_a_problem_in_another_sense_is_no_finding(harmless, problem):
    assert [len(semclf.extract(text).findings) for text in (harmless, problem)] == [0, 1]
