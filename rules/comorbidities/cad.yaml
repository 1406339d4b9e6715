about: Does the patient have coronary artery disease? A myocardial infarction counts, but denying one does not.
include: _shared.yaml
concepts: [coronary artery disease]
let:
  mentions: //problem[@name = 'coronary artery disease' or @certainty = ('high', 'moderate')]
examples:
  - {text: "CAD, s/p stent.", label: Y}
  - {text: Myocardial infarction in 2009., label: Y}
  - {text: No known coronary artery disease., label: N}
  - {text: Myocardial infarction was ruled out., label: U}
