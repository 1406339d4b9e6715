# yaml-language-server: $schema=semclf-rules.schema.json
version: 1
about: Does the note report pain in the patient?
labels: [present, possible, absent]  # in order of precedence
default: absent                      # for a note in which no rule selects anything
concepts: ["pain"]  # the rules see only these and their kinds; `semclf terms` looks them up

let:  # names for expressions
  own: //problem[@subject = 'patient']

rules:  # the first that selects anything decides
  - id: stated
    label: present
    when: $own[@certainty = ('high', 'moderate')]
  - id: hedged
    label: possible
    when: $own[@certainty = 'low']

examples:  # `semclf rules test` runs them
  - text: Seen for pain.
    label: present
  - text: Possible pain.
    label: possible
  - text: No pain.
    label: absent
  - text: Mother with pain.
    label: absent
