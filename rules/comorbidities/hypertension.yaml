about: Does the patient have systemic hypertension?
include: _shared.yaml
concepts: [hypertension]
examples:
  - {text: "HTN, well controlled.", label: Y}
  - {text: No hypertension., label: N}
  - {text: Pulmonary hypertension., label: U}
