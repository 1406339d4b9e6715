"""Each case marks its targets as {words|values}. Unmarked fields must be high, unk and patient."""

import re

import pytest

import semclf

TARGET = re.compile(r"\{([^{}|]+)(?:\|([a-z ]+))?\}")

CASES = {
    "list": "Denies {palpitations|no}, {wheezing|no}, {leg swelling|no} or {fainting|no}.",
    "long list": "No {fever|no}, {rash|no}, sore eyes, stiff neck, ear pain, loose stools, or {bruising|no}.",
    "contrast": "No {nausea|no} but {dizziness} on standing.",
    "new clause": "He denies {headache|no} and has {neck pain}.",
    "new subject": "She denies {vomiting|no} and {diarrhea} is better.",
    "fresh item": "No {fever|no}, mild {cough}.",
    "item that is present": "No {LOC|no}, {abrasion} present. Denies {LOC|no}, {head injury|no}.",
    "no header before of": "PMH of {gout|history}. Has a {cough}.",
    "no problem first": "No pets, {smoker}.",
    "aside": "No {rash|no} (she has {eczema}) or {itching|no}.",
    "paused": "Denies {chest pain|no} with {coughing} or {syncope|no}.",
    "pseudo": "No change in her {tremor}. Not only {cough} but {fever}.",
    "shielded": "No relief of the {pain}.",
    "verb carries": "The film does not show {pneumothorax|no}. Ice did not help the {swelling}.",
    "unable": "I could not hear a {murmur|no}. He cannot stop {vomiting}.",
    "behind": "An {effusion|no} is not seen. {Fever|no} and {chills|no} were denied.",
    "behind one": "He has a {cough} and {pneumonia|no} was ruled out.",
    "double": "She is not without {pain}.",
    "fused": "{Afebrile|no}, abdomen {nontender|no}, a non-{smoker|no}.",
    "prefix touches": "Non-insulin {diabetes}.",
    "signs": "+{cough}, -{wheeze|no}, ?{asthma|low}",
    "lone sign": "Fell off a wall\n-{LOC|no}",
    "bullets of capitals": "-{HTN}\n-{COPD}",
    "bullets": "Problems\n-{gout}\n-{anemia}",
    "template": "{Fever|no}: no {Cough}: yes {Rash|no} - none",
    "question": "{Chest pain|no}? No.",
    "zero": "{Edema|no}: 0",
    "boxes": "[ ] {Nausea|no} [x] {Headache}",
    "boxes behind": "{Snoring|no}: Yes ☐ No ☑",
    "boxes unanswered": "{Tobacco|hypothetical}: [ ] Never [ ] Former",
    "list lead": "Denies:\n- {fever|no}\n- {chills|no}\nReports:\n- {cough}",
    "hedges": "Likely {migraine|moderate}; possible {sinusitis|low}, {hypertension}.",
    "exclusion": "Cannot exclude {abscess|low}. {Sepsis|low} cannot be ruled out.",
    "versus": "{Gout|low} vs. {cellulitis|low}.",
    "alternatives": "{Atelectasis|low} or {pneumonia|low} at the base.",
    "competing": "No {opacity|no} to suggest {pneumonia|no}.",
    "weaker hedge": "This may be consistent with {edema|low}.",
    "known": "{Fatigue}, possibly from her {anemia}.",
    "month": "Seen 4 May with {tonsillitis}.",
    "condition": "Come back if {fever|hypothetical} or {vomiting|hypothetical} develops.",
    "main clause": "If the lift is broken, use the ramp because of his {arthritis}.",
    "inverted": "Should {bleeding|hypothetical} start, ring us.",
    "instruction": "Call the ward for {fever|hypothetical}. Return in two weeks for {acne}.",
    "risks": "Risks of {infection|hypothetical} and {stroke|hypothetical} were discussed.",
    "prophylaxis": "Heparin for {DVT|hypothetical} prophylaxis, and codeine prn {pain|hypothetical}.",
    "noun behind": "{DVT|hypothetical} prophylaxis for a week.",
    "history": "A man with a history of {gout|history} and {asthma|history} who presents with {fever}.",
    "history ends": "Hx of {gout|history}, no {leg swelling|no}.",
    "present illness": "A two-day history of {cough}. Hx of {earache} for 5 days.",
    "independent fields": "No history of {seizures|no history}.",
    "dated": "{Stroke|previous} in 1996. {Diabetes|history} since 1990. {Fell} yesterday.",
    "over, as an aside": "{Anemia|previous}, resolved. The {wound} has not healed.",
    "side behind": "{Crackles|no} are absent bilaterally.",
    "relative in doubt": "His uncle may have {gout|low family}.",
    "reporters": "Parents deny any {fever|no}.",
    "over": "The {rash|previous} has resolved. The {fever} has not resolved.",
    "now": "She still has {vertigo|now}.",
    "relative": "Her sister has {lupus|family}, but she has {eczema}.",
    "relative behind": "{Colon cancer|family} in his father.",
    "reporter": "Dad says she has a {fever}. Mother denies {vomiting|no}.",
    "companion": "Brought by her mother with {wheezing}.",
    "other": "Lives with her husband, who has {dementia|other}.",
    "sections": "FAMILY HISTORY: {Gout|history family}.\nPMH: {Asthma|history}.\nPLAN: Treat the {cough}.",
    "section ends": "FAMILY HISTORY: {Gout|history family}.\n\nThe {cough} is worse.",
    "wrap": "Repeat films do not reveal\r\n{bowel obstruction|no}.",
    "lines": "No {nausea|no}\n{Vomiting} twice",
    "capitals": "PT DENIES {BACK PAIN|no}. HAS {HEADACHE}.",
    "tokenised": "He does n't have {Crohn 's disease|no} ; h / o {gout|history} .",
    "curly": "She hasn’t had {hives|no}.",
    "unknown phrase": "No {zebra feeling|no} at night.",
    "adjectives": "No large, solid {nodule|no}. No acute, impacted {fracture|no}.",
    "statement in a list": "No {cough|no}, {eczema} much improved.",
    "only": "No {weakness|no} and only slight {tremor}.",
    "parenthesis": "He denies, for his part, any {wheezing|no}.",
    "definite object": "Nothing eases the {itching}. There is no sign of the {abscess|no}.",
    "cannot without": "He is unable to climb stairs without {dyspnea}.",
    "none of": "None of the films showed {pneumonia|no}.",
    "negative list": "Negative: {cough|no}, {wheeze|no}. Negative {rales|no}, {rhonchi|no} or {stridor|no}.",
    "negative adjective": "HER2-negative {breast cancer}. An {HIV|no}-negative man.",
    "marks behind": "{Cough} (+) {wheeze|no} (-) {fever} (+)",
    "answers": "{Rash|no} -- none\n{Pain|no}: 0/10\n{Bleeding|no}: none noted today\n",
    "undone": "{Abscess|low} cannot be safely ruled out. He doesn't deny {snoring}.",
    "hedge behind": "{Glaucoma|moderate}, suspected. {Gout|low} (?)",
    "doubted alternatives": "?{Sprain|low}/{fracture|low}",
    "opinion": "I think he has {gout|moderate}. I do not think it is {sepsis|no}.",
    "test for": "Duplex for {DVT|low}. Worked up for {syncope}. A positive culture for {pertussis}.",
    "were to": "Were {jaundice|hypothetical} to develop, we would stop it.",
    "had": "Had he shown {confusion|hypothetical}, we would have scanned him.",
    "report any": "Report any {bruising|hypothetical}. He does not report any {nausea|no}.",
    "teaching": "I reviewed with her the signs of {stroke|hypothetical}. I reviewed her {asthma}.",
    "list of risks": "Risks are pain from a {neuroma|hypothetical}, scars; {death|hypothetical}.",
    "new illness": "History of {gout|history} with worsening {dyspnea}.",
    "long history": "A 12-year history of {hypertension|history}.",
    "dated aside": "{Hepatitis|previous}, treated in 1983.",
    "observer": "Dad noted a {rash}. Dad was noted to have {gout|family}.",
    "relative with a place": "Her brother in Ohio has {epilepsy|family}.",
    "some relative": "Born to a mother with {syphilis|family}.",
    "relative falls": "Her grandson fell on her, {wrist sprain}.",
    "no relative": "There is relative {bradycardia}.",
    "family in a list": "{Obesity}, family history of {stroke|history family}, {hypertension}.",
    "pronoun": "His aunt lives nearby. She has {lupus|family}.",
    "pronoun of the dead": "Father died at home. He had {emphysema|family}.",
    "pronoun of the patient": "Her mother died. She has {insomnia}.",
    "pronoun that reports": "His wife is here. She says he has {gout}.",
    "not yet": "He has not yet had a {seizure|no}. {Sepsis|low} is not yet excluded.",
    "as needed": "Senna for {constipation|hypothetical} if needed.",
    "uncomplicated": "{Gout} without {complications|no}, {asthma}.",
    "counted relatives": "{Melanoma|family} in three cousins. A friend recently had {measles|other}.",
    "worry": "We are concerned that he has {meningitis|low}.",
    "comparison": "{Gout|low} is more likely than {cellulitis|low}.",
    "own predicate": "No {fever|no}, {cough} x 3 days. No {rash|no}, {itch|no} or {hives|no} since May.",
    "own side": "{Back pain} without {sciatica|no}, left {wrist pain}.",
    "no side": "{Headache} without {nausea|no}, {vomiting|no}.",
    "own cue": "No {rebound|no}, no {guarding|no}, {tender} below.",
    "condition of what exists": "Call if the {rash} spreads, or if {fever|hypothetical} starts.",
    "condition with a reading": "If the {fever|hypothetical} is 101, come back.",
    "reason": "Watch for {ulcers|hypothetical} because she has {diabetes}.",
    "lines of advice": "Get help if:\nYou feel {dizzy|hypothetical}.\nYou have {chest pain|hypothetical}.",
    "boxes below": "Do you have {tinnitus}?\n[x] Yes [ ] No",
    "rows": "{Fever|no}\tno\n{Cough}\tyes\n{Rash|no} no\n{Itch} yes",
    "family table": "Illness  Self  Mother\n{Gout}  yes  no\n{Lupus|family}  no  yes\n{Asthma|no}  no  no",
    "table of marks": "Have you had | Yes | No\n{Gout} | X |\n{Lupus|no} | | X",
    "relative's row": "Father | Alive | {COPD|family}, {gout|family}",
    "relative as a label": "{Melanoma|family} (brother, 41). {Confusion} per daughter.",
    "relative's two problems": "Mother {fell|family} and had a {stroke|family}.",
    "shorthand": "Pt w/ {fever}, sib w/ {strep|family}. FOB has {asthma|other}.",
    "problem as an adjective": "He lives with a {diabetic|other} roommate.",
    "problem as the subject": "It was a {stroke|family} that killed her father.",
    "carer acts": "Mom gave her some syrup from the shop for the {cough}.",
    "bereaved": "She lost her aunt to {leukemia|family}, and has {insomnia}.",
    "pronoun by sex": "This 40-year-old man came with his wife. She has {lupus|other}. He has {gout}.",
    "pronoun by number": "Both parents are living. They each have {glaucoma|family}.",
    "pronoun by age": "She has one son. He is 9 and has {autism|family}.",
    "stranger": "A boy in her class has {mumps|other}.",
    "patient as a stranger": "A man in his 40s has {mumps}.",
    "baby": "3-week-old boy. {Smoking|family} throughout. {Preeclampsia|family}. {Jaundice}.",
    "womb": "A 2-year-old. Pregnancy was complicated by {anemia|family}.",
    "mother's own note": "A 30-year-old woman. Pregnancy is complicated by {anemia}. Maternal {fever}.",
    "mother's age": "Born at term to a 28-year-old with {hypothyroidism|family}.",
    "no newborn": "Born to a farming family. {Smokes}.",
    "no baby": "Takes baby aspirin. {Smokes}.",
    "name of a clinic": "Seen in the {Stroke|hypothetical} Prevention Clinic.",
    "named again": "Counseled regarding {gout}. His {gout} is quiet.",
    "named once": "Counseled regarding {gout|hypothetical}.",
    "each with its own denial": "{Nausea} without {vomiting|no}, {bloating} without {distension|no}.",
    "results of a list": "{HIV|no}, {syphilis|no} and {gonorrhea|no} each non-reactive.",
    "nor": "Nor was there {edema|no}. It has not been complicated by {sepsis|no}.",
    "answer as a sentence": "Any {fevers|no} with that? No. {Chills}? Yes.",
    "pronoun of a spouse": "Wife has noticed {apnea}. She uses a mask for her own {sleep apnea|other}.",
    "pronoun after an introduction": "Her sister is older. She was diagnosed with {lupus|family}.",
    "pronoun after an escort": "Her mother is here. She has {asthma}.",
    "pronoun of the patient's story": "Her sister is older. She has had {headaches}.",
    "somebody's child": "A neighbor's child has {mumps|family}. The child has a {fever}.",
    "label of a pregnancy": "A 2-day-old. Prenatal course:\n{anemia|family}.",
    "compound": "{Tumor|no} {perforation|no}: not seen",
    "not somewhere": "Her {diabetes} is not under control. An {effusion|no} is not seen at the base.",
    "answers between slashes": "{Seizures|no} no / {numbness} yes / {weakness|no} no",
    "two boxes": "[x] [ ] {Asthma}\n[ ] [x] {Gout|no}",
    "question above a list": "Have you had any of the following?\n{Gout|hypothetical}\n{Lupus|hypothetical}",
    "question above a statement": "Have you been well?\n{Gout} is back",
    "run-on": "NO {FEVER|no history} HX {ASTHMA}. NO {RASH|no} JUST {ITCHING}.",
    "next system": "No {fever|no}, Eyes - {blurry vision}",
    "differential of something": "Ddx for the {rash} is broad: {scabies|low}, {eczema|low}.",
    "excluded ahead": "The scan excluded both {bleeding|no} and {stroke|no}, and she has {migraine}.",
    "absent from": "{Carcinoma|no} is absent from all sections.",
    "so far": "Tests have not so far shown {cancer|no}.",
    "title of a baby's note": "Newborn exam. Prenatal course: {UTI|family} in the second trimester.",
    "swallowed cue": "Legs show {no edema|no}.",
}


