about: Does the patient have high cholesterol? Hyperlipidemia of no stated kind counts.
include: _shared.yaml
concepts: [dyslipidemia]
let:
  mentions: //problem[@name = ('dyslipidemia', 'hyperlipidemia') or is-a('hypercholesterolemia')]
examples:
  - {text: High cholesterol., label: Y}
  - {text: "Hyperlipidemia, on a statin.", label: Y}
  - {text: Hypertriglyceridemia., label: U}
