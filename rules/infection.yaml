version: 1
about: Does a triage note suggest an infection? The rule baseline for the topic models.
labels: ["1", "0"]  # suspected, and not; as in a column of outcomes
default: "0"
concepts: [infection, fever, chills, purulence, productive cough, dysuria]

let:
  own: //problem[@subject = 'patient'][@certainty = ('high', 'moderate', 'low')]
  present: $own[@status = ('now', 'unk')]

rules:
  - id: infection-named
    label: "1"
    when: $present[is-a('infection')]
  - id: fever-or-chills
    label: "1"
    when: $present[is-a('fever', 'chills')]
  - id: local-sign
    label: "1"
    when: $present[is-a('purulence', 'productive cough', 'dysuria')]

examples:
  - {text: "Sent from clinic, r/o pneumonia.", label: "1"}
  - {text: "Fever x3 days, body aches.", label: "1"}
  - {text: Productive cough since Monday., label: "1"}
  - {text: "Twisted L ankle. Afebrile, no chills.", label: "0"}
  - {text: History of UTI. Here for a wrist injury., label: "0"}
  - {text: Laceration to thumb. Return if fever., label: "0"}