@pytest.mark.parametrize("marked", CASES.values(), ids=CASES)
def test_case(marked):
    text, spans, expected = "", [], []
    for i, piece in enumerate(TARGET.split(marked)):
        if i % 3 == 2:
            expected.append(set((piece or "").split()))
            continue
        if i % 3 == 1:
            spans.append((len(text), len(text) + len(piece)))
        text += piece
    findings = semclf.extract(text, spans=spans).findings
    assert [(f.start, f.end) for f in findings] == spans
    assert [{f.certainty, f.status, f.subject} - {"high", "unk", "patient"} for f in findings] == expected


def test_a_span_is_not_named_by_a_word_that_only_describes_it():
    findings = semclf.extract("An odd feeling, and a cold.", spans=[(3, 14), (22, 26)]).findings
    assert [finding.problem for finding in findings] == ["odd feeling", "common cold"]


def test_each_field_names_its_cue():
    note = semclf.extract("Her aunt has no history of glaucoma.")
    (finding,) = note.findings
    assert {cue.field: cue.text for cue in finding.cues} == {
        "subject": "aunt",
        "certainty": "no",
        "status": "history of",
    }


@pytest.mark.parametrize("spans", [[[3, 2]], [[0, 99]], [[-1, 2]], "0-2", [[0.5, 2]]])
def test_bad_spans_are_refused_without_the_text(spans):
    with pytest.raises(semclf.SemclfError) as refusal:
        semclf.extract("Secret cough", spans=spans)
    assert "Secret" not in str(refusal.value)


def test_negex_is_a_baseline_that_only_denies():
    text = "Denies fever. Possible pneumonia. Cough: no"
    assert [f.certainty for f in semclf.extract(text, negex=True).findings] == ["no", "high", "high"]
    assert [f.certainty for f in semclf.extract(text).findings] == ["no", "low", "no"]
