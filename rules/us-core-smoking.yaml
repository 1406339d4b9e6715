version: 1
about: The patient's smoking status now, as US Core codes it. `--format fhir` writes it as an Observation.
labels: [smoker, former smoker, never smoked, non-smoker, unknown]
default: unknown
concepts: [tobacco use]

let:
  own: //problem[@subject = 'patient'][not(is-a('smokeless tobacco use', 'vaping'))]
  smoked: $own[@certainty = ('high', 'moderate')]
  denied: $own[@certainty = 'no']

rules:
  - id: smokes-now
    label: smoker
    when: $smoked[@status = 'now']
  - id: quit  # however lately: there is no one-year rule here
    label: former smoker
    when: $smoked[@status = 'previous']
  - id: smokes
    label: smoker
    when: $smoked[@status = 'unk']
  - id: smoked-but-does-not
    label: former smoker
    when: if ($smoked and $denied) then ($smoked, $denied) else ()
  - id: undated-history  # "30 pack-years" does not tell whether the patient still smokes
    label: unknown
    when: $smoked
  - id: never
    label: never smoked
    when: |
      $denied[cue[matches(@text, '^never|^(history|hx|h/o)( of)?$', 'i')]
              or matches(../@text, '(life-?long|lifetime) non| ever (smok|us)', 'i')]
  - id: does-not  # "does not smoke" does not prove never
    label: non-smoker
    when: $denied

examples:
  - {text: He still smokes a pack a day., label: smoker}
  - {text: "Tobacco: 1 ppd.", label: smoker}
  - {text: She quit smoking six weeks ago., label: former smoker}
  - {text: He has a 20 pack-year smoking history. He does not smoke now., label: former smoker}
  - {text: History of tobacco abuse., label: unknown}
  - {text: She has never smoked., label: never smoked}
  - {text: Lifelong nonsmoker., label: never smoked}
  - {text: No history of smoking., label: never smoked}
  - {text: "PAST MEDICAL HISTORY: Nonsmoker.", label: non-smoker}
  - {text: He does not smoke., label: non-smoker}
  - {text: Her husband smokes., label: unknown}
