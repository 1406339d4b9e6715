about: Does the patient have depression?
include: _shared.yaml
concepts: [depression]
examples:
  - {text: "Major depressive disorder, on sertraline.", label: Y}
  - {text: Denies depression., label: N}
  - {text: The ECG shows ST depression., label: U}
