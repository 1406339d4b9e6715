about: Does the patient have congestive heart failure?
include: _shared.yaml
concepts: [heart failure]
examples:
  - {text: Admitted with CHF., label: Y}
  - {text: Rule out heart failure., label: Q}
  - {text: Renal failure., label: U}
