about: Does the patient have peripheral vascular disease?
include: _shared.yaml
concepts: [peripheral vascular disease]
examples:
  - {text: Peripheral arterial disease., label: Y}
  - {text: No peripheral vascular disease., label: N}
