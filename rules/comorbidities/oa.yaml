about: Does the patient have osteoarthritis?
include: _shared.yaml
concepts: [osteoarthritis]
examples:
  - {text: Degenerative joint disease of both knees., label: Y}
  - {text: Rheumatoid arthritis., label: U}
