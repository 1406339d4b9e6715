about: Does the patient have obstructive sleep apnea? Sleep apnea of no stated kind counts.
include: _shared.yaml
concepts: [sleep apnea]
let:
  mentions: //problem[not(is-a('central sleep apnea'))]
examples:
  - {text: "OSA, on CPAP.", label: Y}
  - {text: Possible sleep apnea., label: Q}
  - {text: Central sleep apnea., label: U}
