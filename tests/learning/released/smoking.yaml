version: 1
about: Does the patient smoke tobacco? The five classes of the i2b2 2006 challenge.
labels: [CURRENT SMOKER, PAST SMOKER, SMOKER, NON-SMOKER, UNKNOWN]
default: UNKNOWN
hotspot: smok|cig|tobac|\btob\b|nicotin|\bpipe|ppd\b|pack|\bpks?\b|\bpy\b
concepts: [tobacco use]

let:
  own: //problem[@subject = 'patient'][not(is-a('smokeless tobacco use', 'vaping'))]
  smoked: $own[@certainty = ('high', 'moderate')]
  denied: $own[@certainty = 'no']
  quit: $smoked[@status = 'previous']

rules:
  - id: smokes-now
    label: CURRENT SMOKER
    when: $smoked[@status = 'now']
  - id: quit-within-a-year
    label: CURRENT SMOKER
    when: $quit[ago < 1]
  - id: quit
    label: PAST SMOKER
    when: $quit
  - id: smokes
    label: CURRENT SMOKER
    when: $smoked[@status = 'unk']
  - id: smoked-but-does-not
    label: PAST SMOKER
    when: if ($smoked and $denied) then ($smoked, $denied) else ()
  - id: undated-history
    label: SMOKER
    when: $smoked
  - id: denied
    label: NON-SMOKER
    when: $denied

examples:
  - {text: She still smokes half a pack a day., label: CURRENT SMOKER}
  - {text: "Tobacco: 1 ppd.", label: CURRENT SMOKER}
  - {text: He quit smoking three months ago., label: CURRENT SMOKER}
  - {text: Quit smoking in March 2019., date: 2019-08-01, label: CURRENT SMOKER}
  - {text: Quit smoking in March 2019., date: 2024-08-01, label: PAST SMOKER}
  - {text: Does not smoke. Quit in 1990., label: PAST SMOKER}
  - {text: He has a 20 pack-year smoking history. He does not smoke now., label: PAST SMOKER}
  - {text: History of tobacco abuse., label: SMOKER}
  - {text: Denies tobacco and alcohol., label: NON-SMOKER}
  - {text: Her husband smokes., label: UNKNOWN}
  - {text: He chews tobacco., label: UNKNOWN}
